"""The wrapper through which translated code calls a hand-written C++ function."""

from gentask import ge
from gentask.codegen import ir
from gentask.codegen.emit.names import Names
from gentask.codegen.emit.spelling import spell_type
from gentask.codegen.emit.statements import INDENT
from gentask.codegen.ir import types
from gentask.codegen.text import string_literal

_CONTEXT = types.ApiType(ge.Context)
# How a parameter of each type becomes the argument of the hand-written function.
_ARGUMENTS: dict[types.Type, str] = {
    types.INT: 'Signed({0}, 64, "{0}")',
    types.BOOL: "{0}",
    types.STR: "{0}.CStr()",
    _CONTEXT: "{0}.Get()",
    types.ApiType(ge.KernelLaunchInfo): "{0}.Info()",
}


def extern_wrapper(function: ir.Function, names: Names) -> tuple[str, list[str]]:
    """The wrapper's parameter list, and the lines between its braces."""
    assert function.extern is not None
    parameters, arguments, before, after = [], [], [], []
    with names.block():
        name_by_type = {each.type: names.declare_variable(each) for each in function.parameters}
        for parameter in function.parameters:
            name, type = names[parameter], spell_type(parameter.type, names)
            is_text = parameter.type is types.STR
            parameters.append(f"const {type} &{name}" if is_text else f"{type} {name}")
            if isinstance(parameter.type, types.ListType):  # tasks are passed as their bytes
                data = names.declare((parameter, "bytes"), f"{name}_bytes")
                before.append(f"std::vector<TaskBytes> {data} = SerializeTasks({name});")
                after.append(f"LoadTasks({name_by_type[_CONTEXT]}, {data}, {name});")
                arguments.append(data)
            else:
                arguments.append(_ARGUMENTS[parameter.type].format(name))
        call = f"::{function.extern.name}({', '.join(arguments)})"
        if function.result is types.NONE:
            reason = string_literal(f"{function.extern.name} failed")
            body = [f"CheckStatus({call}, {reason});", *after]
        else:
            result = names.declare(function.extern, "result")
            type = spell_type(function.result, names)
            body = [f"const {type} {result}({call});", *after, f"return {result};"]
    return ", ".join(parameters), [INDENT + line for line in before + body]
