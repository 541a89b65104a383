"""C++ identifiers for Python names: unchanged where C++ allows it, and never in conflict."""

import re
from collections.abc import Callable, Hashable, Iterable, Iterator
from contextlib import contextmanager
from typing import Any

from gentask.codegen import ir
from gentask.codegen.emit.support import support_names
from gentask.codegen.text import KEYWORDS, camel_case

_MACROS = """alloca assert assert_perror errno i386 issubnormal linux major makedev math_errhandling
    minor offsetof pthread_cleanup_pop pthread_cleanup_push sched_priority setjmp stderr stdin
    stdout strdupa strndupa unix Dlog DlogSub DlogWithKV L_ctermid L_cuserid L_tmpnam P_tmpdir"""
_USED_BY_THE_EMITTER = """fe ge gentask gert std int64_t uint8_t uint64_t kDefinition kLoggedNames
    kPythonFile AsTuple Fields"""
_RESERVED = KEYWORDS.union(_MACROS.split(), _USED_BY_THE_EMITTER.split())
# The other macros are too many to list, but their names follow these patterns.
_LIKE_A_MACRO = re.compile(
    r"[A-Z][A-Z0-9_]+|(dlog|va|atomic)_.*|(hto[bl]e|[bl]e)\d\d(toh)?|(M|PRI|SCN)[_a-z].*[A-Z0-9].*"
)


def identifier(name: str) -> str:
    """`name`, changed no more than C++ needs."""
    ascii_name = "".join(c if c.isascii() else f"u{ord(c):04x}" for c in name)
    # C++ reserves names that start with `_` or hold `__`.
    plain = re.sub("_+", "_", ascii_name).lstrip("_")
    if not plain[:1].isalpha():
        plain = f"item{plain}"
    if plain in _RESERVED or plain in support_names() or _LIKE_A_MACRO.fullmatch(plain):
        return f"{plain.rstrip('_')}_value" if plain.isupper() else f"{plain.rstrip('_')}_"
    return plain


def constant_name(name: str) -> str:
    """`SO_NAME` becomes `kSoName`, since any header could define a macro in capitals."""
    return f"k{camel_case(name.strip('_'))}"


def type_name(name: str) -> str:
    """Types start with a capital and fields do not, so that no field is named like its record."""
    plain = identifier(name)
    return plain[:1].upper() + plain[1:]


class Names:
    """The names in use in a file, and in the blocks that are open.

    `global_name` gives the name of a function, constant or type. `taken` are the names that this
    file defines at its top level, which no variable may hide. `is_imported` tells whether a
    function, constant or type is in the namespace of another module.
    """

    def __init__(
        self,
        global_name: Callable[[Any], str] | None = None,
        taken: Iterable[str] = (),
        is_imported: Callable[[Any], bool] = lambda _: False,
    ) -> None:
        self.is_imported = is_imported
        self._global_name = global_name
        self._names: dict[Hashable, str] = {}
        self._scopes: list[set[str]] = [set(taken)]

    def __getitem__(self, thing: Hashable) -> str:
        if self._global_name and thing not in self._names:
            return self._global_name(thing)
        return self._names[thing]

    def declare(self, thing: Hashable, wanted: str) -> str:
        """Give `thing` a name in the innermost block: `wanted`, with a number if that is taken."""
        name = base = identifier(wanted)
        number = 1
        while any(name in scope for scope in self._scopes):
            number += 1
            name = f"{base.rstrip('_')}_{number}"
        self._scopes[-1].add(name)
        self._names[thing] = name
        return name

    def declare_variable(self, variable: ir.Variable) -> str:
        return self.declare(variable, variable.name)

    @contextmanager
    def block(self) -> Iterator[None]:
        self._scopes.append(set())
        try:
            yield
        finally:
            self._scopes.pop()
