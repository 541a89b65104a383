"""Kernels: aclrtGetFunctionAddr, the compiler's JSON, and Python bodies."""

import json
import typing

import numpy as np
import pytest

from gentask import ge, kernels
from gentask.kernels import Kernel, KernelLaunch, KernelType

AIC_NAMES = {
    "Ascend910A": "AI Core",
    "Ascend310P3": "AI Core",
    "Ascend310B1": "Cube Core",
    "Ascend910B1": "Cube Core",
    "Ascend910_9391": "Cube Core",
    "Ascend950PR_957b": "Cube Core",
}


@pytest.mark.parametrize(("soc", "core"), AIC_NAMES.items())
def test_every_product_gives_the_start_on_its_ai_core_or_cube_core(soc, core):
    device = kernels.Device(soc)
    function = device.register_kernel(Kernel("matmul"))
    aic, aiv = device.get_function_addr(function)
    assert function.cores == {core: aic}
    assert aic and aiv is None


@pytest.mark.parametrize("soc", list(AIC_NAMES)[1:])
@pytest.mark.parametrize(
    ("type", "ratio", "runs_on"),
    [
        (KernelType.CUBE, (1, 2), (True, False)),
        (KernelType.VECTOR, (1, 2), (False, True)),
        (KernelType.MIX, (1, 0), (True, False)),
        (KernelType.MIX, (0, 1), (False, True)),
        (KernelType.MIX, (1, 1), (True, True)),
        (KernelType.MIX, (1, 2), (True, True)),
    ],
)
def test_an_address_is_none_where_the_kernel_does_not_run(soc, type, ratio, runs_on):
    device = kernels.Device(soc)
    function = device.register_kernel(Kernel("k", type, ratio=ratio))
    addr = device.get_function_addr(function)
    assert (addr.aic_addr is not None, addr.aiv_addr is not None) == runs_on
    assert function.cores.get("Vector Core") == addr.aiv_addr != addr.aic_addr


def test_a_product_without_vector_cores_takes_no_vector_kernel(refused):
    with refused(207000):
        kernels.Device("Ascend910A").register_kernel(Kernel("k", KernelType.VECTOR))


def test_the_handle_decides_the_address(device):
    a, b = (device.register_kernel(Kernel(name)) for name in "ab")
    assert device.get_function("a") is a
    assert device.get_function_addr(a.handle) == device.get_function_addr(a) != b.addr


def test_bad_handles_give_their_codes(device, refused):
    dead, aicpu = (device.register_kernel(Kernel(t.name, t)) for t in map(KernelType, (0, 100)))
    foreign = kernels.Device().register_kernel(Kernel("k"))
    with refused(107017):
        device.get_function_addr(foreign)
    device.unregister_kernel(dead)
    for handle, code in [(None, 100000), (aicpu, 107000), (dead, 107017), (12, 107017)]:
        with refused(code):
            device.get_function_addr(handle)
    with refused(107000):
        device.get_function("AICORE")
    with refused(507028):
        device.register_kernel(Kernel("AICPU"))


@pytest.mark.parametrize("keys", [{"type": 7}, {"ratio": (2, 1)}, {"body": "text"}])
def test_a_bad_description_is_refused(refused, keys):
    with refused(107000):
        Kernel("k", **keys)


VARIANTS = [
    {"kernelName": "k_1", "tilingKey": 1, "taskRation": "1:0"},
    {"kernelName": "k_2", "tilingKey": 2, "taskRation": "0:1"},
]
DEFERRED = {"coreType": "MIX", "taskRation": "tilingKey", "kernelList": VARIANTS}


@pytest.mark.parametrize(
    ("keys", "tiling_key", "kernel"),
    [
        ({"magic": "RT_DEV_BINARY_MAGIC_ELF"}, None, Kernel("k")),
        ({"magic": "RT_DEV_BINARY_MAGIC_ELF_AICUBE"}, None, Kernel("k", KernelType.CUBE)),
        ({"coreType": "VectorCore"}, None, Kernel("k", KernelType.VECTOR)),
        ({"coreType": "MIX", "taskRation": "1:2"}, None, Kernel("k", KernelType.MIX)),
        (DEFERRED, None, Kernel("k", KernelType.MIX, ratio=(1, 1))),
        (DEFERRED, 2, Kernel("k_2", KernelType.MIX, ratio=(0, 1))),
    ],
)
def test_a_kernel_from_the_compilers_json(tmp_path, keys, tiling_key, kernel):
    path = tmp_path / "k.json"
    path.write_text(json.dumps({"kernelName": "k", "blockDim": -1, **keys}))
    assert Kernel.from_json(path, tiling_key=tiling_key) == kernel
    with pytest.raises(ge.InputError, match="no tiling key 9"):
        Kernel.from_json(path, tiling_key=9)


def subtract(a, b, out):
    out[:] = a - b


def test_a_body_reads_through_the_args_block_so_a_wrong_order_computes_wrongly(device, stream):
    function = device.register_kernel(Kernel("subtract", body=subtract))
    a, b, out = map(device.to_device, np.float32([[[5, 7]], [[1, 2]], [[0, 0]]]))
    stream.submit(KernelLaunch(function, [a, b, out]))
    assert device.from_device(out).tolist() == [[4, 5]]
    stream.submit(KernelLaunch(function, kernels.pack_args([b, a, out])))
    assert device.from_device(out).tolist() == [[-4, -5]]


def test_a_body_names_the_parameters_that_it_wants(device, stream):
    seen = []

    def body(count: int, bias, tail):
        seen.extend([count, bias, tail.tolist()])

    kernel = Kernel("k", body=body, parameters=["unused", "tail", "bias", "count"])
    tail = device.to_device(np.int32([1, 2, 3])) + 4
    stream.submit(KernelLaunch(device.register_kernel(kernel), [99, tail, None, 0]))
    stream.synchronize()
    assert seen == [0, None, [2, 3]]


@pytest.mark.parametrize(
    ("annotation", "given"),
    [
        (int, int),
        ("int", int),
        (list, list),
        (list[np.ndarray] | None, list),
        ("list[NotImported]", list),
        (typing.Optional[list], list),  # noqa: UP045
        ("Optional[List[NotImported]]", list),
        ("typing.List[int]", list),
        (int | None, int),
        ("int | None", int),
        ("listing", np.ndarray),
        (np.ndarray, np.ndarray),
    ],
)
def test_the_annotation_says_what_a_parameter_gets(rig, device, stream, annotation, given):
    def body(x: annotation):
        rig.log.append(type(x))

    no_tensors = device.to_device(np.uint64([8]))
    stream.submit(rig.launch("k", body, [no_tensors]))
    assert rig.log == [given]


@pytest.mark.parametrize(
    ("args", "reason"),
    [([], "a is word 0, but the args block has 0 words"), ([7], "0x7 is not a device address")],
)
def test_a_word_that_is_missing_or_no_address_faults(rig, stream, refused, args, reason):
    stream.submit(rig.launch("k", subtract, args))
    with refused(507015, match=reason):
        stream.synchronize()


def test_freed_memory_faults(rig, device, stream, refused):
    device.free(address := device.malloc(8))
    stream.submit(rig.launch("k", lambda x: None, [address]))
    with refused(507015, match="not a device address"):
        stream.synchronize()
    with refused(207001):
        device.malloc(2**40)


@pytest.mark.parametrize(
    ("type", "code"),
    [(KernelType.MIX, 507015), (KernelType.VECTOR, 507035), (KernelType.AICPU, 507018)],
)
def test_a_body_that_raises_faults_its_core(rig, stream, refused, type, code):
    stream.submit(rig.failing(type=type))
    with refused(code, match=r"conftest.py:\d+: ZeroDivisionError") as caught:
        stream.synchronize()
    assert isinstance(caught.value.__cause__, ZeroDivisionError)


def test_a_generator_is_not_taken_for_a_finished_body(rig, stream, refused):
    def body():
        yield

    stream.submit(rig.launch("k", body))
    with refused(507015, match="async def"):
        stream.synchronize()


@pytest.mark.parametrize("address", [None, "0x1000", 1.5, -1])
def test_memory_calls_refuse_what_is_no_address(device, address):
    for call in device.free, device.from_device:
        with pytest.raises(kernels.AclError, match="the address is"):
            call(address)
