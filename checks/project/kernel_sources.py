"""Which kernel source each SoC of an operator is built from."""

import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path

import attrs

from gentask import ge
from gentask.checks.project.tree import KERNEL_FOLDER, content
from gentask.ge.cpp_flags import Flags
from gentask.ge.definition import Definition
from gentask.ge.errors import Location
from gentask.ge.products import product_of
from gentask.ge.wording import plain_name
from gentask.kernels import Signature, read_signature

_ARCH_FOLDER = re.compile(r"arch(\d\d)")
_CMAKE_CALL = re.compile(r"^[^#\n]*\badd_kernel_sources\s*\(([^)]*)\)", re.MULTILINE)
_UNKNOWN_ARCH = "1"  # for an unknown SoC, so that every `#if` for a known chip is false


def cmake_files(folder: Path) -> list[Path]:
    return [folder / KERNEL_FOLDER / "CMakeLists.txt", folder / "CMakeLists.txt"]


def source_for(
    op: Definition, soc: str, folder: Path, sources: Sequence[Path], *, is_alone: bool = False
) -> Path | None:
    """The source that the CMake or `opFile.value` names, or else one named after the operator.

    The CMake and the folder's name are used only if the operator `is_alone` in its folder.
    """
    for listed in _from_cmake(folder, soc) if is_alone else ():
        if listed in sources:
            return listed
    stated = op.setting(soc, "opFile.value")
    for name in filter(None, (stated, op.type, folder.name if is_alone else None)):
        named = [path for path in sources if plain_name(path.stem) == plain_name(Path(name).name)]
        if found := _for_arch(named, op, soc):
            return found
    return None


def signatures_of(
    op: Definition, path: Path, socs: Sequence[str], flags: Flags
) -> Iterator[Signature]:
    """One signature for each group of SoCs that share the entry's name and declaration."""
    common = read_signature(path, flags)
    groups: dict[tuple[str | None, str | None], list[str]] = {}
    for soc in socs:
        arch = _arch(soc) if common.depends_on_chip else None
        groups.setdefault((arch, op.setting(soc, "opInterface.value")), []).append(soc)
    for (arch, function), own in groups.items():
        signature = read_signature(path, flags, arch) if arch else common
        yield attrs.evolve(signature, socs=frozenset(own), function=function)


def given_kernels(
    operators: Sequence[ge.Operator], paths: Sequence[Path], flags: Flags
) -> dict[str, list[Signature]]:
    """The files of `--kernel`, by operator type. Several files are matched by their names."""
    kernels: dict[str, list[Signature]] = {op.type: [] for op in operators}
    for path, signature in [(path, read_signature(path, flags)) for path in paths]:
        is_for_all = len(paths) == 1 or len(operators) == 1
        owners = [op for op in operators if is_for_all or signature.is_named_after(op.definition)]
        if not owners:
            reason = f"this kernel is named after none of the operators: {', '.join(kernels)}"
            raise ge.InputError(reason, Location(str(path)))
        for op in (owner.definition for owner in owners):
            own = [soc for soc in op.socs if source_for(op, soc, Path(), paths) == path]
            socs = own if own and len(paths) > 1 else op.socs
            found = signatures_of(op, path, socs, flags) if signature.declarations else [signature]
            kernels[op.type] += found if socs else [signature]
    # A case may name a SoC that its operator does not declare.
    return {
        name: own if own[1:] else [attrs.evolve(each, socs=None) for each in own]
        for name, own in kernels.items()
    }


def _from_cmake(folder: Path, soc: str) -> Iterator[Path]:
    for file in cmake_files(folder):
        for call in _CMAKE_CALL.findall(content(file).decode(errors="replace")):
            words = re.sub("#.*", "", call).replace('"', " ").split()
            is_for_soc = "COMPUTE_UNITS" not in words or soc.lower() in map(str.lower, words)
            if is_for_soc and "KERNEL_SRC" in words[:-1]:
                name = words[words.index("KERNEL_SRC") + 1].removesuffix(".cpp")
                yield folder / KERNEL_FOLDER / f"{name}.cpp"


def _for_arch(paths: Iterable[Path], op: Definition, soc: str) -> Path | None:
    """Prefer the SoC's own `archNN` folder, then no such folder, then one of no declared SoC."""
    own, claimed = _arch(soc)[:2], {_arch(other)[:2] for other in op.socs}

    def rank(path: Path) -> tuple[int, int]:
        arch = _ARCH_FOLDER.fullmatch(path.parent.name)
        place = 1 if arch is None else 0 if arch[1] == own else 2 + (arch[1] in claimed)
        return place, len(path.parts)

    return min(paths, key=rank, default=None)


def _arch(soc: str) -> str:
    with suppress(ge.InputError):
        return product_of(soc.lower()).npu_arch
    return _UNKNOWN_ARCH
