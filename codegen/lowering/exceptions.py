"""Raising exceptions, and testing one that was caught."""

import ast
import inspect

from gentask import ge
from gentask.codegen import ir
from gentask.codegen.ir import Expr, Op, types
from gentask.codegen.ir.types import BOOL, INT
from gentask.codegen.lowering import classes, messages
from gentask.codegen.lowering.arguments import Arguments, has_stars, lowered
from gentask.codegen.lowering.authors import is_standard_class
from gentask.codegen.lowering.builders import any_of
from gentask.codegen.lowering.constants import constant
from gentask.codegen.lowering.functions import call_source
from gentask.codegen.lowering.scope import Scope, unwrapped
from gentask.codegen.lowering.source import FunctionSource, Refusal, an
from gentask.codegen.lowering.statics import resolve
from gentask.codegen.lowering.syntax import placed_at
from gentask.codegen.lowering.temporaries import for_effects, with_steps
from gentask.ge.user_code import is_ours

_HINT = 'Write raise ge.GenTaskError("why").'


def lower_raise(scope: Scope, node: ast.Raise, caught: ir.Variable | None) -> ir.Body:
    """`caught` is the failure that the innermost enclosing `except` handles."""
    error = node.exc
    if node.cause and not isinstance(node.cause, ast.Name | ast.Constant):
        raise Refusal("the cause of an exception must be a name, or None", hint="Leave out `from`.")
    if error is None:
        if not caught:
            raise Refusal("a bare `raise` must be inside an `except`", hint=_HINT)
        return (ir.Reraise(),)
    call = error if isinstance(error, ast.Call) and not has_stars(error) else None
    static = resolve(scope, call.func if call else error)
    if static and isinstance(static.value, type) and issubclass(static.value, BaseException):
        _check_error_class(static.value)
        return _construct_and_raise(
            scope, static.value, Arguments.of(call) if call else Arguments([])
        )
    value = unwrapped(scope.lower(error))
    if not isinstance(value.type, types.ErrorType):
        raise Refusal(f"{an(value.type)} cannot be raised", hint=_HINT)
    return (ir.Evaluate(ir.Apply(types.NONE, Op.THROW, (value,))),)


def make_error(scope: Scope, cls: type[BaseException], arguments: Arguments) -> Expr:
    """An exception that will be raised later."""
    _check_error_class(cls)
    if classes.has_own_method(cls, "__init__"):
        raise Refusal(
            f"{an(cls.__name__)} can only be made where it is raised", hint="Raise it here."
        )
    *steps, raised = _raised(scope, cls, arguments)
    assert isinstance(raised, ir.Raise)
    operands = ir.Literal(types.ERROR_CLASS, cls), *filter(None, (raised.message, raised.status))
    return with_steps(steps, ir.Apply(types.ErrorType(cls), Op.MAKE_ERROR, operands))


def _construct_and_raise(scope: Scope, cls: type[BaseException], arguments: Arguments) -> ir.Body:
    is_in_its_init = scope.source.function is classes.class_attribute(cls, "__init__")
    if classes.has_own_method(cls, "__init__") and not is_in_its_init:
        return _through_own_init(scope, cls, arguments)
    return _raised(scope, cls, arguments)


def _raised(scope: Scope, cls: type[BaseException], arguments: Arguments) -> ir.Body:
    has_status = issubclass(cls, ge.GenTaskError)
    if has_status:
        given = arguments.bind(inspect.signature(ge.GenTaskError), cls.__name__)
    elif arguments.keywords:
        raise Refusal(f"{cls.__name__} takes no keyword arguments", hint="Pass the message alone.")
    else:
        given = {f"message{index or ''}": part for index, part in enumerate(arguments.positional)}
    values = {
        name: messages.lower_message(scope, value)
        if name != "status" and isinstance(value, ast.expr)
        else lowered(scope, value)
        for name, value in given.items()
    }
    steps, ordered = scope.in_order(list(values.values()))
    values = dict(zip(values, ordered, strict=True))
    message, status = values.pop("message", constant(cls.__name__)), values.pop("status", None)
    steps += tuple(step for other in values.values() for step in for_effects(other))
    return (*steps, ir.Raise(message, cls, status and scope.require(status, INT)))


def _through_own_init(scope: Scope, cls: type[BaseException], arguments: Arguments) -> ir.Body:
    """Raise an exception whose class has its own `__init__`, by calling `_raising_form` of it."""
    source = scope.program.source_of(classes.class_attribute(cls, "__init__"))
    function = _raising_form(source)
    own_inits = sum(
        "__init__" in vars(base) and classes.has_own_method(base, "__init__")
        for base in cls.__mro__
    )
    if function is None or own_inits != 1:
        hint = (
            "Let it end in super().__init__(message, status=...), and read nothing that it stores."
        )
        raise Refusal(f"{cls.__name__} defines an __init__ that cannot be translated", hint=hint)
    given = Arguments([constant(cls), *arguments.positional], arguments.keywords)
    return (ir.Evaluate(call_source(scope, function, given)),)


def _raising_form(init: FunctionSource) -> FunctionSource | None:
    """`__init__` with a `raise` in place of `super().__init__(...)`; None if it does too much."""
    own, body, stored, has_raised = init.parameters[0], list[ast.stmt](), set[str](), False
    for statement in init.body:
        match statement:
            case ast.Assign([ast.Attribute(ast.Name(owner), field)], value) if owner == own:
                if has_raised and not isinstance(value, ast.Name | ast.Constant):
                    return None
                stored.add(field)  # no handler can read it
                body.append(placed_at(statement, ast.Expr(value)))
            case ast.Expr(
                ast.Call(ast.Attribute(ast.Call(ast.Name("super"), []), "__init__"), given, named)
            ) if not has_raised:
                made, has_raised = ast.Call(ast.Name(own, ast.Load()), given, named), True
                body.append(placed_at(statement, ast.Raise(made, None)))
            case _ if has_raised or any(
                isinstance(n, ast.Return | ast.Raise) for n in ast.walk(statement)
            ):
                return None
            case _:
                body.append(statement)
    read = {n.attr for line in body for n in ast.walk(line) if isinstance(n, ast.Attribute)}
    if not has_raised or stored & {"status", *read}:
        return None
    return init.with_body(body, "raise_error")


def _check_error_class(cls: type) -> None:
    if not issubclass(cls, Exception):
        raise Refusal(f"{an(cls.__name__)} cannot be translated", hint=_HINT)
    if is_standard_class(cls) or is_ours(cls):
        if inspect.isfunction(cls.__init__) and cls is not ge.GenTaskError:
            raise Refusal(f"{an(cls.__name__)} cannot be translated", hint=_HINT)
        return
    classes.check_class(cls)
    first_init = next(
        vars(base)["__init__"]
        for base in cls.__mro__
        if "__init__" in vars(base) and (is_ours(base) or is_standard_class(base))
    )
    is_complete = (
        first_init is ge.GenTaskError.__init__
        if issubclass(cls, ge.GenTaskError)
        else not inspect.isfunction(first_init)
    )
    if not is_complete or inspect.isdatadescriptor(classes.class_attribute(cls, "status")):
        raise Refusal(
            f"{cls.__name__} does not get its status as a ge.GenTaskError does",
            hint="Make ge.GenTaskError its first base.",
        )


def caught_classes(scope: Scope, node: ast.expr | None) -> list[type]:
    if isinstance(node, ast.Tuple):
        return [cls for part in node.elts for cls in caught_classes(scope, part)]
    static = resolve(scope, node) if node else None
    value = Exception if node is None else static and static.value
    found = [
        Exception if cls is BaseException else cls
        for cls in (value if isinstance(value, tuple) else [value])
    ]
    for cls in found:
        with scope.at(node):
            if not (isinstance(cls, type) and issubclass(cls, BaseException)):
                raise Refusal(
                    "this is not an exception class", hint="Name a class, or a tuple of them."
                )
            if "<locals>" in cls.__qualname__:
                raise Refusal(
                    f"{cls.__name__} is defined inside a function", hint="Move it to module level."
                )
    return [cls for cls in found if isinstance(cls, type) and issubclass(cls, Exception)]


def is_instance(error: Expr, of: list[type]) -> Expr:
    return any_of(
        ir.Apply(BOOL, Op.IS_ERROR, (error, ir.Literal(types.ERROR_CLASS, cls))) for cls in of
    )
