"""The text of failures and log calls. Only its own fields may show otherwise than in Python."""

import ast

from gentask import ge
from gentask.codegen import ir
from gentask.codegen.ir import Expr, Op
from gentask.codegen.ir.types import NONE, STR
from gentask.codegen.lowering import arithmetic, formatting
from gentask.codegen.lowering.constants import constant
from gentask.codegen.lowering.conversions import with_steps
from gentask.codegen.lowering.names import api_member
from gentask.codegen.lowering.printing import Printer, concatenated
from gentask.codegen.lowering.scope import Scope
from gentask.codegen.lowering.source import Refusal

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
    match node:
        case ast.JoinedStr():
            return formatting.lower_f_string(scope, node, is_message=True)
        case ast.BinOp(ast.Constant(str(template)), ast.Mod(), values):
            return formatting.percent(
                scope, constant(template), scope.lower(values), is_message=True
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
