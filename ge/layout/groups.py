"""The HCCL groups and the attached streams of a node, as the loader finds them."""

from gentask.ge.api import Context
from gentask.ge.wording import listing


def group_attributes(context: Context) -> tuple[str, ...]:
    """The attributes that `{hi.hcomN*}` counts: strings whose names start with `group`, sorted."""
    values = context.raw.values
    return tuple(sorted(n for n in values if n.startswith("group") and type(values[n]) is str))


def attached_streams(context: Context) -> tuple[int, ...]:
    """The ids of the node's attached streams."""
    node = context.node
    if context.knows_requests or context.raw.streams:
        return tuple(info.stream_id for info in context.raw.streams if info.is_valid)
    if node.attached_streams is None:
        return node.stream_ids(1)
    return tuple(stream for stream in node.attached_streams if stream >= 0)


def why_no_contexts(context: Context) -> str:
    """Why HCCL would refuse to make the node's contexts; empty if it would make them.

    GE asks for the contexts when it loads an hcom slot, a wait or a record.
    """
    if not group_attributes(context):
        reason = "the node has no string attribute whose name starts with 'group'"
        groups = context.definition.groups
        misnamed = [name for name in groups if not name.startswith("group")]
        return f"{reason}; rename {listing(misnamed)}" if misnamed else reason
    count = len(attached_streams(context))
    if count == 1:
        return ""
    return f"HCCL needs exactly 1 attached stream, requested in calc_op_param; the node has {count}"
