"""What an `OpDef` says about some of its SoCs: `OpAICoreConfig`, and the HCCL server's type."""

from collections.abc import Iterable, Mapping

import attrs

from gentask.ge.decoding import Text, expect, expect_list
from gentask.ge.definition.members import identifier, members_of
from gentask.ge.definition.ports import Input, Output
from gentask.ge.errors import InputError
from gentask.ge.wording import did_you_mean

# The flags that have a method, with the values that `AddConfig(soc)` alone gives them.
DEFAULT_FLAGS = {
    "DynamicCompileStaticFlag": True,
    "DynamicFormatFlag": True,
    "DynamicRankSupportFlag": True,
    "DynamicShapeSupportFlag": True,
    "NeedCheckSupportFlag": False,
    "PrecisionReduceFlag": True,
}
SERVER_TYPES = ("AICPU", "AICORE", "CCU")
# Sends the node to a dynamic subgraph, where aclnn gives it its HCCL contexts.
MULTI_KERNEL = {"multiKernelSupportDynamicGraph.value": "multi_kernel"}


def _socs(given: str | Iterable[str]) -> tuple[str, ...]:
    names = expect_list([given] if isinstance(given, str) else given, str, "a SocConfig's socs")
    return tuple(map(identifier, names))


def _flags(given: Mapping[str, bool | None]) -> Mapping[str, bool | None]:
    flags: dict[str, bool | None] = expect(given, dict[str, bool | None], "flags")
    for name in flags:
        if name not in DEFAULT_FLAGS:
            raise InputError(f"unknown flag {name!r}; {did_you_mean(name, DEFAULT_FLAGS)}")
    return flags


def _settings(given: Mapping[str, str]) -> Mapping[str, str]:
    return dict(expect(given, dict[Text, Text], "settings"))


def _inputs(given: Iterable[Input]) -> tuple[Input, ...]:
    return members_of(given, Input, "a SocConfig's inputs")


def _outputs(given: Iterable[Output]) -> tuple[Output, ...]:
    return members_of(given, Output, "a SocConfig's outputs")


@attrs.frozen
class SocConfig:
    """The settings of these `socs` in a generated `OpDef` (`OpAICoreConfig`).

    They do not change what callbacks see. `flags` changes the defaults; None leaves a flag unset.
    `settings` goes to `ExtendCfgInfo`, and `server` is the type of the HCCL server. `inputs` and
    `outputs` replace the operator's ports of the same names.
    """

    socs: tuple[str, ...] = attrs.field(converter=_socs)
    flags: Mapping[str, bool | None] = attrs.field(
        default={}, converter=_flags, kw_only=True, hash=False
    )
    settings: Mapping[str, str] = attrs.field(
        default={}, converter=_settings, kw_only=True, hash=False
    )
    server: str | None = attrs.field(default=None, kw_only=True)
    inputs: tuple[Input, ...] = attrs.field(default=(), converter=_inputs, kw_only=True)
    outputs: tuple[Output, ...] = attrs.field(default=(), converter=_outputs, kw_only=True)

    def __attrs_post_init__(self) -> None:
        if self.server not in (None, *SERVER_TYPES):
            hint = did_you_mean(str(self.server), SERVER_TYPES)
            raise InputError(f"unknown server type {self.server!r}; {hint}")

    def covers(self, soc: str) -> bool:
        """Whether this short SoC name, in any letter case, is one of `socs`."""
        return soc.lower() in map(str.lower, self.socs)
