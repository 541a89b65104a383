"""Building one program from C++ texts and files, and compiling only what is not cached."""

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

from gentask.checks.cache import Cache, digest
from gentask.checks.cpp import units
from gentask.checks.cpp.code_map import CodeMap
from gentask.checks.cpp.compiler import INSTALL_HINT, CompileError, Compiler
from gentask.checks.cpp.program import Program
from gentask.checks.cpp.symbols import Symbol, symbols_in
from gentask.checks.cpp.units import SANITIZERS, Options, Unit

Progress = Callable[[Iterable[Any], str, int], Iterable[Any]]

# g++ then makes the same checks through calls, which leaves a third less code to compile.
_GCC_FLAGS = ("--param=asan-instrumentation-with-call-threshold=0",)


def no_progress(items: Iterable[Any], description: str, total: int) -> Iterable[Any]:
    return items


def build(
    texts: Mapping[str, str] | None = None,
    files: Iterable[Path] = (),
    options: Options | None = None,
    progress: Progress = no_progress,
    meanwhile: Callable[[], object] | None = None,
) -> Program:
    """Compile with sanitizers against the stand-in, and link all into one program.

    `texts` are generated sources and headers by file name, and must be free of warnings. `files`
    are hand-written, and need not be. `meanwhile` is called once, while the compiler runs.
    A program made only of `files` also reports its branches and comparisons, on Linux.
    """
    texts, options = texts or {}, options or Options()
    standin_hash = units.standin_hash()
    generated = list(units.text_units(texts, options, standin_hash))
    is_watched = not texts and sys.platform == "linux"
    cache = Cache()
    with cache.scratch() as scratch:
        builder = _Builder(Compiler(options.compiler, scratch), cache, scratch, progress)
        tracing = units.tracing_flags(builder.compiler.is_gcc) if is_watched else ()
        hand_written = list(units.file_units(files, options, tracing))
        others = [*hand_written, *units.standin_units(standin_hash, is_watched)]
        checks = list(units.toolkit_units(texts, options))
        objects = builder.compile_all([*generated, *others, *checks], meanwhile)
        del objects[len(objects) - len(checks) :]
        sources = [] if texts else [Path(unit.source) for unit in hand_written]
        if not is_watched:
            return Program(builder.link(objects), sources)
        executable = builder.link(objects, units.WATCH_LINK_FLAGS)
        code = CodeMap.cached(executable, objects[: len(hand_written)], cache, scratch)
        return Program(executable, sources, code)


def symbols_of(file: Path, options: Options) -> tuple[set[Symbol], set[Symbol]]:
    """The symbols that a hand-written file defines, and those that it needs.

    The object file is cached, so a later `build` does not compile it again.
    """
    cache = Cache()
    with cache.scratch() as scratch:
        builder = _Builder(Compiler(options.compiler, scratch), cache, scratch, no_progress)
        tracing = units.tracing_flags(builder.compiler.is_gcc) if sys.platform == "linux" else ()
        own = list(units.file_units([file], options, tracing))[:1]
        return symbols_in(*builder.compile_all(own))


@attrs.frozen
class _Builder:
    compiler: Compiler
    cache: Cache
    scratch: Path
    progress: Progress

    def compile_all(
        self, units: Sequence[Unit], meanwhile: Callable[[], object] | None = None
    ) -> list[Path]:
        with self._workers() as pool:
            futures = [pool.submit(self._compile, unit) for unit in units]
            if meanwhile:
                meanwhile()
            for future in self.progress(as_completed(futures), "Compiling", len(futures)):
                future.result()
        return [future.result() for future in futures]

    def link(self, objects: Sequence[Path], more_flags: Sequence[str] = ()) -> Path:
        # Old sanitizers crash at random in position-independent programs on new Linux kernels.
        flags = [
            SANITIZERS,
            "-pthread",
            *(["-no-pie"] if sys.platform == "linux" else []),
            *more_flags,
        ]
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

    def _compile(self, unit: Unit) -> Path:
        flags = [*unit.flags, *(_GCC_FLAGS if self.compiler.is_gcc else ())]
        parts = self.compiler.identity, flags
        if unit.content and (found := self.cache.find(digest(parts, unit.content))):
            return found
        folder = Path(tempfile.mkdtemp(dir=self.scratch))
        for name, text in unit.texts.items():
            (folder / name).write_text(text, encoding="utf-8")
        # With this, a report names a text as it was given, and not by its scratch folder.
        arguments = [*flags, f"-fdebug-prefix-map={folder}=.", unit.source]
        run = partial(self.compiler.run, failure=unit.failure, cwd=folder)

        def current_key() -> str:
            if unit.content:
                return digest(parts, unit.content)
            # With -g1, the scratch folder's name would be in the output.
            plain = [f for f in flags if f not in ("-c", "-g1", "-gdwarf-4", "-fsyntax-only")]
            return digest(parts, hashlib.sha256(run([*plain, "-E", unit.source])).hexdigest())

        key = current_key()
        while (found := self.cache.find(key)) is None:
            output = folder / "unit.o"
            output.touch()  # a syntax check writes nothing, and leaves this as its mark
            run([*arguments, "-o", output])
            compiled_key, key = key, current_key()
            if key == compiled_key:  # otherwise a file was saved meanwhile, so compile again
                return self.cache.keep(key, output)
        return found
