"""The entry point: the list of commands, and how errors reach the user."""

import atexit
import gc
import os
import signal
import sys

import typer

from gentask.cli.commands import (
    cases,
    check,
    explain,
    generate,
    import_,
    new,
    run,
    simulate,
    verify,
)

app = typer.Typer(
    help="Write GenTask callbacks for Ascend's Graph Engine in Python; test them; get the C++.",
    epilog="Exit status: 0 all is well, 1 the answer is bad, 2 the input is.",
    rich_markup_mode=None,  # rich would double the time that --help takes
    pretty_exceptions_enable=False,
    add_completion=False,
    no_args_is_help=True,
)
app.command("run")(run.command)
app.command("check")(check.command)
app.command("explain")(explain.command)
app.command("simulate")(simulate.command)
app.command("generate")(generate.command)
app.command("verify")(verify.command)
app.command("import")(import_.command)
app.command("new")(new.command)
app.command("cases")(cases.command)


def main() -> None:
    """Run the command line. Bad input ends in one message and status 2, never a traceback."""
    # A command makes many lasting objects and few cycles; collecting took a fifth of its time.
    gc.set_threshold(50_000)
    atexit.register(gc.freeze)
    # As Ctrl-C, so that temporary files and child processes are cleaned up.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    arguments = sys.argv[1:]
    if any(argument.startswith("--cpp") for argument in arguments):
        from gentask.cli.cpp import repeat_option

        arguments = repeat_option(arguments)
    try:
        app(arguments, prog_name="gentask")
    except OSError as error:
        place = f"{os.fsdecode(error.filename)}: " if error.filename else ""
        _fail(f"{place}{error.strerror or error}")
    except Exception as error:
        from gentask.ge import Error

        if not isinstance(error, Error):
            raise
        _fail(str(error))


def _fail(message: str) -> None:
    print(f"error: {message}", file=sys.stderr)
    sys.exit(2)
