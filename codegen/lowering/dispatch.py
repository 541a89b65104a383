"""Using a value that is one of several known objects: each gets a branch of its own."""

from collections.abc import Callable

from gentask.codegen import ir
from gentask.codegen.ir import Expr, Op, types
from gentask.codegen.ir.types import BOOL, NONE, STR, KnownType
from gentask.codegen.lowering import known
from gentask.codegen.lowering.constants import common_type
from gentask.codegen.lowering.conversions import opened, with_steps
from gentask.codegen.lowering.scope import Scope


def for_each_choice(
    scope: Scope, value: Expr, use: Callable[[Expr], Expr], name: str = "result"
) -> Expr:
    """`use` gets the value as each of its choices, and the one that it really is runs."""
    type = value.type
    assert isinstance(type, KnownType)
    steps, value = opened(value)
    if len(type.choices) == 1:
        return with_steps(steps, use(value))
    tag, captured = known.unpack(value)
    branches = {
        text: use(known.make(choice, {key: captured[key] for key in known.captured_by(choice)}))
        for choice, text in known.tags(type).items()
    }
    results = [branch for branch in branches.values() if not ir.never_returns(branch)]
    result = common_type(results, "the results of these functions") if results else NONE
    if result is not NONE and all(isinstance(b, ir.Literal | ir.Global) for b in branches.values()):
        return with_steps(steps, _looked_up(scope, tag, branches, result, name))
    chain: ir.Body = ()
    for text, branch in reversed(branches.items()):
        ending: ir.Statement = ir.Evaluate(branch)
        if result is not NONE and not ir.never_returns(branch):
            ending = ir.Return(scope.convert(_as_value(branch), result))
        test = ir.Apply(BOOL, Op.EQUAL, (tag, ir.Literal(STR, text)))
        chain = (ir.If(test, (ending,), chain),) if chain else (ending,)
    if result is NONE:
        return with_steps(steps + chain, ir.Literal(NONE, None))
    return with_steps(steps, ir.Block(result, chain))


def _as_value(branch: Expr) -> Expr:
    return (
        with_steps((ir.Evaluate(branch),), ir.Literal(NONE, None))
        if branch.type is NONE
        else branch
    )


def _looked_up(
    scope: Scope, tag: Expr, values: dict[str, Expr], result: types.Type, name: str
) -> Expr:
    table = types.DictType(STR, result, mutable=False)
    entries: list[Expr] = []
    for text, value in values.items():
        entries += (
            ir.Literal(STR, text),
            scope.convert(value.value if isinstance(value, ir.Global) else value, result),
        )
    constant = ir.Global(
        table, f"{name}_of_each", ir.Display(table, tuple(entries)), scope.source.file
    )
    return ir.Apply(result, Op.LOOK_UP, (constant, tag))
