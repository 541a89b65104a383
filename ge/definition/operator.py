"""An operator: its IR, and the callbacks that GE calls for it."""

from collections import Counter
from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, Any, TypeVar

import attrs

from gentask.ge.decoding import Text, expect, known_keys
from gentask.ge.definition.attributes import Attr
from gentask.ge.definition.ports import Input, Output, Subgraph, TypeSymbol, identifier
from gentask.ge.errors import InputError, Location, calling_line, did_you_mean
from gentask.ge.products import PRODUCTS, product_named

if TYPE_CHECKING:
    from gentask.ge.api import Context, KernelLaunchInfo


ALL_SOCS = tuple(product.short_soc_version for product in PRODUCTS)

CalcOpParam = Callable[["Context"], None]
GenerateTask = Callable[["Context", list["KernelLaunchInfo"]], None]

_Calc = TypeVar("_Calc", bound=CalcOpParam)
_Generate = TypeVar("_Generate", bound=GenerateTask)


class Operator:
    """An operator's IR, with decorators that attach its callbacks.

    `groups` names the attributes that hold HCCL groups; by default, the string attributes whose
    names start with `group`. `socs` holds short SoC names; by default, all. `other_socs` holds
    names that gentask does not know: they reach the `OpDef` as written, and nothing is tested on
    them. `doc` heads the generated `REG_OP` and `OpDef`.
    """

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
        doc: str = "",
    ) -> None:
        self.type = identifier(type)
        self.inputs = _members(inputs, Input, f"{type}'s inputs")
        self.outputs = _members(outputs, Output, f"{type}'s outputs")
        self.attrs = _members(attrs, Attr, f"{type}'s attrs")
        self.symbols = _members(symbols, TypeSymbol, f"{type}'s symbols")
        self.subgraphs = _members(subgraphs, Subgraph, f"{type}'s subgraphs")
        self.groups = self.default_groups if groups is None else self._checked_groups(groups)
        self.socs = ALL_SOCS if socs is None else _checked_socs(socs)
        self.other_socs = tuple(map(identifier, _names(other_socs, "other_socs")))
        self.doc: str = expect(doc, Text, "doc")
        self.calc_op_param_callback: CalcOpParam | None = None
        self.generate_task_callback: GenerateTask | None = None
        self.silenced: dict[str, str] = {}
        self.location: Location | None = calling_line()
        self.prototype_file: str | None = None  # set by `load_prototype`

    @property
    def default_groups(self) -> tuple[str, ...]:
        return tuple(name for name in self._string_attrs() if name.startswith("group"))

    @property
    def has_callbacks(self) -> bool:
        return bool(self.calc_op_param_callback or self.generate_task_callback)

    def calc_op_param(self, callback: _Calc) -> _Calc:
        """Register the callback that runs before streams and memory are assigned."""
        self._check_new(callback, self.calc_op_param_callback, "calc_op_param")
        self.calc_op_param_callback = callback
        return callback

    def generate_task(self, callback: _Generate) -> _Generate:
        """Register the callback that edits the node's tasks in place."""
        self._check_new(callback, self.generate_task_callback, "generate_task")
        self.generate_task_callback = callback
        return callback

    def silence(self, rule: str, *, reason: str) -> None:
        """Stop `check` from reporting this rule for this operator."""
        if not isinstance(reason, str) or not reason.strip():
            raise InputError(f"silencing {rule!r} needs a reason")
        self.silenced[rule] = reason

    def with_callbacks(self, calc: CalcOpParam | None, generate: GenerateTask | None) -> "Operator":
        """A copy with these callbacks in place of its own."""
        import copy

        twin = copy.copy(self)
        twin.calc_op_param_callback, twin.generate_task_callback = calc, generate
        return twin

    def replace(self, /, **keys: Any) -> "Operator":
        """A new operator, without callbacks, that has these arguments changed."""
        twin = Operator(**({key: getattr(self, key) for key in (*_KEYS, "doc")} | keys))
        twin.location = self.location
        return twin

    @classmethod
    def from_json(cls, value: object) -> "Operator":
        """The operator, without callbacks, whose IR a case holds."""
        keys = dict(known_keys(value, _KEYS, "op"))
        for key, member_class in _MEMBER_CLASSES.items():
            members = expect(keys.get(key, []), list[Any], f"op.{key}")
            keys[key] = [_member(member_class, m, f"op.{key}[{i}]") for i, m in enumerate(members)]
        operator = cls(expect(keys.pop("type", None), str, "op.type"), **keys)
        operator.location = None
        return operator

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

    def __repr__(self) -> str:
        return f"<Operator {self.type}>"

    def _string_attrs(self) -> list[str]:
        return [attr.name for attr in self.attrs if attr.stored_type == "String"]

    def _checked_groups(self, groups: Iterable[str]) -> tuple[str, ...]:
        names, strings = _names(groups, "groups"), set(self._string_attrs())
        for name in names:
            if name not in strings:
                hint = did_you_mean(name, self._string_attrs())
                raise InputError(f"group {name!r} is no string attribute of {self.type}; {hint}")
        return names

    def _check_new(self, callback: object, current: object, role: str) -> None:
        if not callable(callback):
            raise InputError(f"{role} takes a function, not {callback!r}")
        if current is not None:
            raise InputError(f"{self.type} has a {role} callback already")


_MEMBER_CLASSES: dict[str, Any] = {
    "inputs": Input,
    "outputs": Output,
    "attrs": Attr,
    "symbols": TypeSymbol,
    "subgraphs": Subgraph,
}
_KEYS = ("type", *_MEMBER_CLASSES, "groups", "socs", "other_socs")
_Member = TypeVar("_Member", Input, Output, Attr, TypeSymbol, Subgraph)


def _members(given: Iterable[_Member], cls: type[_Member], what: str) -> tuple[_Member, ...]:
    if not isinstance(given, Iterable) or isinstance(given, str | set | frozenset):
        raise InputError(f"{what} must be a list of ge.{cls.__name__} objects, not {given!r}")
    members = tuple(given)
    for member in members:
        if not isinstance(member, cls):
            raise InputError(f"{what} must be ge.{cls.__name__} objects, not {member!r}")
    for name, count in Counter(member.name for member in members).items():
        if count > 1:
            raise InputError(f"{what} have the name {name!r} {count} times")
    return members


def _member(cls: Any, value: object, what: str) -> Any:
    fields = attrs.fields_dict(cls)
    keys = known_keys(value, fields, what)
    for name, field in fields.items():
        if field.default is attrs.NOTHING and name not in keys:
            raise InputError(f"{what} needs a {name!r}")
    return cls(**keys)


def _is_set(field: "attrs.Attribute[Any]", value: object) -> bool:
    return field.name == "kind" or value != field.default


def _names(names: Iterable[str], what: str) -> tuple[str, ...]:
    listed = expect(names, list[str], what)
    # A set has no order of its own, and generated files must not change from run to run.
    return tuple(sorted(listed) if isinstance(names, set | frozenset) else dict.fromkeys(listed))


def _checked_socs(socs: Iterable[str]) -> tuple[str, ...]:
    names = _names(socs, "socs")
    try:
        return tuple(dict.fromkeys(product_named(name).short_soc_version for name in names))
    except InputError as error:
        hint = "A real SoC that gentask does not know goes in other_socs."
        raise InputError(error.message, hint=hint) from None
