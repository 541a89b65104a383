import pytest
from hypothesis import given
from hypothesis import strategies as st

from gentask import ge

from support import each_vector


def record(fields):
    members = {
        name or f"_gap{index}": ge.bits(width, signed=signed) if name else ge.padding(width)
        for index, (name, width, signed) in enumerate(fields)
    }
    return ge.bitfields(type("Record", (), members))


def allowed(width, signed):
    return range(-(2 ** (width - 1)), 2 ** (width - 1)) if signed else range(2**width)


@each_vector("bitfields")
def test_packs_as_gcc_does_but_never_wraps(case):
    cls, values = record(case["fields"]), case["values"]
    too_wide = [n for n, *form in case["fields"] if n in values and values[n] not in allowed(*form)]
    if too_wide:
        with pytest.raises(ge.GenTaskError, match=f"Record.{too_wide[0]} is"):
            cls(**values)
    else:
        assert cls(**values).pack() == case["packed"]
        assert cls.unpack(case["packed"]) == cls(**values)
    assert cls.unpack(case["packed"]).pack() == case["packed"]


@given(
    st.lists(st.tuples(st.integers(1, 16), st.booleans()), min_size=1, max_size=4),
    st.integers(0, 2**64 - 1),
)
def test_unpack_then_pack_keeps_the_fields_bits(forms, word):
    cls = record([(f"f{index}", *form) for index, form in enumerate(forms)])
    assert cls.unpack(word).pack() == word % 2 ** sum(width for width, _ in forms)


def test_fields_can_be_set_one_by_one_and_are_checked():
    desc = ge.HcclCommParamDesc()
    desc.version, desc.group_num, desc.tiling_off = 1, True, 8
    assert desc.pack() == 4113
    with pytest.raises(ge.GenTaskError, match=r"tiling_off is 128, outside 0\.\.127"):
        desc.tiling_off = 128


@pytest.mark.parametrize(
    ("fields", "reason"),
    [
        ([("a", 64, False), ("b", 1, False)], "take 65 bits"),
        ([("a", 0, False)], "1 to 64 bits"),
        ([(None, 3, False)], "no fields"),
        ([("pack", 3, False)], "cannot have a member called 'pack'"),
    ],
)
def test_a_bad_declaration_says_why(fields, reason):
    with pytest.raises(ge.InputError, match=reason):
        record(fields)
