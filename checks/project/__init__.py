"""A whole repository: finding its operators, and checking each."""

from gentask.checks.project.folders import Project
from gentask.checks.project.kernel_sources import given_kernels
from gentask.checks.project.linking import completed
from gentask.checks.project.prototypes import mismatches_in
from gentask.checks.project.results import Coverage, OperatorReport, Part
from gentask.checks.project.run import check_project

__all__ = [
    "Coverage",
    "OperatorReport",
    "Part",
    "Project",
    "check_project",
    "completed",
    "given_kernels",
    "mismatches_in",
]
