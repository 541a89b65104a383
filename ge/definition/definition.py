"""What an operator declares: its IR, its HCCL groups and its SoCs."""

from collections.abc import Iterable
from typing import Any

import attrs

from gentask.ge.decoding import Text, expect, expect_list, known_keys
from gentask.ge.definition.attributes import Attr
from gentask.ge.definition.members import identifier, members_of
from gentask.ge.definition.ports import Input, Output, Subgraph, TypeSymbol
from gentask.ge.definition.soc_configs import SocConfig
from gentask.ge.errors import InputError
from gentask.ge.products import DEFAULT_SOC, PRODUCTS, product_named, product_of
from gentask.ge.wording import did_you_mean

ALL_SOCS = tuple(product.short_soc_version for product in PRODUCTS)


@attrs.frozen(init=False)
class Definition:
    """An operator without its callbacks (`REG_OP` and `OpDef`).

    `Operator` explains `type`, `inputs`, `outputs`, `attrs`, `symbols`, `subgraphs`, `groups`,
    `socs`, `other_socs`, `configs` and `doc`.
    """

    type: str
    inputs: tuple[Input, ...]
    outputs: tuple[Output, ...]
    attrs: tuple[Attr, ...]
    symbols: tuple[TypeSymbol, ...]
    subgraphs: tuple[Subgraph, ...]
    groups: tuple[str, ...]
    socs: tuple[str, ...]
    other_socs: tuple[str, ...]
    configs: tuple[SocConfig, ...]
    doc: str

    def __init__(
        self,
        type: str,
        inputs: Iterable[Input] = (),
        outputs: Iterable[Output] = (),
        attrs: Iterable[Attr] = (),
        *,
        symbols: Iterable[TypeSymbol] = (),
        subgraphs: Iterable[Subgraph] = (),
        groups: Iterable[str] | None = None,
        socs: Iterable[str] | None = None,
        other_socs: Iterable[str] = (),
        configs: Iterable[SocConfig] = (),
        doc: str = "",
    ) -> None:
        declared = members_of(attrs, Attr, f"{identifier(type)}'s attrs")
        self.__attrs_init__(
            type=type,
            inputs=members_of(inputs, Input, f"{type}'s inputs"),
            outputs=members_of(outputs, Output, f"{type}'s outputs"),
            attrs=declared,
            symbols=members_of(symbols, TypeSymbol, f"{type}'s symbols"),
            subgraphs=members_of(subgraphs, Subgraph, f"{type}'s subgraphs"),
            groups=_default_groups(declared) if groups is None else _groups(groups, declared, type),
            socs=ALL_SOCS if socs is None else _checked_socs(socs),
            other_socs=tuple(map(identifier, _names(other_socs, "other_socs"))),
            configs=tuple(expect_list(configs, Any, "configs")),
            doc=expect(doc, Text, "doc"),
        )
        _check_configs(self.configs, (*self.socs, *self.other_socs))

    @property
    def default_groups(self) -> tuple[str, ...]:
        """What `groups` is if none are given: the string attributes named `group...`."""
        return _default_groups(self.attrs)

    @property
    def default_soc(self) -> str:
        """The SoC of a node that names none: Atlas A2 if it is declared, or else the first one."""
        if not self.socs or self.declares(DEFAULT_SOC):
            return DEFAULT_SOC
        return product_named(self.socs[0]).example_soc

    def declares(self, soc: str) -> bool:
        """Whether the family of this SoC is one of `socs`."""
        return product_of(soc).short_soc_version in self.socs

    def configs_for(self, socs: Iterable[str]) -> list[SocConfig]:
        """The `configs` that cover any of these SoCs, with the other SoCs removed from each."""
        wanted = {soc.lower() for soc in socs}
        kept = ((each, [s for s in each.socs if s.lower() in wanted]) for each in self.configs)
        return [attrs.evolve(config, socs=names) for config, names in kept if names]

    def setting(self, soc: str, key: str) -> str | None:
        """What `ExtendCfgInfo` sets for this short SoC name."""
        return next((each.settings.get(key) for each in self.configs if each.covers(soc)), None)

    def for_soc(self, soc: str) -> "Definition":
        """The definition with the ports that this SoC's config adds. GE puts those last."""
        added: dict[str, Any] = {}
        for config in (each for each in self.configs if each.covers(soc)):
            for key in ("inputs", "outputs"):
                own = {port.name: port for port in getattr(self, key)}
                if more := [port for port in getattr(config, key) if port.name not in own]:
                    added[key] = [*own.values(), *more]
        return Definition(**attrs.asdict(self, recurse=False) | added) if added else self

    @classmethod
    def from_json(cls, value: object) -> "Definition":
        """The definition whose IR a case holds."""
        keys = dict(known_keys(value, _KEYS, "op"))
        for key, member_class in _MEMBER_CLASSES.items():
            members = expect(keys.get(key, []), list[Any], f"op.{key}")
            keys[key] = [_member(member_class, m, f"op.{key}[{i}]") for i, m in enumerate(members)]
        return cls(expect(keys.pop("type", None), str, "op.type"), **keys)

    def to_json(self) -> dict[str, Any]:
        """The IR, as a case holds it."""
        ir: dict[str, Any] = {"type": self.type}
        for key in _MEMBER_CLASSES:
            if (members := getattr(self, key)) or key in ("inputs", "outputs", "attrs"):
                ir[key] = [attrs.asdict(member, filter=_is_set) for member in members]
        if self.groups or self.default_groups:
            ir["groups"] = list(self.groups)
        ir["socs"] = list(self.socs)
        return ir | ({"other_socs": list(self.other_socs)} if self.other_socs else {})


_MEMBER_CLASSES: dict[str, Any] = {
    "inputs": Input,
    "outputs": Output,
    "attrs": Attr,
    "symbols": TypeSymbol,
    "subgraphs": Subgraph,
}
_KEYS = ("type", *_MEMBER_CLASSES, "groups", "socs", "other_socs")


def _member(cls: Any, value: object, what: str) -> Any:
    fields = attrs.fields_dict(cls)
    keys = known_keys(value, fields, what)
    for name, field in fields.items():
        if field.default is attrs.NOTHING and name not in keys:
            raise InputError(f"{what} needs a {name!r}")
    return cls(**keys)


def _is_set(field: "attrs.Attribute[Any]", value: object) -> bool:
    """Whether a field of a member is written to JSON."""
    return field.name == "kind" or (bool(field.eq) and value != field.default)


def _names(names: Iterable[str], what: str) -> tuple[str, ...]:
    listed = expect_list(names, str, what)
    # A set has no order of its own, and generated files must not change from run to run.
    return tuple(sorted(listed) if isinstance(names, set | frozenset) else dict.fromkeys(listed))


def _checked_socs(socs: Iterable[str]) -> tuple[str, ...]:
    names = _names(socs, "socs")
    try:
        return tuple(dict.fromkeys(product_named(name).short_soc_version for name in names))
    except InputError as error:
        hint = "A real SoC that gentask does not know goes in other_socs."
        raise InputError(error.message, hint=hint) from None


def _check_configs(configs: Iterable[SocConfig], socs: Iterable[str]) -> None:
    free = {soc.lower() for soc in socs}
    for config in configs:
        if not isinstance(config, SocConfig):
            raise InputError(f"configs must be ge.SocConfig objects, not {config!r}")
        for soc in config.socs:
            if soc.lower() not in free:
                raise InputError(f"{soc!r} has two configs, or is in neither socs nor other_socs")
            free.remove(soc.lower())


def _string_attrs(declared: Iterable[Attr]) -> list[str]:
    return [attr.name for attr in declared if attr.stored_type == "String"]


def _default_groups(declared: Iterable[Attr]) -> tuple[str, ...]:
    return tuple(name for name in _string_attrs(declared) if name.startswith("group"))


def _groups(groups: Iterable[str], declared: Iterable[Attr], op_type: str) -> tuple[str, ...]:
    names, strings = _names(groups, "groups"), dict.fromkeys(_string_attrs(declared))
    for name in names:
        if name not in strings:
            hint = did_you_mean(name, strings)
            raise InputError(f"group {name!r} is not a string attribute of {op_type}; {hint}")
    return names
