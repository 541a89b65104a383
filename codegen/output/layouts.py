"""The kinds of file that `generate` makes, and where each kind of project keeps them."""

import enum
import posixpath
from collections.abc import Iterable, Mapping
from pathlib import Path

import attrs

from gentask import ge
from gentask.codegen.text import snake_case
from gentask.codegen.translation import SOURCE_NAME
from gentask.ge.wording import did_you_mean


class Artefact(enum.Enum):
    """A kind of generated file. The values are those of `--emit`."""

    IMPL = "impl"
    REG_OP = "regop"
    OP_DEF = "opdef"
    CMAKE = "cmake"


@attrs.frozen
class Layout:
    """Where each kind of file goes in the output folder. `{op}` is the type in snake case."""

    name: str
    paths: Mapping[Artefact, str]
    shared_folder: str  # of the support code and the shared modules

    @property
    def way_to_shared(self) -> str:
        """The relative path from an operator's source to the shared files, for an `#include`."""
        way = posixpath.relpath(f"/{self.shared_folder}", f"/{self.paths[Artefact.IMPL]}/..")
        return "" if way == "." else f"{way}/"

    def path(self, artefact: Artefact, op_type: str = "") -> Path:
        return Path(self.paths[artefact].format(op=snake_case(op_type)))


def _layout(name: str, graph_folder: str, op_def: str, cmake: str) -> Layout:
    paths = {
        Artefact.IMPL: graph_folder + SOURCE_NAME,
        Artefact.REG_OP: graph_folder + "{op}_proto.h",
        Artefact.OP_DEF: op_def,
        Artefact.CMAKE: cmake,
    }
    return Layout(name, paths, graph_folder.format(op="common"))


OPS_TRANSFORMER = _layout(
    "ops-transformer", "{op}/op_graph/", "{op}/op_host/{op}_def.cpp", "gentask.cmake"
)
_LAYOUTS = (
    _layout("flat", "", "{op}_def.cpp", "gentask.cmake"),
    # msopgen builds all of op_host three times, so the callbacks go in a folder beside it.
    _layout("msopgen", "op_graph/", "op_host/{op}.cpp", "op_graph/gentask.cmake"),
    OPS_TRANSFORMER,
)


def layout_named(name: str) -> Layout:
    layouts = {layout.name: layout for layout in _LAYOUTS}
    if name not in layouts:
        raise ge.InputError(f"unknown --layout {name!r}; {did_you_mean(name, layouts)}")
    return layouts[name]


def artefacts_named(values: Iterable[str]) -> frozenset[Artefact]:
    """What `--emit` asks for. Each value is a name, or several with commas between."""
    choices = {each.value: [each] for each in Artefact} | {"all": list(Artefact)}
    names = [name.strip() for value in values for name in value.split(",")]
    for name in names:
        if name not in choices:
            raise ge.InputError(f"unknown --emit {name!r}; {did_you_mean(name, choices)}")
    return frozenset(each for name in names for each in choices[name])
