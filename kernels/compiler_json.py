"""The JSON file that the Ascend C compiler writes beside a kernel's binary."""

from pathlib import Path
from typing import Literal

import msgspec

from gentask.ge.errors import InputError, Location
from gentask.ge.files import read_text
from gentask.kernels.runtime.functions import MIX_RATIOS, Kernel, KernelType

KERNEL_FILE_BYTES = 16 << 20

_RATIOS = {f"{cube}:{vector}": (cube, vector) for cube, vector in MIX_RATIOS}
_BY_MAGIC = {
    "RT_DEV_BINARY_MAGIC_ELF_AICUBE": KernelType.CUBE,
    "RT_DEV_BINARY_MAGIC_ELF_AIVEC": KernelType.VECTOR,
}
_CoreType = Literal["AiCore", "CubeCore", "VectorCore", "MIX", "MIX_AICORE", "MIX_VECTOR_CORE"]


class _Variant(msgspec.Struct, rename="camel", frozen=True):
    """The kernel for one tiling key."""

    kernel_name: str
    tiling_key: int | None = None
    task_ration: str = ""  # the compiler's spelling
    cross_core_sync: int = 0


class CompilerJson(msgspec.Struct, rename="camel", frozen=True):
    """The keys that say where a kernel runs and what its entry takes."""

    kernel_name: str
    core_type: _CoreType = "AiCore"
    magic: str = ""
    intercore_sync: int = 0
    task_ration: str = ""
    kernel_list: tuple[_Variant, ...] = ()
    optional_input_mode: str = ""
    optional_output_mode: str = ""
    dynamic_param_mode: str = ""

    @property
    def syncs_cores(self) -> bool:
        """A mixed kernel, or one that synchronizes its cores in hardware."""
        crossing = any(variant.cross_core_sync for variant in self.kernel_list)
        return self.core_type == "MIX" or bool(self.intercore_sync) or crossing

    def kernel(self, tiling_key: int | None) -> Kernel:
        """Without a key, the kernel uses every core that any of its variants does."""
        name, variants = self.kernel_name, self.kernel_list
        if tiling_key is not None:
            variants = tuple(variant for variant in variants if variant.tiling_key == tiling_key)
            if not variants:
                keys = [variant.tiling_key for variant in self.kernel_list]
                raise InputError(f"{name} has no tiling key {tiling_key}; its keys are {keys}")
            name = variants[0].kernel_name
        if self.core_type.startswith("MIX"):
            return Kernel(name, KernelType.MIX, ratio=self._ratio(variants))
        named = {"CubeCore": KernelType.CUBE, "VectorCore": KernelType.VECTOR}
        by_magic = _BY_MAGIC.get(self.magic, KernelType.AICORE)
        return Kernel(name, named.get(self.core_type, by_magic))

    def _ratio(self, variants: tuple[_Variant, ...]) -> tuple[int, int]:
        if self.task_ration in _RATIOS:
            return _RATIOS[self.task_ration]
        ratios = [_RATIOS[v.task_ration] for v in variants if v.task_ration in _RATIOS] or [(1, 1)]
        return max(cube for cube, _ in ratios), max(vector for _, vector in ratios)


def read_compiler_json(path: Path | str) -> CompilerJson:
    text = read_text(path, limit=KERNEL_FILE_BYTES)
    try:
        found = msgspec.json.decode(text, type=CompilerJson)
    except (msgspec.DecodeError, RecursionError) as error:
        reason = "it is nested too deeply" if isinstance(error, RecursionError) else error
        raise InputError(f"not a compiled kernel's JSON: {reason}", Location(str(path))) from None
    for ration in (found.task_ration, *(variant.task_ration for variant in found.kernel_list)):
        if ration not in ("", "tilingKey", *_RATIOS):
            reason = f"taskRation is {ration[:40]!r}; expected tilingKey or {', '.join(_RATIOS)}"
            raise InputError(reason, Location(str(path)))
    return found
