"""The text of failures and log calls.

This text is for people, so its fields may look a little different from Python's. That lets more
values be shown. The code inside a field is still translated exactly.
"""

import ast

from gentask import ge
from gentask.codegen import ir
from gentask.codegen.ir import Expr, Op, types
from gentask.codegen.ir.types import NONE, STR
from gentask.codegen.lowering import arithmetic, formatting
from gentask.codegen.lowering.constants import constant
from gentask.codegen.lowering.containers import items_of
from gentask.codegen.lowering.names import api_member
from gentask.codegen.lowering.printing import Printer, concatenated
from gentask.codegen.lowering.scope import Scope
from gentask.codegen.lowering.source import Refusal
from gentask.codegen.lowering.statics import resolve
from gentask.codegen.lowering.syntax import Lowered
from gentask.codegen.lowering.temporaries import with_steps

LOGS = {
    "debug": Op.LOG_DEBUG,
    "info": Op.LOG_INFO,
    "warning": Op.LOG_WARNING,
    "error": Op.LOG_ERROR,
    "exception": Op.LOG_ERROR,
    "critical": Op.LOG_ERROR,
}


def lower_message(scope: Scope, node: ast.expr) -> Expr:
    with scope.at(node):
        return concatenated(scope, [Printer(scope, True).plain(_lower_loosely(scope, node), str)])


def _lower_loosely(scope: Scope, node: ast.expr) -> Expr:
    """Like `scope.lower`, but text that goes straight into the message need not be exact."""
    match node:
        case ast.JoinedStr():
            parts = [_loose_field(scope, part) for part in node.values]
            return formatting.lower_f_string(scope, ast.JoinedStr(parts), is_message=True)
        case ast.Call(ast.Attribute(ast.Constant(str()) as separator, "join"), [items], []):
            listed = Lowered(items_of(scope, items, any_order=True))
            return scope.lower(ast.Call(ast.Attribute(separator, "join", ast.Load()), [listed], []))
        case ast.Attribute(ast.Call(ast.Name("type"), [ast.Name() as error], []), "__name__"):
            if isinstance(caught := scope.lower(error).type, types.ErrorType):
                return constant(caught.cls.__name__)
        case ast.BinOp(ast.Constant(str(template)), ast.Mod(), values):
            return formatting.percent(
                scope, constant(template), scope.lower(values), is_message=True
            )
        case ast.Call(ast.Name() as function, [value], []) if (
            static := resolve(scope, function)
        ) and (static.value is str or static.value is repr):
            return concatenated(
                scope, [Printer(scope, True).plain(_lower_loosely(scope, value), static.value)]
            )
        case ast.BinOp(left, ast.Add(), right):
            return arithmetic.binary(
                scope, _lower_loosely(scope, left), node.op, _lower_loosely(scope, right)
            )
        case ast.Call(ast.Attribute(ast.Constant(str()) as template, "format"), values, keywords):
            call = ast.Call(node.func, [template, *values], keywords)
            if text := formatting.lower_format_method(scope, call, is_message=True):
                return text
    return scope.lower(node)


def _loose_field(scope: Scope, node: ast.expr) -> ast.expr:
    """A field such as `{", ".join(names)}` makes text only for the message, so it is loose too."""
    match node:
        case ast.FormattedValue(
            ast.Call(ast.Name() | ast.Attribute(ast.Constant()))
            | ast.Attribute(_, "__name__") as value,
            conversion,
            None,
        ):
            if not any(isinstance(part, ast.NamedExpr) for part in ast.walk(scope.statement)):
                with scope.at(value):
                    return ast.FormattedValue(
                        Lowered(_lower_loosely(scope, value)), conversion, None
                    )
    return node


def log_call(level: str, scope: Scope, node: ast.Call) -> Expr:
    """A call of the `logging` module, or of a logger. The node's name goes in front."""
    if level not in LOGS or not node.args or node.keywords:
        hint = f"Call {', '.join(LOGS)} with a message and its values."
        raise Refusal("this log call cannot be translated", hint=hint)
    first, *rest = node.args
    steps: ir.Body = ()
    if rest:
        template = formatting.template_text(scope.lower(first))
        steps, values = scope.in_order([scope.lower(value) for value in rest])
        parts = formatting.percent_parts(Printer(scope, True), template, values, is_log=True)
    else:
        text = lower_message(scope, first)
        is_joined = isinstance(text, ir.Apply) and text.operation is Op.FORMAT
        parts = list(ir.children(text)) if is_joined else [text]  # type: ignore[arg-type]
    if context := scope.context():
        name = ir.Apply(STR, api_member(ge.Context, "node_name").operation, (context,))
        parts = [constant("["), name, constant("] "), *parts]
    return with_steps(steps, scope.apply(NONE, LOGS[level], [concatenated(scope, parts)]))
