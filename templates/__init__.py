"""Jinja templates, the C++ support header and the stand-in GE headers."""

from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import jinja2

__all__ = ["FOLDER", "render"]

FOLDER = Path(__file__).parent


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
