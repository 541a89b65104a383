"""A habit from GE's C++ is told what to write, whether the callback is run or translated."""

import pytest

from gentask import codegen, ge

SOURCE = """\
from gentask import ge
from gentask.ge import ArgDescInfo, ArgDescType, ArgsFormatSerializer, KernelLaunchInfo

op = ge.Operator("Scale", [ge.Input("x")], [ge.Output("y")], [ge.Attr("factor", int)])


@op.generate_task
def generate(context: ge.Context, tasks: list[KernelLaunchInfo]) -> None:
    task = tasks[-1]
    {line}
"""
HABITS = {
    "KernelLaunchInfo.load_from_data(context, tasks[-1])": "write `task = tasks[-1]`",
    "tasks[-1] = task.serialize()": "without serialize()",
    "tasks.append(task.serialize())": "without serialize()",
    "tasks.insert(0, task.serialize())": "without serialize()",
    "task.serialize().set_stream_id(1)": "without serialize()",
    "KernelLaunchInfo.create_fusion_task(context, [task.serialize()])": "without serialize()",
    "task.SetStreamId(1)": "write `set_stream_id`",
    "KernelLaunchInfo.CreateHcomWaitTask(context)": "write `create_hcom_wait_task`",
    "ArgsFormatSerializer.Deserialize('{t}')": "write `deserialize`",
    "task.GetStreamId()": "`stream_id` is a property",
    "context.get_compute_node_info()": "`compute_node_info` is a property",
    "ArgDescInfo(ArgDescType.TILING).IsFolded()": "`is_folded` is a property",
    "context.compute_node_info.GetAttrs()": "write `context.attrs`",
    "context.stream_id()": "is a property",
    "tasks[-1].args_format()": "is a property",
    "context.compute_node_info()": "is a property",
    "context.get_int_attr_val('factor', 0)": "no out-parameter",
    "return 0": "write a plain `return`",
    "return ge.GRAPH_SUCCESS": "no status",
    "return GRAPH_FAILED": "raise ge.GenTaskError",
    "ArgDescInfo(ArgDescType.kIrInput, 0)": "write `ArgDescType.IR_INPUT`",
    "ArgDescInfo.create_hidden_input(kHcom)": "write `ge.HiddenInputSubType.HCOM`",
    "kind = ge.DataType.DT_FLOAT16": "write `DataType.FLOAT16`",
    "kind = ge.DT_FLOAT16": "write `ge.DataType.FLOAT16`",
    "kind = ge.FORMAT_ND": "write `ge.Format.ND`",
    "assert task.args_format != nullptr": "write `None`",
    "tasks.emplace_back(task)": "write `x.append(item)`",
    "task.set_block_dim(tasks.size())": "write `len(x)`",
    "ArgsFormatSerializer.serialize([]).GetString()": "plain `str` already",
    "word = ge.HcclCommParamDesc().custom_value": "`pack()`",
}
# These translate, to C++ that fails as the Python does.
STATUS_TESTS = {
    "assert task.set_block_dim(1) == 0": "no status",
    "if task.set_block_dim(1) != 0:\n        raise ge.GenTaskError('no')": "no status",
}


@pytest.fixture
def load(tmp_path):
    def operator_with(line):
        (source := tmp_path / "scale.py").write_text(SOURCE.format(line=line))
        return ge.load_operators(source)[0]

    return operator_with


@pytest.mark.parametrize(("line", "advice"), (HABITS | STATUS_TESTS).items())
def test_a_run_says_what_to_write(load, line, advice):
    assert advice in str(ge.run(load(line)).failure)


@pytest.mark.parametrize(("line", "advice"), HABITS.items())
def test_the_translator_says_the_same(load, line, advice):
    op = load(line)
    with pytest.raises(ge.InputError) as caught:
        codegen.translate(op)
    assert advice in str(caught.value)


@pytest.mark.parametrize(
    ("line", "advice"),
    [
        ("KIND = ge.ArgDescType.kTiling", "write `ArgDescType.TILING`"),
        ("from gentask.ge import ExeResGenerationContext", "write `ge.Context`"),
        ("op.CalcOpParam(print)", "write `calc_op_param`"),
    ],
)
def test_loading_a_file_says_what_to_write(load, line, advice):
    with pytest.raises(ge.InputError) as caught:
        load(f"pass\n{line}")
    assert advice in str(caught.value)


@pytest.mark.parametrize(
    "line",
    [
        "print(status)",
        "task.unheard_of",
        "{}.size()",
        "task.set_stream_id()",
        "context.get_int_attr_val()",
        "task.stream_id + context.node_name",
        "own = ge.Node(); own.name()",
        "assert task.stream_id == 9",
        "if task.block_dim != 0:\n        raise ge.GenTaskError('no')",
    ],
)
def test_other_mistakes_get_no_advice(load, line):
    failure = ge.run(load(line)).failure
    assert failure.reason.endswith(str(failure.exception))
