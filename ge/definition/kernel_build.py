"""How a node's kernel was compiled: the `compile` key of a node."""

import enum
from collections.abc import Mapping
from typing import Any

import attrs

from gentask.ge.decoding import expect, known_keys
from gentask.ge.errors import InputError
from gentask.ge.wording import did_you_mean


class CoreType(enum.Enum):
    """The cores that a kernel runs on, as its JSON or GE names them."""

    AI_CORE = "AiCore"
    CUBE_CORE = "CubeCore"
    VECTOR_CORE = "VectorCore"
    AIC = "AIC"
    AIV = "AIV"
    MIX = "MIX"
    MIX_AICORE = "MIX_AICORE"
    MIX_VECTOR_CORE = "MIX_VECTOR_CORE"

    @property
    def can_split(self) -> bool:
        """Whether the compiler may run a copy of the kernel on the Vector Cores."""
        return self in (CoreType.MIX_AICORE, CoreType.MIX_VECTOR_CORE)


# For each field: its key, then the values that turn it on and off.
_MODES = {
    "input_placeholders": ("optionalInputMode", "gen_placeholder", "no_placeholder"),
    "output_placeholders": ("optionalOutputMode", "gen_placeholder", "no_placeholder"),
    "folded_lists": ("dynamicParamMode", "folded_with_desc", "unfolded"),
}
COMPILE_KEYS = (*(key for key, _, _ in _MODES.values()), "coreType", "compileInfo")


@attrs.frozen(kw_only=True)
class KernelBuild:
    """What the kernel's JSON says. The defaults are those of the usual precompiled binary."""

    input_placeholders: bool = True  # an absent optional input keeps its word
    output_placeholders: bool = True  # an empty output keeps its word
    folded_lists: bool = False  # a dynamic port is one pointer to a descriptor
    core_type: CoreType = CoreType.AI_CORE
    has_compile_info: bool = True  # the binary serves many shapes, so it takes tiling data

    @classmethod
    def from_json(cls, value: object) -> "KernelBuild":
        """A key that is left out is off, as it is in a kernel's JSON."""
        keys = known_keys(value, COMPILE_KEYS, "node.compile")
        modes = {
            field: _one_of(keys, key, [off, on]) == on for field, (key, on, off) in _MODES.items()
        }
        core_type = CoreType(_one_of(keys, "coreType", [member.value for member in CoreType]))
        info = expect(keys.get("compileInfo"), dict[str, Any] | None, "node.compile.compileInfo")
        return cls(**modes, core_type=core_type, has_compile_info=info is not None)

    @property
    def node_key(self) -> dict[str, Any] | None:
        """The `compile` key of a node that has this build; None for the default build."""
        return None if self == KernelBuild() else self.to_json()

    def to_json(self) -> dict[str, Any]:
        keys: dict[str, Any] = {
            key: on for field, (key, on, _) in _MODES.items() if getattr(self, field)
        }
        if self.core_type is not CoreType.AI_CORE:
            keys["coreType"] = self.core_type.value
        return keys | ({"compileInfo": {}} if self.has_compile_info else {})


def _one_of(keys: Mapping[str, Any], key: str, values: list[str]) -> str:
    """The key's value, which must be one of `values`. The first of them is the default."""
    value: str = expect(keys.get(key, values[0]), str, f"node.compile.{key}")
    if value not in values:
        raise InputError(f"node.compile.{key} is {value!r}; {did_you_mean(value, values)}")
    return value
