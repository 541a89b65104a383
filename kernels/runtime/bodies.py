"""Calling a kernel's Python body with what its args block points at."""

import inspect
import re
import sys
import types
from collections.abc import Collection, Coroutine, Generator
from contextlib import AbstractContextManager, nullcontext
from typing import Any, Union, get_args, get_origin

from gentask.ge.layout import WORD_BYTES
from gentask.ge.user_code import raising_line
from gentask.ge.wording import did_you_mean
from gentask.kernels.runtime.kernel import Kernel
from gentask.kernels.runtime.memory import Memory
from gentask.kernels.scheduling import AclError, ErrorCode, Until

_WRITTEN_TYPE = re.compile(r"(?:(?:\w+\.)?(?:Optional|Union)\[)?(?:typing\.)?(int|[lL]ist)\b")


async def run_body(
    kernel: Kernel,
    args: bytes,
    memory: Memory,
    *,
    checks_overflow: bool = False,
    absent: Collection[str] = (),
) -> None:
    """Run the body. An exception in it becomes the `AclError` of a kernel that faults.

    The `absent` parameters have no word, and are None.
    """
    assert kernel.body
    try:
        arguments = _arguments(kernel, absent, args, memory)
        with _float_mode(checks_overflow):
            returned = kernel.body(**arguments)
        if inspect.iscoroutine(returned):
            await _resume(returned, checks_overflow)
        elif inspect.isgenerator(returned):
            raise AclError("a body that waits is written with `async def`, not `yield`")
    except AclError as error:
        raise AclError(error.reason, kernel.exception_code) from error
    except Exception as error:
        overflowed = checks_overflow and isinstance(error, FloatingPointError | OverflowError)
        place = raising_line(error)
        reason = f"{f'{place}: ' if place else ''}{type(error).__name__}: {error}"
        code = ErrorCode.RT_AICORE_OVER_FLOW if overflowed else kernel.exception_code
        raise AclError(reason, code) from error
    finally:
        memory.changed.fire()


@types.coroutine
def _resume(body: Coroutine[Any, None, object], checks: bool) -> Generator[Until, None, None]:
    """Await `body`, and apply its float mode only while it runs, not while it waits."""
    try:
        while True:
            with _float_mode(checks):
                until = body.send(None)
            if not isinstance(until, Until):
                raise AclError("a body can await only what the device model gives it")
            yield until
    except StopIteration:
        return
    finally:
        body.close()


def _float_mode(checks_overflow: bool) -> AbstractContextManager[object]:
    if "numpy" not in sys.modules:  # a body that takes no arrays runs without it
        return nullcontext()
    import numpy

    return numpy.errstate(over="raise" if checks_overflow else "ignore")


def _arguments(
    kernel: Kernel, absent: Collection[str], args: bytes, memory: Memory
) -> dict[str, object]:
    """The body's keyword arguments, each from the word that has its name."""
    names, declared = kernel.parameters, kernel.body_parameters
    wanted = {p.name: p for p in declared if p.kind not in (p.VAR_KEYWORD, p.VAR_POSITIONAL)}
    takes_all = any(p.kind is p.VAR_KEYWORD for p in declared)
    positions = {name: index for index, name in enumerate(wanted if names is None else names)}
    arguments: dict[str, object] = {name: None for name in absent if takes_all or name in wanted}
    for name in wanted | positions if takes_all else wanted:
        parameter = wanted.get(name)
        has_default = parameter is not None and parameter.default is not parameter.empty
        if name not in positions:
            if has_default or name in absent:
                continue
            raise AclError(f"the kernel has no parameter {name!r}; {did_you_mean(name, positions)}")
        data = args[positions[name] * WORD_BYTES :][:WORD_BYTES]
        place = f"{name} is word {positions[name]}"
        if len(data) < WORD_BYTES:
            if has_default and names is None:
                continue
            raise AclError(f"{place}, but the args block has {len(args) // WORD_BYTES} words")
        try:
            arguments[name] = _argument(int.from_bytes(data, "little"), parameter, memory)
        except AclError as error:
            raise AclError(f"{place}, and {error.reason}") from None
    return arguments


def _argument(word: int, parameter: inspect.Parameter | None, memory: Memory) -> object:
    """An `int` gets the word, a `list` a descriptor's tensors, and any other what it points at."""
    wanted = _annotated_type(parameter.annotation if parameter else None)
    if wanted is int:
        return word
    if not word:
        return None
    return _tensor_list(word, memory) if wanted is list else memory.pointee(word)


def _annotated_type(annotation: object) -> object:
    """The type without its arguments, such as `list` for `list[T]`. A union gives its first."""
    if isinstance(annotation, str):  # not evaluated, as `T` may be imported only for type checkers
        found = _WRITTEN_TYPE.match(annotation)
        return found and (int if found[1] == "int" else list)
    if get_origin(annotation) in (types.UnionType, Union):
        annotation = get_args(annotation)[0]
    return get_origin(annotation) or annotation


def _tensor_list(block: int, memory: Memory) -> list[object]:
    """Read a descriptor. It holds the offset of its addresses, then each tensor's rank and dims."""
    addresses = block + memory.read_word(block)
    tensors: list[object] = []
    cursor = block + WORD_BYTES
    while cursor < addresses:
        rank = memory.read_word(cursor) & 0xFFFFFFFF
        cursor += WORD_BYTES * (1 + max(rank, 1))
        address = memory.read_word(addresses + WORD_BYTES * len(tensors))
        tensors.append(memory.pointee(address) if address else None)
    return tensors
