"""The Jinja templates, the C++ support code, and the stand-in for GE's headers and libraries."""

from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import jinja2

__all__ = ["FOLDER", "SUPPORT_HEADER", "SUPPORT_SOURCE", "render"]

FOLDER = Path(__file__).parent
# The names of the two generated files that hold the support code.
SUPPORT_HEADER = "gentask_support.h"
SUPPORT_SOURCE = "gentask_support.cpp"


def render(template: str, /, **values: object) -> str:
    """Fill the template at this path below `FOLDER`. Values must be escaped already."""
    return _environment().get_template(template).render(values)


@cache
def _environment() -> "jinja2.Environment":
    import jinja2

    return jinja2.Environment(
        loader=jinja2.FileSystemLoader(FOLDER),
        undefined=jinja2.StrictUndefined,
        keep_trailing_newline=True,
        trim_blocks=True,
        lstrip_blocks=True,
    )
