"""Random conditions, each made from a node that meets it, with a mistake planted behind them.

Run this file for the figures: `python tests/planted.py [count] [seed]`.
"""

import importlib.util
import math
import random
import sys
import tempfile
from collections import Counter
from pathlib import Path

from gentask import ge
from gentask.checks.reports import check_case, check_operator
from gentask.ge.products import product_named, product_of

SOURCE = """
import math

from gentask import ge
from gentask.ge import recipes

TYPES = ["float16", "bf16", "int8", "float"]
op = ge.Operator(
    "Planted",
    [
        ge.Input("x", dtypes=TYPES),
        ge.Input("w"),
        ge.Input("xs", "dynamic"),
        ge.Input("bias", "optional"),
    ],
    [ge.Output("y", dtypes=TYPES)],
    [
        ge.Attr("group", str),
        ge.Attr("ep", int, default=2),
        ge.Attr("tp", int),
        ge.Attr("alg", str, default=""),
        ge.Attr("sizes", list[int], default=[1, 1]),
        ge.Attr("fast", bool, default=False),
        ge.Attr("scale", float, default=1.0),
    ],
    socs=["Ascend310P", "Ascend910B", "Ascend950"],
)
op.calc_op_param(recipes.request_kfc_stream)
BYTES = {ge.DataType.FLOAT16: 2, ge.DataType.BF16: 2, ge.DataType.INT8: 1, ge.DataType.FLOAT: 4}


def dims(context, index):
    return context.get_input_shape(index).storage_shape.dims


def at(numbers, index):
    return numbers[index] if -len(numbers) <= index < len(numbers) else 1


def number(context, name):
    return context.get_int_attr_val(name) or 0


def alg(context):
    return context.get_str_attr_val("alg") or ""


def sizes(context):
    return context.attrs.get_list_int(4) or []


def align(size, step):
    return (size + step - 1) // step * step


def is_planted(context, tasks):
    return CONDITION


@op.generate_task
def generate(context, tasks):
    if TEST:
        THEN
    else:
        recipes.add_moe_server(context, tasks)
"""
WORDS = ["ring", "mesh", "pipe", "level0", "NHR", "hier_v2", "ccu", "a2a"]
TYPES = ["FLOAT16", "BF16", "INT8", "FLOAT"]
BYTES = {"FLOAT16": 2, "BF16": 2, "INT8": 1, "FLOAT": 4}


def random_case(pick):
    """The keys of a node, and its environment."""

    def size(bits):
        return pick.choice(
            [pick.randint(1, 12), 1 << pick.randint(1, bits), pick.randint(1, 1 << bits)]
        )

    def text(separator):
        return separator.join(pick.sample(WORDS, pick.randint(1, 3)))

    dtype, family = pick.choice(TYPES), pick.choice(["Ascend310P", "Ascend910B", "Ascend950"])
    node = {
        "soc": pick.choice(product_named(family).socs),
        "name": f"{pick.choice(WORDS)}/layers.{pick.randint(0, 60)}.{pick.choice(WORDS)}",
        "id": size(12),
        "stream": pick.randint(0, 40),
        "inputs": {"xs": pick.randint(0, 9), "bias": pick.randint(0, 1)},
        "shapes": {name: [[size(9) for _ in range(pick.randint(1, 4))]] for name in "xw"},
        "dtypes": {"x": dtype, "y": dtype, "w": pick.choice(list(ge.DataType)).name},
        "formats": {"w": pick.choice(list(ge.Format)).name},
        "const_inputs": pick.sample(["x", "w"], pick.randint(0, 2)),
        "workspaces": [size(34) for _ in range(pick.randint(0, 4))],
        "attrs": {
            "ep": size(10),
            "tp": size(20),
            "alg": text(pick.choice("+:,")),
            "sizes": [size(12) for _ in range(pick.randint(0, 5))],
            "fast": pick.random() < 0.5,
            "scale": pick.randint(-64, 640) / 64,
            "tvm_blockdim": pick.randint(1, 48),
            "_cores": size(6),
        },
    }
    return node, {"MODE": text(","), "LEVEL": str(size(12))}


def number_terms(node, env):
    """Expressions on numbers, each with its value on the node."""
    values, (x, w) = node["attrs"], (node["shapes"][name][0] for name in "xw")
    inputs = node["inputs"]
    return [
        ('number(context, "ep")', values["ep"]),
        ('number(context, "tp")', values["tp"]),
        ('number(context, "_cores")', values["_cores"]),
        ("context.attrs.get_int(1)", values["ep"]),
        ("len(dims(context, 0))", len(x)),
        ("context.get_input_shape(1).origin_shape.dim_num", len(w)),
        ("at(dims(context, 0), 0)", x[0]),
        ("at(dims(context, 0), -1)", x[-1]),
        ("at(dims(context, 1), 1)", w[1] if len(w) > 1 else 1),
        ("context.get_input_shape(0).storage_shape.shape_size", math.prod(x)),
        (
            "math.prod(dims(context, 0)) * BYTES[context.get_input_desc(0).data_type]",
            math.prod(x) * BYTES[node["dtypes"]["x"]],
        ),
        ("max(dims(context, 1), default=0)", max(w)),
        ("len(sizes(context))", len(values["sizes"])),
        ("sum(sizes(context))", sum(values["sizes"])),
        ("at(sizes(context), 2)", values["sizes"][2] if len(values["sizes"]) > 2 else 1),
        ("sum(context.workspace_bytes)", sum(node["workspaces"])),
        ("len(context.workspace_bytes)", len(node["workspaces"])),
        ("context.get_ir_input_instance_info(2).instance_num", inputs["xs"]),
        ("context.compute_node_input_num", 2 + inputs["xs"] + inputs["bias"]),
        ("tasks[-1].block_dim", values["tvm_blockdim"]),
        ("context.stream_id", node["stream"]),
        ("context.op_id", node["id"]),
        ('ge.atoi(context.getenv("LEVEL"))', int(env["LEVEL"])),
        ("len(alg(context))", len(values["alg"])),
    ]


def number_test(pick, terms):
    text, value = terms.pop(pick.randrange(len(terms)))
    for _ in range(pick.choice([0, 0, 1, 1, 2])):
        step = pick.choice([2, 3, 5, 8, 16, 32, 100])
        other, other_value = pick.choice(terms)
        text, value = pick.choice(
            [
                (f"{text} // {step}", value // step),
                (f"{text} % {step}", value % step),
                (f"{text} * {step}", value * step),
                (f"({text} >> 2)", value >> 2),
                (f"({text} & {step})", value & step),
                (f"({text} - {step})", value - step),
                (f"align({text}, {step})", -(-value // step) * step),
                (f"({text} + {other})", value + other_value),
                (f"({text} - {other})", value - other_value),
                (f"{text} * ({other})", value * other_value),
            ]
        )
    margin = pick.choice([1, 1, 2, 1 + abs(value) // 10])
    return pick.choice(
        [
            f"{text} == {value}",
            f"{text} == {value}",
            f"{text} > {value - margin}",
            f"{text} >= {value}",
            f"{text} < {value + margin}",
            f"{value - margin} < {text} <= {value}",
            f"{text} in ({value}, {value + 1000})",
        ]
    )


def text_test(pick, node, env):
    text, value = pick.choice(
        [
            ("alg(context)", node["attrs"]["alg"]),
            ("alg(context)", node["attrs"]["alg"]),
            ("context.node_name", node["name"]),
            ('(context.getenv("MODE") or "")', env["MODE"]),
            ("context.soc_version", node["soc"]),
        ]
    )
    start = pick.randrange(len(value) - 1)
    part = value[start : start + pick.randint(2, 6)]
    separator = next((each for each in "+:,._" if each in value), "+")
    pieces = value.split(separator)
    place = pick.randrange(len(pieces))
    return pick.choice(
        [
            f"{text} == {value!r}",
            f"{text} in ('other', {value!r})",
            f"{text}.lower() == {value.lower()!r}",
            f"{text}.strip().upper() == {value.upper()!r}",
            f"{text}.startswith({value[: start + 2]!r})",
            f"{text}.endswith({value[start:]!r})",
            f"{part!r} in {text}",
            f"{text}.find({part!r}) >= 0",
            f"{text}[{start}:{start + len(part)}] == {part!r}",
            f"{pieces[place]!r} in {text}.split({separator!r})",
            f"{text}.split({separator!r})[{place}:{place + 1}] == [{pieces[place]!r}]",
            f"{text}.partition({separator!r})[2] == {value.partition(separator)[2]!r}",
            f"{text}.count({separator!r}) == {len(pieces) - 1}",
            f"{text}.removeprefix({value[:start]!r}) == {value[start:]!r}",
            f"{{{value!r}: 4, 'other': 2}}.get({text}, 1) > 3",
        ]
    )


def other_test(pick, node):
    values, x = node["attrs"], node["shapes"]["x"][0]
    port, count = pick.choice("xw"), node["inputs"]["xs"]
    return pick.choice(
        [
            f"context.get_input_desc(0).data_type == ge.DataType.{node['dtypes']['x']}",
            f"context.get_input_desc(1).data_type is ge.DataType.{node['dtypes']['w']}",
            f"context.get_input_desc(1).storage_format == ge.Format.{node['formats']['w']}",
            f"{'' if port in node['const_inputs'] else 'not '}context.is_const_input({port!r})",
            f"context.get_optional_input_desc(3) is {'not ' * node['inputs']['bias']}None",
            f"{'' if values['fast'] else 'not '}context.attrs.get_bool(5)",
            f"{values['scale'] - 0.25} < context.attrs.get_float(6) <= {values['scale']}",
            f"context.get_dynamic_input_desc(2, {count}) is None",
            f"(context.get_input_shape({count + 1}) is not None)",
            f"context.npu_arch == {product_of(node['soc']).npu_arch!r}",
            f"dims(context, 0) == {tuple(x)}",
            f"dims(context, 0)[-2:] == {tuple(x[-2:])}",
            f"{x[-1]} in dims(context, 0)",
            f"any(dim > {max(x) - 1} for dim in dims(context, 0))",
            f"(dims(context, 0) != () and all(dim >= {min(x)} for dim in dims(context, 0)))",
            f"sizes(context) == {values['sizes']}",
            f"(number(context, 'ep'), number(context, 'tp')) == {values['ep'], values['tp']}",
        ]
    )


def random_condition(pick, node, env):
    terms = number_terms(node, env)
    makers = [
        lambda: number_test(pick, terms),
        lambda: number_test(pick, terms),
        lambda: text_test(pick, node, env),
        lambda: other_test(pick, node),
    ]
    return " and ".join(pick.choice(makers)() for _ in range(pick.choice([1, 1, 2, 2, 3])))


def operator(file, condition, then, is_inline):
    test, helper = (condition, "None") if is_inline else ("is_planted(context, tasks)", condition)
    file.write_text(SOURCE.replace("CONDITION", helper).replace("TEST", test).replace("THEN", then))
    spec = importlib.util.spec_from_file_location(file.stem, file)
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module.op


def errors(op):
    findings = (finding for verdict in check_operator(op).verdicts for finding in verdict.findings)
    return {finding.rule: finding for finding in findings if finding.severity == "error"}


def trial(seed, folder):
    """The condition, how `check` fared with the mistake, and its errors on the mended callback."""
    pick = random.Random(seed)
    node, env = random_case(pick)
    condition, is_inline = random_condition(pick, node, env), pick.random() < 0.7
    wrong = operator(folder / f"wrong_{seed}.py", condition, "pass", is_inline)
    witness = check_case(ge.Case.of(wrong, ge.Node(**node), env))
    assert "context-missing" in {finding.rule for finding in witness.findings}, condition
    found = errors(wrong)
    verdict = "found" if "context-missing" in found else "unreached" if found else "passed"
    mending = "recipes.insert_contexts(context, tasks)"
    mended = operator(folder / f"mended_{seed}.py", condition, mending, is_inline)
    return condition, verdict, [str(finding) for finding in errors(mended).values()]


def main(count=1000, first_seed=0):
    totals = Counter()
    with tempfile.TemporaryDirectory() as folder:
        for seed in range(first_seed, first_seed + count):
            condition, verdict, false_errors = trial(seed, Path(folder))
            totals.update([verdict, *["with a false error"] * bool(false_errors)])
            if verdict != "found" or false_errors:
                print(seed, verdict, condition, *false_errors, sep="\n    ", flush=True)
    print(dict(totals))


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
