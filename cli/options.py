"""The arguments and options that several commands share."""

import itertools
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

import typer

from gentask.ge.files import CPP_SOURCE_SUFFIXES

_SOURCE = typer.Argument(metavar="SRC", help="A Python file, or a folder of them.")

Sources = Annotated[
    list[Path] | None,
    typer.Argument(metavar="SRC...", help="Files or folders; default: as gentask.toml says."),
]
OptionalSource = Annotated[Path | None, _SOURCE]
SourceOrModel = Annotated[
    Path | None,
    typer.Argument(metavar="SRC", help="A Python file, a folder of them, or an .om model."),
]
Ops = Annotated[
    list[str] | None, typer.Option("--op", metavar="TYPE", help="Only this operator; may repeat.")
]
Cases = Annotated[
    Path | None,
    typer.Option("--cases", metavar="FILE", help="JSON: an object, an array or lines; - is stdin."),
]
Cann = Annotated[
    str | None,
    typer.Option("--cann", metavar="RELEASE", help="The CANN release to model; default: newest."),
]
Json = Annotated[bool, typer.Option("--json", help="Print each case with its results, as JSON.")]
Cpp = Annotated[
    list[Path] | None,
    typer.Option("--cpp", metavar="FILE...", help="C++ files that hold the callbacks."),
]
Includes = Annotated[
    list[Path] | None,
    typer.Option("-I", "--include", metavar="DIR", help="A folder of headers for the C++."),
]
Defines = Annotated[
    list[str] | None,
    typer.Option("-D", "--define", metavar="NAME[=VALUE]", help="A macro for the C++."),
]
Accept = Annotated[
    bool, typer.Option("--accept", help="Write what fails today to the baseline, and let it pass.")
]
BaselineFile = Annotated[
    Path | None,
    typer.Option("--baseline", metavar="FILE", help="Default: the nearest gentask-baseline.json."),
]


def repeat_cpp_option(arguments: Sequence[str]) -> list[str]:
    """Turn `--cpp a.cpp b.cpp`, which a shell's glob gives, into the repeated option of typer.

    The list ends at the first argument that is no C++ source, so SRC may follow it.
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
