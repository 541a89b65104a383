"""Everything that an operator's callbacks can reach."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

import attrs

from gentask import ge
from gentask.codegen import api, ir
from gentask.codegen.ir.types import NONE, EnumType, RecordType, stored_as, within
from gentask.ge.api import Extern


@attrs.frozen
class Reach:
    """What some callbacks use, directly or through the functions that they call."""

    functions: tuple[ir.Function, ...]  # in Python's order, but each after those that it calls
    constants: tuple[ir.Global, ...]
    types: tuple[RecordType | EnumType, ...]  # each after those that it holds
    externs: tuple[Extern, ...]
    attr_names: tuple[str, ...]  # the literals that may be passed to `get_*_attr_val`
    variable_names: tuple[str, ...]  # the literals that may be passed to `getenv`

    @classmethod
    def of(cls, callbacks: Iterable[ir.Call]) -> "Reach":
        roots = list(callbacks)
        bodies: dict[ir.Function, list[ir.Node]] = {}
        _visit(_callees(roots), bodies)
        ordered: dict[ir.Function, list[ir.Node]] = {}
        files = list(dict.fromkeys(function.location.file for function in bodies))
        _visit(
            sorted(bodies, key=lambda f: (files.index(f.location.file), f.location.line)), ordered
        )
        nodes = [*ir.walk(*roots), *(node for body in ordered.values() for node in body)]
        constants = dict.fromkeys(node for node in nodes if isinstance(node, ir.Global))
        return cls(
            tuple(ordered),
            tuple(constants),
            tuple(dict.fromkeys(_declared_types(ordered))),
            tuple(function.extern for function in ordered if function.extern),
            _names_passed_to(nodes, "get_str_attr_val", "get_int_attr_val"),
            _names_passed_to(nodes, "getenv"),
        )


def _declared_types(bodies: dict[ir.Function, list[ir.Node]]) -> Iterator[RecordType | EnumType]:
    for function, nodes in bodies.items():
        variables = [
            *function.parameters,
            *(n.variable for n in nodes if isinstance(n, ir.Declare | ir.For)),
        ]
        found = [function.result, *(getattr(thing, "type", NONE) for thing in (*variables, *nodes))]
        for type in dict.fromkeys(found):
            yield from (
                part for part in within(stored_as(type)) if isinstance(part, RecordType | EnumType)
            )


def _callees(nodes: Iterable[ir.Node]) -> Iterator[ir.Function]:
    return (node.function for node in nodes if isinstance(node, ir.Call))


def _visit(functions: Iterable[ir.Function], bodies: dict[ir.Function, list[ir.Node]]) -> None:
    """Put the nodes of each function into `bodies`, after those of the functions that it calls."""
    for function in functions:
        if function not in bodies:
            nodes = list(ir.walk(*function.body))
            _visit(_callees(nodes), bodies)
            bodies[function] = nodes


def _names_passed_to(nodes: list[ir.Node], *methods: str) -> tuple[str, ...]:
    """The literals that can flow into the argument of these methods of the context."""
    wanted = {member.operation for name in methods if (member := api.member(ge.Context, name))}
    sources: dict[ir.Variable, list[ir.Expr]] = defaultdict(list)
    pending: list[ir.Node] = []
    for node in nodes:
        match node:
            case (
                ir.Declare(variable, value) | ir.Assign(variable, value) | ir.For(variable, value)
            ) if value:
                sources[variable].append(value)
            case ir.Call(_, ir.Function(parameters=parameters), arguments):
                for parameter, argument in zip(parameters, arguments, strict=True):
                    sources[parameter].append(argument)
            case ir.Apply(_, operation, operands) if operation in wanted:
                pending.append(operands[1])
    names = set()
    while pending:
        for node in ir.walk(pending.pop()):
            if isinstance(node, ir.Local):
                pending += sources.pop(node.variable, ())
            elif isinstance(node, ir.Literal) and type(node.value) is str and node.value:
                names.add(node.value)
    return tuple(sorted(names))
