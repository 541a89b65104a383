"""The arguments and options that several commands share."""

from pathlib import Path
from typing import Annotated

import typer

Sources = Annotated[
    list[Path] | None,
    typer.Argument(metavar="SRC...", help="Files or folders; default: `src` in gentask.toml."),
]
Source = Annotated[
    Path | None, typer.Argument(metavar="SRC", help="A Python file or folder, or a prototype.")
]
SourceOrModel = Annotated[
    Path | None,
    typer.Argument(metavar="SRC", help="A Python file or folder, a prototype, or an .om model."),
]
Ops = Annotated[
    list[str] | None, typer.Option("--op", metavar="TYPE", help="Only this operator; may repeat.")
]
Cases = Annotated[
    Path | None,
    typer.Option(
        "--cases",
        metavar="FILE",
        help="The nodes to use, as a JSON object, a JSON array or JSON lines; - is stdin.",
    ),
]
Nodes = Annotated[
    list[str] | None,
    typer.Option("--node", metavar="NAME", help="Only this node of a model; may repeat."),
]
Soc = Annotated[
    str | None, typer.Option("--soc", metavar="SOC", help="The SoC, if the model does not name it.")
]
Cann = Annotated[
    str | None,
    typer.Option("--cann", metavar="RELEASE", help="The CANN release to model; default: newest."),
]
Json = Annotated[bool, typer.Option("--json", help="Print each case with its results, as JSON.")]
Cpp = Annotated[
    list[Path] | None,
    typer.Option("--cpp", metavar="FILE...", help="Take the callbacks from these C++ files."),
]
Includes = Annotated[
    list[Path] | None,
    typer.Option("-I", "--include", metavar="DIR", help="A folder of C++ headers; may repeat."),
]
Defines = Annotated[
    list[str] | None,
    typer.Option("-D", "--define", metavar="NAME[=VALUE]", help="A C++ macro; may repeat."),
]
Accept = Annotated[
    bool,
    typer.Option(
        "--accept", help="Record today's problems in the baseline, so that they no longer fail."
    ),
]
BaselineFile = Annotated[
    Path | None,
    typer.Option(
        "--baseline",
        metavar="FILE",
        help="The file of accepted problems; default: the nearest gentask-baseline.json.",
    ),
]
