"""Files that are no whole model. `GENTASK_FUZZ_SECONDS` makes the fuzzing run that long."""

import itertools
import os
import random
import re
import struct
import time

import pytest

from gentask import ge
from gentask.checks.models import ModelCheck

import model_files as om
from model_files import field, op_def, task, tensor
from support import VECTORS

MODELS = sorted((VECTORS / "models").glob("*.om"))
RIGHT = (VECTORS / "models" / "right.om").read_bytes()


def patched(offset, layout, value):
    data = bytearray(RIGHT)
    struct.pack_into(layout, data, offset, value)
    return bytes(data)


def model_of(ops=(), tasks=(), **keys):
    return b"".join(om.container(om.table([om.graph("g", ops)], tasks, **keys)))


def nested(depth):
    parts = [RIGHT]
    for _ in range(depth):
        parts = om.container([(om.BUNDLED, parts)], model_type=5)
    return b"".join(parts)


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (b"", "offset 0: the file is empty"),
        (RIGHT[:2], "offset 0: the header takes 256 bytes, but the file has only 2 left"),
        (RIGHT[:3000], "offset 256: the model's body takes 5322 bytes, but .* only 2744 left"),
        (RIGHT + b"\r\n", "offset 5578: 2 bytes follow"),
        (patched(80, "B", 1), "the model is encrypted"),
        (random.Random(1).randbytes(999), "it is encrypted, damaged, or not a model"),
        (patched(256, "<I", 2**32 - 1), "offset 256: a partition table has 4294967295 entries"),
        (patched(280, "<Q", 2**63), "takes 9223372036854775808 bytes"),
        (patched(156, "<I", 2**32 - 1), "offset 5578: a partition table takes 8 bytes"),
        (model_of([b"\x0a\x7f"]), r"offset 3\d\d: a node is not valid protobuf"),
        (model_of(tasks=[b"\xff"]), "a task is not valid protobuf"),
        (model_of(tasks=[task(7)]), "a task is for node 7, which no graph has"),
        (model_of([op_def("n", "Op", 1, attrs={"\0\x09": 1})]), "number 8 of a list of 0 names"),
        (model_of(more=[(om.TILING, [om.tiling([1])[:-1]])]), "the tiling data takes 75 bytes"),
        (model_of(more=[(om.MODEL_DEF, [b""])]), "exactly one MODEL_DEF"),
        (b"".join(om.container([(0, [b"\x3a" + om.varint(2**60)])])), "a graph takes 115"),
        (nested(9), "more than 4 deep"),
        (
            model_of([op_def("deep", "Op", 1, [tensor([1] * 26)])], [task(1)]),
            r"the node 'deep', at offset \d+: node.shapes",
        ),
        (
            model_of([op_def("wide", "Op", 1, [field(2, 1)] * 4097)], [task(1)]),
            "the node 'wide', .* the limit is 4096",
        ),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_the_error_has_the_place_and_the_cause(tmp_path, data, message):
    path = om.save(tmp_path / "bad.om", [data])
    with pytest.raises(ge.InputError, match=f"^{re.escape(str(path))}: .*{message}"):
        list(ModelCheck.of(ge.read_model(path)).verdicts())


def test_a_huge_task_is_refused_unread(tmp_path):
    partitions = [(0, [b""]), (om.TASK_INFO, om.long_field(10, [om.Hole(1 << 32)]))]
    with pytest.raises(ge.InputError, match="4294967296 bytes; the limit is 16 MiB"):
        ge.read_model(om.save(tmp_path / "huge.om", om.container(partitions)))


def test_a_small_file_cannot_stand_for_huge_attributes(tmp_path):
    op = op_def("n", "Op", 1, attrs={"\0\x01": [0] * 9999})
    dictionary = {
        "attr_name_enum": ["_ir_attr_names"],
        "attr_value_enum": ["x" * 500_000],
        "attrs_use_string_value": [True],
    }
    with pytest.raises(ge.InputError, match="more than 64 MiB"):
        ge.read_model(om.save_model(tmp_path / "m.om", [op], [task(1)], attrs=dictionary)).case("n")


def mutated(data, chance):
    """Most changes keep the length, since the header's would refuse any other at once."""
    data = bytearray(data)
    for _ in range(chance.choice([1, 1, 1, 2, 3, 8])):
        at = chance.randrange(chance.choice([400, len(data), len(data), len(data)]))
        if chance.random() < 0.3:  # the tasks stand last
            at = len(data) - 1 - chance.randrange(min(900, len(data)))
        other = chance.randrange(len(data))
        choices = [
            bytes([data[at] ^ 1 << chance.randrange(8)]),
            bytes([chance.choice([0, 1, 2, 0x7F, 0x80, 0xFF, *b"{}*#0i"])]),
            chance.choice([b"\xff" * 9 + b"\x01", b"\xff" * 4, bytes(8)]),
            data[other : other + chance.randrange(1, 64)],
        ]
        (new,) = chance.choices(choices, weights=[4, 4, 1, 1])
        data[at : at + len(new)] = new[: len(data) - at]
    return data[: chance.randrange(len(data))] if chance.random() < 0.02 else data


def test_fuzzing_gives_only_our_own_errors(tmp_path):
    seconds = float(os.environ.get("GENTASK_FUZZ_SECONDS", 0))
    plain = om.large_model(2, 16)
    flow = [(0, [b""]), (om.FLOW_SUBMODEL, om.long_field(3, plain))]
    own = om.save(tmp_path / "flow.om", om.container(flow, model_type=3))
    seeds = [file.read_bytes() for file in (*MODELS, own)]
    path, end, opened, slowest = tmp_path / "fuzzed.om", time.monotonic() + seconds, 0, 0
    for number in itertools.count():
        if number >= 120 and time.monotonic() > end:
            break
        chance, start = random.Random(number), time.process_time()
        path.write_bytes(mutated(chance.choice(seeds), chance))
        try:
            for verdict, _ in ModelCheck.of(ge.read_model(path)).verdicts():
                verdict.case.to_line({})
            opened += 1
        except ge.InputError as error:
            assert error.location.file == str(path), number
        slowest = max(slowest, time.process_time() - start)
    print(f"{number} files, of which {opened} opened; the slowest took {slowest:.2f} s")
    assert 0 < opened < number
