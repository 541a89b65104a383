"""Applying the rules to every node of a compiled model."""

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

import attrs

from gentask import ge
from gentask.checks.findings import Finding
from gentask.checks.reports import Verdict, check_case
from gentask.checks.unknown_soc import SocNeeded
from gentask.ge.errors import Location
from gentask.ge.wording import listing, plain_name, plural
from gentask.kernels import Signature


@attrs.define
class RepeatedFinding:
    """One mistake that several nodes of an operator may have. `verdict` is the first node's."""

    finding: Finding
    verdict: Verdict
    nodes: int = 1

    def __str__(self) -> str:
        case, count = self.verdict.case, self.nodes
        nodes = f"{count} nodes, such as" if count > 1 else "1 node:"
        lines = [str(self.finding), f"  {case.op.type}, {nodes} {case.name}"]
        if self.finding.rule == "kernel-signature":
            lines.insert(1, self.verdict.signature_table())
        return "\n".join(lines)


@attrs.define
class ModelCheck:
    """The check of one model. To save memory, it keeps one verdict for each mistake."""

    model: ge.Model
    signatures: dict[str, Signature]  # by operator type
    judged: dict[str, int] = attrs.Factory(dict)  # the number of nodes, by operator type
    soc_rules: set[str] = attrs.Factory(set)  # the rules that needed the SoC of some node
    matching_table: str = ""  # for the first kernel that matches its file
    _dynamic_nodes: int = 0
    _repeated: dict[object, RepeatedFinding] = attrs.Factory(dict)

    @classmethod
    def of(cls, model: ge.Model, kernels: Iterable[Signature] = ()) -> "ModelCheck":
        return cls(model, _by_op_type(kernels, model.op_types))

    def verdicts(self) -> Iterator[tuple[Verdict, Sequence[str]]]:
        """Judge each node in turn. Each verdict comes with the rules that needed its SoC."""
        for case in self.model.cases():
            signature = self.signatures.get(case.op.type)
            rules: list[str] = []
            try:
                verdict = check_case(case, signature)
            except SocNeeded as needed:
                verdict, rules = Verdict(case, needed.findings, signature), needed.rules
            except ge.InputError as error:
                is_of_node = error.location == case.location  # and not of a kernel's file
                raise self.model.refusal(case.name, error) if is_of_node else error from None
            self._add(verdict, rules)
            yield verdict, rules

    def _add(self, verdict: Verdict, soc_rules: Sequence[str]) -> None:
        case = verdict.case
        if not (case.provenance and case.provenance.aclnn):
            self.judged[case.op.type] = self.judged.get(case.op.type, 0) + 1
            self._dynamic_nodes += case.node.is_dynamic
        self.soc_rules.update(soc_rules)
        first_of_each = {finding.identity: finding for finding in reversed(verdict.findings)}
        for identity, finding in reversed(first_of_each.items()):
            if repeated := self._repeated.get((case.op.type, identity)):
                repeated.nodes += 1
            else:
                self._repeated[case.op.type, identity] = RepeatedFinding(finding, verdict)
        differs = any(finding.rule == "kernel-signature" for finding in verdict.findings)
        if not (self.matching_table or differs or soc_rules):
            self.matching_table = verdict.signature_table()

    @property
    def repeated_findings(self) -> list[RepeatedFinding]:
        """Each mistake once for each operator type, with errors first."""
        return sorted(self._repeated.values(), key=lambda each: each.finding.severity)

    @property
    def not_judged(self) -> list[str]:
        phrases = list(self.model.not_judged)
        if count := self._dynamic_nodes:
            nodes = plural(count, "node")
            phrases.append(f"the layout of {nodes}: a dynamic graph ignores formats")
        if self.soc_rules:
            phrases.append(f"{listing(sorted(self.soc_rules))}: {self.model.why_no_soc}")
        if unseen := [type for type in self.judged if type not in self.signatures]:
            which = f" of {listing(unseen, 4)}" * bool(self.signatures)
            phrases.append(
                f"lost or reordered kernel arguments{which}: a model does not keep the compiler's "
                "own format, so only --kernel can show them"
            )
        return phrases


def _by_op_type(kernels: Iterable[Signature], op_types: Sequence[str]) -> dict[str, Signature]:
    """Give each kernel to the operator that its function or its file is named after."""
    by_type: dict[str, Signature] = {}
    for kernel in kernels:
        stem = Path(kernel.path).stem
        functions = [found.name for found in kernel.declarations]
        # The compiler's JSON is named after the operator and a hash.
        choices = ([*functions, stem], [stem.rpartition("_")[0]])
        named = (_named(op_types, names) for names in choices)
        types = next(filter(None, named), op_types if len(op_types) == 1 else ())
        if not types or not by_type.keys().isdisjoint(types):
            lack = f"{listing(types)} has a kernel already" if types else "it is named after none"
            raise ge.InputError(
                f"which of the model's operators is this kernel for? {lack[0].upper()}{lack[1:]}",
                Location(kernel.path),
                hint=f"Choose one with --op or --node: {listing(op_types)}.",
            )
        by_type |= dict.fromkeys(types, kernel)
    return by_type


def _named(op_types: Sequence[str], names: Iterable[str]) -> list[str]:
    plain = set(map(plain_name, names))
    return [type for type in op_types if plain_name(type) in plain]
