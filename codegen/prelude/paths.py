"""The parts of `os.path` that only take text apart."""

import posixpath

from gentask.codegen.prelude.table import replaces


@replaces(posixpath, "basename")
def basename(p: str) -> str:
    return p.split("/")[-1]


@replaces(posixpath, "dirname")
def dirname(p: str) -> str:
    head = p.removesuffix(basename(p))
    return head.rstrip("/") or head


@replaces(posixpath, "splitext")
def splitext(p: str) -> tuple[str, str]:
    _, dot, extension = basename(p).lstrip(".").rpartition(".")
    return (p.removesuffix(dot + extension), dot + extension) if dot else (p, "")


@replaces(posixpath, "join")
def join_paths(a: str, *p: str) -> str:
    path = a
    for part in p:
        if part.startswith("/") or not path:
            path = part
        else:
            path += part if path.endswith("/") else "/" + part
    return path
