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
_LOOPS = ("for_statement", "for_range_loop", "while_statement", "do_statement")
_FAR_JUMPS = frozenset({"return_statement", "goto_statement"})
_JUMPS = _FAR_JUMPS | {"break_statement", "continue_statement"}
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
        fitting = [each for each in overloads if _takes(each, arguments)] or overloads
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
        for index, parameter in enumerate(_parameters(function)):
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
            if jump := _jump_out_of(node, _JUMPS):
                keyword = text_of(jump.children[0])
                reason = f"this {keyword} is ignored, so the code after it counts as run"
                self.draft.warn(reason, self._place(jump))

    def _loop(self, node: "Node", items: list[Any], scope: _Scope) -> None:
        declarator = node.child_by_field_name("declarator") or node
        name = declared_name(declarator)
        for item in items:
            own = {name: item}
            self._statement(node.named_children[-1], ChainMap(own, scope))
            if own[name] is not item and _is_reference(declarator):  # the body changed the list
                _forget(text_of(node.child_by_field_name("right")), scope)

    def _declaration(self, node: "Node", scope: _Scope) -> None:
        declare(node, scope)
        is_const = _is_const(node)
        for declarator in node.children_by_field_name("declarator"):
            name, given = declared_name(declarator), declarator.child_by_field_name("value")
            is_reference = _is_reference(declarator)
            (self._variables.discard if is_const else self._variables.add)(name)
            if given and is_reference and not is_const and self._lend(given, scope):
                scope[name] = UNKNOWN  # a change through either name would reach the other
                continue
            if _last_name(node.child_by_field_name("type")) == _CONFIG and not is_reference:
                scope[name] = self._new_config(declarator, scope)
            elif given and scope[name] is UNKNOWN:
                value = self._value(given, scope)
                if isinstance(value, Part | Constructor | _Lambda):
                    is_copy = isinstance(value, Config) and not is_reference
                    scope[name] = deepcopy(value) if is_copy else value
                elif value is UNKNOWN:
                    self._pass_over(given, scope)

    def _lend(self, argument: "Node", scope: _Scope) -> bool:
        """Forget the value of a local variable that other code could now change. True if so."""
        name = text_of(argument).lstrip("& ")
        return name in self._variables and _forget(name, scope)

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
            if each.type == "call_expression":
                self._pass_over_call(each, scope)
            if changed := _changed_variable(each):
                if isinstance(config := scope.get(changed), Config):
                    config.calls.append(Call("code", [UNKNOWN], self._place(each)))
                _forget(changed, scope)

    def _pass_over_call(self, call: "Node", scope: _Scope) -> None:
        owner, method = _callee(call)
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
                self._lend_arguments(call, helper, scope)
        elif owner is None:
            for argument in _arguments(call):  # its parameters are not known, so any may change
                if text_of(argument)[:1] == "&" or isinstance(scope.get(text_of(argument)), list):
                    self._lend(argument, scope)

    def _helpers(self, name: str, scope: _Scope) -> Sequence["Node"]:
        """The lambda, or the functions of the file, that have this name."""
        helper = scope.get(name)
        return [helper.node] if isinstance(helper, _Lambda) else self.functions.get(name, ())

    def _is_given_the_operator(self, call: "Node", scope: _Scope) -> bool:
        names = (text_of(argument).lstrip("*& ") for argument in _arguments(call))
        return any(name == "this" or scope.get(name) is self for name in names)

    def _miss_function(self, name: str, call: "Node") -> None:
        place = self._place(call.named_children[-1])
        self.draft.miss(f"{name} is not in this file; what it adds is missing", place)

    def _lend_arguments(self, call: "Node", function: "Node", scope: _Scope) -> None:
        """Forget each argument that the function takes by a reference that is not const."""
        for parameter, argument in zip(_parameters(function), _arguments(call), strict=False):
            declarator = parameter.child_by_field_name("declarator")
            if _is_reference(declarator) and not _is_const(parameter):
                _forget(text_of(argument).lstrip("& "), scope)

    def _declares(self, call: "Node", scope: _Scope) -> bool:
        """Whether a call could declare a port or an attribute, or change one."""
        owner, method = _callee(call)
        if owner is None or owner.type == "this" or scope.get(text_of(owner)) is self:
            is_given_this = "this" in text_of(call.child_by_field_name("arguments"))
            is_given_this |= self._is_given_the_operator(call, scope)
            body = "".join(map(text_of, self._helpers(method, scope)))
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
        arguments = [self._value(each, scope) for each in _arguments(node)]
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
            self._lend_arguments(node, helper.node, scope)
            return result
        if method in self.functions:
            function = self.overload(method, len(arguments), place)
            result = self.follow(function, arguments)
            self._lend_arguments(node, function, scope)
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


def _arguments(call: "Node") -> list["Node"]:
    return call.named_children[-1].named_children


def _parameters(function: "Node") -> list["Node"]:
    declarator = function.child_by_field_name("declarator")
    while declarator and declarator.type in ("reference_declarator", "pointer_declarator"):
        declarator = declarator.named_children[-1]  # the function returns a reference or a pointer
    parameters = declarator and declarator.child_by_field_name("parameters")
    return parameters.named_children if parameters else []


def _takes(function: "Node", arguments: int) -> bool:
    parameters = _parameters(function)
    required = [each for each in parameters if not each.child_by_field_name("default_value")]
    return len(required) <= arguments <= len(parameters)


def _is_reference(declarator: "Node | None") -> bool:
    """Whether it declares a reference or a pointer."""
    return text_of(declarator).lstrip().startswith(("&", "*"))


def _is_const(declaration: "Node") -> bool:
    return any(text_of(each) in ("const", "constexpr") for each in declaration.named_children)


def _jump_out_of(node: "Node", jumps: frozenset[str]) -> "Node | None":
    """A statement in `node` that leaves it, such as a `return`; None if there is none."""
    if node.type in jumps:
        return node
    if node.type in _LOOPS:
        jumps = _FAR_JUMPS
    elif node.type == "switch_statement":
        jumps -= {"break_statement"}
    inner = (c for c in node.named_children if c.type.endswith(("statement", "clause", "loop")))
    return next(filter(None, (_jump_out_of(child, jumps) for child in inner)), None)


def _forget(name: str, scope: _Scope) -> bool:
    """Make a variable's value unknown. False if it had no constant value."""
    while isinstance(scope, ChainMap) and name not in scope.maps[0]:
        scope = scope.maps[1]
    if is_constant := isinstance(scope.get(name), list | int | float | str):
        scope[name] = UNKNOWN
    return is_constant
