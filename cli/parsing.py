"""What every command does with its arguments before they become parameters."""

import errno
import itertools
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from typer.core import TyperCommand
from typer.models import TyperPath

from gentask import ge
from gentask.cli import config
from gentask.ge.files import CPP_SOURCE_SUFFIXES


class Command(TyperCommand):
    """A command that takes defaults from gentask.toml, and refuses a repeated single option."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        given, _, order = self.make_parser(ctx).parse_args(list(args))
        for parameter, count in Counter(order).items():
            if count > 1 and not parameter.multiple and not getattr(parameter, "is_flag", False):
                raise ge.InputError(
                    f"{parameter.opts[-1]} is given {count} times, but takes one value"
                )
        if self.name in config.COMMANDS and "help" not in given:
            sources = given.get("sources")
            if file := config.find(sources if isinstance(sources, list | tuple) else ()):
                ctx.default_map = config.defaults(file, self.name)
                if "cases" not in (*given, *ctx.default_map):  # cases can be checked without SRC
                    ctx.default_map.setdefault("sources", [str(config.from_here(file.parent))])
        rest = super().parse_args(ctx, args)
        for parameter in self.params:
            if isinstance(parameter.type, TyperPath) and (value := ctx.params[parameter.name]):
                for path in value if isinstance(value, list | tuple) else [value]:
                    _refuse_link_loop(Path(path))
        return rest


def _refuse_link_loop(path: Path) -> None:
    """Before Python 3.13, `Path.resolve` would later raise a RuntimeError for such a path."""
    try:
        path.stat()
    except OSError as error:
        if error.errno == errno.ELOOP:
            raise


def typed(invocation: Any, *names: str) -> dict[str, object]:
    """The values, by flag, of those of these options that were typed on the command line.

    Only a typed option is refused for having no effect, since gentask.toml serves many runs.
    """
    return {
        parameter.opts[0]: invocation.params[parameter.name]
        for parameter in invocation.command.params
        if parameter.name in names
        and invocation.get_parameter_source(parameter.name).name == "COMMANDLINE"
    }


def repeat_cpp_option(arguments: Sequence[str]) -> list[str]:
    """Turn `--cpp a.cpp b.cpp`, which a shell's glob gives, into `--cpp a.cpp --cpp b.cpp`.

    The list ends at the first argument that is not a C++ source, so SRC may follow it.
    """
    repeated: list[str] = []
    is_listing = False
    for previous, argument in itertools.pairwise(["", *arguments]):
        if is_listing and argument.endswith(CPP_SOURCE_SUFFIXES) and not argument.startswith("-"):
            repeated.append("--cpp")
        else:
            is_listing = previous == "--cpp" or argument.startswith("--cpp=")
        repeated.append(argument)
    return repeated
