"""The typed, frozen program that lowering makes and the emitter prints.

Python's semantics are explicit here: the order of effects stands in `Let`, each use of a value
that may be None in `Apply`, and each variable's C++ scope in `Declare`.
"""

import enum
from collections.abc import Iterator
from typing import TypeAlias

import attrs

from gentask.codegen.types import RecordType, Type
from gentask.ge.api import Extern
from gentask.ge.errors import Location


class Effect(enum.IntEnum):
    """How much it matters when an expression is evaluated."""

    PURE = 0
    READS = 1  # it reads something that can change, or it can fail
    WRITES = 2  # it changes something, or can fail with a status or message of its own


class Form(enum.Enum):
    FUNCTION = enum.auto()
    CONSTRUCTOR = enum.auto()
    METHOD = enum.auto()  # the first operand is the object
    INFIX = enum.auto()
    PREFIX = enum.auto()
    INDEX = enum.auto()


@attrs.frozen
class Primitive:
    """An operation of the support header. `api.py` and `primitives.py` list them."""

    cpp: str
    form: Form
    effect: Effect
    deduces: bool = False  # a template, which needs operands of exactly their type


@attrs.frozen(eq=False)
class Variable:
    name: str
    type: Type
    serial: int = 0  # tells apart the variables that one Python name stands for


# Expressions


@attrs.frozen
class Literal:
    """An int, bool, str, bytes, enum member or None."""

    type: Type
    value: object


@attrs.frozen
class Global:
    """A module constant, which keeps its name."""

    type: Type
    name: str
    value: "Expr"


@attrs.frozen
class Local:
    type: Type
    variable: Variable


@attrs.frozen
class Display:
    """A new list, tuple or record. For a dict, the items are keys and values by turns."""

    type: Type
    items: tuple["Expr", ...]


@attrs.frozen
class Member:
    """A field of a record by name, or an item of a tuple by position."""

    type: Type
    owner: "Expr"
    key: str | int


@attrs.frozen
class Some:
    """A value, where None would be allowed too."""

    type: Type
    value: "Expr"


@attrs.frozen
class Apply:
    type: Type
    primitive: Primitive
    operands: tuple["Expr", ...]


@attrs.frozen
class Call:
    """A call of a translated function, or of a parameter that holds one."""

    type: Type
    function: "Function | Local"
    arguments: tuple["Expr", ...]
    labelled: frozenset[int] = frozenset()  # the arguments that Python gave by name or default


@attrs.frozen
class Conditional:
    type: Type
    condition: "Expr"
    if_true: "Expr"
    if_false: "Expr"


@attrs.frozen
class Let:
    """Run `steps`, then evaluate `value`."""

    type: Type
    steps: "Body"
    value: "Expr"


@attrs.frozen
class Block:
    """Statements that end in a `Return` of this expression's value."""

    type: Type
    body: "Body"


@attrs.frozen
class Lambda:
    type: Type
    parameters: tuple[Variable, ...]
    body: "Body"


Expr: TypeAlias = (
    Literal
    | Global
    | Local
    | Display
    | Member
    | Some
    | Apply
    | Call
    | Conditional
    | Let
    | Block
    | Lambda
)


# Statements


@attrs.frozen
class Source:
    """Marks where the statements after it stand in Python, and the comments there."""

    location: Location
    comments: tuple[str, ...]
    after_blank_line: bool


@attrs.frozen
class Declare:
    variable: Variable
    value: Expr | None


@attrs.frozen
class Assign:
    variable: Variable
    value: Expr


@attrs.frozen
class SetField:
    owner: Local
    name: str
    value: Expr


@attrs.frozen
class Evaluate:
    value: Expr


@attrs.frozen
class If:
    condition: Expr
    body: "Body"
    orelse: "Body" = ()


@attrs.frozen
class For:
    variable: Variable
    iterable: Expr
    body: "Body"


@attrs.frozen
class While:
    condition: Expr
    body: "Body"


@attrs.frozen
class Break:
    pass


@attrs.frozen
class Continue:
    pass


@attrs.frozen
class Return:
    value: Expr | None = None


@attrs.frozen
class Raise:
    message: Expr
    status: int


Statement: TypeAlias = (
    Source
    | Declare
    | Assign
    | SetField
    | Evaluate
    | If
    | For
    | While
    | Break
    | Continue
    | Return
    | Raise
)
Body: TypeAlias = tuple[Statement, ...]


@attrs.frozen(eq=False)
class Function:
    """A Python function for one set of argument types. An extern one has no body."""

    name: str
    doc: str
    location: Location
    parameters: tuple[Variable, ...]
    result: Type
    body: Body
    extern: Extern | None = None
    always_fails: bool = False


Node: TypeAlias = Expr | Statement


def children(node: Node) -> tuple[Node, ...]:
    """The expressions and statements directly in `node`. A called function is not among them."""
    match node:
        case Apply(_, _, nodes) | Display(_, nodes):
            return nodes
        case Literal() | Local() | Source() | Break() | Continue():
            return ()
        case Call(_, function, arguments):
            return (function, *arguments) if isinstance(function, Local) else arguments
        case Declare(value=value) | Return(value=value):
            return () if value is None else (value,)
        case Global() | Some() | Assign() | Evaluate():
            return (node.value,)
        case Member(owner=only) | Raise(message=only):
            return (only,)
        case SetField():
            return node.owner, node.value
        case Conditional():
            return node.condition, node.if_true, node.if_false
        case Let():
            return *node.steps, node.value
        case Block() | Lambda():
            return node.body
        case If():
            return node.condition, *node.body, *node.orelse
        case For(iterable=head, body=body) | While(condition=head, body=body):
            return head, *body


def walk(*roots: Node) -> Iterator[Node]:
    """Each of `roots` and everything in it, in source order."""
    pending = list(reversed(roots))
    while pending:
        node = pending.pop()
        yield node
        pending += reversed(children(node))


def effect(*nodes: Node) -> Effect:
    """The strongest effect of anything in `nodes`."""
    return max(map(_own_effect, walk(*nodes)), default=Effect.PURE)


def _own_effect(node: Node) -> Effect:
    match node:
        case Apply():
            return node.primitive.effect
        case Call() | Raise():
            return Effect.WRITES
        case For() | SetField():
            return Effect.READS
        case Display(RecordType(bits=bits)) if bits:
            return Effect.READS  # a value may not fit its field
        case _:
            return Effect.PURE


def is_new_object(value: Expr) -> bool:
    """Whether `value` is the construction of a record, or of an object of GE's API."""
    if isinstance(value, Display):
        return isinstance(value.type, RecordType)
    return isinstance(value, Apply) and value.primitive.form is Form.CONSTRUCTOR


def never_returns(value: Expr) -> bool:
    call = value.value if isinstance(value, Let) else value
    return (
        isinstance(call, Call)
        and isinstance(call.function, Function)
        and call.function.always_fails
    )


def variables_read(*nodes: Node) -> set[Variable]:
    return {node.variable for node in walk(*nodes) if isinstance(node, Local)}


def local(variable: Variable) -> Local:
    return Local(variable.type, variable)
