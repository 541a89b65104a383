from hypothesis import given
from hypothesis import strategies as st

from gentask import ge, kernels
from gentask.checks.reports import check_case
from gentask.ge.cases import guess_case, load_text
from gentask.ge.layout import explain

OP = ge.Operator(
    "Sample",
    inputs=[ge.Input("xs", kind="dynamic"), ge.Input("bias", kind="optional")],
    outputs=[ge.Output("y"), ge.Output("zs", kind="dynamic")],
    attrs=[ge.Attr("group", str), ge.Attr("group_tp", str, default="")],
)
KEYWORDS = [*(kind.value for kind in ge.SlotKind), "hi.hcom", "hi.tilefwk", "#.32b", "#3089"]
TAILS = ["", "*", "0", "0*", "1*", "2", "-1", "-1*", "4294967295", "2147483648*", ".block_dim"]

tokens = st.builds("{{{}{}}}".format, st.sampled_from(KEYWORDS), st.sampled_from(TAILS))
sound = st.sampled_from(["{#3089}", "{hi.hcom0*}", "{i0*}", "{i_desc0}", "{o*}", "{ws*}", "{t}"])
formats = st.lists(sound | sound | tokens, max_size=6).map("".join)
streams = st.sampled_from([0, 1, 2, 2**32 - 1])
groups = st.sampled_from(["group", "group_tp", "", "other"])


def tasks_of(kinds, **keys):
    return st.fixed_dictionaries({"kind": st.sampled_from(kinds), "stream_id": streams, **keys})


cores = tasks_of(["aicore", "aicore_with_handle"], args_format=formats)
libraries = st.sampled_from(["libccl_kernel.so", "libmine.so"])
servers = tasks_of(
    ["aicpu_kfc"], args_format=formats, so_name=libraries, kernel_name=st.just("Run")
)
notifies = tasks_of(["hcom_wait", "hcom_record"], group_name=groups)
ccus = tasks_of(["ccu"], groups=st.lists(groups, max_size=2))
parts = st.lists(cores | ccus | notifies, max_size=3)
tasks = (
    cores | servers | notifies | ccus | tasks_of(["fusion"], args_format=formats, sub_tasks=parts)
)
nodes = st.builds(
    ge.Node,
    inputs=st.fixed_dictionaries({"xs": st.integers(0, 2), "bias": st.integers(0, 1)}),
    outputs=st.fixed_dictionaries({"zs": st.integers(0, 2)}),
    workspaces=st.lists(st.sampled_from([0, 8]), max_size=2),
    attached_streams=st.none() | st.lists(st.integers(-1, 2), max_size=2),
    dynamic_graph=st.sampled_from([False, False, False, True]),
    tasks=st.none() | st.lists(cores, max_size=2),
)


@given(nodes, st.lists(tasks, max_size=5))
def test_any_task_list_gets_findings_that_name_its_own_tasks(node, given_tasks):
    for finding in check_case(ge.Case.of(OP, node, tasks=given_tasks)).findings:
        assert (
            finding.task_index is None
            or given_tasks[finding.task_index]["kind"] == finding.task_kind
        )


VALIDITY = {"format-syntax", "load-fails", "fusion-shape", "descriptor", "tiling-offset"}


@given(nodes, st.lists(tasks, min_size=1, max_size=4))
def test_check_and_simulate_agree_on_what_is_valid(node, given_tasks):
    case = ge.Case.of(OP, node, tasks=given_tasks)
    errors = {f.rule for f in check_case(case).findings if f.severity == "error"}
    if kernels.simulate_case(case).outcome == "completed":
        assert errors.isdisjoint(VALIDITY)
    else:
        assert errors


@given(formats)
def test_any_bare_format_is_explained_word_by_word_or_refused_with_a_reason(text):
    try:
        load = load_text(guess_case(text))
    except ge.InputError as error:
        assert "over the limit" in str(error)
        return
    if load.layout:
        assert len(explain(load.layout).splitlines()) > len(load.layout.words)
    else:
        assert str(load.error)
