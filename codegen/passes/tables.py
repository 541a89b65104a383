"""Building each long table of constants in a loop, from columns of plain data.

If it were written out, each entry would be a constructor call with its own cleanup code. A C++
compiler takes minutes for some thousands of those.
"""

from collections.abc import Callable, Sequence
from itertools import accumulate
from typing import Any

import attrs

from gentask.codegen import ir
from gentask.codegen.ir import Expr, Op, types
from gentask.codegen.ir.types import BOOL, INT, NONE, STR, DictType, ListType, SetType

_LONG = 64  # a table with more nodes than this is long
_DATA = ir.Literal | ir.Display | ir.Some
_COLLECT = {ListType: Op.COLLECT, SetType: Op.COLLECT_MEMBER, DictType: Op.COLLECT_ENTRY}
_Reader = Callable[[Expr], Expr]  # from a row's number to its value


def build_long_tables(function: ir.Function) -> ir.Function:
    return attrs.evolve(function, body=tuple(map(_visit, function.body)))


def _visit(node: ir.Node) -> Any:
    if not (isinstance(node, ir.Display) and type(node.type) in _COLLECT and _is_long_data(node)):
        return ir.rebuild(node, _visit)
    steps: list[ir.Statement] = []
    is_flat = all(isinstance(item, ir.Literal) for item in node.items)
    if (
        is_flat
        and isinstance(node.type, ListType)
        and not isinstance(node.type.item, types.OptionalType)
    ):
        return attrs.evolve(_plain(node.items, node.type.item), type=node.type)
    size = len(node.items) // len(types.parts(node.type))
    table = _filler(node.type, node.items, steps)(_number(0), _number(size))
    return ir.Let(node.type, (*steps, *table.steps), table.value)


def _is_long_data(table: ir.Display) -> bool:
    nodes = list(ir.walk(table))
    return len(nodes) > _LONG and all(
        isinstance(n, _DATA) or (isinstance(n, ir.Apply) and n.operation.effect is ir.Effect.PURE)
        for n in nodes
    )


def _number(value: int) -> Expr:
    return ir.Literal(INT, value)


def _plain(values: Sequence[Expr], item: types.Type) -> Expr:
    """A tuple of these values, in the form that compiles fastest."""
    type = types.tuple_of(item)
    return (
        ir.Apply(type, Op.TEXTS, tuple(values)) if item is STR else ir.Display(type, tuple(values))
    )


def _filler(
    type: types.Type, items: Sequence[Expr], steps: list[ir.Statement]
) -> Callable[[Expr, Expr], ir.Let]:
    """A function that makes the container from a range of rows. A dict has two items in a row."""
    parts = types.parts(type)
    readers = [_column(items[i :: len(parts)], part, steps) for i, part in enumerate(parts)]

    def fill(start: Expr, stop: Expr) -> ir.Let:
        table = ir.Variable("table", type, ir.Role.NEW_CONTAINER)
        row = ir.Variable("row", INT, ir.Role.LOOP_ITEM)
        operands = ir.local(table), *(read(ir.local(row)) for read in readers)
        add = ir.Evaluate(ir.Apply(NONE, _COLLECT[type.__class__], operands))
        loop = ir.For(row, ir.Apply(types.RANGE, Op.RANGE, (start, stop)), (add,))
        return ir.Let(type, (ir.Declare(table, ir.Display(type, ())), loop), ir.local(table))

    return fill


def _column(values: Sequence[Expr], type: types.Type, steps: list[ir.Statement]) -> _Reader:
    """Declare columns of plain data for `values` in `steps`, and return how to read one back.

    A record or a tuple gets a column for each field. Containers get one column for all their items,
    and one for the position at which each container starts.
    """
    displays = [value for value in values if isinstance(value, ir.Display)]
    applied = [value for value in values if isinstance(value, ir.Apply)]
    if isinstance(type, types.OptionalType) and not applied:
        return _optional_column(values, type, steps)
    if values and len(displays) == len(values) and type.__class__ in _COLLECT:
        sizes = (len(each.items) // len(types.parts(type)) for each in displays)
        start = _column([*map(_number, accumulate(sizes, initial=0))], INT, steps)
        fill = _filler(type, [item for each in displays for item in each.items], steps)
        return lambda row: fill(start(row), start(ir.Apply(INT, Op.ADD, (row, _number(1)))))
    if values and len(displays) == len(values):
        fields = zip(*(each.items for each in displays), strict=True)
        readers = [_column(field, field[0].type, steps) for field in fields]
        return lambda row: ir.Display(type, tuple(read(row) for read in readers))
    if len(applied) == len(values) and {each.operation for each in applied} == {Op.RETYPE}:
        inner = _column([each.operands[0] for each in applied], applied[0].operands[0].type, steps)
        return lambda row: ir.Apply(type, Op.RETYPE, (inner(row),))
    column = ir.Variable("column", types.tuple_of(type), ir.Role.TEMPORARY)
    steps.append(ir.Declare(column, _plain(values, type)))
    return lambda row: ir.Apply(type, Op.ITEM, (ir.local(column), row))


def _optional_column(
    values: Sequence[Expr], type: types.OptionalType, steps: list[ir.Statement]
) -> _Reader:
    """One column has the values that are not None. Another has each row's number in it, or 0."""
    present = [value.value for value in values if isinstance(value, ir.Some)]
    flags = [isinstance(value, ir.Some) for value in values]
    numbers = [_number(count * flag) for count, flag in zip(accumulate(flags), flags, strict=True)]
    number, inner = _column(numbers, INT, steps), _column(present, type.inner, steps)

    def read(row: Expr) -> Expr:
        value = ir.Some(type, inner(ir.Apply(INT, Op.SUBTRACT, (number(row), _number(1)))))
        has_value = ir.Apply(BOOL, Op.TRUTH, (number(row),))
        return ir.Conditional(type, has_value, value, ir.Literal(type, None))

    return read
