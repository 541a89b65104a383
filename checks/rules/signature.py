"""The rule that compares a kernel task's words with the parameters of the kernel's entry."""

from collections.abc import Iterator

from gentask.checks.rules.subject import Problem, Subject, error
from gentask.ge.layout import LoadedTask
from gentask.kernels import SignatureComparison, compare_signature


def comparisons(subject: Subject) -> Iterator[tuple[LoadedTask, SignatureComparison]]:
    """One for each task of the kernel that loads; none without a signature."""
    for before, after in subject.pairs:
        # A dynamic graph gives the kernel the compiler's words, whatever the format says.
        source = before if subject.node.is_dynamic else after
        if subject.signature and after and source and source.layout:
            yield after, compare_signature(subject.signature, subject.context, source.layout)


def kernel_signature(subject: Subject) -> Iterator[Problem]:
    for task, compared in comparisons(subject):
        yield from (error(task, mismatch) for mismatch in compared.mismatches)
