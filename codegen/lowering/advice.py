"""What to write in place of a library function that does not translate."""

_LOG = "Use logging.info(...), which reaches CANN's log."
_AT_THE_TOP = "Call it at the top of the module, and keep the result in a constant."
_MASK = "Limit an int with a mask, as in x & 0xFFFFFFFF, or use struct or @ge.bitfields."
_SAME_EACH_BUILD = "A build must give the same tasks each time. Use context.op_id or an attribute."
# A key is either `package.function` or a whole package. The first form is tried first.
_INSTEAD = {
    "builtins.print": _LOG,
    "builtins.open": "Read the file at the top of the module, into a constant.",
    "builtins.type": "Use isinstance(...).",
    "builtins.hash": "Use zlib.crc32(text.encode()), which is the same in every process.",
    "builtins.bytes": "Use struct.pack(...), number.to_bytes(...) or text.encode().",
    "os.getenv": "Use context.getenv(name).",
    "math.log10": "Use len(str(n)) to count digits, or math.log(x, 10).",
    "warnings": "Use logging.warning(...), which reaches CANN's log.",
    "logging": "Call debug, info, warning or error. CANN's own settings choose the level.",
    "sys": 'Fail with raise ge.GenTaskError("why").',
    "numpy": "Use math.prod, math.ceil, sum, min or max; for a float's bits, ge.float_bits.",
    "statistics": "Write it out, as in sum(values) / len(values).",
    "fractions": "Keep the numerator and the denominator in two ints.",
    "ctypes": _MASK,
    "hashlib": "Use zlib.crc32(text.encode()).",
    "fnmatch": "Use startswith, endswith or re.fullmatch.",
    "json": f"{_AT_THE_TOP} Or take the text apart with split and partition.",
    "posixpath": "Only basename, dirname, splitext and join translate.",
    "heapq": "Use sorted(...) and a slice, or min(...).",
    "random": _SAME_EACH_BUILD,
    "time": _SAME_EACH_BUILD,
    "uuid": _SAME_EACH_BUILD,
}


def instead_of(function: object) -> str:
    module = str(getattr(function, "__module__", None) or type(function).__module__)
    package = module.partition(".")[0].lstrip("_")
    return (
        _INSTEAD.get(f"{package}.{getattr(function, '__name__', '')}")
        or _INSTEAD.get(package)
        or "Write it as a plain function, or declare a C++ one with @ge.extern."
    )
