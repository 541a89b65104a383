"""Bringing a stored case up to the present format."""

from typing import Any

from gentask.ge.cases.case import FORMAT_VERSION
from gentask.ge.cases.stray_keys import stray_keys
from gentask.ge.decoding import expect
from gentask.ge.definition import BLOCK_DIM_ATTR, Definition, Node, block_dim_of, is_ambiguous_for
from gentask.ge.errors import InputError
from gentask.ge.products import AMBIGUOUS_SOC, DEFAULT_SOC, OLDER_910B


def format_of(data: dict[str, Any]) -> int:
    """The format version of a case. A case that names none has the current version."""
    version = data.get("format", FORMAT_VERSION)
    if type(version) is not int or not 1 <= version <= FORMAT_VERSION:
        raise InputError(f"format is {version!r}; this gentask reads 1 to {FORMAT_VERSION}")
    return version


def migrated(data: dict[str, Any], op: Definition) -> dict[str, Any]:
    """The same case in the present format."""
    return _from_format_1(data, op) if format_of(data) == 1 else data


def _from_format_1(data: dict[str, Any], op: Definition) -> dict[str, Any]:
    """Write out each default of format 1 that has since changed."""
    node = dict(expect(data.get("node", {}), dict[str, Any], "node"))
    # Format 1 allowed any key beside a node. If there is no node, such a key is still a mistake.
    own = {key: data[key] for key, _ in stray_keys(data, op)} if node else {}
    if op.default_soc != DEFAULT_SOC:
        node.setdefault("soc", DEFAULT_SOC)
    if node.get("soc") == AMBIGUOUS_SOC and is_ambiguous_for(op):
        node["soc"] = OLDER_910B
    if node.get("tasks") is None:
        given = expect(node.get("attrs", {}), dict[str, Any], "node.attrs")
        declared = Node().resolve(op).attrs[BLOCK_DIM_ATTR]  # 8, unless the IR has this attribute
        node["attrs"] = {BLOCK_DIM_ATTR: declared, **given}
        inputs = "".join(f"{{i{index}*}}" for index in range(len(op.inputs)))
        outputs = "".join(f"{{o{index}*}}" for index in range(len(op.outputs)))
        text = inputs + outputs + "{ws*}{t}"
        node["tasks"] = [{"block_dim": block_dim_of(node["attrs"]), "args_format": text}]
    kept = {key: value for key, value in data.items() if key not in own}
    return kept | {"format": FORMAT_VERSION, "node": node} | ({"own_keys": own} if own else {})
