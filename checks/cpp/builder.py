"""From C++ texts and files to one program, compiling only what the cache lacks."""

import hashlib
import os
import sys
import tempfile
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any

import attrs

from gentask import ge
from gentask.checks.cpp.cache import Cache, digest
from gentask.checks.cpp.compiler import INSTALL_HINT, STANDIN, CompileError, Compiler
from gentask.checks.cpp.program import Program
from gentask.ge.errors import Location

SOURCE_SUFFIXES = (".cpp", ".cc", ".cxx", ".c++")
HEADER_SUFFIXES = (".h", ".hpp", ".hh", ".hxx")

Progress = Callable[[Iterable[Any], str, int], Iterable[Any]]

_STRICT = ("-Wall", "-Wextra", "-Werror")
_OLD_STRINGS = "-D_GLIBCXX_USE_CXX11_ABI=0"  # as CANN is built
_SANITIZERS = "-fsanitize=address,undefined"
_CHECKED = (_SANITIZERS, "-fno-sanitize-recover=all", "-D_GLIBCXX_ASSERTIONS")
_OBJECT = ("-c", "-O0", "-g1", "-pipe", _OLD_STRINGS, f"-I{STANDIN / 'include'}")
_TOOLKIT_STANDARDS = ("c++11", "c++17")


def no_progress(items: Iterable[Any], description: str, total: int) -> Iterable[Any]:
    return items


@attrs.frozen(kw_only=True)
class Options:
    """How to compile. `flags` go to each of the given sources, but not to the stand-in's own."""

    compiler: str | None = None  # by default $CXX, else g++, else clang++
    standard: str = "c++17"
    flags: Sequence[str] = ()
    includes: Sequence[Path] = ()
    defines: Sequence[str] = ()
    toolkit: Path | None = None  # a CANN toolkit, whose headers must accept the texts too


@attrs.frozen
class _Unit:
    """One run of the compiler."""

    source: Path | str  # a file, or the name of one of `texts`
    flags: tuple[str, ...]
    failure: str
    texts: Mapping[str, str] = attrs.Factory(dict)
    # A hash of each header that it can include; None if only the preprocessor can tell.
    headers: str | None = None


def build(
    texts: Mapping[str, str] | None = None,
    files: Iterable[Path] = (),
    options: Options | None = None,
    progress: Progress = no_progress,
) -> Program:
    """Compile with sanitizers against the stand-in, and link all into one program.

    `texts` are generated sources and headers by file name, and must be free of warnings. `files`
    are hand-written, and need not be.
    """
    options = options or Options()
    cache = Cache()
    with cache.scratch() as scratch:
        builder = _Builder(Compiler(options.compiler, scratch), cache, scratch)
        standin = _standin_hash()
        units = [*_text_units(texts or {}, options, standin), *_file_units(files, options)]
        units += _standin_units(standin)
        checks = _toolkit_units(texts or {}, options)
        objects = builder.compile_all([*units, *checks], progress)
        return Program(builder.link(objects[: len(units)]))


def _user_flags(options: Options) -> tuple[str, ...]:
    for folder in options.includes:
        if not folder.is_dir():
            raise ge.InputError("there is no such folder of headers", Location(str(folder)))
    if not all(options.defines):
        raise ge.InputError("-D needs the name of a macro")
    includes = (f"-I{folder.absolute()}" for folder in options.includes)
    return (*includes, *(f"-D{define}" for define in options.defines), *options.flags)


def _each_text(
    texts: Mapping[str, str], flags: Sequence[str], options: Options, headers: str, failure: str
) -> Iterator[_Unit]:
    own = _user_flags(options)
    is_closed = not any(flag.startswith(("-I", "-i")) for flag in own)
    shared = {name: text for name, text in texts.items() if not name.endswith(SOURCE_SUFFIXES)}
    for name, text in texts.items():
        if name not in shared:
            yield _Unit(
                name,
                (*flags, *_STRICT, *own),
                f"the generated {name} does not compile{failure}",
                shared | {name: text},
                headers if is_closed else None,
            )


def _text_units(texts: Mapping[str, str], options: Options, standin: str) -> Iterator[_Unit]:
    return _each_text(
        texts, (*_OBJECT, *_CHECKED, f"-std={options.standard}"), options, standin, ""
    )


def _toolkit_units(texts: Mapping[str, str], options: Options) -> Iterator[_Unit]:
    if options.toolkit is None or not texts:
        return
    folders = [options.toolkit.absolute() / name for name in ("include", "pkg_inc")]
    headers = digest([_stamps(folder) for folder in folders])
    for standard in _TOOLKIT_STANDARDS:
        flags = ("-fsyntax-only", f"-std={standard}", _OLD_STRINGS)
        where = f" as {standard} with the headers of {options.toolkit} (does --cann match it?)"
        system = (f"-isystem{folder}" for folder in folders)
        yield from _each_text(texts, (*flags, *system), options, headers, where)


def _file_units(files: Iterable[Path], options: Options) -> Iterator[_Unit]:
    flags = (*_OBJECT, *_CHECKED, f"-std={options.standard}", "-w", *_user_flags(options))
    for path, file in {file.resolve(): file for file in files}.items():
        if not path.is_file():
            raise ge.InputError("there is no such C++ file", Location(str(file)))
        if file.suffix in SOURCE_SUFFIXES:
            yield _Unit(file.absolute(), flags, f"{file} does not compile")
        elif file.suffix not in HEADER_SUFFIXES:  # a shell's `*` brings headers along
            reason = f"a C++ source must end in {', '.join(SOURCE_SUFFIXES)}"
            raise ge.InputError(reason, Location(str(file)))


def _standin_units(standin: str) -> Iterator[_Unit]:
    flags = (*_OBJECT, "-fsanitize=address", "-std=c++11")
    for path in sorted((STANDIN / "src").glob("*.cpp")):
        failure = f"the compiler cannot build gentask's stand-in for GE. {INSTALL_HINT}"
        yield _Unit(path, flags, failure, headers=standin)


def _standin_hash() -> str:
    return digest([(path, path.read_bytes()) for path in sorted(STANDIN.rglob("*.*"))])


def _stamps(folder: Path) -> list[object]:
    """A toolkit has thousands of headers, so their sizes and times stand for their content."""
    stamps: list[object] = []
    for parent, _, names in sorted(os.walk(folder, followlinks=True)):
        for path in filter(Path.exists, (Path(parent, name) for name in sorted(names))):
            stat = path.stat()
            stamps.append((path, stat.st_size, stat.st_ctime_ns))
    return stamps


@attrs.frozen
class _Builder:
    compiler: Compiler
    cache: Cache
    scratch: Path

    def compile_all(self, units: Sequence[_Unit], progress: Progress) -> list[Path]:
        with self._workers() as pool:
            futures = [pool.submit(self._compile, unit) for unit in units]
            for future in progress(as_completed(futures), "Compiling", len(futures)):
                future.result()
        return [future.result() for future in futures]

    def link(self, objects: Sequence[Path]) -> Path:
        # Old sanitizers crash at random in position-independent programs on new Linux kernels.
        flags = [_SANITIZERS, "-pthread", *(["-no-pie"] if sys.platform == "linux" else [])]
        key = digest(self.compiler.identity, flags, [path.name for path in objects])
        if found := self.cache.find(key):
            return found
        output = self.scratch / "program"
        try:
            self.compiler.run([*objects, *flags, "-o", output], "the C++ does not link")
        except CompileError as error:
            if "undefined" in error.hint.lower():
                error.message += "; is a source file missing?"
            elif "asan" in error.hint and "cannot" in error.hint:
                error.message = f"the compiler lacks its sanitizers. {INSTALL_HINT}"
            raise
        self.cache.prune()
        return self.cache.keep(key, output)

    @contextmanager
    def _workers(self) -> Iterator[ThreadPoolExecutor]:
        cores = len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count()
        with ThreadPoolExecutor(cores) as pool:
            try:
                yield pool
            except BaseException:
                self.compiler.stop()
                pool.shutdown(cancel_futures=True)
                raise

    def _compile(self, unit: _Unit) -> Path:
        parts = self.compiler.identity, unit.source, unit.flags, unit.texts
        if unit.headers and (found := self.cache.find(digest(parts, unit.headers))):
            return found
        folder = Path(tempfile.mkdtemp(dir=self.scratch))
        for name, text in unit.texts.items():
            (folder / name).write_text(text, encoding="utf-8")
        # Reports then name a text as it was given, not by its scratch folder.
        arguments = [*unit.flags, f"-fdebug-prefix-map={folder}=.", unit.source]
        run = partial(self.compiler.run, failure=unit.failure, cwd=folder)

        def current_key() -> str:
            if unit.headers:
                return digest(parts, unit.headers)
            flags = [flag for flag in unit.flags if flag not in ("-g1", "-fsyntax-only")]
            return digest(parts, hashlib.sha256(run([*flags, "-E", unit.source])).hexdigest())

        key = current_key()
        while (found := self.cache.find(key)) is None:
            output = folder / "unit.o"
            output.touch()  # a syntax check writes nothing, and leaves this as its mark
            run([*arguments, "-o", output])
            compiled_key, key = key, current_key()
            if key == compiled_key:  # else a file was saved meanwhile, and this is neither version
                return self.cache.keep(key, output)
        return found
