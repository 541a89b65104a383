"""Generated files in the user's project: which, where, how they are built, and safe writing."""

from gentask.codegen.output.files import create, stamp_of
from gentask.codegen.output.layouts import artefacts_named, layout_named
from gentask.codegen.output.licence import Licence
from gentask.codegen.output.plan import Outcome, check, generate, rehearse
from gentask.codegen.output.project import blank_operator, only_operator, start_project
from gentask.codegen.output.request import Request

__all__ = [
    "Licence",
    "Outcome",
    "Request",
    "artefacts_named",
    "blank_operator",
    "check",
    "create",
    "generate",
    "layout_named",
    "only_operator",
    "rehearse",
    "stamp_of",
    "start_project",
]
