"""The values in which the nodes of one operator can differ, and which of them are valid."""

import enum
import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import attrs

from gentask import ge
from gentask.ge import limits
from gentask.ge.api import Aspect, Read
from gentask.ge.definition import (
    ATTR_KINDS,
    BLOCK_DIM_ATTR,
    DEFAULT_BLOCK_DIM,
    DTYPES,
    ITEM_KINDS,
    Port,
    expand_sets,
)
from gentask.ge.formats import INT64, is_c_text
from gentask.ge.products import AMBIGUOUS_SOC, OLDER_910B, product_named

UNKNOWN = "unknown"  # stands for each string that the callback does not know
LONGEST = 1024  # the limit for a text, a list, and the tensors on one port
LARGEST_SIZE = 1 << 40  # elements of a tensor, or bytes of a workspace
WORKSPACE_BYTES = (16 << 20, 1024)

_MOST_WORKSPACES = 64
_LARGEST_FLOAT = 3e38  # GE stores 32 bits
_NUMBERS = (2, 3, 16, 100, 4099, 1 << 33)
_TEXTS = ("a", "12", "abcdefghijklmnop")


class ExtraAspect(enum.IntEnum):
    """A kind of variable that no callback can ask for directly. Its numbers sort after `Aspect`."""

    COMBINATION = 100  # which of the declared rows of data types and formats
    SYMBOL = enum.auto()  # the data type that several ports share
    EMPTY_OUTPUT = enum.auto()
    FORM = enum.auto()  # see `Form`
    TILING = enum.auto()  # whether the kernel takes tiling data
    HIDDEN = enum.auto()  # a mixed kernel, and the word that the SoC adds for it
    MEMSET = enum.auto()
    SPLIT = enum.auto()  # whether GE splits the kernel into two tasks
    GIVEN = enum.auto()  # a key of an example's node that has no variable of its own


class Form(enum.Enum):
    """How the incoming format names the tensors."""

    IR = enum.auto()
    INSTANCE = enum.auto()
    INSTANCE_WITH_PLACEHOLDERS = enum.auto()
    FOLDED = enum.auto()


class Key(NamedTuple):
    """The name of a variable. `name` is that of its port, attribute or environment variable."""

    kind: Aspect | ExtraAspect
    name: str = ""
    instance: int = 0


# The values in which a node differs from the default node.
Choices = Mapping[Key, Any]

SOC = Key(Aspect.SOC)
WORKSPACES = Key(Aspect.WORKSPACES)
STREAM = Key(Aspect.STREAM)
FORM = Key(ExtraAspect.FORM)
TILING = Key(ExtraAspect.TILING)
HIDDEN = Key(ExtraAspect.HIDDEN)
MEMSET = Key(ExtraAspect.MEMSET)
SPLIT = Key(ExtraAspect.SPLIT)
COMPILE_CHOICES = (FORM, TILING, HIDDEN, MEMSET, SPLIT, STREAM)
COUNTS = (Aspect.INPUT_COUNT, Aspect.OUTPUT_COUNT)


@attrs.frozen(eq=False)
class Variable:
    """One value of a node. It has a few `options`, or else any value that it `accepts`."""

    key: Key
    default: Any
    accepts: Callable[[Any], bool] = lambda value: False
    probes: tuple[Any, ...] = ()  # ordinary values, which are tried once a callback reads it
    starts: tuple[Any, ...] = ()  # more values, from which the solver may start
    options: tuple[Any, ...] = ()
    filler: Any = 1  # the item that is added to make a list longer
    is_invented: bool = True  # false if the operator or GE declares the default

    def value_in(self, choices: Choices) -> Any:
        return choices.get(self.key, self.default)

    def set_in(self, choices: Choices, value: Any) -> Choices:
        """`choices` with this variable set to `value`. A default is left out."""
        if type(value) is type(self.default) and value == self.default:
            return {key: other for key, other in choices.items() if key != self.key}
        return {**choices, self.key: value}

    @property
    def samples(self) -> tuple[Any, ...]:
        return self.options or (self.default, *self.probes, *self.starts)


def _among(key: Key, options: Sequence[Any], probes: Sequence[Any] = (), **more: Any) -> Variable:
    """A variable that has only these options. The first one is the default."""
    probes = tuple(value for value in probes if value in options)
    return Variable(key, options[0], probes=probes, options=tuple(dict.fromkeys(options)), **more)


def _is_in(span: range) -> Callable[[Any], bool]:
    return lambda value: type(value) is int and value in span


def _is_text(value: object) -> bool:
    return isinstance(value, str) and len(value) <= LONGEST and is_c_text(value)


def _is_float(value: object) -> bool:
    return type(value) is float and abs(value) <= _LARGEST_FLOAT


def _is_list(is_item: Callable[[Any], bool], longest: int = LONGEST) -> Callable[[Any], bool]:
    return lambda value: type(value) is tuple and len(value) <= longest and all(map(is_item, value))


def _is_shape(value: Any) -> bool:
    is_dims = _is_list(_is_in(range(LARGEST_SIZE)), limits.RANK)
    return is_dims(value) and math.prod(filter(None, value)) < LARGEST_SIZE


def variables_of(op: ge.Operator, read: Read) -> list[Variable]:
    """The variables that can change what this read gives. There are none for a fixed value."""
    key = Key(*read)
    match read.aspect:
        case Aspect.FAMILY:
            return [_among(SOC, family_socs(op), is_invented=False)]
        case Aspect.SOC:
            families = [product_named(name).socs for name in op.socs]
            socs = [OLDER_910B if soc == AMBIGUOUS_SOC else soc for own in families for soc in own]
            lasts = [own[-1] for own in families]
            return [_among(SOC, [*family_socs(op), *socs], lasts, is_invented=False)]
        case Aspect.MODE:
            return [_among(key, (False, True), [True], is_invented=False)]
        case Aspect.ATTR:
            return list(_attribute(op, key))
        case Aspect.ENV:
            probes = ("1", "0", "", UNKNOWN)
            return [Variable(key, None, _is_text_or_none, probes, _TEXTS, is_invented=False)]
        case Aspect.INPUT_COUNT | Aspect.OUTPUT_COUNT:
            ports = op.inputs if read.aspect is Aspect.INPUT_COUNT else op.outputs
            return [v for port in ports if port.name == read.name for v in _count(port, key)]
        case Aspect.SHAPE:
            # Only a port's first two tensors are probed, since a port may have a thousand.
            shapes = ((64,), (32, 128), (4, 32, 128), (2, 4, 32, 128)) if read.instance < 2 else ()
            starts = ((3,), (5, 7), (2, 3, 5, 7, 11, 13, 17, 19), (4099, 4111))
            return [Variable(key, (), _is_shape, shapes, starts)]
        case Aspect.DTYPE | Aspect.FORMAT:
            port = next(port for port in (*op.inputs, *op.outputs) if port.name == read.name)
            return [dtype_of(op, port) if read.aspect is Aspect.DTYPE else format_of(op, port)]
        case Aspect.CONST:
            return [_among(key, (False, True), [True])]
        case Aspect.WORKSPACES:
            accepts = _is_list(_is_in(range(LARGEST_SIZE)), _MOST_WORKSPACES)
            sizes = (), WORKSPACE_BYTES, (4099,), (1 << 33, 3, 5)
            return [
                Variable(key, WORKSPACE_BYTES[:1], accepts, (), sizes, filler=WORKSPACE_BYTES[1])
            ]
        case Aspect.STREAM:
            return [Variable(key, 0, _is_in(range(1 << 16)), (), (2, 101), is_invented=False)]
        case Aspect.NAME:
            return [Variable(key, ge.Node().name, _is_name, ("model/layers.3/op_1",), _TEXTS)]
        case Aspect.ID:
            return [Variable(key, ge.Node().id, _is_in(range(1 << 24)), (7,), _NUMBERS[:-1])]
        case Aspect.TASKS:
            return [
                *(variable for variable in compile_variables(op) if variable.key != STREAM),
                _among(SPLIT, (False, True), is_invented=False),
                *variables_of(op, Read(Aspect.FAMILY)),
            ]
        case Aspect.REQUESTS:  # in a static graph, GE grants them all
            return []


def family_socs(op: ge.Operator) -> list[str]:
    """One SoC of each declared family, with the default node's first."""
    socs = [product_named(name).example_soc for name in op.socs]
    default = op.definition.default_soc
    return list(dict.fromkeys([default, *socs]))


def compile_variables(op: ge.Operator) -> list[Variable]:
    """The variables that change the incoming tasks. They matter even if no callback reads them."""
    kinds = {port.kind for port in (*op.inputs, *op.outputs)}
    forms = [Form.IR, Form.INSTANCE]
    if "optional" in kinds:
        forms.append(Form.INSTANCE_WITH_PLACEHOLDERS)
    if "dynamic" in kinds:
        forms.append(Form.FOLDED)
    flags = {FORM: forms, TILING: (True, False), HIDDEN: (False, True), MEMSET: (False, True)}
    found = [_among(key, options, is_invented=False) for key, options in flags.items()]
    found += variables_of(op, Read(Aspect.WORKSPACES)) + variables_of(op, Read(Aspect.STREAM))
    for aspect, ports in zip(COUNTS, (op.inputs, op.outputs), strict=True):
        found += (variable for port in ports for variable in _count(port, Key(aspect, port.name)))
    optional = (port.name for port in op.outputs if port.kind == "optional")
    return found + [_among(Key(ExtraAspect.EMPTY_OUTPUT, name), (False, True)) for name in optional]


def _count(port: Port, key: Key) -> Iterator[Variable]:
    """The variable for the number of tensors on a port, if that number can vary."""
    if port.kind == "dynamic":
        yield Variable(key, 1, _is_in(range(LONGEST + 1)), (), (0, 2, 5))
    elif port.kind == "optional" and key.kind is Aspect.INPUT_COUNT:
        yield _among(key, (1, 0))


def _is_name(value: object) -> bool:
    return _is_text(value) and value != ""


def _is_text_or_none(value: object) -> bool:
    return value is None or _is_text(value)


# Tensor types


def dtype_of(op: ge.Operator, port: Port) -> Variable:
    """The variable that decides this port's data type."""
    if port.dtypes:
        return _combination(op)
    key, names = Key(Aspect.DTYPE, port.name), port.any_dtype
    symbols = {symbol.name: symbol for symbol in op.symbols}
    if symbol := symbols.get(port.symbol or ""):
        promoted = (symbols[name].any_dtype for name in symbol.promote if name in symbols)
        key, names = Key(ExtraAspect.SYMBOL, symbol.name), sum(promoted, symbol.any_dtype)
    members = [ge.DataType[name.removeprefix("DT_")] for name in expand_sets(names)]
    usual = ge.DataType.FLOAT16, ge.DataType.BF16, ge.DataType.FLOAT, ge.DataType.INT8
    return _usual_first(key, members or list(ge.DataType), usual)


def format_of(op: ge.Operator, port: Port) -> Variable:
    if port.formats:
        return _combination(op)
    members = [ge.Format[name.removeprefix("FORMAT_")] for name in port.any_format]
    usual = ge.Format.ND, ge.Format.FRACTAL_NZ
    return _usual_first(Key(Aspect.FORMAT, port.name), members or list(ge.Format), usual)


def _usual_first(key: Key, members: Sequence[Any], usual: Sequence[Any]) -> Variable:
    return _among(key, [*(each for each in usual if each in members), *members], usual[1:])


def _combination(op: ge.Operator) -> Variable:
    """The variable that chooses one of the declared rows of data types and formats."""
    ports = (*op.inputs, *op.outputs)
    rows = range(max(len(column) for port in ports for column in (port.dtypes, port.formats)))
    return _among(Key(ExtraAspect.COMBINATION), rows, rows[1:])


# Attributes

# For each type of single value: which values it accepts, its probes, and its starts.
_ITEMS: dict[str, tuple[Callable[[Any], bool], tuple[Any, ...], tuple[Any, ...]]] = {
    "Int": (_is_in(INT64), (0, 1), _NUMBERS),
    "Float": (_is_float, (0.0, 1.0), (0.5, 3.0, 1e6)),
    "String": (_is_text, ("", UNKNOWN), _TEXTS),
    "Bool": (lambda value: type(value) is bool, (), ()),
    "Type": (lambda value: isinstance(value, ge.DataType), (), ()),
}


def _attribute(op: ge.Operator, key: Key) -> Iterator[Variable]:
    declared = {attr.name: attr for attr in op.attrs}
    if key.name in declared:
        default = ge.Node.of(op.definition).resolve(op.definition).attrs[key.name]
        yield from _declared(declared[key.name], key, default, key.name in op.groups)
    elif key.name == BLOCK_DIM_ATTR:
        yield Variable(key, DEFAULT_BLOCK_DIM, _is_in(range(1, 1 << 16)), (1, 48), (3, 100))
    elif _may_carry(op, key.name):
        yield _undeclared(key)


def _may_carry(op: ge.Operator, name: str) -> bool:
    """A node may have attributes outside the IR, unless the name is close to a declared one."""
    try:
        ge.Node.of(op.definition, attrs={name: 1}).resolve(op.definition)
    except ge.InputError:
        return False
    return True


def _undeclared(key: Key) -> Variable:
    """An attribute outside the IR. It is absent by default, and may be a number or a text."""
    # A text under such a name would be a communication group that the operator does not have.
    may_be_text, is_number = not key.name.startswith("group"), _is_in(INT64)

    def accepts(value: object) -> bool:
        return value is None or is_number(value) or (may_be_text and _is_text(value))

    probes = tuple(filter(accepts, (1, 0, UNKNOWN)))
    starts = tuple(filter(accepts, (*_NUMBERS[2:5], *_TEXTS[1:])))
    return Variable(key, None, accepts, probes, starts, is_invented=False)


def _declared(attr: ge.Attr, key: Key, default: Any, is_group: bool) -> Iterator[Variable]:
    kind, is_invented = attr.stored_type, attr.default is None
    if is_group:  # an optional one may be empty by default
        accepts = _is_text if default == "" else _is_name
        names = () if is_invented else (f"some_{attr.name}",)
        yield Variable(key, default, accepts, names, _TEXTS, is_invented=False)
    elif kind == "Bool":
        yield _among(key, (default, not default), [not default], is_invented=is_invented)
    elif kind == "Type":
        members = list(ge.DataType)
        yield _among(key, (DTYPES[default], *members), members[:3], is_invented=is_invented)
    elif kind in _ITEMS:
        yield Variable(key, default, *_ITEMS[kind], is_invented=is_invented)
    elif accepts_list := _list_test(kind):
        [filler] = ATTR_KINDS[kind].placeholder
        if kind == "ListType":  # as the callbacks see them
            default, filler = tuple(DTYPES[name] for name in default), DTYPES[filler]
        starts = ((filler,) * 3, *([(3, 5, 7, 4099)] if kind == "ListInt" else []))
        probes = (), (filler,)
        yield Variable(
            key, default, accepts_list, probes, starts, filler=filler, is_invented=is_invented
        )


def _list_test(kind: str) -> Callable[[Any], bool] | None:
    """The test for values of this list type. None if the search cannot vary its items."""
    item = ITEM_KINDS.get(kind, "") if kind != "Bytes" else ""
    is_item = _ITEMS[item][0] if item in _ITEMS else _list_test(item) if item else None
    return is_item and _is_list(is_item)
