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
from gentask.ge.prototypes.syntax import (
    arguments_of,
    callee,
    changed_variable,
    declares_const,
    declares_reference,
    jump_out_of,
    last_name,
    parameters_of,
    takes,
)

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
        return self  # it never changes, and a copy of UNKNOWN would not be UNKNOWN


@attrs.define(eq=False)
class Part:
    """What `Input("x")`, `AICore()` and the like return, with the calls that are made on it."""

    location: Location
    calls: list[Call] = attrs.Factory(list)


@attrs.define(eq=False)
class Config(Part):
    """An `OpAICoreConfig`."""

    has_defaults: bool = False  # true if it was constructed with a SoC's name
    ports: dict[tuple[str, str], Part] = attrs.Factory(dict)  # by method and name, in order


@attrs.frozen(eq=False)
class _Lambda:
    node: "Node"
    scope: _Scope


@attrs.define(eq=False)
class Constructor:
    """Follows straight-line code, loops over constant lists, lambdas and the file's functions."""

    draft: Draft
    functions: Mapping[str, Sequence["Node"]]  # the overloads of each name
    globals: _Scope
    includes: Sequence[Location] = ()  # the places of the `#include` lines
    parts: dict[tuple[str, str], Part] = attrs.Factory(dict)  # by method and name, in order
    other_calls: list[Call] = attrs.Factory(list)  # of the operator's own methods
    _steps: int = 0
    _variables: set[str] = attrs.Factory(set)  # the local names that are not const

    def overload(self, name: str, arguments: int, at: Location) -> "Node":
        """The function of this name that takes so many arguments. Types are not compared."""
        overloads = self.functions[name]
        fitting = [each for each in overloads if takes(each, arguments)] or overloads
        if len(fitting) > 1:
            reason = f"cannot tell which of the {len(fitting)} functions called {name} is meant"
            self.draft.miss(f"{reason}; took the last", at)
        return fitting[-1]

    def follow(
        self, function: "Node", arguments: Sequence[Any] = (), outer: _Scope | None = None
    ) -> Config | None:
        """Follow a call of `function`. Gives the config that it returns, if it returns one."""
        self._note_includes(function)
        scope = ChainMap({}, self.globals if outer is None else outer)
        for index, parameter in enumerate(parameters_of(function)):
            default = parameter.child_by_field_name("default_value")
            value = arguments[index] if index < len(arguments) else self._value(default, scope)
            if isinstance(value, Config) and not re.search("[&*]", text_of(parameter)):
                value = deepcopy(value)
            scope[declared_name(parameter.child_by_field_name("declarator") or parameter)] = value
        body = function.child_by_field_name("body")
        for statement in body.named_children if body else ():
            if statement.type == "return_statement" and not statement.has_error:
                result = self._value(next(iter(statement.named_children), None), scope)
                if result is UNKNOWN:
                    self._pass_over(statement, scope)
                return result if isinstance(result, Config) else None
            self._statement(statement, scope)
        return None

    def _note_includes(self, function: "Node") -> None:
        lines = range(function.start_point[0] + 1, function.end_point[0] + 2)
        for at in self.includes:
            if at.file == self.draft.location.file and at.line in lines:
                self.draft.miss("this #include is not read; what it adds is missing", at)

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
            self._loop(node, items, scope)
        else:
            self._pass_over(node, scope)
            if jump := jump_out_of(node):
                keyword = text_of(jump.children[0])
                reason = f"this {keyword} is ignored, so the code after it counts as run"
                self.draft.warn(reason, self._place(jump))

    def _loop(self, node: "Node", items: list[Any], scope: _Scope) -> None:
        declarator = node.child_by_field_name("declarator") or node
        name = declared_name(declarator)
        for item in items:
            own = {name: item}
            self._statement(node.named_children[-1], ChainMap(own, scope))
            changes_the_list = own[name] is not item and declares_reference(declarator)
            if changes_the_list:
                _forget(text_of(node.child_by_field_name("right")), scope)

    def _declaration(self, node: "Node", scope: _Scope) -> None:
        declare(node, scope)
        is_const = declares_const(node)
        for declarator in node.children_by_field_name("declarator"):
            name, given = declared_name(declarator), declarator.child_by_field_name("value")
            is_reference = declares_reference(declarator)
            if is_const:
                self._variables.discard(name)
            else:
                self._variables.add(name)
            if given and is_reference and not is_const and self._forget_local(given, scope):
                scope[name] = UNKNOWN  # a change through either name would reach the other
                continue
            if last_name(node.child_by_field_name("type")) == _CONFIG and not is_reference:
                scope[name] = self._new_config(declarator, scope)
            elif given and scope[name] is UNKNOWN:
                value = self._value(given, scope)
                if isinstance(value, Part | Constructor | _Lambda):
                    is_copy = isinstance(value, Config) and not is_reference
                    scope[name] = deepcopy(value) if is_copy else value
                elif value is UNKNOWN:
                    self._pass_over(given, scope)

    def _forget_local(self, argument: "Node", scope: _Scope) -> bool:
        """If the argument is a local variable, forget its value. True if it had one.

        Call this when other code gets a reference to it, and so could change it.
        """
        name = text_of(argument).lstrip("& ")
        return name in self._variables and _forget(name, scope)

    def _new_config(self, declarator: "Node", scope: _Scope) -> object:
        # `OpAICoreConfig copy(other);` has the syntax of a function's declaration.
        value = declarator.child_by_field_name("value")
        given = value or declarator.child_by_field_name("parameters")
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
        """Skip code that cannot be followed.

        It is an error if the code declares a member. Variables that it may change become unknown.
        """
        pending = [node]
        while pending:
            each = pending.pop()
            pending += each.named_children
            if each.type == "call_expression":
                self._pass_over_call(each, scope)
            if changed := changed_variable(each):
                if isinstance(config := scope.get(changed), Config):
                    config.calls.append(Call("code", [UNKNOWN], self._place(each)))
                _forget(changed, scope)

    def _pass_over_call(self, call: "Node", scope: _Scope) -> None:
        owner, method = callee(call)
        if self._declares(call, scope):
            reason = "cannot tell what this declares without running it"
            hint = "Import the operator's REG_OP instead, or write the calls out."
            raise InputError(reason, self._place(call), hint=hint)
        if method in ("AddConfig", "HcclGroup"):
            reason = f"left out this {method}: cannot tell whether it runs"
            self.draft.miss(reason, self._place(call))
        elif owner is None and self._is_given_the_operator(call, scope):
            self._miss_function(method, call)
        if helpers := self._helpers(method, scope):
            for helper in helpers:
                self._forget_changed_arguments(call, helper, scope)
        elif owner is None:
            for argument in arguments_of(call):  # its parameters are not known, so any may change
                if text_of(argument)[:1] == "&" or isinstance(scope.get(text_of(argument)), list):
                    self._forget_local(argument, scope)

    def _helpers(self, name: str, scope: _Scope) -> Sequence["Node"]:
        """The lambda, or the functions of the file, that have this name."""
        helper = scope.get(name)
        return [helper.node] if isinstance(helper, _Lambda) else self.functions.get(name, ())

    def _is_given_the_operator(self, call: "Node", scope: _Scope) -> bool:
        names = (text_of(argument).lstrip("*& ") for argument in arguments_of(call))
        return any(name == "this" or scope.get(name) is self for name in names)

    def _miss_function(self, name: str, call: "Node") -> None:
        place = self._place(call.named_children[-1])
        self.draft.miss(f"{name} is not in this file; what it adds is missing", place)

    def _forget_changed_arguments(self, call: "Node", function: "Node", scope: _Scope) -> None:
        """Forget each argument that the function takes by a reference that is not const."""
        for parameter, argument in zip(parameters_of(function), arguments_of(call), strict=False):
            declarator = parameter.child_by_field_name("declarator")
            if declares_reference(declarator) and not declares_const(parameter):
                _forget(text_of(argument).lstrip("& "), scope)

    def _declares(self, call: "Node", scope: _Scope) -> bool:
        """Whether a call could declare a port or an attribute, or change one."""
        owner, method = callee(call)
        if owner is None or owner.type == "this" or scope.get(text_of(owner)) is self:
            is_given_this = "this" in text_of(call.child_by_field_name("arguments"))
            is_given_this |= self._is_given_the_operator(call, scope)
            body = "".join(map(text_of, self._helpers(method, scope)))
            if re.search(r"this\s*->\s*(Input|Output|Attr)\b|[;{]\s*(Input|Output|Attr)\b", body):
                return True
            return method in _MEMBERS or (is_given_this and bool(body))
        return type(scope.get(text_of(owner))) is Part and method != "AddConfig"

    def _value(self, node: "Node | None", scope: _Scope) -> Any:
        """Evaluate an expression, and follow the calls in it.

        The result is a constant, a `Part`, a lambda, or `self` for the operator. It is None for a
        call that was followed and gives none of these, and otherwise UNKNOWN.
        """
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
        owner, method = callee(node)
        target = self if owner is None else self._value(owner, scope)
        if target is not self and not isinstance(target, Part):
            return UNKNOWN
        arguments = [self._value(each, scope) for each in arguments_of(node)]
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
            result = self.follow(helper.node, arguments, helper.scope)
            self._forget_changed_arguments(node, helper.node, scope)
            return result
        if method in self.functions:
            function = self.overload(method, len(arguments), place)
            result = self.follow(function, arguments)
            self._forget_changed_arguments(node, function, scope)
            return result
        if any(isinstance(argument, Part | Constructor) for argument in arguments):
            self._miss_function(method, node)
        if owner is None:
            return UNKNOWN
        self.other_calls.append(Call(method, arguments, place))
        return self

    def _place(self, node: "Node") -> Location:
        return Location(self.draft.location.file, node.start_point[0] + 1)


def _constructed(arguments: Sequence[Any], place: Location) -> object:
    """The config that `OpAICoreConfig(arguments)` makes, or UNKNOWN."""
    match arguments:
        case [Config() as other]:
            return deepcopy(other)
        case [] | [str()]:
            return Config(place, has_defaults=bool(arguments))
    return UNKNOWN


def _forget(name: str, scope: _Scope) -> bool:
    """Make a variable's value unknown. False if it had no constant value."""
    while isinstance(scope, ChainMap) and name not in scope.maps[0]:
        scope = scope.maps[1]
    if is_constant := isinstance(scope.get(name), list | int | float | str):
        scope[name] = UNKNOWN
    return is_constant
