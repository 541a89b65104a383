"""The function that carries a call from translated code to hand-written C++."""

from gentask import ge
from gentask.codegen import ir
from gentask.codegen.emit.names import Names
from gentask.codegen.emit.spelling import spell_type
from gentask.codegen.emit.statements import INDENT
from gentask.codegen.ir import types
from gentask.codegen.text import string_literal


def define_extern(function: ir.Function, head: str, names: Names) -> list[str]:
    """`head` holds `{}` where the parameters go."""
    assert function.extern is not None
    declared, arguments, before, after = [], [], [], []
    with names.block():
        by_type = {p.type: names.declare_variable(p) for p in function.parameters}
        for parameter in function.parameters:
            name, type = names[parameter], spell_type(parameter.type, names)
            is_text = parameter.type is types.STR
            declared.append(f"const {type} &{name}" if is_text else f"{type} {name}")
            if isinstance(parameter.type, types.ListType):
                data = names.declare((parameter, "bytes"), f"{name}_bytes")
                before.append(f"std::vector<TaskBytes> {data} = SerializeTasks({name});")
                after.append(f"LoadTasks({by_type[types.ApiType(ge.Context)]}, {data}, {name});")
                arguments.append(data)
            else:
                arguments.append(_ARGUMENTS[parameter.type].format(name))
        call = f"::{function.extern.name}({', '.join(arguments)})"
        if function.result is types.NONE:
            body = [
                f"CheckStatus({call}, {string_literal(function.extern.name + ' failed')});",
                *after,
            ]
        else:
            result, type = (
                names.declare(function.extern, "result"),
                spell_type(function.result, names),
            )
            body = [f"const {type} {result}({call});", *after, f"return {result};"]
    return [
        head.replace("{}", ", ".join(declared), 1) + " {",
        *(INDENT + line for line in before + body),
        "}",
    ]


_ARGUMENTS: dict[types.Type, str] = {
    types.INT: 'Signed({0}, 64, "{0}")',
    types.BOOL: "{0}",
    types.STR: "{0}.CStr()",
    types.ApiType(ge.Context): "{0}.Get()",
    types.ApiType(ge.KernelLaunchInfo): "{0}.Info()",
}
