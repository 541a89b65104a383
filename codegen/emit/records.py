"""The user's records and enums as C++ types."""

import inspect

from gentask.codegen.emit.names import Names
from gentask.codegen.emit.spelling import enum_members, field_names, spell_type
from gentask.codegen.ir import types
from gentask.codegen.text import comment_lines, string_literal


def define_type(type: types.RecordType | types.EnumType, names: Names) -> list[str]:
    name, written = names[type], vars(type.cls).get("__doc__")
    doc = inspect.cleandoc(written) if isinstance(written, str) else ""
    # Python gives a dataclass, a NamedTuple or an enum a docstring if it has none.
    is_automatic = doc.startswith((f"{type.cls.__name__}(", "An enumeration."))
    lines = [] if is_automatic else comment_lines(doc)
    if isinstance(type, types.EnumType):
        return [*lines, f"enum class {name} {{ {', '.join(enum_members(type.cls).values())} }};"]
    members = _bit_members(type, name) if type.bits else _plain_members(type, name, names)
    compared = ", ".join([name, *(spell_type(field, names) for _, field in type.fields)])
    base = f" : Compared<{compared}>" if type.compares_fields and not type.bits else ""
    return [*lines, f"struct {name}{base} {{", *(line and f"  {line}" for line in members), "};"]


def checked_field(record: types.RecordType, name: str, value: str) -> str:
    """`value` for an assignment to a field. For a bit field, it fails if the value does not fit.

    The mask and `SignedBits` change no value. They show -Wconversion that nothing is cut off.
    """
    for field in record.bits:
        if field.name == name:
            what = string_literal(f"{record}.{name}")
            if field.signed:
                return f"SignedBits<{field.width}>({value}, {what}).value"
            return f"Unsigned({value}, {field.width}, {what}) & {2**field.width - 1:#x}U"
    return value


def _parameter_names(record: types.RecordType) -> dict[str, str]:
    """The constructor's parameter for each field. None hides a field."""
    fields = field_names(record).values()
    names = Names(taken=fields)
    return {field: names.declare(field, f"new_{field}") for field in fields}


def _plain_members(record: types.RecordType, name: str, names: Names) -> list[str]:
    cpp = field_names(record)
    fields = [(spell_type(type, names), cpp[field]) for field, type in record.fields]
    given = _parameter_names(record)
    parameters = ", ".join(f"{type} {given[field]}" for type, field in fields)
    initializers = ", ".join(f"{field}({given[field]})" for _, field in fields)
    head = [f"{name}() = default;"]
    if fields:
        head.append(f"explicit {name}({parameters}) : {initializers} {{}}")
    if record.compares_fields:
        values = ", ".join(field for _, field in fields)
        head.append(f"template <typename Tuple> Tuple Fields() const {{ return Tuple({values}); }}")
    late = [(f"Late<{spell_type(type, names)}>", cpp[field]) for field, type in record.late_fields]
    return [*head, "", *(f"{type} {field};" for type, field in fields + late)]


def _bit_members(record: types.RecordType, name: str) -> list[str]:
    cpp = field_names(record)
    fields = []
    for field in record.bits:
        declared = ["int64_t" if field.signed else "uint64_t", cpp.get(field.name, "")]
        fields.append(f"{' '.join(declared).rstrip()} : {field.width};")
    given = _parameter_names(record)
    parameters = ", ".join(f"Int {parameter}" for parameter in given.values())
    return [
        *fields,
        "",
        f"{name}() = default;",
        f"explicit {name}({parameters}) : {name}() {{",
        *(f"  {cpp[f]} = {checked_field(record, f, given[cpp[f]])};" for f in cpp),
        "}",
    ]
