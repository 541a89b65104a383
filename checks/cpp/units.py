"""The runs of the compiler that a build needs, and the flags of each."""

import os
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path

import attrs

from gentask import ge, templates
from gentask.checks.cache import digest
from gentask.checks.cpp.compiler import STANDIN
from gentask.codegen.output import stamp_of
from gentask.ge.cpp_reading import read_source
from gentask.ge.errors import Location
from gentask.ge.files import CPP_HEADER_SUFFIXES, CPP_SOURCE_SUFFIXES
from gentask.ge.releases import current_release

SANITIZERS = "-fsanitize=address,undefined"

_INCLUDE = re.compile(r'^#include "(.*)"', re.MULTILINE)
_STRICT = ("-Wall", "-Wextra", "-Werror")
_OLD_STRINGS = "-D_GLIBCXX_USE_CXX11_ABI=0"  # as CANN is built
_OBJECT = ("-c", "-O0", "-g1", "-pipe", _OLD_STRINGS, f"-I{STANDIN / 'include'}")
_CHECKED = (*_OBJECT, SANITIZERS, "-fno-sanitize-recover=all", "-D_GLIBCXX_ASSERTIONS")
# For watching hand-written code. machine_code.py follows jumps, but not jump tables.
_TRACED = ("-fsanitize-coverage=trace-pc,trace-cmp", "-fno-jump-tables", "-gdwarf-4", "-g1")
_WRAPPED = ("strcmp", "strncmp", "strcasecmp", "strncasecmp", "memcmp", "strstr", "strchr")
WATCH_LINK_FLAGS = tuple(f"-Wl,--wrap={name}" for name in (*_WRAPPED, "_ZSt11_Hash_bytesPKvmm"))
_TOOLKIT_STANDARDS = ("c++11", "c++17")


@attrs.frozen(kw_only=True)
class Options:
    """How to compile. `flags` go to each of the given sources, but not to the stand-in's own."""

    compiler: str | None = None  # by default $CXX, else g++, else clang++
    standard: str = "c++17"
    flags: Sequence[str] = ()
    includes: Sequence[Path] = ()
    own_includes: Mapping[Path, Sequence[Path]] = {}  # for one file, after `includes`
    defines: Sequence[str] = ()
    toolkit: Path | None = None  # a CANN toolkit, whose headers must accept the texts too


@attrs.frozen
class Unit:
    """One run of the compiler."""

    source: Path | str  # a file, or the name of one of `texts`
    flags: tuple[str, ...]
    failure: str
    texts: Mapping[str, str] = attrs.Factory(dict)
    # A hash of all that it reads; None if only the preprocessor can tell.
    content: str | None = None


def text_units(texts: Mapping[str, str], options: Options, standin_hash: str) -> Iterator[Unit]:
    return _each_text(texts, (*_CHECKED, f"-std={options.standard}"), options, standin_hash, "")


def toolkit_units(texts: Mapping[str, str], options: Options) -> Iterator[Unit]:
    if options.toolkit is None:
        return
    folders = [options.toolkit.absolute() / name for name in ("include", "pkg_inc")]
    headers = digest([_file_states(folder) for folder in folders])
    for standard in _TOOLKIT_STANDARDS:
        flags = ("-fsyntax-only", f"-std={standard}", _OLD_STRINGS)
        where = f" as {standard} with the headers of {options.toolkit} (does --cann match it?)"
        system = (f"-isystem{folder}" for folder in folders)
        yield from _each_text(texts, (*flags, *system), options, headers, where)


def file_units(files: Iterable[Path], options: Options, tracing: Sequence[str]) -> Iterator[Unit]:
    """The units of hand-written files. `tracing` has the flags that make them report their runs."""
    flags: tuple[str, ...] = (*_CHECKED, f"-std={options.standard}", "-w")
    # Hides what the headers of this release lack.
    flags += (f"-DGENTASK_CANN_MAJOR={current_release().name.partition('.')[0]}",)
    # A project's own header of the same name wins over one of CANN's other libraries.
    flags += (*_user_flags(options), f"-idirafter{STANDIN / 'libraries'}")
    for path, file in {file.resolve(): file for file in _with_shared_sources(files)}.items():
        if not path.is_file():
            raise ge.InputError("there is no such C++ file", Location(str(file)))
        if file.suffix in CPP_SOURCE_SUFFIXES:
            read_source(file)  # refuses UTF-16 with a clearer message than the compiler's
            watched = () if _is_support_code(file) else ("-DGENTASK_HAND_WRITTEN", *tracing)
            includes = (f"-I{folder}" for folder in options.own_includes.get(path, ()))
            yield Unit(file.absolute(), (*flags, *watched, *includes), f"{file} does not compile")
        elif file.suffix not in CPP_HEADER_SUFFIXES:  # a shell's `*` brings headers along
            reason = f"a C++ source must end in {', '.join(CPP_SOURCE_SUFFIXES)}"
            raise ge.InputError(reason, Location(str(file)))


def is_standin_header(name: str) -> bool:
    return any((STANDIN / folder / name).is_file() for folder in ("include", "libraries"))


def tracing_flags(is_gcc: bool) -> tuple[str, ...]:
    """The flags with which every block calls a hook, and no string function is inlined."""
    own = () if is_gcc else ("-fsanitize-coverage=no-prune", "-Wno-error=non-pod-varargs")
    return (*_TRACED, *(f"-fno-builtin-{name}" for name in _WRAPPED), *own)


def standin_units(standin_hash: str, is_watched: bool) -> Iterator[Unit]:
    checked = (*_OBJECT, "-fsanitize=address", "-std=c++11")
    sources: dict[Path, tuple[str, ...]]
    sources = dict.fromkeys(sorted((STANDIN / "src").glob("*.cpp")), checked)
    if is_watched:  # the recorder runs in every block, and walks the stack
        fast = ("-O1", "-fno-omit-frame-pointer", "-fno-optimize-sibling-calls")
        sources[STANDIN / "watch/recorder.cpp"] = (*_OBJECT, "-std=c++11", *fast)
        sources[STANDIN / "watch/strings.cpp"] = checked
    failure = "the compiler cannot build gentask's stand-in for GE"
    for path, flags in sources.items():
        yield Unit(path, flags, failure, content=digest(path, standin_hash))


def standin_hash() -> str:
    return digest([(path, path.read_bytes()) for path in sorted(STANDIN.rglob("*.*"))])


def _is_support_code(file: Path) -> bool:
    """Whether it is gentask's support code, unedited, which is not worth watching.

    That code has no branch of the user's, and its debug log would read the whole node. The recipes
    and the prelude have the same stamp, but they compare the user's values, so they are watched.
    """
    stamp = stamp_of(file) if file.name == templates.SUPPORT_SOURCE else None
    return stamp is not None and stamp.is_intact


def _user_flags(options: Options) -> tuple[str, ...]:
    for folder in options.includes:
        if not folder.is_dir():
            raise ge.InputError("there is no such folder of headers", Location(str(folder)))
    if not all(options.defines):
        raise ge.InputError("-D needs the name of a macro")
    includes = (f"-I{folder.absolute()}" for folder in options.includes)
    return (*includes, *(f"-D{define}" for define in options.defines), *options.flags)


def _each_text(
    texts: Mapping[str, str], flags: Sequence[str], options: Options, headers: str, where: str
) -> Iterator[Unit]:
    """A unit for each source among the texts. `headers` is a hash of the system's headers."""
    shared = {name: text for name, text in texts.items() if not name.endswith(CPP_SOURCE_SUFFIXES)}
    for name, text in texts.items():
        if name in shared:
            continue
        included = _included(text, shared)
        is_alone = all(header in shared for header in _INCLUDE.findall(text))
        own = _user_flags(attrs.evolve(options, includes=()) if is_alone else options)
        # Without more include folders, all that the unit reads is known and can be hashed here.
        is_closed = not any(flag.startswith(("-I", "-i")) for flag in own)
        yield Unit(
            name,
            (*flags, *_STRICT, *own),
            f"the generated {name} does not compile{where}",
            included | {name: text},
            digest(included, headers, name, text) if is_closed else None,
        )


def _with_shared_sources(files: Iterable[Path]) -> list[Path]:
    """The files, and the source of each generated header that they include."""
    found = list(files)
    for file in found:  # the list grows during the loop
        for name in _INCLUDE.findall(read_source(file)) if file.is_file() else ():
            header = (file.parent / name).resolve()
            if header.match("gentask_*.h") and header not in found:
                found += filter(Path.is_file, (header, header.with_suffix(".cpp")))
    return found


def _included(text: str, headers: Mapping[str, str]) -> dict[str, str]:
    """Those of `headers` that it includes, directly or not."""
    found: dict[str, str] = {}
    waiting = _INCLUDE.findall(text)
    for name in waiting:  # the list grows during the loop
        if name in headers and name not in found:
            found[name] = headers[name]
            waiting += _INCLUDE.findall(headers[name])
    return found


def _file_states(folder: Path) -> list[object]:
    """A toolkit has thousands of headers, so their sizes and times stand for their content."""
    states: list[object] = []
    for parent, _, names in sorted(os.walk(folder, followlinks=True)):
        for path in filter(Path.exists, (Path(parent, name) for name in sorted(names))):
            stat = path.stat()
            states.append((path, stat.st_size, stat.st_ctime_ns))
    return states
