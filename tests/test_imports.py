"""The shape of the import graph, beyond the layers that import-linter holds."""

import ast
import graphlib

import pytest

from support import ROOT

FOLDERS = ("ge", "kernels", "codegen", "templates", "checks", "cli")
MODULES = {
    ".".join(("gentask", *file.relative_to(ROOT).with_suffix("").parts)).removesuffix(
        ".__init__"
    ): file
    for folder in FOLDERS
    for file in (ROOT / folder).rglob("*.py")
}
PACKAGES = {name for name, file in MODULES.items() if file.stem == "__init__"}


def imports_of(module):
    """Also those inside functions, and those that only a type checker sees."""
    for node in ast.walk(ast.parse(MODULES[module].read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names if alias.name in MODULES)
        elif isinstance(node, ast.ImportFrom):
            assert not node.level, f"{module} has a relative import"
            for name in (f"{node.module}.{alias.name}" for alias in node.names):
                yield from [found for found in (name, node.module) if found in MODULES][:1]


def is_inside(module, package):
    return f"{module}.".startswith(f"{package}.")


def test_no_modules_import_each_other_in_a_circle():
    graph = {module: set(imports_of(module)) for module in MODULES}
    assert len(list(graphlib.TopologicalSorter(graph).static_order())) == len(MODULES)


@pytest.mark.parametrize("folder", ["ge", "kernels", "checks"])
def test_a_sub_package_is_used_through_its_exports(folder):
    rooms = [name for name in PACKAGES if name.startswith(f"gentask.{folder}.")]
    intrusions = [
        (module, target)
        for module in MODULES
        for target in imports_of(module)
        for room in rooms
        if target != room and is_inside(target, room) and not is_inside(module, room)
    ]
    assert rooms and intrusions == []
