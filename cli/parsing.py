"""What every command does with its arguments before they become parameters."""

from collections import Counter
from typing import Any

from typer.core import TyperCommand

from gentask import ge
from gentask.cli import config


class Command(TyperCommand):
    """Refuses an option that would be dropped, and takes defaults from gentask.toml."""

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
                if "cases" not in (*given, *ctx.default_map):  # those may need no SRC
                    ctx.default_map.setdefault("sources", [str(config.from_here(file.parent))])
        return super().parse_args(ctx, args)


def typed(invocation: Any, *names: str) -> dict[str, object]:
    """Those of these options that the command line gives, by flag. gentask.toml serves any run."""
    return {
        parameter.opts[0]: invocation.params[parameter.name]
        for parameter in invocation.command.params
        if parameter.name in names
        and invocation.get_parameter_source(parameter.name).name == "COMMANDLINE"
    }
