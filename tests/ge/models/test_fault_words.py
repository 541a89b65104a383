import pytest

from gentask import ge
from gentask.ge.layout import load_format
from gentask.ge.models import Mark, beside_layout, logged_numbers

PREFIX = "[ERROR] RUNTIME(77,python3):2026-01-02-03:04:05.678.901 [task.cc:814]77 GetArgsInfo:"


@pytest.mark.parametrize(
    "text",
    [
        "16 0 171",
        "0x10, 0, 0xab",
        "[0X10,(nil),0xAB]",
        "10\r\n00\r\nab\r\n",
        f"{PREFIX}[AIC_INFO] args(0 to 2) after execute:0x10, 0, 0xab.",
        f"{PREFIX}[FUSION_KERNEL_INFO] args(0 to 2) after execute:16, 0, 171.",
        "[AIC_INFO] args: 16, 0, 171",
        f"{PREFIX}[AIC_INFO] args(2 to 3) after execute:0xab, \n{PREFIX}other args: 5\n"
        f"{PREFIX}[AIC_INFO] args(0 to 2) after execute:0x10, 0, \n"
        f"{PREFIX}[AIC_INFO] after execute:args print end",
    ],
)
def test_numbers_are_read_as_logs_and_people_write_them(text):
    assert logged_numbers(text) == {0: 16, 1: 0, 2: 171}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (" ", "no numbers"),
        ("1, 2, 0xzz", "'0xzz' among the words is not a number"),
        (f"{PREFIX} the kernel hangs", "is not a number"),
        (str(2**64), "does not fit"),
        ("args(0 to 0) after execute:1\nargs(0 to 0) after execute:2", "word 0 is logged twice"),
        ("args(999999 to 999999) after execute:1", "the limit"),
    ],
)
def test_other_text_is_refused(text, message):
    with pytest.raises(ge.InputError, match=message):
        logged_numbers(text)


@pytest.mark.parametrize(
    ("text", "marks"),
    [
        ("7 64 0 99", [None, None, None, None]),
        ("8 0 64", [Mark.DIFFERS, Mark.NULL, Mark.DIFFERS]),
        ("0 64", [Mark.DIFFERS, None, Mark.NOT_LOGGED]),
    ],
)
def test_nulls_and_wrong_constants_are_marked(text, marks):
    op = ge.Operator("Op", [ge.Input("x"), ge.Input("bias", "optional")])
    layout = load_format(ge.Context(op, ge.Node(inputs={"bias": 0})), "{#7}{i0*}{i1*}")
    assert [row.mark for row in beside_layout(logged_numbers(text), layout)] == marks
