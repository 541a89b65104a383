"""The JSON file that the Ascend C compiler writes beside a kernel's binary."""

from pathlib import Path
from typing import Literal

import msgspec

from gentask.ge.errors import InputError, Location
from gentask.ge.files import read_text

KERNEL_FILE_BYTES = 16 << 20
MIX_RATIOS = ((1, 0), (0, 1), (1, 1), (1, 2))  # Cube Cores to Vector Cores

_RATIOS = {f"{cube}:{vector}": (cube, vector) for cube, vector in MIX_RATIOS}
_CoreType = Literal["AiCore", "CubeCore", "VectorCore", "MIX", "MIX_AICORE", "MIX_VECTOR_CORE"]


class _Variant(msgspec.Struct, rename="camel", frozen=True):
    """The kernel for one tiling key."""

    kernel_name: str
    tiling_key: int | None = None
    task_ration: str = ""  # the compiler's spelling of "ratio"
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
        """Whether the kernel is mixed, or synchronizes its cores in hardware."""
        crossing = any(variant.cross_core_sync for variant in self.kernel_list)
        return self.core_type == "MIX" or bool(self.intercore_sync) or crossing

    def name_for(self, tiling_key: int | None) -> str:
        return self.kernel_name if tiling_key is None else self._variants(tiling_key)[0].kernel_name

    def ratio_for(self, tiling_key: int | None) -> tuple[int, int]:
        """The cores of a mixed kernel. Without a key, it counts those that any variant uses."""
        if self.task_ration in _RATIOS:
            return _RATIOS[self.task_ration]
        variants = self._variants(tiling_key)
        ratios = [_RATIOS[v.task_ration] for v in variants if v.task_ration in _RATIOS] or [(1, 1)]
        return max(cube for cube, _ in ratios), max(vector for _, vector in ratios)

    def _variants(self, tiling_key: int | None) -> tuple[_Variant, ...]:
        if tiling_key is None:
            return self.kernel_list
        keys = [variant.tiling_key for variant in self.kernel_list]
        if tiling_key not in keys:
            reason = f"{self.kernel_name} has no tiling key {tiling_key}; its keys are {keys}"
            raise InputError(reason)
        return tuple(variant for variant in self.kernel_list if variant.tiling_key == tiling_key)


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
