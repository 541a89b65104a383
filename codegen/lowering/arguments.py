"""The arguments of a call, with `*` and `**` spread out."""

import ast
import inspect
from collections.abc import Mapping, Sequence

import attrs

from gentask.codegen import ir
from gentask.codegen.ir import Expr, Op, types
from gentask.codegen.ir.types import INT
from gentask.codegen.lowering import known
from gentask.codegen.lowering.builders import inlined, tuple_items, tuple_members
from gentask.codegen.lowering.constants import constant
from gentask.codegen.lowering.iteration import as_list
from gentask.codegen.lowering.namespaces import is_mixed_dict
from gentask.codegen.lowering.scope import Scope, unwrapped
from gentask.codegen.lowering.source import Refusal
from gentask.codegen.lowering.syntax import Lowered, placed_at
from gentask.codegen.lowering.temporaries import (
    evaluated_for_unpack,
    evaluated_once,
    for_effects,
    in_temporary,
)

Argument = ast.expr | Expr
_POSITIONAL = (inspect.Parameter.POSITIONAL_ONLY, inspect.Parameter.POSITIONAL_OR_KEYWORD)


@attrs.frozen
class Arguments:
    """Each argument is syntax, or is lowered already. A starred one is a list of any length."""

    positional: Sequence[Argument]
    keywords: Mapping[str, Argument] = attrs.Factory(dict)

    @classmethod
    def of(cls, node: ast.Call, *first: Expr) -> "Arguments":
        return cls([*first, *node.args], {str(given.arg): given.value for given in node.keywords})

    def bind(self, signature: inspect.Signature, callee: str) -> dict[str, Argument]:
        """The arguments by parameter name, in the order in which Python evaluates them."""
        self.check(signature, callee)
        return dict(zip(signature.parameters, self.positional, strict=False), **self.keywords)

    def check(self, signature: inspect.Signature, callee: str) -> None:
        try:
            signature.bind(*self.positional, **self.keywords)
        except TypeError as error:
            shown = ", ".join(signature.parameters)
            raise Refusal(f"{callee}: {error}", hint=f"Its parameters are ({shown}).") from None

    def spread_over(
        self, scope: Scope, signature: inspect.Signature
    ) -> tuple[ir.Body, "Arguments"]:
        """Give each named parameter its item of a starred list. The steps check the length."""
        stars = [i for i, given in enumerate(self.positional) if isinstance(given, ast.Starred)]
        parameters = signature.parameters.values()
        named = [p for p in parameters if p.kind in _POSITIONAL and p.name not in self.keywords]
        takes_any = any(p.kind is p.VAR_POSITIONAL for p in parameters)
        if not stars or (takes_any and stars[0] >= len(named)):
            return (), self
        if (
            stars[1:]
            or any(p.default is not p.empty for p in named[len(self.positional) - 1 :])
            or (takes_any and stars[0] < len(self.positional) - 1)
        ):
            hint = "Unpack it into names first, as in `m, n = dims`."
            raise Refusal("it is not known how many arguments this `*` gives", hint=hint)
        index, count = stars[0], max(0, len(named) - len(self.positional) + 1)
        star = self.positional[index]
        assert isinstance(star, ast.Starred)
        items = scope.lower(star.value)
        size = ir.Apply(INT, Op.LEN, (items,)), ir.Literal(INT, count)
        is_wrong = ir.Apply(types.BOOL, Op.LESS if takes_any else Op.NOT_EQUAL, size)
        failure = ir.Raise(
            ir.Literal(types.STR, "`*` gives the wrong number of arguments"), TypeError
        )
        (item,) = types.parts(items.type)
        parts: list[Argument] = [
            ir.Apply(item, Op.ITEM, (items, ir.Literal(INT, i))) for i in range(count)
        ]
        if takes_any:
            rest = ast.Subscript(star.value, ast.Slice(ast.Constant(count)), ast.Load())
            parts.append(ast.Starred(rest, ast.Load()))
        given = [*self.positional[:index], *parts, *self.positional[index + 1 :]]
        return (ir.If(is_wrong, (failure,)),), Arguments(given, self.keywords)


def lowered(scope: Scope, argument: Argument) -> Expr:
    return scope.lower(argument) if isinstance(argument, ast.expr) else argument


def has_stars(node: ast.Call) -> bool:
    has_double_star = any(keyword.arg is None for keyword in node.keywords)
    return has_double_star or any(isinstance(given, ast.Starred) for given in node.args)


def evaluate_arguments(scope: Scope, node: ast.Call) -> tuple[ir.Body, ast.Call]:
    """Steps that evaluate the arguments, and the same call with values that are safe to reuse.

    Each `*` and `**` is spread out, except for a `*` of a list whose length is not known.
    """
    steps: list[ir.Statement] = []

    def once(value: Expr, place: ast.AST) -> ast.expr:
        evaluation, value = evaluated_once(value, "argument")
        steps.extend(evaluation)
        return placed_at(place if hasattr(place, "lineno") else scope.node, Lowered(value))

    positional: list[ast.expr] = []
    for argument in node.args:
        if not isinstance(argument, ast.Starred):
            positional.append(once(scope.lower(argument), argument))
            continue
        whole = unwrapped(scope.lower(argument.value))
        if isinstance(whole, ir.Display) and types.kind_of(whole.type):
            positional += [once(item, argument) for item in whole.items]
        elif isinstance(whole.type, types.TupleType) or tuple_members(whole.type):
            evaluation, whole = evaluated_once(whole, "arguments")
            steps += evaluation
            positional += map(Lowered, tuple_items(whole))
        else:
            items, item = as_list(scope, whole)
            evaluation, copy = in_temporary(
                ir.Apply(types.tuple_of(item), Op.COPY, (items,)), "arguments"
            )
            steps += evaluation
            positional.append(ast.Starred(Lowered(copy), ast.Load()))
    keywords: dict[str, ast.expr] = {}
    for keyword in node.keywords:
        value = scope.lower(keyword.value)
        evaluation, named = ((), {keyword.arg: value}) if keyword.arg else by_name(value)
        steps += evaluation
        if repeated := keywords.keys() & named:
            raise Refusal(f"{min(repeated)} is given twice", hint="Give it once.")
        keywords |= {name: once(part, keyword.value) for name, part in named.items()}
    given = [ast.keyword(name, part) for name, part in keywords.items()]
    return tuple(steps), ast.Call(node.func, positional, given)


def by_name(value: Expr) -> tuple[ir.Body, dict[str, Expr]]:
    """Steps, and the keyword arguments that `**value` gives."""
    choice = known.only_choice(value.type)
    if isinstance(choice, known.Live) and isinstance(choice.value, dict):
        return for_effects(value), {name: constant(part) for name, part in choice.value.items()}
    if isinstance(choice, known.Keywords):
        steps, whole = evaluated_for_unpack(value)
        captured = known.unpack(whole)[1]
        return steps, {name: captured[name] for name in choice.names}
    if is_mixed_dict(value.type):
        steps, whole = evaluated_once(value, "entries")
        assert isinstance(value.type, types.RecordType)
        return steps, {name: ir.Member(type, whole, name) for name, type in value.type.fields}
    table = inlined(value)
    if isinstance(table, ir.Display) and isinstance(table.type, types.DictType):
        names = [key.value for key in table.items[::2] if isinstance(key, ir.Literal)]
        if table.type.key is types.STR and len(set(names)) * 2 == len(table.items):
            return (), dict(zip(map(str, names), table.items[1::2], strict=True))
    hint = "Name each argument, or pass on a function's own **kwargs."
    raise Refusal("the names that this `**` gives are not known here", hint=hint)
