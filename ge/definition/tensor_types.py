"""GE's data types and tensor formats, by their numbers."""

import enum

from gentask.ge.errors import GenTaskError


class DataType(enum.IntEnum):
    """`ge::DataType`: `DT_FLOAT16` is `DataType.FLOAT16`."""

    FLOAT = 0
    FLOAT16 = 1
    INT8 = 2
    INT32 = 3
    UINT8 = 4
    INT16 = 6
    UINT16 = 7
    UINT32 = 8
    INT64 = 9
    UINT64 = 10
    DOUBLE = 11
    BOOL = 12
    STRING = 13
    DUAL_SUB_INT8 = 14
    DUAL_SUB_UINT8 = 15
    COMPLEX64 = 16
    COMPLEX128 = 17
    QINT8 = 18
    QINT16 = 19
    QINT32 = 20
    QUINT8 = 21
    QUINT16 = 22
    RESOURCE = 23
    STRING_REF = 24
    DUAL = 25
    VARIANT = 26
    BF16 = 27
    UNDEFINED = 28
    INT4 = 29
    UINT1 = 30
    INT2 = 31
    UINT2 = 32
    COMPLEX32 = 33
    HIFLOAT8 = 34
    FLOAT8_E5M2 = 35
    FLOAT8_E4M3FN = 36
    FLOAT8_E8M0 = 37
    FLOAT6_E3M2 = 38
    FLOAT6_E2M3 = 39
    FLOAT4_E2M1 = 40
    FLOAT4_E1M2 = 41
    HIFLOAT4 = 42

    @property
    def bits(self) -> int:
        """The size of one element, which may be less than a byte (see `GetSizeByDataType`)."""
        if int(self) not in DATA_TYPE_BITS:
            raise GenTaskError(f"the data type {int(self)} has no fixed size")
        return DATA_TYPE_BITS[int(self)]


# As GetSizeByDataType in GE's graph/types.h. By number, since older releases lack the newer names.
DATA_TYPE_BITS = {
    DataType[name].value: bits
    for bits, names in {
        1: "UINT1",
        2: "INT2 UINT2",
        4: "INT4 FLOAT4_E2M1 FLOAT4_E1M2 HIFLOAT4",
        6: "FLOAT6_E3M2 FLOAT6_E2M3",
        8: """INT8 UINT8 BOOL QINT8 QUINT8 DUAL_SUB_INT8 DUAL_SUB_UINT8
            HIFLOAT8 FLOAT8_E5M2 FLOAT8_E4M3FN FLOAT8_E8M0""",
        16: "FLOAT16 BF16 INT16 UINT16 QINT16 QUINT16",
        32: "FLOAT INT32 UINT32 QINT32 COMPLEX32",
        40: "DUAL",
        64: "DOUBLE INT64 UINT64 COMPLEX64 RESOURCE VARIANT",
        128: "COMPLEX128",
    }.items()
    for name in names.split()
}


class Format(enum.IntEnum):
    """`ge::Format`: `FORMAT_ND` is `Format.ND`."""

    NCHW = 0
    NHWC = 1
    ND = 2
    NC1HWC0 = 3
    FRACTAL_Z = 4
    NC1C0HWPAD = 5
    NHWC1C0 = 6
    FSR_NCHW = 7
    FRACTAL_DECONV = 8
    C1HWNC0 = 9
    FRACTAL_DECONV_TRANSPOSE = 10
    FRACTAL_DECONV_SP_STRIDE_TRANS = 11
    NC1HWC0_C04 = 12
    FRACTAL_Z_C04 = 13
    CHWN = 14
    FRACTAL_DECONV_SP_STRIDE8_TRANS = 15
    HWCN = 16
    NC1KHKWHWC0 = 17
    BN_WEIGHT = 18
    FILTER_HWCK = 19
    HASHTABLE_LOOKUP_LOOKUPS = 20
    HASHTABLE_LOOKUP_KEYS = 21
    HASHTABLE_LOOKUP_VALUE = 22
    HASHTABLE_LOOKUP_OUTPUT = 23
    HASHTABLE_LOOKUP_HITS = 24
    C1HWNCoC0 = 25
    MD = 26
    NDHWC = 27
    FRACTAL_ZZ = 28
    FRACTAL_NZ = 29
    NCDHW = 30
    DHWCN = 31
    NDC1HWC0 = 32
    FRACTAL_Z_3D = 33
    CN = 34
    NC = 35
    DHWNC = 36
    FRACTAL_Z_3D_TRANSPOSE = 37
    FRACTAL_ZN_LSTM = 38
    FRACTAL_Z_G = 39
    RESERVED = 40
    ALL = 41
    NULL = 42
    ND_RNN_BIAS = 43
    FRACTAL_ZN_RNN = 44
    NYUV = 45
    NYUV_A = 46
    NCL = 47
    FRACTAL_Z_WINO = 48
    C1HWC0 = 49
    FRACTAL_NZ_C0_16 = 50
    FRACTAL_NZ_C0_32 = 51
    FRACTAL_NZ_C0_2 = 52
    FRACTAL_NZ_C0_4 = 53
    FRACTAL_NZ_C0_8 = 54
