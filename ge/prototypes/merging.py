"""Making one operator of several declarations."""

from collections.abc import Sequence

import attrs

from gentask.ge.api import Operator
from gentask.ge.definition import Output, Port
from gentask.ge.prototypes.comparing import disagreements_of, extra_dtypes, pair_names
from gentask.ge.prototypes.prototype import Form, Prototype


def merge(declarations: Sequence[Prototype]) -> Prototype:
    """One operator from several declarations.

    The ports and attributes come from the first REG_OP. An OpDef or a JSON file adds what a REG_OP
    cannot say, such as formats and SoCs.
    """
    if len(declarations) == 1:
        return declarations[0]
    firsts: dict[Form, Prototype] = {}
    warnings: list[str] = []
    for each in sorted(declarations, key=lambda each: each.is_for_ai_cpu):
        first = firsts.setdefault(each.form, each)
        if first is each:
            warnings += each.warnings
        elif str(first.operator.to_json()) != str(each.operator.to_json()):
            reason = f"skipped this {each.form.value}, which differs from that at {first.location}"
            warnings.append(f"{each.location}: {each.operator.type}: {reason}")
    main, *others = (firsts[form] for form in Form if form in firsts)
    disagreements = [str(each) for other in others for each in disagreements_of(main, other)]
    op = main.operator
    if others and main.form == Form.REG_OP:
        warnings += (
            f"{extra.listed}: {op.type}: {extra.name!r} takes {', '.join(extra.dtypes)}, "
            f"which the REG_OP ({extra.missing}) does not list"
            for extra in extra_dtypes(main, others[0], of_configs=False)
        )
        op = _completed(op, others[0].operator)
    return attrs.evolve(
        main,
        operator=op,
        warnings=tuple(warnings),
        disagreements=tuple(disagreements),
        losses=tuple(loss for each in firsts.values() for loss in each.losses),
    )


def _completed(reg_op: Operator, other: Operator) -> Operator:
    sides = {}
    for key in ("inputs", "outputs"):
        theirs = {port.name: port for port in getattr(other, key)}
        ours = getattr(reg_op, key)
        pairs = pair_names([port.name for port in ours], [*theirs])
        sides[key] = [_completed_port(port, theirs.get(pairs.get(port.name))) for port in ours]
    strings = {attr.name for attr in reg_op.attrs if attr.stored_type == "String"}
    groups = [name for name in other.groups if name in strings]
    return reg_op.replace(
        **sides, groups=groups, socs=other.socs, other_socs=other.other_socs, configs=other.configs
    )


def _completed_port(port: Port, other: Port | None) -> Port:
    if other is None:
        return port
    port = attrs.evolve(
        port, formats=other.formats, any_format=other.any_format, settings=other.settings
    )
    if other.kind == "optional" and isinstance(port, Output) and port.kind == "required":
        port = attrs.evolve(port, kind="optional")
    return attrs.evolve(port, dtypes=other.dtypes, any_dtype=()) if other.dtypes else port
