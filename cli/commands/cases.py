"""`gentask cases`."""

import json
from pathlib import Path
from typing import Annotated

import typer

from gentask.ge.models import cases_in_log


def command(
    log: Annotated[Path, typer.Argument(metavar="LOG", help="A CANN log at debug level.")],
) -> None:
    """Print the nodes of a real build's log as cases."""
    for case in cases_in_log(log):
        print(json.dumps(case))
