"""Reading a file as a signature. A source is read once for each `#if` that changes its entry."""

import re
from collections.abc import Collection, Iterator, Mapping
from contextlib import suppress
from pathlib import Path

import attrs

from gentask.ge.cpp_flags import NO_FLAGS, Flags
from gentask.ge.cpp_reading import Branch, Preprocessor, read_source
from gentask.ge.definition import CoreType
from gentask.ge.errors import InputError, Location
from gentask.kernels.compiler_json import KERNEL_FILE_BYTES, read_compiler_json
from gentask.kernels.reading.declarations import GLOBAL, Head, declaration, heads
from gentask.kernels.signatures import Signature

_MAX_VIEWS = 32  # of one file, each with another branch turned on

_KEYWORDS = frozenset({GLOBAL, "__aicore__", "GM_ADDR"})
_KERNEL_TYPE = "KERNEL_TYPE_"
# The compiler builds one source many times, and sets these anew for each binary.
_PER_BINARY = r"(ORIG_)?DTYPE_\w+|FORMAT_\w+|TILING_KEY_VAR|__DAV_\w*(CUBE|VEC)__"
_PER_CHIP = r"__CCE_AICORE__|__NPU_ARCH__|__DAV_\w+"
_ON_A_HOST = r"__CCE_\w+_TEST__|ASCENDC_CPU_DEBUG"  # in unit tests only
# By NpuArch: `__CCE_AICORE__`, and the chip's own macro.
_CHIP_MACROS = {
    "1001": (100, "__DAV_C100__"),
    "2002": (200, "__DAV_M200__"),
    "2201": (220, "__DAV_C220__"),
    "3002": (300, "__DAV_M300__"),
    "3510": (310, "__DAV_C310__"),
}


def read_signature(
    path: Path | str, flags: Flags = NO_FLAGS, npu_arch: str | None = None
) -> Signature:
    """The signature in a kernel's source, or in a `.json` file from the compiler.

    A source gives the declarations of every binary that is built from it for `npu_arch`. Without
    `npu_arch`, it gives those for every chip.
    """
    if Path(path).suffix.lower() != ".json":
        return _from_source(Path(path), flags, npu_arch)
    compiled = read_compiler_json(path)
    return Signature(
        path=str(path),
        syncs_cores=compiled.syncs_cores,
        input_placeholders=compiled.optional_input_mode == "gen_placeholder",
        output_placeholders=compiled.optional_output_mode == "gen_placeholder",
        folded_lists=compiled.dynamic_param_mode == "folded_with_desc",
        split_core_type=_split_core_type([compiled.core_type]),
        files=frozenset([Path(path)]),
    )


@attrs.frozen
class _View:
    """The source after one run of the preprocessor."""

    heads: list[Head]
    words: set[str]  # the tokens that are left
    branches: list[Branch]  # those that could change a head, or add one
    off_words: set[str]  # in the branches that are off only because a macro is unknown
    files: set[Path]


def _view(path: Path, text: str, preprocessor: Preprocessor) -> _View:
    code = {path: preprocessor.run(path, text), **preprocessor.included_code}
    found = [head for file, tokens in code.items() for head in heads(tokens, str(file))]
    words = {word for tokens in code.values() for word in tokens}
    lines = text.split("\n")
    own = [head for head in found if head.location.file == str(path)]
    written = " ".join(line for head in own for line in lines[head.lines[0] - 1 : head.lines[-1]])
    expanded = set(re.findall(r"[A-Za-z_]\w*", written)) - words

    def matters(branch: Branch) -> bool:
        at = branch.location
        if any(at.file == head.location.file and at.line in head.lines for head in found):
            return True
        is_macro = "define" in branch.words and not expanded.isdisjoint(branch.words)
        return GLOBAL in branch.words or is_macro or (not own and "include" in branch.words)

    branches = preprocessor.branches
    off = (b.words for b in branches if not b.is_on and b.unknown and b.location.file == str(path))
    return _View(found, words, [*filter(matters, branches)], set().union(*off), preprocessor.files)


def _from_source(path: Path, flags: Flags, npu_arch: str | None) -> Signature:
    text = read_source(path, limit=KERNEL_FILE_BYTES)
    # Try without the headers first: they can have megabytes, and most entries need none of them.
    with suppress(InputError):
        plain = _view(path, text, Preprocessor(flags, _KEYWORDS, follows_includes=False))
        if plain.heads and not plain.branches:
            return _signature(path, [plain])
    if npu_arch:
        version, name = _CHIP_MACROS.get(npu_arch, (0, "__DAV_OTHER__"))
        chip = f"__NPU_ARCH__={npu_arch}", f"__CCE_AICORE__={version}", name
        flags = attrs.evolve(flags, defines=(*chip, *flags.defines))
    varying = re.compile(_PER_BINARY if npu_arch else f"{_PER_BINARY}|{_PER_CHIP}")
    views = list(_views(path, text, flags, varying))
    if not any(view.heads for view in views):  # the project's build must define a macro of its own
        views = list(_views(path, text, flags, re.compile(r"[^_]\w*" if npu_arch else r"\w+")))
    return _signature(path, views)


def _views(path: Path, text: str, flags: Flags, varying: re.Pattern[str]) -> Iterator[_View]:
    """The file as it is, then once more for each branch that a `varying` macro could turn on."""
    pending: list[Mapping[Location, bool]] = [{}]
    seen: set[Location] = set()
    for number, assumed in enumerate(pending):
        if number == _MAX_VIEWS:
            reason = f"more than {_MAX_VIEWS} branches of #if change the kernel's entry, the limit"
            raise InputError(reason, Location(str(path)), hint="Choose among them with -D.")
        view = _view(
            path, text, Preprocessor(flags, _KEYWORDS, assumed, expands_includes=GLOBAL not in text)
        )
        if GLOBAL in text and not view.heads:  # in this view, the entry may be in a header
            view = _view(path, text, Preprocessor(flags, _KEYWORDS, assumed, expands_includes=True))
        seen.update(branch.location for branch in view.branches if branch.is_on)
        for branch in view.branches:
            if branch.location not in seen and any(map(varying.fullmatch, branch.unknown)):
                seen.add(branch.location)
                pending.append({**assumed, **branch.assumptions})
        yield view


def _signature(path: Path, views: list[_View]) -> Signature:
    declarations = tuple(dict.fromkeys(declaration(head) for view in views for head in view.heads))
    if not declarations:
        hint = "Give the file that defines the kernel, or the compiler's .json."
        raise InputError("there is no __global__ function in it", Location(str(path)), hint=hint)
    # If the type is not mixed, `syncs_cores` is unknown: the body may still sync in hardware.
    words = {word for view in views for word in view.words | view.off_words}
    types = {word.removeprefix(_KERNEL_TYPE) for word in words if word.startswith(_KERNEL_TYPE)}
    is_mixed = bool(types) and all(name.startswith("MIX_") for name in types)
    branches = [branch for view in views for branch in view.branches if branch.unknown]
    seen = {branch.location for view in views for branch in view.branches if branch.is_on}
    skipped = (
        branch.location
        for branch in branches
        if GLOBAL in branch.words and branch.location not in seen
        if not all(re.fullmatch(f"{_PER_CHIP}|{_ON_A_HOST}", name) for name in branch.unknown)
    )
    return Signature(
        path=str(path),
        declarations=declarations,
        syncs_cores=is_mixed or None,
        folded_lists=True,
        split_core_type=_split_core_type(types),
        depends_on_chip=any(re.fullmatch(_PER_CHIP, name) for b in branches for name in b.unknown),
        skipped=tuple(dict.fromkeys(skipped)),
        files=frozenset(file for view in views for file in view.files),
    )


def _split_core_type(names: Collection[str]) -> CoreType | None:
    return next((type for type in CoreType if type.can_split and type.value in names), None)
