"""Marking each expression that can fail with its line in Python, for the log of the failure."""

from pathlib import Path

from gentask import ge
from gentask.codegen import ir, prelude
from gentask.codegen.ir import CANNOT_FAIL, Access, ApiOp, Op, types
from gentask.codegen.text import string_literal
from gentask.ge.errors import Location
from gentask.ge.formats import INT32

# These cannot fail, and neither can a pure operation. All others may.
_SAFE = (
    CANNOT_FAIL
    | {Op.APPEND, Op.EXTEND, Op.CLEAR, Op.REVERSE}
    | {Op.LOG_DEBUG, Op.LOG_INFO, Op.LOG_WARNING, Op.LOG_ERROR}
)
# The methods of the API that cannot fail.
_SAFE_METHODS = frozenset(
    """getenv get_str_attr_val get_int_attr_val get_input_instance_info get_output_instance_info
    create_aicpu_kfc_task create_hcom_record_task create_hcom_wait_task create_ccu_task
    create_hidden_input""".split()  # noqa: SIM905
)


class Places:
    """Marks the expressions of one C++ file, most of which come from `python_file`."""

    def __init__(self, python_file: str = "") -> None:
        self._python_file = python_file
        self._uses_python_file = False

    def mark(self, place: Location | None, text: str, *parts: ir.Node) -> str:
        """`text`, the C++ of `parts`, with `place` around it if it can fail.

        The prelude is never marked, so that a failure in it has the line of the user's call.
        """
        if place is None or is_prelude_file(place.file) or not can_fail(*parts):
            return text
        if place.file != self._python_file:
            return f"PY_PLACE({string_literal(Path(place.file).name)}, {place.line}, {text})"
        self._uses_python_file = True
        return f"PY_LINE({place.line}, {text})"

    def declarations(self) -> list[str]:
        """What the file must declare for the marks that were made so far."""
        name = string_literal(Path(self._python_file).name)
        return [f"constexpr char kPythonFile[] = {name};"] * self._uses_python_file


def is_prelude_file(file: str) -> bool:
    return file.startswith(prelude.__path__[0])


def can_fail(*nodes: ir.Node) -> bool:
    """Whether they can fail, apart from the blocks and functions that have their own marks."""
    return any(
        _fails_itself(node) or can_fail(*ir.children(node))
        for node in nodes
        if not isinstance(node, ir.Block)
    )


def _fails_itself(node: ir.Node) -> bool:
    match node:
        case ir.Call(function=function):
            return bool(function.extern) or is_prelude_file(function.location.file)
        case ir.Apply(_, ApiOp(access=Access.CONSTRUCTOR), operands):
            return not all(each.type is types.STR or _is_small(each) for each in operands)
        case ir.Apply(_, Op.INSERT, (_, index, _)):
            return not _is_small(index)
        case ir.Apply(_, ApiOp() as member):
            is_getter = member.access is Access.GETTER and member.owner is not ge.Shape
            return not (is_getter or member.name in _SAFE_METHODS)
        case ir.Apply(_, _, operands) if any(types.FLOAT in types.within(o.type) for o in operands):
            return True  # its last bit may be uncertain
        case ir.Apply(_, Op.LEN, (items,)):
            return items.type == types.RANGE
        case ir.Apply(_, Op.RANGE, bounds):
            return len(bounds) > 2
        case ir.Apply(_, operation):
            return operation.effect is not ir.Effect.PURE and operation not in _SAFE
        case ir.SetField(owner) | (ir.Display() as owner):
            return isinstance(owner.type, types.RecordType) and bool(owner.type.bits)
        case ir.Member(_, owner, name) if isinstance(owner.type, types.RecordType):
            return name in dict(owner.type.late_fields)
    return isinstance(node, ir.Raise)


def _is_small(value: ir.Expr) -> bool:
    """Whether it is a literal that fits any parameter of its type."""
    return isinstance(value, ir.Literal) and (value.type is not types.INT or value.value in INT32)
