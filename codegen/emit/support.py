"""The support header, which every generated source includes."""

import hashlib
import re
from functools import cache

from gentask import templates
from gentask.ge import limits
from gentask.ge.api import KIND_OF_TYPE

SUPPORT_HEADER = "gentask_support.h"
_PARTS = (
    "failure",
    "integer",
    "list",
    "text",
    "float",
    "args",
    "node_info",
    "attrs",
    "context",
    "tasks",
    "case_log",
    "entry",
)


@cache
def support_header() -> str:
    texts = [
        (templates.FOLDER / "support" / f"{part}.h").read_text(encoding="utf-8") for part in _PARTS
    ]
    parts = "\n".join(texts)
    digest = hashlib.sha256(parts.encode()).hexdigest()[:8]
    kinds = [(int(type), kind.value) for type, kind in KIND_OF_TYPE.items()]
    return templates.render(
        f"support/{SUPPORT_HEADER}.j2",
        digest=digest,
        parts=parts,
        max_format_characters=limits.FORMAT_CHARACTERS,
        task_kinds=kinds,
    )


@cache
def support_names() -> frozenset[str]:
    """What the header declares at namespace level or as a friend, which no user name may hide."""
    heads = re.findall(r"^(?:  friend )?[\w\[][^({=\n]*(?:\{\};)?", support_header(), re.MULTILINE)
    return frozenset(re.findall(r"\bk?[A-Z]\w\w+", " ".join(heads)))
