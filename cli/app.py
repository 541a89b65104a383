"""The list of commands, and how errors reach the user."""

import io
import os
import sys
import warnings
from contextlib import suppress
from importlib import import_module
from keyword import iskeyword
from typing import Annotated

import typer

from gentask import ge
from gentask.cli.parsing import Command, repeat_cpp_option

_CLOSED_PIPE = 141  # as a shell reports SIGPIPE

_COMMANDS = ("run", "check", "explain", "simulate", "generate", "verify", "import", "new", "cases")


def app_for(arguments: list[str]) -> typer.Typer:
    """The app. If the arguments name a command, it has only that one, to save imports."""
    app = typer.Typer(
        help="Write GenTask callbacks for Ascend's Graph Engine in Python, test them, and get C++.",
        epilog="Exit status: 0 for success, 1 if a problem is found, 2 for bad input or usage.",
        rich_markup_mode=None,  # usage errors stay plain lines, like all others
        pretty_exceptions_enable=False,
        add_completion=False,
        no_args_is_help=True,
        callback=_common_options,
    )
    if arguments[:1] == ["--version"]:
        return app
    for name in [name for name in _COMMANDS if name in arguments[:1]] or _COMMANDS:
        module = import_module(f"gentask.cli.commands.{name}{'_' * iskeyword(name)}")
        app.command(name, cls=Command)(module.command)
    return app


def _print_version(is_asked: bool) -> None:
    if is_asked:
        from importlib.metadata import version

        print(f"gentask {version('gentask')}")
        raise typer.Exit


_VERSION = typer.Option("--version", callback=_print_version, help="Print the version, and exit.")


def _common_options(version: Annotated[bool, _VERSION] = False) -> None:
    """Typer takes the options that come before a command from this signature."""


def run_command(arguments: list[str]) -> None:
    """Bad input ends in one message and status 2, never a traceback."""
    warnings.formatwarning = lambda message, *_, **__: f"warning: {message}\n"
    try:
        _run(repeat_cpp_option(arguments))
    except BrokenPipeError:
        _discard_output()
        sys.exit(_CLOSED_PIPE)
    except OSError as error:
        _discard_output()
        place = f"{os.fsdecode(error.filename)}: " if error.filename else ""
        _fail(f"{place}{error.strerror or error}")
    except ge.Error as error:
        _fail(str(error))


def _run(arguments: list[str]) -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):  # the terminal's encoding may lack a character
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        app_for(arguments)(arguments, prog_name="gentask")
    except SystemExit as stop:
        if isinstance(stop.__context__, BrokenPipeError):  # typer would exit with 1
            raise stop.__context__ from None
        print(end="", flush=True)  # a failure of the flush at exit could not be caught
        raise


def _discard_output() -> None:
    """Keep Python from trying again, at exit, to write what stdout has refused."""
    with suppress(OSError):
        print(end="", flush=True)
    os.dup2(os.open(os.devnull, os.O_WRONLY), 1)


def _fail(message: str) -> None:
    print(f"error: {message}", file=sys.stderr)
    sys.exit(2)
