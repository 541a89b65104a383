"""The outputs that GE's compiler leaves out of the format that it makes."""

from gentask.ge.api import Context
from gentask.ge.compiler import incoming_format
from gentask.ge.layout.tensors import INSTANCE_KINDS, ROLE_OF_KIND, Role, Tensor, sides_of


def lost_outputs(context: Context) -> list[Tensor]:
    """The outputs that hold data, but get no word from the compiler's format.

    After an empty or a dynamic output, the compiler counts the tensors wrongly. The loader does
    not.
    """
    node, sides = context.node, sides_of(context)
    outputs = sides.outputs
    if node.tasks is not None or all(
        port.kind == "required" and node.has_output(port.name) for port in outputs.ports
    ):
        return []
    given: set[Tensor] = set()
    for slot in incoming_format(context):
        if ROLE_OF_KIND.get(slot.kind) is Role.OUTPUT:
            by_instance = slot.kind in INSTANCE_KINDS
            given.update(
                [outputs.present[slot.index]] if by_instance else outputs.by_port[slot.index]
            )
    return [one for one in outputs.present if node.has_output(one.port) and one not in given]
