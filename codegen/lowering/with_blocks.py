"""`with` statements. Each is lowered like the `try` that does the same."""

import ast
import contextlib
from types import FunctionType

from gentask.codegen import ir
from gentask.codegen.ir import Op, types
from gentask.codegen.lowering import syntax
from gentask.codegen.lowering.arguments import Arguments, evaluate_arguments
from gentask.codegen.lowering.authors import is_users, module_of
from gentask.codegen.lowering.constants import constant
from gentask.codegen.lowering.functions import call_source
from gentask.codegen.lowering.source import FunctionSource, Refusal, an
from gentask.codegen.lowering.statics import resolve
from gentask.codegen.lowering.syntax import Lowered, attribute_node, call_node, placed_at
from gentask.codegen.lowering.truths import defines
from gentask.codegen.lowering.try_blocks import Blocks, guarded_by, lower_try


def lower_with(blocks: Blocks, node: ast.With) -> ir.Body:
    scope, (item, *others) = blocks.scope, node.items
    body: list[ast.stmt] = [placed_at(node, ast.With(others, node.body))] if others else node.body
    call = item.context_expr if isinstance(item.context_expr, ast.Call) else None
    static = resolve(scope, call.func) if call else None
    callee = static and static.value
    if call and callee is contextlib.suppress and not item.optional_vars:
        handler = ast.ExceptHandler(ast.Tuple(call.args, ast.Load()), None, [ast.Pass()])
        return lower_try(blocks, placed_at(node, ast.Try(body, [handler], [], [])))
    if call and isinstance(callee, FunctionType) and module_of(callee) == "contextlib":
        return _with_generator(blocks, node, body, call, getattr(callee, "__wrapped__", None))
    steps, manager = scope.in_temporary(scope.lower(item.context_expr), "manager")
    if not (defines(manager.type, "__enter__") and defines(manager.type, "__exit__")):
        with scope.at(item.context_expr):
            hint = "Use a class of your own with __enter__ and __exit__, or try and finally."
            raise Refusal(f"`with` cannot take {an(manager.type)}", hint=hint)
    entering = blocks.block([_entering(node, item, _method(manager, "__enter__"))])

    def on_failure(error: ir.Expr) -> list[ast.stmt]:
        opaque = ir.Apply(types.ERROR_CLASS, Op.PLACEHOLDER, ())  # it can only be tested for None
        is_handled = _method(manager, "__exit__", opaque, error, opaque)
        return [
            placed_at(node, ast.If(ast.UnaryOp(ast.Not(), is_handled), [ast.Raise(None, None)], []))
        ]

    leaving = placed_at(node, ast.Expr(_method(manager, "__exit__", *[constant(None)] * 3)))
    return steps + entering + guarded_by(blocks, body, [leaving], on_failure)


def _method(owner: ir.Expr, name: str, *arguments: ir.Expr) -> ast.expr:
    return call_node(attribute_node(owner, name), *arguments)


def _entering(node: ast.With, item: ast.withitem, value: ast.expr) -> ast.stmt:
    target = item.optional_vars
    return placed_at(node, ast.Assign([target], value) if target else ast.Expr(value))


def _with_generator(
    blocks: Blocks, node: ast.With, body: list[ast.stmt], call: ast.Call, function: object
) -> ir.Body:
    """For `@contextmanager`: the generator runs up to its `yield`, and later on to its end."""
    scope = blocks.scope
    is_plain = isinstance(function, FunctionType) and is_users(function)
    form = _without_try(scope.program.source_of(function)) if is_plain else None  # type: ignore[arg-type]
    if form is None:
        hint = "Give it one `yield`: outside any block, or alone in a `try` that has a `finally`."
        raise Refusal("this context manager cannot be translated", hint=hint)
    source, always_resumes = form
    before, call = evaluate_arguments(scope, call)
    steps, items = scope.in_temporary(call_source(scope, source, Arguments.of(call)), "manager")
    first = call_node(Lowered(constant(next)), items)
    rest = call_node(Lowered(constant(list)), items)
    resuming: list[ast.stmt] = [placed_at(node, ast.Expr(rest))]
    again = [*resuming[:always_resumes], placed_at(node, ast.Raise(None, None))]
    entering = blocks.block([_entering(node, node.items[0], first)])
    return before + steps + entering + guarded_by(blocks, body, resuming, lambda error: again)


def _without_try(source: FunctionSource) -> tuple[FunctionSource, bool] | None:
    """The generator without its `try`, and whether its end must also run after a failure.

    None if the generator has another form.
    """
    exits = ast.Yield | ast.YieldFrom | ast.Return
    if sum(isinstance(node, exits) for node in syntax.own_nodes(*source.body)) != 1:
        return None
    if any(
        isinstance(line, ast.Expr) and isinstance(line.value, ast.Yield) for line in source.body
    ):
        return source, False
    match source.body:
        case [*before, ast.Try([ast.Expr(ast.Yield()) as pause], [], [], after)]:
            return source.with_body([*before, pause, *after], source.name), True
    return None
