"""Using a value that is one of several known objects: each gets a branch of its own."""

from collections.abc import Callable, Sequence

from gentask.codegen import ir
from gentask.codegen.ir import Expr, Op, types
from gentask.codegen.ir.types import BOOL, NONE, STR, KnownType
from gentask.codegen.lowering import known
from gentask.codegen.lowering.builders import inlined
from gentask.codegen.lowering.scope import Scope
from gentask.codegen.lowering.temporaries import evaluated_for_unpack, with_steps


def for_each_choice(
    scope: Scope, value: Expr, use: Callable[[Expr], Expr], name: str = "result"
) -> Expr:
    """Call `use` once for each choice of `value`. At run time, the actual choice picks a branch."""
    type = value.type
    assert isinstance(type, KnownType)
    steps, value = evaluated_for_unpack(value)
    if len(type.choices) == 1:
        return with_steps(steps, use(value))
    tag, captured = known.unpack(value)
    branches = {
        text: use(known.make(choice, {key: captured[key] for key in known.captured_by(choice)}))
        for choice, text in known.tags(type).items()
    }
    if all(isinstance(b, ir.Literal | ir.Global) and b.type is not NONE for b in branches.values()):
        result = ir.unite(*(branch.type for branch in branches.values()))
        return with_steps(steps, _looked_up(scope, tag, branches, result, name))
    tests = [ir.Apply(BOOL, Op.EQUAL, (tag, ir.Literal(STR, text))) for text in branches]
    return with_steps(
        steps, first_that_holds(scope, list(zip(tests, branches.values(), strict=True)))
    )


def first_that_holds(scope: Scope, branches: Sequence[tuple[Expr, Expr]]) -> Expr:
    """The value that goes with the first true test. The last test is taken to be true."""
    results = [branch.type for _, branch in branches if not ir.never_returns(branch)]
    result = ir.unite(*results) if results else NONE
    chain: ir.Body = ()
    for test, branch in reversed(branches):
        ending: ir.Statement = ir.Evaluate(branch)
        if result is not NONE and not ir.never_returns(branch):
            ending = ir.Return(scope.convert(_as_value(branch), result))
        chain = (ir.If(test, (ending,), chain),) if chain else (ending,)
    return with_steps(chain, ir.Literal(NONE, None)) if result is NONE else ir.Block(result, chain)


def _as_value(branch: Expr) -> Expr:
    if branch.type is NONE:
        return with_steps((ir.Evaluate(branch),), ir.Literal(NONE, None))
    return branch


def _looked_up(
    scope: Scope, tag: Expr, values: dict[str, Expr], result: types.Type, name: str
) -> Expr:
    """Where every branch is a constant, a table takes their place."""
    table = types.DictType(STR, result, mutable=False)
    entries: list[Expr] = []
    for text, value in values.items():
        entries += ir.Literal(STR, text), scope.convert(inlined(value), result)
    constant = ir.Global(
        table, f"{name}_of_each", ir.Display(table, tuple(entries)), scope.source.file
    )
    return ir.Apply(result, Op.LOOK_UP, (constant, tag))
