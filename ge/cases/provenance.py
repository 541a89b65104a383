"""The `from_model` key of a case: where in a compiled model its node comes from."""

import enum

import attrs

from gentask.ge.api import Operator


class OtherTask(enum.Enum):
    """The tasks of a model that no rule judges. Each value is the name in JSON."""

    AI_CPU = "aicpu"
    HCCL = "hccl"
    FFTS_PLUS = "ffts_plus"
    SUPER_KERNEL = "super_kernel"
    KERNEL = "other_kernel"
    CONTROL = "control"

    @property
    def reason(self) -> str:
        return _REASONS[self]


_REASONS = {
    OtherTask.AI_CPU: "AI CPU kernels, which no GenTask callback gets",
    OtherTask.HCCL: "HCCL's own collectives, which no GenTask callback gets",
    OtherTask.FFTS_PLUS: "FFTS+ tasks, whose loader gentask does not model",
    OtherTask.SUPER_KERNEL: "super kernels, whose joined formats gentask does not read",
    OtherTask.KERNEL: "kernels of a type that gentask does not know",
    OtherTask.CONTROL: "events, labels, copies and other tasks that the compiler adds itself",
}
ACLNN_REASON = "on the aclnn route, where there are no tasks and GE calls no GenerateTask"


@attrs.frozen(kw_only=True)
class Provenance:
    """A node's graph, and why the case may not hold all that the node does."""

    graph: str = ""
    aclnn: bool = False
    unread_kernel: OtherTask | None = None  # the node's own kernel, if it is not among the tasks

    @property
    def why_no_callback(self) -> str:
        if self.aclnn:
            return f"the node is {ACLNN_REASON}"
        return f"its kernel is among the {self.unread_kernel.reason}" if self.unread_kernel else ""

    def to_json(self) -> dict[str, str | bool]:
        keys: dict[str, str | bool] = {"graph": self.graph}
        if self.aclnn:
            keys["aclnn"] = True
        if self.unread_kernel:
            keys["unread_kernel"] = self.unread_kernel.value
        return keys


def on_ports_of_model(op: Operator, built: Operator) -> Operator:
    """`op` with a real node's ports, which differ if that is fused or of another release."""
    if _port_names(op) == _port_names(built):
        return op
    return op.with_ports_of(op.replace(inputs=built.inputs, outputs=built.outputs))


def _port_names(op: Operator) -> list[list[str]]:
    return [[port.name for port in ports] for ports in (op.inputs, op.outputs)]
