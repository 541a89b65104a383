"""The project that `gentask new` starts."""

import re
from collections.abc import Sequence
from pathlib import Path

from gentask import ge, templates
from gentask.codegen.output.files import create
from gentask.codegen.output.layouts import artefacts_named, layout_named
from gentask.codegen.output.plan import generate
from gentask.codegen.output.request import Request
from gentask.codegen.registration import checked_class_name, python_definition
from gentask.codegen.text import camel_case, snake_case

_FILES = ("ops.py", "test_ops.py", "CMakeLists.txt", "README.md")


def blank_operator(name: str | None, folder: Path) -> ge.Operator:
    """An operator with one HCCL group, named after the folder unless it has a name."""
    from_folder = camel_case(re.sub("[^A-Za-z0-9]+", "_", folder.resolve().name))
    dtypes = ["DT_FLOAT16", "DT_BF16"]
    return ge.Operator(
        name or (from_folder if from_folder[:1].isalpha() else f"Op{from_folder}"),
        inputs=[ge.Input("x", dtypes=dtypes, formats="ND")],
        outputs=[ge.Output("y", dtypes=dtypes, formats="ND")],
        attrs=[ge.Attr("group", str)],
        socs=["Ascend910B", "Ascend910_93"],
    )


def only_operator(operators: Sequence[ge.Operator]) -> ge.Operator:
    if len(operators) > 1:
        raise ge.InputError(f"choose one with --op: {', '.join(op.type for op in operators)}")
    return operators[0]


def start_project(folder: Path, op: ge.Operator, *, has_prototype: bool, force: bool) -> list[Path]:
    """Write the project, with its generated files, and return the paths."""
    emit = "impl,cmake" if has_prototype else "all"
    values = {
        "type": checked_class_name(op),
        "stem": snake_case(op.type),
        "definition": python_definition("op", op),
        "has_groups": bool(op.groups),
        "emit": emit,
    }
    texts = {folder / name: templates.render(f"project/{name}.j2", **values) for name in _FILES}
    create(folder, texts, force=force)
    request = Request(
        source=folder / "ops.py",
        operators=ge.load_operators(folder / "ops.py"),
        folder=folder / "generated",
        layout=layout_named("flat"),
        emit=artefacts_named([emit]),
    )
    return [*texts, *generate(request, force=force).written]
