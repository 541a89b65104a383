"""The rule that compares a kernel task's words with the parameters of the kernel's entry."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from gentask.checks.rules.subject import Problem, Subject, error

if TYPE_CHECKING:
    from gentask.kernels import SignatureComparison


def comparison(subject: Subject) -> "SignatureComparison | None":
    """None without a signature, or without a kernel task that loads."""
    if not (subject.signature and subject.kernel and subject.kernel.layout):
        return None
    from gentask.kernels import compare_signature

    return compare_signature(subject.signature, subject.context, subject.kernel.layout)


def kernel_signature(subject: Subject) -> Iterator[Problem]:
    if compared := comparison(subject):
        for mismatch in compared.mismatches:
            yield error(subject.kernel, mismatch)
