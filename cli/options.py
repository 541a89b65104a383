"""The arguments and options that several commands share."""

from pathlib import Path
from typing import Annotated

import typer

_SOURCE = typer.Argument(metavar="SRC", help="A Python file, or a folder of them.")

Source = Annotated[Path, _SOURCE]
OptionalSource = Annotated[Path | None, _SOURCE]
Ops = Annotated[
    list[str] | None, typer.Option("--op", metavar="TYPE", help="Only this operator; may repeat.")
]
Cases = Annotated[
    Path | None,
    typer.Option("--cases", metavar="FILE", help="One JSON object, or JSON lines; - is stdin."),
]
Json = Annotated[bool, typer.Option("--json", help="Print each case with its results, as JSON.")]
Cpp = Annotated[
    list[Path] | None,
    typer.Option("--cpp", metavar="FILE...", help="C++ files that hold the callbacks."),
]
Includes = Annotated[
    list[Path] | None, typer.Option("-I", metavar="DIR", help="A folder of headers for the C++.")
]
Defines = Annotated[
    list[str] | None, typer.Option("-D", metavar="NAME[=VALUE]", help="A macro for the C++.")
]
