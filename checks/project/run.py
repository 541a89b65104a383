"""Checking every operator of a project."""

from collections.abc import Callable, Collection, Iterable
from pathlib import Path
from typing import Any

from gentask import ge
from gentask.checks.project.callbacks import python_operators
from gentask.checks.project.folders import OperatorFolder, Project, nearest_with
from gentask.checks.project.inspection import Inspection, Inspector
from gentask.checks.project.linking import Linker
from gentask.checks.project.report_cache import ReportCache
from gentask.checks.project.results import OperatorReport, Part
from gentask.checks.project.workers import inspecting
from gentask.ge.errors import Location

Progress = Callable[[Iterable[Any], str, int], Iterable[Any]]


def check_project(
    project: Project, only: Collection[str], progress: Progress
) -> list[OperatorReport]:
    """A report for each operator, or for those of the types in `only`, in the order of paths."""
    inspector = Inspector(project, only, Linker(project.tree, project.flags))
    cache = ReportCache(project, only)
    operators, errors = python_operators(project)
    in_python = _by_folder(project, operators)
    reports = [_unloadable(file, error) for file, error in errors.items()]
    pending = []
    for folder in project.folders:
        is_wanted = not only or not folder.types or not folder.types.isdisjoint(only)
        if is_wanted and folder.path not in in_python:
            known = cache.recall(folder)
            if known is None:
                pending.append(folder)
            else:
                reports += known
    try:
        with inspecting(inspector, pending) as outcomes:
            for folder, files, found in progress(outcomes, "Checking", len(pending)):
                cache.note(folder, files, found)
                reports += found
    finally:  # keep the finished work of a run that is interrupted
        if pending:
            cache.save()
    # Python callbacks may read any file, so they are never cached. They run in this process.
    for folder, own in progress(in_python.values(), "Checking Python", len(in_python)):
        reports += Inspection(inspector, folder, own).run()
    return sorted(reports, key=lambda report: (report.folder, report.type))


def _by_folder(
    project: Project, operators: Iterable[ge.Operator]
) -> dict[Path, tuple[OperatorFolder, list[ge.Operator]]]:
    known = {folder.path: folder for folder in project.folders}
    found: dict[Path, tuple[OperatorFolder, list[ge.Operator]]] = {}
    for op in operators:
        file = Path(op.location.file) if op.location else project.path
        own = known.get(file.parent) or OperatorFolder(file.parent)
        folder = nearest_with(op.type, file, project.folders) or own
        found.setdefault(folder.path, (folder, []))[1].append(op)
    return found


def _unloadable(file: Path, error: ge.InputError) -> OperatorReport:
    report = OperatorReport(file.name, file.parent)
    report.failed(Part.CALLBACKS, error, Location(str(file)))
    return report
