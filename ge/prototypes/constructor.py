"""Following an `OpDef` constructor to learn which calls it makes, without running it."""

import re
from collections import ChainMap
from collections.abc import Mapping, MutableMapping, Sequence
from copy import deepcopy
from typing import TYPE_CHECKING, Any

import attrs

from gentask.ge.cpp_reading import UNKNOWN, UnknownValue, declare, declared_name, evaluate, text_of
from gentask.ge.errors import InputError, Location
from gentask.ge.prototypes.prototype import Draft

if TYPE_CHECKING:
    from tree_sitter import Node

STEPS = 100_000  # statements followed for one operator

_MEMBERS = ("Input", "Output", "Attr")
_CONFIG = "OpAICoreConfig"
_Scope = MutableMapping[str, Any]


@attrs.frozen
class Call:
    """A method call. An argument that cannot be worked out is `UNKNOWN`."""

    method: str
    arguments: Sequence[Any]
    location: Location

    def __deepcopy__(self, memo: object) -> "Call":
        return self  # it never changes, and UNKNOWN must stay itself


@attrs.define(eq=False)
class Part:
    """What `Input("x")`, `AICore()` and the like return, with the calls that are made on it."""

    location: Location
    calls: list[Call] = attrs.Factory(list)


@attrs.define(eq=False)
class Config(Part):
    """An `OpAICoreConfig`."""

    has_defaults: bool = False  # as it has when it is constructed with a SoC's name
    ports: dict[tuple[str, str], Part] = attrs.Factory(dict)  # by method and name, in order


@attrs.frozen(eq=False)
class _Lambda:
    node: "Node"
    scope: _Scope


@attrs.define(eq=False)
class Constructor:
    """Follows straight-line code, loops over constant lists, lambdas and the file's functions."""

    draft: Draft
    functions: Mapping[str, "Node"]
    globals: _Scope
    parts: dict[tuple[str, str], Part] = attrs.Factory(dict)  # by method and name, in order
    other_calls: list[Call] = attrs.Factory(list)  # of the operator's own methods
    _steps: int = 0

    def follow(
        self, function: "Node", arguments: Sequence[Any] = (), outer: _Scope | None = None
    ) -> Config | None:
        """Follow a call of `function`. Of what it may return, only a config is of use."""
        declarator = function.child_by_field_name("declarator")
        parameters = declarator and declarator.child_by_field_name("parameters")
        scope = ChainMap({}, self.globals if outer is None else outer)
        for index, parameter in enumerate(parameters.named_children if parameters else ()):
            default = parameter.child_by_field_name("default_value")
            value = arguments[index] if index < len(arguments) else self._value(default, scope)
            if isinstance(value, Config) and not re.search("[&*]", text_of(parameter)):
                value = deepcopy(value)
            scope[declared_name(parameter.child_by_field_name("declarator") or parameter)] = value
        body = function.child_by_field_name("body")
        for statement in body.named_children if body else ():
            if statement.type == "return_statement" and statement.named_children:
                result = self._value(statement.named_children[0], scope)
                if result is not UNKNOWN:
                    return result if isinstance(result, Config) else None
            self._statement(statement, scope)
        return None

    def _statement(self, node: "Node", scope: _Scope) -> None:
        self._steps += 1
        if self._steps > STEPS:
            raise InputError(f"the constructor runs over {STEPS} statements", self._place(node))
        if node.type == "compound_statement":
            inner = ChainMap({}, scope)
            for statement in node.named_children:
                self._statement(statement, inner)
        elif node.has_error:
            raise InputError("cannot parse this as C++", self._place(node))
        elif node.type == "declaration":
            self._declaration(node, scope)
        elif node.type == "expression_statement" and node.named_children:
            if self._value(node.named_children[0], scope) is UNKNOWN:
                self._pass_over(node, scope)
        elif node.type == "for_range_loop" and isinstance(
            items := self._value(node.child_by_field_name("right"), scope), list
        ):
            name = declared_name(node.child_by_field_name("declarator") or node)
            for item in items:
                self._statement(node.named_children[-1], ChainMap({name: item}, scope))
        else:
            self._pass_over(node, scope)

    def _declaration(self, node: "Node", scope: _Scope) -> None:
        declare(node, scope)
        for declarator in node.children_by_field_name("declarator"):
            name, given = declared_name(declarator), declarator.child_by_field_name("value")
            is_reference = text_of(declarator).lstrip().startswith(("&", "*"))
            if _last_name(node.child_by_field_name("type")) == _CONFIG and not is_reference:
                scope[name] = self._new_config(declarator, scope)
            elif given and scope[name] is UNKNOWN:
                value = self._value(given, scope)
                if isinstance(value, Part | Constructor | _Lambda):
                    is_copy = isinstance(value, Config) and not is_reference
                    scope[name] = deepcopy(value) if is_copy else value
                elif value is UNKNOWN:
                    self._pass_over(given, scope)

    def _new_config(self, declarator: "Node", scope: _Scope) -> object:
        # `OpAICoreConfig copy(other);` has the syntax of a function's declaration.
        given = declarator.child_by_field_name("value") or declarator.child_by_field_name(
            "parameters"
        )
        if given is None:
            return Config(self._place(declarator))
        is_listed = given.type in ("argument_list", "initializer_list", "parameter_list")
        values = [
            scope.get(text_of(each)) or self._value(each, scope)
            for each in (given.named_children if is_listed else [given])
        ]
        config = _constructed(values, self._place(declarator))
        if config is UNKNOWN:
            self._pass_over(given, scope)
        return config

    def _pass_over(self, node: "Node", scope: _Scope) -> None:
        """Skip code that is not followed. It must declare nothing, and may change any variable."""
        pending = [node]
        while pending:
            each = pending.pop()
            pending += each.named_children
            if each.type == "call_expression" and self._declares(each, scope):
                reason = "cannot tell what this declares without running it"
                hint = "Import the operator's REG_OP instead, or write the calls out."
                raise InputError(reason, self._place(each), hint=hint)
            if each.type == "call_expression" and _callee(each)[1] in ("AddConfig", "HcclGroup"):
                reason = f"left out this {_callee(each)[1]}: cannot tell whether it runs"
                self.draft.miss(reason, self._place(each))
            if changed := _changed_variable(each):
                if isinstance(config := scope.get(changed), Config):
                    config.calls.append(Call("code", [UNKNOWN], self._place(each)))
                _forget(changed, scope)

    def _declares(self, call: "Node", scope: _Scope) -> bool:
        owner, method = _callee(call)
        if owner is None or owner.type == "this" or scope.get(text_of(owner)) is self:
            is_given_this = "this" in text_of(call.child_by_field_name("arguments"))
            helper = scope.get(method) if isinstance(scope.get(method), _Lambda) else None
            body = text_of(helper.node if helper else self.functions.get(method))
            if re.search(r"this\s*->\s*(Input|Output|Attr)\b|[;{]\s*(Input|Output|Attr)\b", body):
                return True
            return method in _MEMBERS or (is_given_this and bool(body))
        return type(scope.get(text_of(owner))) is Part and method != "AddConfig"

    def _value(self, node: "Node | None", scope: _Scope) -> Any:
        """A constant, the operator (`self`), a `Part`, None for a followed call, or UNKNOWN."""
        if node is None:
            return UNKNOWN
        if node.type == "this":
            return self
        if node.type == "lambda_expression":
            return _Lambda(node, scope)
        if node.type in ("pointer_expression", "parenthesized_expression"):
            return self._value(node.named_children[0], scope)
        try:
            return evaluate(node, scope)
        except UnknownValue:
            return self._call(node, scope) if node.type == "call_expression" else UNKNOWN

    def _call(self, node: "Node", scope: _Scope) -> Any:
        owner, method = _callee(node)
        target = self if owner is None else self._value(owner, scope)
        if target is not self and not isinstance(target, Part):
            return UNKNOWN
        arguments = [self._value(each, scope) for each in node.named_children[-1].named_children]
        place = self._place(node.named_children[-1])
        if owner is None and method == _CONFIG:
            return _constructed(arguments, place)
        if isinstance(target, Config) and method in _MEMBERS and [*map(type, arguments)] == [str]:
            return target.ports.setdefault((method, arguments[0]), Part(place))
        if isinstance(target, Part):
            # `AddConfig` takes a copy, which later calls on the config do not change.
            taken = [deepcopy(each) if isinstance(each, Config) else each for each in arguments]
            target.calls.append(Call(method, taken, place))
            return target
        if method in _MEMBERS and (len(arguments) != 1 or type(arguments[0]) is not str):
            raise InputError(f"cannot work out the name of this {method}", place)
        if method in (*_MEMBERS, "AICore", "MC2"):
            name = arguments[0] if method in _MEMBERS else ""
            return self.parts.setdefault((method, name), Part(place))
        if isinstance(helper := scope.get(method), _Lambda):
            return self.follow(helper.node, arguments, helper.scope)
        if method in self.functions:
            return self._call_function(method, arguments, node, scope)
        if any(isinstance(argument, Part | Constructor) for argument in arguments):
            self.draft.miss(f"{method} is not in this file; what it adds is missing", place)
        if owner is None:
            return UNKNOWN
        self.other_calls.append(Call(method, arguments, place))
        return self

    def _call_function(self, name: str, arguments: list[Any], call: "Node", scope: _Scope) -> Any:
        result = self.follow(self.functions[name], arguments)
        for argument in call.named_children[-1].named_children:
            if isinstance(scope.get(text_of(argument)), list) and _may_change(self.functions[name]):
                _forget(text_of(argument), scope)
        return result

    def _place(self, node: "Node") -> Location:
        return Location(self.draft.location.file, node.start_point[0] + 1)


def _constructed(arguments: Sequence[Any], place: Location) -> object:
    match arguments:
        case [Config() as other]:
            return deepcopy(other)
        case [] | [str()]:
            return Config(place, has_defaults=bool(arguments))
    return UNKNOWN


def _last_name(node: "Node | None") -> str:
    return text_of(node).rpartition(":")[2].strip()


def _callee(call: "Node") -> tuple["Node | None", str]:
    """The object that a call is made on, if it names one, and the function's name."""
    function = call.named_children[0]
    if function.type == "field_expression":
        return function.named_children[0], text_of(function.named_children[-1])
    return None, _last_name(function)


def _changed_variable(node: "Node") -> str | None:
    """The variable that this expression assigns to, or calls a method of that could change it."""
    if node.type in ("assignment_expression", "update_expression"):
        return text_of(node.named_children[0]).partition("[")[0]
    if node.type == "call_expression":
        owner, method = _callee(node)
        if method not in ("size", "c_str", "cbegin", "cend", "empty"):
            return text_of(owner)
    return None


def _may_change(function: "Node") -> bool:
    """Whether a function takes a list by a reference that is not const."""
    parameters = text_of(function.child_by_field_name("declarator")).split(",")
    return any("vector" in each and "&" in each and "const" not in each for each in parameters)


def _forget(name: str, scope: _Scope) -> None:
    while isinstance(scope, ChainMap) and name not in scope.maps[0]:
        scope = scope.maps[1]
    if isinstance(scope.get(name), list | int | float | str):
        scope[name] = UNKNOWN
