"""A `SimpleNamespace`, or a dict whose values have several types. Both become records."""

import ast
from types import SimpleNamespace

from gentask.codegen import ir
from gentask.codegen.ir import Expr, types
from gentask.codegen.ir.types import RecordType
from gentask.codegen.lowering.builders import inlined
from gentask.codegen.lowering.constants import item_type
from gentask.codegen.lowering.scope import Scope
from gentask.codegen.lowering.source import Refusal
from gentask.codegen.lowering.syntax import has_positional
from gentask.codegen.lowering.temporaries import for_effects, with_steps
from gentask.ge.wording import did_you_mean


class MixedDict:
    """A dict whose keys are constant text, and whose values have several types."""

    __slots__ = ()


def is_mixed_dict(type: types.Type) -> bool:
    return isinstance(type, RecordType) and type.cls is MixedDict


def make(scope: Scope, cls: type, fields: dict[str, Expr]) -> Expr:
    """A new shared record with these fields. The values must be in order already."""
    field_types = tuple((name, value.type) for name, value in fields.items())
    real = dict if cls is MixedDict else None
    type = RecordType(cls, field_types, is_shared=True, mutable=True, stands_for=real)
    steps, made = scope.in_temporary(ir.Display(type, tuple(fields.values())), "entries")
    return with_steps(steps, made)


def mixed_dict_of(scope: Scope, keys: list[Expr], values: list[Expr]) -> Expr | None:
    """A record for a dict with these entries; None if a C++ dict will do or a key is not a name."""
    names = [key.value for key in keys if isinstance(key, ir.Literal) and type(key.value) is str]
    is_fit = len(set(names)) == len(keys) and all(str(name).isidentifier() for name in names)
    if not is_fit or item_type(*(value.type for value in values)):
        return None
    return make(scope, MixedDict, dict(zip(map(str, names), values, strict=True)))


def constant_key(key: Expr) -> object:
    """The key for a dict whose values have several types. It decides the type of the result."""
    if not isinstance(key := inlined(key), ir.Literal):
        reason = "the values of this dict have several types, so its key must be a constant"
        raise Refusal(reason, hint="Give the values one type, or use a dataclass.")
    return key.value


def check_is_get(name: str, node: ast.Call) -> None:
    """A dict whose values have several types has no other method."""
    if name != "get" or not has_positional(node, 1, 2):
        reason = f"the values of this dict have several types, so {name} cannot be translated"
        raise Refusal(reason, hint="Read each value by its key, or give them all one type.")


def field_for(owner: Expr, key: Expr) -> str:
    assert isinstance(owner.type, RecordType)
    name = constant_key(key)
    if not isinstance(name, str) or owner.type.field_type(name) is None:
        close = did_you_mean(str(name), dict(owner.type.fields))
        hint = "A dict whose values have several types must have all its keys from the start."
        raise Refusal(f"this dict has no key {name!r}; {close}", hint=hint)
    return name


def entry(owner: Expr, key: Expr) -> Expr:
    assert isinstance(owner.type, RecordType)
    name = field_for(owner, key)
    return ir.Member(dict(owner.type.fields)[name], owner, name)


def call_method(scope: Scope, owner: Expr, name: str, node: ast.Call) -> Expr:
    check_is_get(name, node)
    steps, (owner, key, *default) = scope.in_order([owner, *map(scope.lower, node.args)])
    return with_steps(
        [*steps, *(s for value in default for s in for_effects(value))], entry(owner, key)
    )


def lower_namespace(scope: Scope, node: ast.Call) -> Expr | None:
    if node.args:
        return None
    steps, values = scope.in_order([scope.lower(keyword.value) for keyword in node.keywords])
    fields = dict(zip((str(keyword.arg) for keyword in node.keywords), values, strict=True))
    return with_steps(steps, make(scope, SimpleNamespace, fields))
