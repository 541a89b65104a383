"""The functions of `re`. Each becomes a method call on a pattern that is compiled now."""

import ast
import inspect
import re
from functools import partial
from typing import Any

from gentask.codegen.ir import Expr
from gentask.codegen.lowering.arguments import Arguments
from gentask.codegen.lowering.builders import known_value
from gentask.codegen.lowering.constants import constant
from gentask.codegen.lowering.scope import Handler, Scope
from gentask.codegen.lowering.source import Refusal
from gentask.codegen.lowering.statics import resolve
from gentask.codegen.lowering.syntax import attribute_node

_FUNCTIONS = "compile match fullmatch search findall finditer sub split"


def _lower(name: str, scope: Scope, node: ast.Call) -> Expr:
    signature = inspect.signature(getattr(re, name))
    given: dict[str, Any] = Arguments.of(node).bind(signature, name)
    pattern, flags = given.pop("pattern"), given.pop("flags", None)
    compiled = constant(_compiled(scope, pattern, flags), "pattern", scope.source.file)
    if name == "compile":
        return compiled
    method = attribute_node(compiled, name)
    keywords = [ast.keyword(key, value) for key, value in given.items()]
    return scope.lower_any(ast.Call(method, [], keywords))


def _compiled(scope: Scope, pattern: ast.expr, flags: ast.expr | None) -> re.Pattern[str]:
    static = resolve(scope, pattern)
    text = static.value if static else known_value(scope.lower(pattern))
    if not isinstance(text, str | re.Pattern):
        hint = "Write it as a literal or a module constant, or use the methods of str."
        raise Refusal("this pattern is not known when the C++ is generated", hint=hint)
    try:
        return re.compile(text, _flags(scope, flags) if flags else 0)
    except (re.error, ValueError, OverflowError) as error:
        raise Refusal(f"this pattern is wrong: {error}", hint="Correct it.") from None


def _flags(scope: Scope, node: ast.expr) -> int:
    if isinstance(node, ast.BinOp) and isinstance(node.op, ast.BitOr):
        return _flags(scope, node.left) | _flags(scope, node.right)
    static = resolve(scope, node)
    if not (static and isinstance(static.value, int)):
        raise Refusal(
            "these flags are not known when the C++ is generated",
            hint="Write them as in re.I | re.S.",
        )
    return static.value


HANDLERS: dict[object, Handler] = {
    getattr(re, name): partial(_lower, name) for name in _FUNCTIONS.split()
}
