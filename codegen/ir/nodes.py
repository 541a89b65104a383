"""Expressions, statements and functions.

What Python does by itself is explicit here. A `Let` fixes the order of effects, and an `Apply`
checks each use of a value that may be None. After the passes, each variable has a `Declare`, and no
`Let` is left.
"""

import enum
from typing import TypeAlias

import attrs

from gentask.codegen.ir.operations import Effect, Operation
from gentask.codegen.ir.types import Type
from gentask.ge.api import Extern
from gentask.ge.errors import Location


class Role(enum.Enum):
    """Why a variable exists."""

    NAMED = enum.auto()  # the Python code names it
    TEMPORARY = enum.auto()  # it holds a value that is computed early, and is assigned once
    LOOP_ITEM = enum.auto()  # what a loop gives, before it is assigned to the loop's target
    NEW_CONTAINER = enum.auto()  # an expression is filling it, and nothing else can see it yet


@attrs.frozen(eq=False)
class Variable:
    name: str
    type: Type
    role: Role = Role.NAMED
    serial: int = 0  # tells apart the variables that one Python name stands for
    origin: "Expr | None" = None  # what a temporary or a loop's item was taken from


# Expressions


def _comparable(value: object) -> object:
    """Python has `0.0 == -0.0`, but these are different literals."""
    return value.hex() if type(value) is float else value


@attrs.frozen
class Literal:
    """An int, float, bool, str, bytes, enum member, exception class or None."""

    type: Type
    value: object = attrs.field(eq=_comparable)


@attrs.frozen
class Global:
    """A module constant, which keeps its name."""

    type: Type
    name: str
    value: "Expr"
    file: str = ""  # the Python file that defines it; empty if the translator created it


@attrs.frozen
class Local:
    """The value of a variable."""

    type: Type
    variable: Variable


@attrs.frozen
class Display:
    """A new container or record. For a dict, the items alternate between keys and values."""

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
    """`value` as a value of an optional type."""

    type: Type
    value: "Expr"


@attrs.frozen
class Apply:
    """A built-in operation, or a use of GE's API."""

    type: Type
    operation: Operation
    operands: tuple["Expr", ...]


@attrs.frozen
class Call:
    """A call of a translated function."""

    type: Type
    function: "Function"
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


Expr: TypeAlias = (
    Literal | Global | Local | Display | Member | Some | Apply | Call | Conditional | Let | Block
)


# Statements


@attrs.frozen
class Source:
    """The location in Python of the statements that follow, and the comments above them."""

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
    owner: Expr  # a variable, unless the record is shared
    name: str
    value: Expr


@attrs.frozen
class Evaluate:
    """Evaluate an expression for its effects."""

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
    error: type[BaseException]
    status: Expr | None = None


@attrs.frozen
class Try:
    """Any failure of `body` is put in `error`, and then `handler` runs."""

    body: "Body"
    error: Variable
    handler: "Body"


@attrs.frozen
class Reraise:
    """In the `handler` of a `Try`: raise the same failure again."""


@attrs.frozen
class Generate:
    """Return an iterator. For each item, it runs `body` as far as the next `Yield`."""

    item: Type
    body: "Body"


@attrs.frozen
class Yield:
    value: Expr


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
    | Try
    | Reraise
    | Generate
    | Yield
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
    always_fails: bool = False  # it never returns
    effect: Effect = Effect.WRITES  # of a call of it


Node: TypeAlias = Expr | Statement
BLOCK_FIELDS = ("steps", "body", "orelse", "handler")  # those that hold a `Body`


def local(variable: Variable) -> Local:
    return Local(variable.type, variable)
