"""Names and values that are likely to go wrong in C++."""

NAMES = """a b x new default errno int_ template this auto stdin linux EOF NULL OP _x __y__ x_2 item
items value values first operand line ge_ std gentask Int Str List Range Concat None_ kBig 变量 é
signed union typename not_eq assert_ unix result broken index delete operator Bits_ move""".split()  # noqa: SIM905
EDGES = [2**31 - 1, 2**31, -(2**31), 2**32, 2**63 - 1, 2**63, -(2**63), 2**64 - 1, 255, -128, 64]
TEXTS = [
    "",
    "a",
    "ab",
    "aab",
    "é",
    "组a",
    "??/",
    '"',
    "\\",
    "\n",
    "\x7f1",
    "%s",
    "*/",
    "😀",
    " 12x",
    "-3",
    "{}",
    " A b\t",
    "1_0",
    "2.5e1",
    "a=b=",
]  # fmt: skip
FORMATS = [
    "{i0*}{ws1*}",
    "{#.32b7}{event_addr3*}",
    "{hi.hcom0*}{o_desc2}",
    "{t",
    "{hi.hcom1*}",
    "{#5}",
]

FLOATS = [0.5, 1.25, -2.5, 0.1, 3.0, 1 / 3, -0.0, 1e-7, 1e16, 2.0**53, 1e308, 5e-324, 2.675]
INT_SPECS = ["#06x", "03", "+d", ">7", "*^9", ",", "_b", "012,", "#o", " 5d", "<4X", ".1f"]
FLOAT_SPECS = ["", ".2f", "9.3e", "g", ".3", "+08.1f", ".0%", ",.1f", "<8", "G"]
TEXT_SPECS = ["", ">5", "é<4", "^6", ".1", "4.2s"]
