"""Each member of the API table runs on both sides. The calls are made from its annotations."""

import json
import os
import re

import pytest

from gentask import ge
from gentask.checks import cpp
from gentask.codegen import api, translate
from gentask.codegen.ir import Access, types
from gentask.codegen.lowering.annotations import declared_type

from support import MORE_WARNINGS, ROOT, available, gentask

# One attribute of each type that a callback can read.
ATTRS = {
    "Int": 7,
    "String": "é",
    "Bool": True,
    "Float": 0.1,
    "Type": "DT_BF16",
    "ListInt": [3, -(2**63)],
    "ListFloat": [0.3, 1e39],
    "ListBool": [True, False, True],
    "ListString": ["a", "", "组"],
    "ListType": ["DT_INT4", "DT_FLOAT16"],
    "ListListInt": [[1], [], [2, 3]],
    "ListListFloat": [[0.1], [1.5, -0.0]],
}
# What `number` and `text` are in each run of a member that has parameters.
INPUTS = [*enumerate(ATTRS), (-1, ""), (2**40, "x"), (2, "{t}{#5}")]
NODE = {
    "inputs": {"bias": 0, "ws": 2},
    "shapes": {"x": [[4, 6]], "ws": [[], [3, -1]], "y": [[9]]},
    "dtypes": {"ws": "int8"},
    "formats": {"x": "FRACTAL_NZ"},
    "const_inputs": ["x"],
}
OBJECTS = {
    ge.ArgDescInfo: "ge.ArgsFormatSerializer.deserialize('{#9}{hi.hcom0*}{i1*}')[number % 3]",
    ge.KernelLaunchInfo: "tasks[0]",
    ge.Context: "context",
    ge.StreamInfo: "ge.StreamInfo('s', text, [number])",
    ge.SyncResInfo: "ge.SyncResInfo(ge.SyncResType.SYNC_RES_NOTIFY, 'n', text)",
    ge.ComputeNodeInfo: "context.compute_node_info",
    ge.RuntimeAttrs: "context.attrs",
    ge.AnchorInstanceInfo: "context.get_ir_input_instance_info(2)",
    ge.TensorDesc: "context.get_input_desc(0)",
    ge.StorageShape: "context.get_input_shape(0)",
    ge.Shape: "context.get_input_shape(0).origin_shape",
}
VALUES = {
    types.INT: "number",
    types.FLOAT: "number / 3",
    types.BOOL: "number % 2 == 0",
    types.STR: "text",
    types.BYTES: "tasks[0].serialize()",
}
OPERATIONS = [
    operation
    for cls in api.CLASSES
    for name in api.member_names(cls)
    for operation in (api.member(cls, name).operation, api.setter(cls, name))
    if operation
]

MODULE = """
from gentask import ge

op = ge.Operator(
    "Members",
    [ge.Input("x"), ge.Input("bias", kind="optional"), ge.Input("ws", kind="dynamic")],
    [ge.Output("y")],
    [ge.Attr(kind, kind, default) for kind, default in {attrs}.items()],
)

@op.calc_op_param
def request(context):
    context.set_attached_stream_infos([ge.StreamInfo("kfc", "key", [1])])
    context.set_sync_res_infos([ge.SyncResInfo(ge.SyncResType.SYNC_RES_EVENT, "done")])

{functions}

@op.generate_task
def run(context, tasks):
    which, shown = context.get_int_attr_val("which"), ""
    number, text = context.get_int_attr_val("number") or 0, context.get_str_attr_val("text") or ""
{calls}
    context.set_str_attr_val("shown", shown)
"""

pytestmark = pytest.mark.xdist_group("api members")


def value_of(type):
    match types.without_none(type):
        case types.ApiType(cls):
            return OBJECTS[cls]
        case types.EnumType(cls):
            return f"list(ge.{cls.__name__})[number % {len(cls)}]"
        case types.ListType(item):
            return f"[{value_of(item)}]"
        case basic:
            return VALUES[basic]


def text_of(code, type):
    """Code for all that can be read from the value of `code`."""
    match type:
        case types.OptionalType(inner):
            return f"('None' if {code} is None else {text_of(code, inner)})"
        case types.ListType(item):
            return f"';'.join([{text_of('item', item)} for item in {code}])"
        case types.ApiType(cls):
            return f"show_{cls.__name__}({code})"
    return f"{code}.hex()" if type is types.BYTES else f"str({code})"


def hint_of(operation, name="return"):
    return declared_type(api.member(operation.owner, operation.name).hints[name])


def show_function(cls):
    getters = [o for o in OPERATIONS if o.owner is cls and o.access is Access.GETTER]
    parts = [text_of(f"it.{getter.name}", hint_of(getter)) for getter in getters]
    return f"def show_{cls.__name__}(it):\n    return ' '.join([{', '.join(parts)}])\n"


def parameters_of(operation):
    signature = api.member(operation.owner, operation.name).signature
    return list(signature.parameters) if signature else []


def use_function(index, operation):
    cls, name = operation.owner, operation.name
    arguments = ", ".join(value_of(hint_of(operation, p)) for p in parameters_of(operation))
    use = {
        Access.CONSTRUCTOR: f"result = ge.{cls.__name__}({arguments})",
        Access.STATIC_METHOD: f"result = ge.{cls.__name__}.{name}({arguments})",
        Access.METHOD: f"result = it.{name}({arguments})",
        Access.GETTER: f"result = it.{name}",
    }.get(operation.access) or f"it.{name} = {value_of(hint_of(operation))}"
    changes = operation.access is Access.SETTER or hint_of(operation) is types.NONE
    shown = text_of("it", types.ApiType(cls)) if changes else text_of("result", hint_of(operation))
    lines = [f"def use_{index}(context, tasks, number, text):", f"it = {OBJECTS.get(cls)}", use]
    return "\n    ".join([*lines, f"return {shown}\n"])


@pytest.fixture(scope="module")
def compare(tmp_path_factory):
    functions = [*map(show_function, OBJECTS), *map(use_function, range(999), OPERATIONS)]
    calls = [
        f"    if which == {index}: shown = use_{index}(context, tasks, number, text)"
        for index in range(len(OPERATIONS))
    ]
    file = tmp_path_factory.mktemp("api") / "members.py"
    text = MODULE.format(attrs=ATTRS, functions="\n".join(functions), calls="\n".join(calls))
    file.write_text(text, encoding="utf-8")
    (op,) = ge.load_operators(file)
    options = cpp.Options(compiler=available("clang++"), standard="c++11", flags=MORE_WARNINGS)
    with cpp.build(translate(op).files, options=options) as program:

        def run(operation, number, text, log_level=cpp.LogLevel.WARNING):
            program.log_level = log_level
            attrs = {"which": OPERATIONS.index(operation), "number": number, "text": text}
            return cpp.compare(program, ge.Case.of(op, ge.Node(attrs=attrs, **NODE), {"x": "set"}))

        yield run


def shown_by(result):
    return result.context.get_str_attr_val("shown")


@pytest.mark.parametrize(
    "operation", OPERATIONS, ids=lambda o: f"{o.owner.__name__}.{o.name} {o.access.name.lower()}"
)
def test_both_sides_agree(compare, operation):
    varies = parameters_of(operation) or operation.owner is ge.ArgDescInfo
    comparisons = [compare(operation, *given) for given in (INPUTS if varies else INPUTS[1:2])]
    assert [comparison.difference for comparison in comparisons if not comparison.agrees] == []
    # Two sides that always fail, or never find anything, would agree too.
    assert {shown_by(comparison.cpp) for comparison in comparisons} - {None, "None"}


@pytest.mark.parametrize(
    ("member", "text", "expected"),
    [
        ("get_float_attr_val", "Float", "0.10000000149011612"),
        ("get_float_attr_val", "Int", "None"),
        ("get_list_float_attr_val", "ListFloat", "0.30000001192092896;inf"),
        ("get_list_str_attr_val", "ListString", "a;;组"),
        ("get_list_bool_attr_val", "missing", "None"),
    ],
)
def test_an_attribute_by_name_is_as_ge_stores_it(compare, member, text, expected):
    assert shown_by(compare(api.member(ge.Context, member).operation, 0, text).cpp) == expected


def test_a_debug_log_holds_every_attribute(compare, tmp_path):
    comparison = compare(OPERATIONS[0], 0, "", cpp.LogLevel.DEBUG)
    log = tmp_path / "plog.log"
    log.write_text("\n".join(line.text for line in comparison.log), encoding="utf-8")
    (line,) = gentask("cases", log).stdout.splitlines()
    logged = json.loads(line)["node"]["attrs"]
    op = comparison.case.op
    replayed = ge.Context(op, ge.Node(attrs=logged)).attrs
    assert logged.keys() >= ATTRS.keys()
    for kind in ATTRS:
        assert replayed.named(kind, kind) == ge.Context(op).attrs.named(kind, kind)


def table_row(cls):
    properties, methods = [], []
    for name in api.member_names(cls):
        if (signature := api.member(cls, name).signature) is None:
            properties.append(f"`{name}`")
        elif name != api.CONSTRUCTOR:
            methods.append(f"`{name}({', '.join(signature.parameters)})`")
    return f"|`{cls.__name__}`|{', '.join(properties)}|{', '.join(methods)}|\n"


def test_the_manual_lists_the_table():
    page = ROOT / "docs" / "names.md"
    text = page.read_text(encoding="utf-8")
    head = "|Class|Properties|Methods|\n|-|-|-|\n"
    table = head + "".join(map(table_row, api.CLASSES))
    if os.environ.get("GENTASK_ACCEPT"):
        text = re.sub(re.escape(head) + r"(\|.*\n)*", lambda _: table, text)
        page.write_text(text, encoding="utf-8")
    assert table + "\n" in text, "GENTASK_ACCEPT=1 rewrites it"
