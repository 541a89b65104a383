"""Judging a node of a model that does not name its SoC."""

from collections.abc import Callable

import attrs

from gentask import ge
from gentask.checks.findings import Finding
from gentask.ge.products import DEFAULT_SOC
from gentask.ge.wording import listing

_KINDS_THAT_NEED_IT = (ge.TaskKind.AICPU_KFC, ge.TaskKind.FUSION, ge.TaskKind.CCU)


class SocNeeded(ge.InputError):
    """Some rules give different answers on different SoCs. `findings` are true for all."""

    def __init__(self, case: ge.Case, rules: list[str], findings: tuple[Finding, ...]) -> None:
        super().__init__(
            f"{listing(rules)} cannot judge the node {case.name} without its SoC",
            case.location,
            hint=f"Name it when you read the model, as in `--soc {DEFAULT_SOC}`.",
        )
        self.rules, self.findings = rules, findings


def on_any_soc(
    case: ge.Case, judge: Callable[[ge.Case], tuple[Finding, ...]], has_kernel_file: bool
) -> tuple[Finding, ...]:
    """The findings, if they are the same for each product. Otherwise raise `SocNeeded`."""
    findings = judge(case)
    op = case.op
    if not (
        has_kernel_file
        or op.has_callbacks
        or any(task.kind in _KINDS_THAT_NEED_IT for task in case.result().tasks or ())
    ):
        return findings
    socs = [one.example_soc for one in ge.PRODUCTS if op.definition.declares(one.example_soc)]
    each = [findings, *(judge(attrs.evolve(case, node=case.node.replace(soc=s))) for s in socs)]
    common = tuple(finding for finding in findings if all(finding in other for other in each))
    if rules := {finding.rule for other in each for finding in other if finding not in common}:
        raise SocNeeded(case, sorted(rules), common)
    return findings
