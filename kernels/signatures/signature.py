"""What a kernel's file says about its entry."""

from pathlib import Path

import attrs

from gentask.ge.definition import CoreType, Definition
from gentask.ge.errors import InputError, Location
from gentask.ge.wording import plain_name


@attrs.frozen
class Parameter:
    """One parameter of a `__global__` function."""

    name: str  # empty if it has none
    text: str
    is_address: bool
    location: Location


@attrs.frozen
class Declaration:
    """One `__global__` function."""

    name: str
    parameters: tuple[Parameter, ...]
    location: Location


@attrs.frozen(kw_only=True)
class Signature:
    """What the kernel's source or JSON at `path` says about its parameters.

    `declarations` are its `__global__` functions; a JSON file has none.

    For each of the next fields, None means that the file does not say, so the node's task decides.
    `syncs_cores` means that the kernel is mixed, or synchronized in hardware. With
    `input_placeholders` or `output_placeholders`, an absent optional tensor keeps its word. With
    `folded_lists`, a dynamic port is one pointer to a descriptor. `split_core_type` is set if the
    compiler may split the kernel in two.

    `socs` are the short names of the SoCs that it is built for, or None for all. `function` is the
    entry's name, if the OpDef gives one. With `depends_on_chip`, an `#if` on the chip changes the
    declarations. `skipped` are the branches with a kernel that only a `-D` would turn on. `files`
    are all the paths that were tried while reading it.
    """

    path: str = ""
    declarations: tuple[Declaration, ...] = ()
    syncs_cores: bool | None = None
    input_placeholders: bool | None = None
    output_placeholders: bool | None = None
    folded_lists: bool | None = None
    split_core_type: CoreType | None = None
    socs: frozenset[str] | None = None
    function: str | None = None
    depends_on_chip: bool = False
    skipped: tuple[Location, ...] = ()
    files: frozenset[Path] = frozenset()

    def serves(self, short_soc_version: str) -> bool:
        """Whether the kernel is built for this family of SoCs."""
        return self.socs is None or short_soc_version in self.socs

    def is_named_after(self, op: Definition) -> bool:
        """Whether the file or one of its functions has the name of this operator."""
        names = [Path(self.path).stem, *(found.name for found in self.declarations)]
        return plain_name(self.function or op.type) in map(plain_name, names)

    def declarations_for(self, op: Definition) -> tuple[Declaration, ...]:
        """The function named after the operator or the file, once for each `#if` branch."""
        names = list(dict.fromkeys(found.name for found in self.declarations))
        if len(names) <= 1:
            return self.declarations
        for wanted in (self.function or op.type, op.type, Path(self.path).stem):
            if named := tuple(
                d for d in self.declarations if plain_name(d.name) == plain_name(wanted)
            ):
                return named
        reason = f"none of its kernels is named after {op.type} or the file: {', '.join(names)}"
        raise InputError(reason, Location(self.path))
