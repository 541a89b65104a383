"""What the other C++ of a project says about an operator: its registrations and its OpDef."""

import os
import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path

import attrs

from gentask import ge
from gentask.codegen.output.files import read
from gentask.codegen.registration import hccl_group_call
from gentask.codegen.text import string_literal
from gentask.ge.cpp_reading import written_tokens
from gentask.ge.definition import MULTI_KERNEL
from gentask.ge.files import CPP_HEADER_SUFFIXES, CPP_SOURCE_SUFFIXES
from gentask.ge.prototypes import (
    CALLBACKS,
    Prototype,
    Registration,
    disagreements_of,
    read_files,
    read_registrations,
)

_SUFFIXES = (*CPP_SOURCE_SUFFIXES, *CPP_HEADER_SUFFIXES)
_OLD_MACRO = "IMPL_OP_CT"


@attrs.frozen
class OtherSources:
    """The C++ files below a folder that register or define any operator."""

    texts: dict[Path, str]

    @classmethod
    def below(cls, folder: Path) -> "OtherSources":
        texts = ((path, read(path)) for path in _cpp_files(folder))
        words = re.compile("IMPL_OP|OpDef|CalcOpParam|GenerateTask")
        return cls({path: text for path, text in texts if words.search(text)})

    def without(self, paths: Iterable[Path]) -> "OtherSources":
        dropped = {path.resolve() for path in paths}
        return OtherSources(
            {p: text for p, text in self.texts.items() if p.resolve() not in dropped}
        )

    def check_registrations(self, operators: Collection[ge.Operator]) -> Iterator[str]:
        """Raise if another file registers the same callback. Yield the warnings."""
        by_type, twice = {op.type: op for op in operators}, []
        for found in self._registrations(by_type):
            op = by_type[found.op_type]
            ours = op.calc_op_param_callback, op.generate_task_callback
            both = [
                f for f, has in zip(CALLBACKS, ours, strict=True) if has and f in found.callbacks
            ]
            if both:
                twice.append(
                    f"{found.location}: this registers {op.type}'s {' and '.join(both)} too"
                )
            elif found.macro == _OLD_MACRO:
                effect = "sends a MIX kernel on Atlas A2 or A3 down the FFTS+ path"
                yield f"{found.location}: any {_OLD_MACRO} of {op.type} {effect}"
        if twice:
            hint = "Nothing was written. GE would keep only one of each: remove the old one first."
            raise ge.InputError("\n".join(dict.fromkeys(twice)), hint=hint)

    def check_op_defs(self, operators: Iterable[ge.Operator]) -> Iterator[str]:
        """Raise if an OpDef gives the kernel another args layout. Yield the warnings."""
        for op in operators:
            for path in self._defining(op):
                try:
                    (theirs,) = read_files([path]).select([op.type]).prototypes
                except ge.InputError as error:
                    reason = f"cannot compare {op.type} with this OpDef: {error.message}"
                    yield f"{error.location or path}: {reason}"
                    continue
                # The call of HcclGroup may be in code that the reader could not follow.
                may_hide_groups = theirs.warnings and "HcclGroup" in self.texts[path]
                are_groups_known = bool(theirs.operator.groups) or not may_hide_groups
                yield from _compare(op, theirs, are_groups_known=are_groups_known)

    def check_new_op_def(self, op: ge.Operator, replaced: Path) -> Iterator[str]:
        """Warn of what the OpDef at `replaced` would lose, and of a second OpDef elsewhere."""
        for path in self._defining(op):
            if path.resolve() != replaced.resolve():
                yield f"{path} has an OpDef of {op.type} too; keep only one"
                continue
            with suppress(ge.InputError):
                yield from read_files([path]).select([op.type]).prototypes[0].losses

    def _defining(self, op: ge.Operator) -> Iterator[Path]:
        """The files that have `OP_ADD(type)` outside comments and literals."""
        for path, text in self.texts.items():
            if op.type in text and re.search(rf"\bOP_ADD\s*\(\s*{op.type}\b", text):
                tokens = [token for token, _ in written_tokens(text)]
                if ("OP_ADD", "(", op.type) in zip(tokens, tokens[1:], tokens[2:], strict=False):
                    yield path

    def _registrations(self, types: Collection[str]) -> Iterator[Registration]:
        for path, text in self.texts.items():
            if not any(word in text for word in (*CALLBACKS, _OLD_MACRO)):
                continue
            if not any(name in text for name in types):
                continue
            # The build's own macros are unknown, so every branch counts.
            found = read_registrations(path, text=text)
            yield from (each for each in found if each.op_type in types)


def _cpp_files(folder: Path) -> Iterator[Path]:
    for parent, folders, names in os.walk(folder):
        # A build folder holds copies, and a hidden one holds no source.
        folders[:] = sorted(
            name
            for name in folders
            if not name.startswith(".") and not Path(parent, name, "CMakeCache.txt").exists()
        )
        paths = (Path(parent, name) for name in sorted(names) if name.lower().endswith(_SUFFIXES))
        yield from (path for path in paths if path.is_file() and os.access(path, os.R_OK))


def _compare(op: ge.Operator, theirs: Prototype, *, are_groups_known: bool) -> Iterator[str]:
    declared = theirs.operator
    differences = list(map(str, disagreements_of(Prototype.of_python(op), theirs)))
    if not are_groups_known:
        yield f"{theirs.location}: cannot tell which groups this OpDef of {op.type} has"
    elif set(declared.groups) != set(op.groups):
        raise _other_groups(op, theirs)
    elif declared.groups != op.groups:
        yield f"{theirs.location}: this OpDef has the groups of {op.type} in another order"
    for side in ("inputs", "outputs"):
        here, there = getattr(op, side), getattr(declared, side)
        if len(here) != len(there):
            reason = f"this OpDef has {len(there)} {side}, but {op.type} in Python has {len(here)}"
            advice = (
                "Nothing was written. Add the missing port, or the kernel would read its words "
                "from the wrong places."
            )
            raise ge.InputError(reason, theirs.location, hint="\n".join([*differences, advice]))
    yield from differences
    ((key, value),) = MULTI_KERNEL.items()
    if declared.groups and not any(key in config.settings for config in declared.configs):
        setting = f"ExtendCfgInfo({string_literal(key)}, {string_literal(value)})"
        yield f"{theirs.location}: for dynamic graphs, the configs of {op.type} need {setting}"


def _other_groups(op: ge.Operator, theirs: Prototype) -> ge.InputError:
    def listed(groups: Sequence[str]) -> str:
        return f"the HCCL groups {', '.join(groups)}" if groups else "no HCCL group"

    declared = theirs.operator.groups
    in_op_def = "remove its HcclGroup"
    if op.groups:
        in_op_def = f"put `{hccl_group_call(op.groups)}` in its constructor"
    return ge.InputError(
        f"this OpDef has {listed(declared)}, but {op.type} in Python has {listed(op.groups)}, "
        "so the kernel would read its words from the wrong places",
        theirs.location,
        hint=f"Nothing was written. Either {in_op_def}, or give the operator "
        f"groups={list(declared)}.",
    )
