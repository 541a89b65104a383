"""Questions about C++ calls, functions and statements, answered from tree-sitter's syntax tree."""

from typing import TYPE_CHECKING

from gentask.ge.cpp_reading import text_of

if TYPE_CHECKING:
    from tree_sitter import Node

_LOOPS = ("for_statement", "for_range_loop", "while_statement", "do_statement")
_FAR_JUMPS = frozenset({"return_statement", "goto_statement"})
_JUMPS = _FAR_JUMPS | {"break_statement", "continue_statement"}


def last_name(node: "Node | None") -> str:
    """A name without its namespace or class."""
    return text_of(node).rpartition(":")[2].strip()


def callee(call: "Node") -> tuple["Node | None", str]:
    """The object that a call is made on, if it names one, and the function's name."""
    function = call.named_children[0]
    if function.type == "field_expression":
        return function.named_children[0], text_of(function.named_children[-1])
    return None, last_name(function)


def changed_variable(node: "Node") -> str | None:
    """The variable that this expression assigns to, or calls a method of that could change it."""
    if node.type in ("assignment_expression", "update_expression"):
        return text_of(node.named_children[0]).partition("[")[0]
    if node.type == "call_expression":
        owner, method = callee(node)
        if method not in ("size", "c_str", "cbegin", "cend", "empty"):
            return text_of(owner)
    return None


def arguments_of(call: "Node") -> list["Node"]:
    return call.named_children[-1].named_children


def parameters_of(function: "Node") -> list["Node"]:
    declarator = function.child_by_field_name("declarator")
    while declarator and declarator.type in ("reference_declarator", "pointer_declarator"):
        declarator = declarator.named_children[-1]  # the function returns a reference or a pointer
    parameters = declarator and declarator.child_by_field_name("parameters")
    return parameters.named_children if parameters else []


def takes(function: "Node", arguments: int) -> bool:
    """Whether a function can be called with this many arguments."""
    parameters = parameters_of(function)
    required = [each for each in parameters if not each.child_by_field_name("default_value")]
    return len(required) <= arguments <= len(parameters)


def declares_reference(declarator: "Node | None") -> bool:
    """Whether it declares a reference or a pointer."""
    return text_of(declarator).lstrip().startswith(("&", "*"))


def declares_const(declaration: "Node") -> bool:
    return any(text_of(each) in ("const", "constexpr") for each in declaration.named_children)


def jump_out_of(node: "Node", jumps: frozenset[str] = _JUMPS) -> "Node | None":
    """A statement in `node` that leaves it, such as a `return`; None if there is none."""
    if node.type in jumps:
        return node
    if node.type in _LOOPS:
        jumps = _FAR_JUMPS
    elif node.type == "switch_statement":
        jumps -= {"break_statement"}
    inner = (c for c in node.named_children if c.type.endswith(("statement", "clause", "loop")))
    return next(filter(None, (jump_out_of(child, jumps) for child in inner)), None)
