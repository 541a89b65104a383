"""An operator: its definition, and the callbacks that GE calls for it."""

import copy
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from attrs import asdict, evolve

from gentask.ge.api.context import Context
from gentask.ge.api.tasks import KernelLaunchInfo
from gentask.ge.decoding import expect_env
from gentask.ge.definition import (
    Attr,
    Definition,
    Input,
    Node,
    Output,
    SocConfig,
    Subgraph,
    TypeSymbol,
)
from gentask.ge.errors import InputError, Location
from gentask.ge.user_code import calling_line

CalcOpParam = Callable[[Context], None]
GenerateTask = Callable[[Context, list[KernelLaunchInfo]], None]

_Calc = TypeVar("_Calc", bound=CalcOpParam)
_Generate = TypeVar("_Generate", bound=GenerateTask)


class Example(NamedTuple):
    """A node that the user wants tried, with the variables of the process that compiles it."""

    node: Node
    env: Mapping[str, str]


class Operator:
    """An operator's frozen `definition`, with decorators that attach its callbacks.

    `groups` names the attributes that hold HCCL groups; by default, the string attributes whose
    names start with `group`. `socs` holds short SoC names; by default, all. `other_socs` holds
    names that gentask does not know: they reach the `OpDef` as written, and nothing is tested on
    them. `configs` holds the `OpDef`'s settings for each SoC. `doc` heads the generated `REG_OP`
    and `OpDef`.

    >>> op = Operator("Scale", [Input("x")], [Output("y")])
    >>> @op.calc_op_param
    ... def reserve(context):
    ...     context.set_workspace_bytes([1024])
    >>> op.has_callbacks
    True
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
        configs: Iterable[SocConfig] = (),
        doc: str = "",
    ) -> None:
        self.definition = Definition(
            type,
            inputs,
            outputs,
            attrs,
            symbols=symbols,
            subgraphs=subgraphs,
            groups=groups,
            socs=socs,
            other_socs=other_socs,
            configs=configs,
            doc=doc,
        )
        self.calc_op_param_callback: CalcOpParam | None = None
        self.generate_task_callback: GenerateTask | None = None
        self.silenced: dict[str, str] = {}
        self.examples: list[Example] = []
        self.location: Location | None = calling_line()
        self.prototype_file: str | None = None  # set by `load_prototype`
        # It was read from a prototype alone, so it is expected to have no callbacks.
        self.is_bare_prototype = False
        # The file or folder that defines it, set by `load_operators`.
        self.source: Path | None = None

    @property
    def type(self) -> str:
        """The operator's name (`REG_OP(type)`)."""
        return self.definition.type

    @property
    def inputs(self) -> tuple[Input, ...]:
        """The input ports, in IR order (`.INPUT` and its relatives)."""
        return self.definition.inputs

    @property
    def outputs(self) -> tuple[Output, ...]:
        """The output ports, in IR order (`.OUTPUT` and its relatives)."""
        return self.definition.outputs

    @property
    def attrs(self) -> tuple[Attr, ...]:
        """The attributes, in IR order (`.ATTR` and `.REQUIRED_ATTR`)."""
        return self.definition.attrs

    @property
    def symbols(self) -> tuple[TypeSymbol, ...]:
        """The data types that ports share (`.DATATYPE`)."""
        return self.definition.symbols

    @property
    def subgraphs(self) -> tuple[Subgraph, ...]:
        """The graphs that the operator owns (`.GRAPH` and `.DYNAMIC_GRAPH`)."""
        return self.definition.subgraphs

    @property
    def groups(self) -> tuple[str, ...]:
        """The names of the attributes that hold HCCL groups (`MC2().HcclGroup`)."""
        return self.definition.groups

    @property
    def socs(self) -> tuple[str, ...]:
        """The short names of the SoCs that it supports (`AICore().AddConfig`)."""
        return self.definition.socs

    @property
    def other_socs(self) -> tuple[str, ...]:
        """The SoCs that it supports but gentask does not know."""
        return self.definition.other_socs

    @property
    def configs(self) -> tuple[SocConfig, ...]:
        """The `OpDef`'s settings for each SoC (`OpAICoreConfig`)."""
        return self.definition.configs

    @property
    def doc(self) -> str:
        """The comment that heads the generated `REG_OP` and `OpDef`."""
        return self.definition.doc

    @property
    def has_callbacks(self) -> bool:
        """Whether at least one of the two callbacks is registered."""
        return bool(self.calc_op_param_callback or self.generate_task_callback)

    def calc_op_param(self, callback: _Calc) -> _Calc:
        """Register the callback that requests streams and workspaces (`CalcOpParam`)."""
        self._check_new(callback, self.calc_op_param_callback, "calc_op_param")
        self.calc_op_param_callback = callback
        return callback

    def generate_task(self, callback: _Generate) -> _Generate:
        """Register the callback that edits the node's tasks in place (`GenerateTask`)."""
        self._check_new(callback, self.generate_task_callback, "generate_task")
        self.generate_task_callback = callback
        return callback

    def example(self, env: Mapping[str, str] | None = None, **node: Any) -> None:
        """Add a node that `check`, `verify` and `each_variant` always try, and search from.

        The keys are those of a case's `node`. The callbacks must succeed on it.
        """
        example = Node.of(self.definition, **node)
        example.resolve(self.definition)  # so that a wrong name is an error at this line
        self.examples.append(Example(example, expect_env(env or {})))

    def silence(self, rule: str, *, reason: str) -> None:
        """Stop `check` from reporting this rule for this operator."""
        if not isinstance(reason, str) or not reason.strip():
            raise InputError(f"silencing {rule!r} needs a reason")
        self.silenced[rule] = reason

    def with_callbacks(self, calc: CalcOpParam | None, generate: GenerateTask | None) -> "Operator":
        """A copy with these callbacks in place of its own."""
        twin = copy.copy(self)
        twin.calc_op_param_callback, twin.generate_task_callback = calc, generate
        return twin

    def with_ports_of(self, other: "Operator") -> "Operator":
        """A copy, with its callbacks, that has the inputs, outputs and attributes of `other`."""
        twin = copy.copy(self)
        changed = self.replace(inputs=other.inputs, outputs=other.outputs, attrs=other.attrs)
        twin.definition = changed.definition
        return twin

    def on_socs(self, socs: Iterable[str]) -> "Operator":
        """A copy, with its callbacks, that declares these SoCs."""
        twin = copy.copy(self)
        twin.definition = self.replace(socs=socs).definition
        return twin

    def replace(self, /, **keys: Any) -> "Operator":
        """A new operator, without callbacks, that has these arguments changed."""
        twin = Operator(**{**asdict(self.definition, recurse=False), "configs": (), **keys})
        if "configs" not in keys:  # keep the configs of the SoCs that remain
            configs = self.definition.configs_for((*twin.socs, *twin.other_socs))
            twin.definition = evolve(twin.definition, configs=configs)
        twin.location = self.location
        return twin

    @classmethod
    def from_json(cls, value: object) -> "Operator":
        """The operator, without callbacks, whose IR a case holds."""
        operator = cls(**asdict(Definition.from_json(value), recurse=False))
        operator.location = None
        return operator

    def to_json(self) -> dict[str, Any]:
        """The IR, as a case holds it."""
        return self.definition.to_json()

    def __repr__(self) -> str:
        return f"<Operator {self.type}>"

    def _check_new(self, callback: object, current: object, role: str) -> None:
        if not callable(callback):
            raise InputError(f"{role} takes a function, not {callback!r}")
        if current is not None:
            raise InputError(f"{self.type} has a {role} callback already")
