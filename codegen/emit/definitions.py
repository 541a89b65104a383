"""One function, constant or type as C++."""

from typing import TypeAlias

from gentask.codegen import ir
from gentask.codegen.emit.externs import extern_wrapper
from gentask.codegen.emit.names import Names, constant_name, type_name
from gentask.codegen.emit.places import Places
from gentask.codegen.emit.records import define_type
from gentask.codegen.emit.spelling import is_scalar, spell_type
from gentask.codegen.emit.statements import Statements
from gentask.codegen.ir import types
from gentask.codegen.text import comment_lines

# What stands at the top level of a C++ file.
TopLevel: TypeAlias = ir.Function | ir.Global | types.RecordType | types.EnumType


def name_for(thing: TopLevel) -> str:
    """The C++ name that it gets unless that name is reserved or taken."""
    if isinstance(thing, ir.Function):
        return thing.name
    if isinstance(thing, ir.Global):
        return constant_name(thing.name)
    return type_name(thing.cls.__name__)


def is_defined_in_header(thing: TopLevel) -> bool:
    """Whether other files need its whole definition, and not just a declaration."""
    if isinstance(thing, ir.Global):
        return is_scalar(thing.value.type)
    return not isinstance(thing, ir.Function)


class Writer:
    """Writes the functions, constants and types of one C++ file."""

    def __init__(self, names: Names, python_file: str = "") -> None:
        self._names = names
        self.places = Places(python_file)
        self._statements = Statements(names, self.places)

    def definition(
        self, thing: TopLevel, *, is_static: bool = False, has_doc: bool = True
    ) -> list[str]:
        if isinstance(thing, ir.Global):
            return self._constant(thing)
        if not isinstance(thing, ir.Function):
            return define_type(thing, self._names)
        doc = comment_lines(thing.doc) if has_doc else []
        head, body = self._function(thing, is_static=is_static)
        return [*doc, f"{head} {{", *body, "}"]

    def declaration(self, thing: ir.Function | ir.Global) -> list[str]:
        if isinstance(thing, ir.Global):
            type = spell_type(thing.value.type, self._names)
            return [f"extern const {type} {self._names[thing]};"]
        head, _ = self._function(thing, is_static=False)
        return [*comment_lines(thing.doc), f"{head};"]

    def _constant(self, constant: ir.Global) -> list[str]:
        type = constant.value.type
        head = f"{'constexpr' if is_scalar(type) else 'const'} {spell_type(type, self._names)}"
        value = self._statements.initializer(constant.value)
        return [f"{head} {self._names[constant]} = {value};"]

    def _function(self, function: ir.Function, *, is_static: bool) -> tuple[str, list[str]]:
        """The head of the function, and the lines between its braces."""
        names = self._names
        result = "void" if function.result is types.NONE else spell_type(function.result, names)
        if function.extern:
            parameters, body = extern_wrapper(function, names)
        else:
            parameters, body = self._statements.function(function)
        specifiers = "[[noreturn]] " * function.always_fails + "static " * is_static
        return f"{specifiers}{result} {names[function]}({parameters})", body
