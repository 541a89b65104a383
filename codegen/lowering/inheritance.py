"""Calls through `super()`. The object's class is known, so the method is too."""

import ast
from typing import Any

from gentask.codegen.ir import Expr
from gentask.codegen.lowering import known
from gentask.codegen.lowering.arguments import Arguments
from gentask.codegen.lowering.authors import is_generated, is_users
from gentask.codegen.lowering.constants import constant
from gentask.codegen.lowering.functions import call_function
from gentask.codegen.lowering.scope import Scope
from gentask.codegen.lowering.source import Refusal
from gentask.codegen.lowering.statics import resolve


def inherited_name(scope: Scope, node: ast.Attribute) -> tuple[Expr, type, str] | None:
    """For `super().name`: the object, the class after which the search starts, and the name."""
    match node.value:
        case ast.Call(ast.Name() as function, [], []) if (
            static := resolve(scope, function)
        ) and static.value is super:
            source = scope.source
            parameters = source.parameters[len(source.free) :]
            if not parameters or "__class__" not in source.function.__code__.co_freevars:
                hint = "Call it directly in a method that takes self or cls."
                raise Refusal("super() has no object here", hint=hint)
            cls = source.look_up("__class__")
            assert isinstance(cls, type)
            return scope.lower(ast.Name(parameters[0], ast.Load())), cls, node.attr
    return None


def call_inherited(scope: Scope, owner: Expr, passed: type, name: str, node: ast.Call) -> Expr:
    choice = known.only_choice(owner.type)
    cls: Any = getattr(owner.type, "cls", object)
    if isinstance(choice, known.Live):
        cls = choice.value if isinstance(choice.value, type) else type(choice.value)
    bases = cls.__mro__[cls.__mro__.index(passed) + 1 :] if passed in cls.__mro__ else ()
    found = next((vars(base)[name] for base in bases if name in vars(base)), None)
    if found is object.__init__ and not node.args + node.keywords:
        return constant(None)
    function = getattr(found, "__func__", found)
    if not (is_users(function) and not is_generated(function)):
        raise Refusal(
            f"super().{name} is not a function of yours", hint="Write its code here instead."
        )
    bound = constant(cls) if isinstance(found, classmethod) else owner
    first = [] if isinstance(found, staticmethod) else [bound]
    return call_function(scope, function, Arguments.of(node, *first))  # type: ignore[arg-type]
