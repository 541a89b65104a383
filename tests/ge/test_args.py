import pytest
from hypothesis import given
from hypothesis import strategies as st

from gentask import ge
from gentask.codegen.text import camel_case, snake_case
from gentask.ge import (
    ArgDescInfo,
    ArgDescType,
    ArgsFormatSerializer,
    HiddenInputSubType,
    SlotKind,
    limits,
    raw,
)

from support import each_vector

PARAM_INVALID = 1343225857
NUMBERED = ("HIDDEN_INPUT", "INPUT_INSTANCE", "OUTPUT_INSTANCE")


def getters(arg):
    return {
        "type": f"k{camel_case(arg.type.name)}",
        "ir_index": arg.ir_index,
        "folded": arg.is_folded,
        "custom_value": arg.custom_value,
        "hidden_sub_type": f"k{camel_case(arg.hidden_input_sub_type.name)}",
    }


@each_vector("roundtrip")
def test_a_format_reads_as_in_ge(case):
    if case["parsed"] is None:
        with pytest.raises(ge.FormatError):
            ge.ArgsFormat.parse(case["text"])
        return
    parsed = ge.ArgsFormat.parse(case["text"])
    assert str(parsed) == case["internal"]
    assert [(s.kind.name, s.index, s.folded, s.value) for s in parsed] == [
        (s["addr_type"], s["ir_idx"], s["folded"], s["custom_value"] or 0) for s in case["parsed"]
    ]


@each_vector("roundtrip")
def test_the_raw_layer_loses_what_ge_loses(case):
    args = raw.deserialize(case["text"])
    assert [getters(arg) for arg in args] == case["public"]
    assert raw.serialize(args) == case["public_text"]


@each_vector("roundtrip")
def test_the_public_round_trip_loses_nothing_or_raises(case):
    slots = case["parsed"] or []
    numbers = [[s["ir_idx"] for s in slots if s["addr_type"] == kind] for kind in NUMBERED]
    renumbered = any(found != list(range(len(found))) for found in numbers)
    if (
        case["parsed"] is None
        or renumbered
        or "tilefwk" in case["text"]
        or "hcclsk" in case["text"]
    ):
        with pytest.raises(ge.GenTaskError):
            ArgsFormatSerializer.deserialize(case["text"])
        return
    args = ArgsFormatSerializer.deserialize(case["text"])
    assert ArgsFormatSerializer.serialize(args) == case["internal"]
    for arg, recorded, slot in zip(args, case["public"], slots, strict=True):
        index = -1 if slot["addr_type"] in NUMBERED else slot["ir_idx"]
        assert getters(arg) == recorded | {"ir_index": index}


def values(name, arguments):
    """The arguments of a recorded call, with GE's enum names as ours."""
    enum = HiddenInputSubType if "Hidden" in name else ArgDescType
    is_enum = name != "Deserialize"
    return [enum[snake_case(v[1:]).upper()] if is_enum and type(v) is str else v for v in arguments]


def make(build, new, cls, deserialize):
    if "new" in build:
        return new(*values("", build["new"]))
    name, *arguments = build["factory"]
    if name == "Deserialize":
        return deserialize(*arguments)[0]
    return getattr(cls, snake_case(name))(*values(name, arguments))


@each_vector("serialize")
def test_the_raw_layer_serializes_as_ge(case):
    args, statuses = [], []
    for build in case["build"]:
        arg = make(build, raw.Arg.new, raw.Arg, raw.deserialize)
        statuses.append([])
        for name, *arguments in build["calls"]:
            result = getattr(arg, snake_case(name))(*values(name, arguments))
            status, arg = result if isinstance(result, tuple) else (None, result)
            statuses[-1].append(status)
        args.append(arg)
    assert statuses == case["statuses"]
    assert [getters(arg) for arg in args] == case["getters"]
    assert raw.serialize(args) == case["text"]


def deserialize_with_losses(text):
    """The public API, made to start from what GE's Deserialize gives."""
    arg = ArgDescInfo(ArgDescType.END)
    arg._raw = raw.deserialize(text)[0]
    return [arg]


@each_vector("serialize")
def test_the_public_api_serializes_as_ge_or_raises(case):
    args, is_lost = [], False
    for build, statuses, recorded in zip(
        case["build"], case["statuses"], case["getters"], strict=True
    ):
        arg = make(build, ArgDescInfo, ArgDescInfo, deserialize_with_losses)
        for (name, *arguments), status in zip(build["calls"], statuses, strict=True):
            try:
                getattr(arg, snake_case(name))(*values(name, arguments))
                assert not status
            except ge.GenTaskError as error:
                assert error.status == status == PARAM_INVALID
        assert getters(arg) == recorded
        is_lost |= recorded["type"] == "kEnd" and "new" in build
        is_lost |= (recorded["type"], recorded["hidden_sub_type"]) == ("kHiddenInput", "kEnd")
        args.append(arg)
    if is_lost:
        with pytest.raises(ge.GenTaskError):
            ArgsFormatSerializer.serialize(args)
    else:
        assert ArgsFormatSerializer.serialize(args) == case["text"]


indices = st.integers(0, 2**31 - 1)
tokens = st.one_of(
    st.builds(
        "{}{}{}".format,
        st.sampled_from(["i", "o", "ws", "i_desc", "o_desc"]),
        indices,
        st.sampled_from(["", "*"]),
    ),
    st.builds("#{}{}".format, st.sampled_from(["", ".32b"]), st.integers(0, 2**64 - 1)),
    st.builds("event_addr{}*".format, indices),
    st.sampled_from(
        ["", ".32b", "t", "i*", "ws*", "ffts_addr", "*op_type", "tiling_context.block_dim"]
    ),
)


@given(st.lists(tokens), st.integers(0, 3))
def test_round_trips_keep_the_text(chosen, contexts):
    text = "".join(
        f"{{{token}}}" for token in [*(f"hi.hcom{n}*" for n in range(contexts)), *chosen]
    )
    assert str(ge.ArgsFormat.parse(text)) == text
    assert ArgsFormatSerializer.serialize(ArgsFormatSerializer.deserialize(text)) == text


@given(
    st.lists(st.sampled_from([*"{}{}*-+ .019", *(kind.value for kind in SlotKind), "}{", ".hcom"]))
)
def test_any_text_is_refused_or_prints_stably(pieces):
    try:
        printed = str(ge.ArgsFormat.parse("{" + "".join(pieces) + "}"))
    except ge.FormatError as error:
        assert 0 <= error.offset < len(error.text)
    else:
        assert str(ge.ArgsFormat.parse(printed)) == printed


def test_a_bad_format_is_shown_with_a_caret():
    with pytest.raises(ge.FormatError) as raised:
        ge.ArgsFormat.parse("{i0*}{nope}{t}")
    assert str(raised.value).splitlines() == [
        "bad args format at character 6: unknown token 'nope'",
        "    {i0*}{nope}{t}",
        "         ^^^^^^",
    ]


def test_a_format_past_the_limit_is_refused():
    with pytest.raises(ge.FormatError, match="over the limit"):
        ArgsFormatSerializer.deserialize("{t}" * limits.FORMAT_CHARACTERS)


@pytest.mark.parametrize("value", [-1, 2**64, 1.0, None])
def test_a_custom_value_must_fit_its_word(value):
    with pytest.raises(ge.GenTaskError, match="custom value"):
        ArgDescInfo.create_custom_value(value)


@pytest.mark.parametrize(
    ("text", "number"),
    [
        ("1x", 1),
        (" \t+1", 1),
        ("x1", 0),
        ("", 0),
        (None, 0),
        ("-7.5", -7),
        ("4294967297", 1),
        ("0" * 50 + "3", 3),
    ],
)
def test_atoi_reads_as_c_does(text, number):
    assert ge.atoi(text) == number
