"""Classes of the user's own, and exceptions. `n` is 7."""

import contextlib
import enum
import functools
from collections import namedtuple
from dataclasses import InitVar, dataclass, field, replace
from typing import ClassVar

import attrs

from gentask import ge

Pair = namedtuple("Pair", "left right")


@dataclass
class Builder:
    args: list[ge.ArgDescInfo] = field(default_factory=list)
    count: int = 0

    def add(self, type, index=-1):
        self.args.append(ge.ArgDescInfo(type, index))
        self.count += 1
        return self

    def __len__(self):
        return len(self.args)


class Allocator:
    ALIGNMENT = 32
    peak = 0

    def __init__(self, start=0):
        self.__offset = start
        self.blocks = {}
        self.last = None

    def take(self, name, size):
        self.blocks[name] = self.last = self.__offset
        self.__offset += -(-size // self.ALIGNMENT) * self.ALIGNMENT
        self.peak = max(self.peak, size)

    @property
    def total(self):
        return self.__offset

    def __iter__(self):
        yield from self.blocks

    def __getitem__(self, name):
        return self.blocks[name]


class WideAllocator(Allocator):
    ALIGNMENT = 512

    def __init__(self):
        super().__init__(start=self.ALIGNMENT)


class Forgetful:
    def __init__(self, n):
        if n > 9:
            self.size = n


@dataclass(frozen=True)
class Tile:
    rows: int
    columns: int = 16

    def __post_init__(self):
        if self.rows % 2:
            raise ge.GenTaskError("odd rows", 5)

    @classmethod
    def square(cls, size):
        return cls(size, size)

    @staticmethod
    def unit():
        return 16

    def __add__(self, other):
        return Tile(self.rows + other.rows, self.columns)

    def __str__(self):
        return f"{self.rows}x{self.columns}"


@dataclass
class Config:
    blocks: int
    scale: InitVar[int] = 1
    total: int = field(init=False)
    align: ClassVar[int] = 32

    def __post_init__(self, scale):
        self.total = self.blocks * scale


def _positive(instance, attribute, value):
    if value <= 0:
        raise ValueError(f"{attribute.name} must be positive")


@attrs.frozen
class Checked:
    size: int = attrs.field(converter=abs, validator=_positive)


class Scale:
    def __init__(self, factor):
        self.factor = factor

    def __call__(self, value):
        return value * self.factor

    def describe(self):
        return f"times {self.factor}"


class Shift(Scale):
    def describe(self):
        return "shift, " + super().describe()


class Flags(enum.IntFlag):
    BIAS = 1
    DYNAMIC = 2
    QUANT = 8


class Soc(enum.Enum):
    A2 = ("Ascend910B", 24)
    A5 = ("Ascend950", 28)

    def __init__(self, label, cores):
        self.label, self.cores = label, cores

    @classmethod
    def largest(cls):
        return max(cls, key=lambda soc: soc.cores)


class Facts:
    def __init__(self, log):
        self.log = log

    @functools.cached_property
    def size(self):
        self.log.append("computed")
        return len(self.log)


@dataclass(frozen=True)
class Padded:
    size: int

    def __post_init__(self):
        object.__setattr__(self, "size", max(self.size, 32))


class TooLarge(ge.GenTaskError):
    STATUS = 12

    def __init__(self, size):
        text = f"{size} is too large"
        super().__init__(text, status=self.STATUS)
        self.size = size


class BadSize(ValueError):
    pass


CONFIG = Config(8, scale=4)
CONFIG.align = 512
CONFIG.describe = lambda: "patched"
STRATEGIES = {"scale": Scale(3), "shift": Shift(4)}


def objects_are_shared(context, n):
    builder = Builder()
    same, was_empty = builder, not builder
    same.add(ge.ArgDescType.IR_INPUT, n).add(ge.ArgDescType.TILING)
    text = ge.ArgsFormatSerializer.serialize(builder.args)
    return text, builder.count, len(builder), was_empty, same is builder, Builder() == Builder()


def plain_classes(context, n):
    narrow, wide = Allocator(), WideAllocator()
    before = narrow.last
    for name in "ab":
        narrow.take(name, n)
        wide.take(name, 600)
    return narrow.total, wide.total, wide["b"], list(wide), "a" in wide, before, narrow.peak


def fields_that_are_computed(context, n):
    facts = Facts([])
    return facts.size + facts.size, facts.log, Padded(n).size, Padded(n) == Padded(32)


def unset_attribute_fails(context, n):
    return Forgetful(n).size


def methods_of_the_class(context, n):
    tile = Tile.square(n + 1) + Tile(2)
    left, right = Pair(n, "a")._replace(left=1)
    return f"{tile}", tile.unit(), replace(tile, columns=1).columns, left, right, Checked(-n).size


def odd_tile_fails(context, n):
    return replace(Tile(2), rows=n).rows


def validator_fails(context, n):
    return Checked(n - 7).size


def live_objects_give_their_own_values(context, n):
    return CONFIG.align, CONFIG.total, CONFIG.describe(), Config(n, 2).total, Config(n).align


def tables_of_objects(context, n):
    chosen = STRATEGIES["shift" if n else "scale"]
    return chosen(n), chosen.factor, [each.describe() for each in STRATEGIES.values()]


def flags(context, n):
    value = Flags(0)
    if n:
        value |= Flags.BIAS | Flags.QUANT
    value &= ~Flags.BIAS
    return int(value), Flags.QUANT in value, bool(value & Flags.BIAS), Flags(n).value, value + 1


def enums_with_attributes(context, n):
    return Soc.largest().label, Soc["A2"].cores, len(Soc), [soc.name for soc in Soc]


def the_operators_own_definition(context, n):
    optional = [index for index, port in enumerate(op.inputs) if port.kind == "optional"]
    return len(op.outputs), optional, [attr.name for attr in op.attrs], op.type


def _caught(action):
    try:
        action()
    except (KeyError, ZeroDivisionError):
        return "key or zero"
    except LookupError:
        return "lookup"
    except BadSize:
        return "bad size"
    except ValueError:
        return "value"
    except TypeError:
        return "type"
    except AttributeError:
        return "attribute"
    except ge.GenTaskError as error:
        return f"status {error.status}"
    except Exception:
        return "other"
    return "nothing"


def _raise_bad_size():
    raise BadSize("bad")


def _raise_too_large(n):
    raise TooLarge(n)


def each_failure_has_its_class(context, n):
    def check():
        assert n < 0

    return (
        _caught(lambda: {1: 2}[n]),
        _caught(lambda: [1][n] // {1: 2}[n]),
        _caught(lambda: {1: 2}[n] // [1][n]),
        _caught(lambda: int("x" * n)),
        _caught(lambda: int(context.getenv("UNSET"))),
        _caught(lambda: context.get_input_shape(n).storage_shape),
        _caught(lambda: Soc["x" * n]),
        _caught(lambda: ge.DataType(n * 100)),
        _caught(lambda: max(range(n, 0))),
        _caught(lambda: next(iter(range(n, 0)))),
        _caught(lambda: Tile(n)),
        _caught(lambda: _raise_too_large(n)),
        _caught(_raise_bad_size),
        _caught(check),
        _caught(lambda: n),
    )


def else_and_finally(context, n):
    log = []
    for divisor in (n, 0):
        size = -1
        try:
            try:
                size = 14 // divisor
            except KeyError:
                log.append("never")
            else:
                log.append("else")
            finally:
                log.append("finally")
        except ArithmeticError:
            log.append("outer")
            continue
        log.append(str(size))
    with contextlib.suppress(IndexError):
        log.append(log[99])
    return log


def raised_again_fails(context, n):
    try:
        _raise_too_large(n)
    except ge.GenTaskError as error:
        if error.status == 1:
            raise ValueError(f"because {error}") from error
        raise


op = ge.Operator(
    "Sample",
    [ge.Input("x"), ge.Input("bias", kind="optional")],
    [ge.Output("y")],
    [ge.Attr("n", int, default=7)],
)


class Span:
    def __init__(self, start, stop):
        self.start, self.stop = start, stop

    def __bool__(self):
        return self.start < self.stop

    def __contains__(self, number):
        return self.start <= number < self.stop


def truth_and_membership(context, n):
    return bool(Span(n, n)), n in Span(0, 9), n not in Span(0, n)
