"""An operator's inputs, outputs and subgraphs, and the types that they take."""

import enum
from collections.abc import Iterable, Mapping
from typing import Any

import attrs

from gentask.ge.decoding import Text, Uint32, expect, expect_list
from gentask.ge.definition.members import identifier
from gentask.ge.definition.tensor_types import DataType, Format
from gentask.ge.errors import InputError
from gentask.ge.wording import did_you_mean, nearest

_SIGNED = "INT8 INT16 INT32 INT64"
_UNSIGNED = "UINT8 UINT16 UINT32 UINT64"
_COMPLEX = "COMPLEX32 COMPLEX64 COMPLEX128"
_QUANTIZED = "QINT8 QINT16 QINT32 QUINT8 QUINT16"
_REAL = f"FLOAT16 BF16 FLOAT DOUBLE {_SIGNED} {_UNSIGNED}"
# `TensorType::NumberType()` and its siblings. Source: GE's graph/types.h.
TYPE_SETS = {
    name: tuple(f"DT_{member}" for member in members.split())
    for name, members in {
        "ALL": f"{_REAL} {_COMPLEX} {_QUANTIZED} BOOL RESOURCE STRING",
        "BasicType": f"{_REAL} {_COMPLEX} {_QUANTIZED}",
        "NumberType": f"{_REAL} {_COMPLEX} QINT8 QINT32 QUINT8",
        "OrdinaryType": f"{_REAL} {_COMPLEX} BOOL",
        "RealNumberType": _REAL,
        "QuantifiedType": _QUANTIZED,
        "ComplexDataType": _COMPLEX,
        "IntegerDataType": f"{_SIGNED} {_UNSIGNED}",
        "SignedDataType": _SIGNED,
        "UnsignedDataType": _UNSIGNED,
        "FloatingDataType": "FLOAT16 FLOAT DOUBLE",
        "IndexNumberType": "INT32 INT64",
        "UnaryDataType": f"FLOAT16 BF16 FLOAT DOUBLE {_COMPLEX}",
    }.items()
}
DTYPES = {f"DT_{name}": member for name, member in DataType.__members__.items()}
FORMATS = {f"FORMAT_{name}": member for name, member in Format.__members__.items()}


@attrs.frozen
class _Spelling:
    """Turns an enum member, or its name in any case and with or without prefix, into GE's name."""

    what: str
    prefix: str
    members: type[enum.Enum]
    names: Mapping[str, str]  # GE's names, each under its upper-case form

    def one(self, given: object) -> str:
        text = given.name if isinstance(given, self.members) else str(given)
        name = self.names.get(text.upper()) or self.names.get(self.prefix + text.upper())
        if name is None:
            unknown, known = f"unknown {self.what} {given!r}", self.names.values()
            if close := nearest(self.prefix + text.removeprefix(self.prefix), known):
                raise InputError(f"{unknown}; did you mean {close!r}?")
            raise InputError(unknown, hint=f"Expected one of: {', '.join(known)}.")
        return name

    def each(self, given: object) -> tuple[str, ...]:
        return tuple(map(self.one, given if isinstance(given, list | tuple) else [given]))


_DTYPE = _Spelling("dtype", "DT_", DataType, {name: name for name in DTYPES})
_DTYPE_OR_SET = attrs.evolve(_DTYPE, names={name.upper(): name for name in (*DTYPES, *TYPE_SETS)})
_FORMAT = _Spelling("format", "FORMAT_", Format, {name.upper(): name for name in FORMATS})


def dtype_name(given: object) -> str:
    """GE's name for a data type.

    >>> dtype_name("bf16"), dtype_name(DataType.INT8)
    ('DT_BF16', 'DT_INT8')
    """
    return _DTYPE.one(given)


def format_name(given: object) -> str:
    """GE's name for a tensor format."""
    return _FORMAT.one(given)


def expand_sets(dtypes: Iterable[str]) -> tuple[str, ...]:
    """Each data type that these names cover, once."""
    return tuple(dict.fromkeys(each for name in dtypes for each in TYPE_SETS.get(name, (name,))))


def _identifiers(names: Iterable[str]) -> tuple[str, ...]:
    return tuple(map(identifier, expect_list(names, str, "promote")))


def _by_position(spelling: _Spelling, given: object) -> tuple[str, ...]:
    """A port's entry for each combination. Entries that are all the same become one."""
    names = spelling.each(given)
    return names[:1] if len(set(names)) == 1 else names


def _dtypes(given: object) -> tuple[str, ...]:
    for name in _DTYPE_OR_SET.each(given):
        if name in TYPE_SETS:
            raise InputError(f"{name} is a set of types, not one type: write any_dtype={name!r}")
    return _by_position(_DTYPE, given)


def _formats(given: object) -> tuple[str, ...]:
    return _by_position(_FORMAT, given)


def _any_dtype(given: object) -> tuple[str, ...]:
    """The name of one set, or else single types. C++ cannot mix sets and types in one list."""
    names = tuple(dict.fromkeys(_DTYPE_OR_SET.each(given)))
    return names if len(names) == 1 else expand_sets(names)


def _any_format(given: object) -> tuple[str, ...]:
    return tuple(dict.fromkeys(_FORMAT.each(given)))


class Constant(enum.Enum):
    """A parameter of an `OpDef` method that takes a named constant, with the names it takes."""

    OPTION = ("REQUIRED", "OPTIONAL")
    DEPEND_SCOPE = ("ALL", "TILING")
    FOLLOW_TYPE = ("ALL", "DTYPE", "FORMAT", "SHAPE")


# The other methods of a port in an OpDef, with their parameters. A second argument is optional.
PORT_SETTINGS: dict[str, tuple[Any, ...]] = {
    "UnknownShapeFormat": (list[Format],),
    "DataTypeForBinQuery": (list[DataType],),
    "FormatForBinQuery": (list[Format],),
    "AutoContiguous": (),
    "IgnoreContiguous": (),
    "Scalar": (),
    "ScalarList": (),
    "OutputShapeDependOnCompute": (),
    "ValueDepend": (Constant.OPTION, Constant.DEPEND_SCOPE),
    "Follow": (Text, Constant.FOLLOW_TYPE),
    "Version": (Uint32,),
    "InitValue": (Uint32,),
    "Comment": (Text,),
}


def _argument(parameter: Any, given: object, method: str) -> object:
    if isinstance(parameter, Constant):
        if given not in parameter.value:
            raise InputError(f"{method} takes one of {', '.join(parameter.value)}, not {given!r}")
        return given
    if parameter == list[Format]:
        return _formats(given)
    return _dtypes(given) if parameter == list[DataType] else expect(given, parameter, method)


def _settings(given: Mapping[str, Iterable[object]]) -> Mapping[str, tuple[Any, ...]]:
    settings = {}
    for method, arguments in expect(given, dict[str, list[Any]], "a port's settings").items():
        if method not in PORT_SETTINGS:
            raise InputError(f"unknown setting {method!r}; {did_you_mean(method, PORT_SETTINGS)}")
        parameters = PORT_SETTINGS[method]
        if len(arguments) > len(parameters) or (parameters and not arguments):
            raise InputError(f"{method} cannot take {len(arguments)} arguments")
        pairs = zip(parameters, arguments, strict=False)
        settings[method] = tuple(_argument(*pair, method) for pair in pairs)
    return settings


def _check_kind(kind: object, *kinds: str, of: str) -> None:
    if kind not in kinds:
        raise InputError(f"unknown {of} kind {kind!r}; {did_you_mean(str(kind), kinds)}")


@attrs.frozen
class Port:
    """An input or an output, with its `name`.

    Its `kind` is "required", "optional" or "dynamic". A dynamic one holds any number of tensors.

    The nth entries of all ports' `dtypes` and `formats` are one supported combination, as in an
    `OpDef`; a single entry holds for all. `any_dtype` and `any_format` go with every combination,
    as in a `REG_OP`. `symbol` names a `TypeSymbol`. `settings` holds further calls for a generated
    `OpDef`, each method with its arguments; they are no part of the IR.
    """

    name: str = attrs.field(converter=identifier)
    kind: str = "required"
    dtypes: tuple[str, ...] = attrs.field(default=(), converter=_dtypes, kw_only=True)
    any_dtype: tuple[str, ...] = attrs.field(default=(), converter=_any_dtype, kw_only=True)
    formats: tuple[str, ...] = attrs.field(default=(), converter=_formats, kw_only=True)
    any_format: tuple[str, ...] = attrs.field(default=(), converter=_any_format, kw_only=True)
    symbol: str | None = attrs.field(default=None, kw_only=True)
    settings: Mapping[str, tuple[Any, ...]] = attrs.field(
        default={}, converter=_settings, kw_only=True, eq=False, repr=False
    )

    def __attrs_post_init__(self) -> None:
        _check_kind(self.kind, "required", "optional", "dynamic", of="port")
        if self.symbol is not None:
            identifier(self.symbol)
        if self.dtypes and self.any_dtype:
            raise InputError(f"give {self.name!r} either dtypes or any_dtype")
        if self.formats and self.any_format:
            raise InputError(f"give {self.name!r} either formats or any_format")


class Input(Port):
    """An input port (`.INPUT`, `.OPTIONAL_INPUT` or `.DYNAMIC_INPUT`). See `Port`."""

    __slots__ = ()


class Output(Port):
    """An output port (`.OUTPUT` or `.DYNAMIC_OUTPUT`). See `Port`."""

    __slots__ = ()


@attrs.frozen
class TypeSymbol:
    """One data type that several ports share under a `name` (`.DATATYPE`).

    It is one of `any_dtype` (with `is_list`, one for each tensor of a dynamic port), or the type
    that the symbols in `promote` are promoted to.
    """

    name: str = attrs.field(converter=identifier)
    any_dtype: tuple[str, ...] = attrs.field(default=(), converter=_any_dtype)
    is_list: bool = attrs.field(default=False, kw_only=True)
    promote: tuple[str, ...] = attrs.field(default=(), converter=_identifiers, kw_only=True)

    def __attrs_post_init__(self) -> None:
        expect(self.is_list, bool, "is_list")
        if bool(self.any_dtype) == bool(self.promote) or (self.promote and self.is_list):
            raise InputError(f"give the type symbol {self.name!r} either dtypes or promote")


@attrs.frozen
class Subgraph:
    """A graph that an operator owns under a `name`, such as a loop's body (`.GRAPH`).

    Its `kind` is "required", or "dynamic" for any number of graphs (`.DYNAMIC_GRAPH`).
    """

    name: str = attrs.field(converter=identifier)
    kind: str = "required"

    def __attrs_post_init__(self) -> None:
        _check_kind(self.kind, "required", "dynamic", of="subgraph")
