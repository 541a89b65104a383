"""Questions about a function's syntax tree, and the nodes that lowering adds to it."""

import ast
from collections.abc import Iterator
from typing import TypeVar

from gentask.codegen import ir

Definition = ast.FunctionDef | ast.Lambda
_COMPREHENSIONS = ast.ListComp | ast.SetComp | ast.DictComp | ast.GeneratorExp
_Node = TypeVar("_Node", bound=ast.AST)


class Lowered(ast.expr):
    """A value that has been lowered already, in a place where syntax is expected."""

    def __init__(self, value: ir.Expr) -> None:
        super().__init__()
        self.value = value


class Capture(ast.expr):
    """In the test for a pattern: assign `value` to `name`, and be true."""

    def __init__(self, name: str, value: ast.expr) -> None:
        super().__init__()
        self.name, self.value = name, value


def placed_at(original: ast.AST, node: _Node) -> _Node:
    """`node` with the position of `original`, so that a refusal points there."""
    return ast.fix_missing_locations(ast.copy_location(node, original))


def attribute_node(owner: ir.Expr, name: str) -> ast.Attribute:
    """The syntax `owner.name`."""
    return ast.Attribute(Lowered(owner), name, ast.Load())


def call_node(function: ast.expr, *arguments: ir.Expr) -> ast.Call:
    """The syntax `function(*arguments)`."""
    return ast.Call(function, list(map(Lowered, arguments)), [])


def has_positional(call: ast.Call, *counts: int) -> bool:
    """Whether the call has one of these numbers of arguments, and none of them by keyword."""
    return len(call.args) in counts and not call.keywords


def arguments_with(call: ast.Call, keyword: str) -> list[ast.expr]:
    """The positional arguments, and then the one with this keyword if it is given.

    The list is empty if the call has another keyword, or no positional argument.
    """
    if any(given.arg != keyword for given in call.keywords) or not call.args:
        return []
    return [*call.args, *(given.value for given in call.keywords)]


def own_nodes(*nodes: ast.AST) -> Iterator[ast.AST]:
    """The nodes, and all in them that is not inside a nested function or class."""
    for node in nodes:
        yield node
        if not isinstance(node, Definition | ast.ClassDef):
            yield from own_nodes(*ast.iter_child_nodes(node))


def assigned_names(*nodes: ast.AST) -> Iterator[str]:
    """Each name once for each place that binds it in the scope of these nodes."""
    for node in nodes:
        match node:
            case ast.Name(name, ast.Store() | ast.Del()):
                yield name
            case ast.MatchAs() | ast.MatchStar() | ast.ExceptHandler() if node.name:
                yield node.name
            case ast.FunctionDef() | ast.ClassDef():
                yield node.name
            case ast.alias(name, other_name):
                yield other_name or name.partition(".")[0]
        if isinstance(node, _COMPREHENSIONS):
            yield from (n.target.id for n in own_nodes(node) if isinstance(n, ast.NamedExpr))
        elif not isinstance(node, Definition | ast.ClassDef):
            yield from assigned_names(*ast.iter_child_nodes(node))


def body_of(node: Definition) -> list[ast.stmt]:
    if isinstance(node, ast.Lambda):
        return [ast.copy_location(ast.Return(node.body), node.body)]
    return node.body


def parameter_names(node: Definition) -> list[str]:
    given = node.args
    named = [*given.posonlyargs, *given.args, given.vararg, *given.kwonlyargs, given.kwarg]
    return [parameter.arg for parameter in named if parameter]


def defaults_of(node: Definition) -> dict[str, ast.expr]:
    given = node.args
    positional = [*given.posonlyargs, *given.args][::-1]
    pairs = [*zip(positional, given.defaults[::-1], strict=False)][::-1]
    by_keyword = zip(given.kwonlyargs, given.kw_defaults, strict=True)
    return {parameter.arg: value for parameter, value in (*pairs, *by_keyword) if value}


def nonlocal_names(*nodes: ast.AST) -> set[str]:
    return {name for node in nodes if isinstance(node, ast.Nonlocal) for name in node.names}


def local_names(node: Definition) -> set[str]:
    body = body_of(node)
    return {*parameter_names(node), *assigned_names(*body)} - nonlocal_names(*own_nodes(*body))


def names_in(*nodes: ast.AST) -> set[str]:
    """The names of the surrounding scope that these nodes mention."""
    found: set[str] = set()
    for node in nodes:
        if isinstance(node, ast.Name):
            found.add(node.id)
        elif isinstance(node, Definition):
            found |= free_names(node) | names_in(*defaults_of(node).values())
        elif isinstance(node, _COMPREHENSIONS):
            own = set(assigned_names(*(loop.target for loop in node.generators)))
            found |= names_in(*ast.iter_child_nodes(node)) - own | names_in(node.generators[0].iter)
        else:
            found |= names_in(*ast.iter_child_nodes(node))
    return found


def free_names(node: Definition) -> set[str]:
    return names_in(*body_of(node)) - local_names(node)


def mangle_private_names(tree: ast.AST, class_name: str = "") -> None:
    """In class C, Python reads `__name` as `_C__name`."""
    for node in ast.iter_child_nodes(tree):
        field = {ast.Name: "id", ast.Attribute: "attr", ast.arg: "arg"}.get(type(node), "")
        name = getattr(node, field, "")
        if class_name and name.startswith("__") and not name.endswith("__"):
            setattr(node, field, f"_{class_name}{name}")
        mangle_private_names(
            node, node.name.lstrip("_") if isinstance(node, ast.ClassDef) else class_name
        )


def head_of(node: ast.AST) -> list[ast.AST]:
    """The parts of a statement outside its blocks, such as the test of an `if`."""
    inner = ast.stmt | ast.ExceptHandler | ast.match_case
    return [part for part in ast.iter_child_nodes(node) if not isinstance(part, inner)]
