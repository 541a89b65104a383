"""A callback that never ends is stopped at its line."""

import queue
import signal
import time

import pytest

from gentask import ge
from gentask.ge import limits

from support import gentask

OP = ge.Operator("Sample", [ge.Input("x")], [ge.Output("y")])


def spins(context, tasks):
    while tasks:
        tasks[0].set_block_dim(4)


def sleeps(context, tasks):
    while tasks:
        time.sleep(60)


def catches_everything(context, tasks):
    while tasks:
        try:
            sleeps(context, tasks)
        except BaseException:
            continue


@pytest.mark.parametrize("callback", [spins, sleeps, catches_everything])
def test_a_loop_is_stopped_at_its_line(monkeypatch, callback):
    monkeypatch.setattr(limits, "CALLBACK_SECONDS", 0.1)
    with pytest.raises(ge.InputError, match="still running after") as caught:
        ge.run(OP.with_callbacks(None, callback))
    assert caught.value.location.file == __file__
    looping = spins if callback is spins else sleeps
    assert caught.value.location.line in {line for *_, line in looping.__code__.co_lines()}


def test_a_library_that_never_returns_is_stopped_too(monkeypatch):
    monkeypatch.setattr(limits, "CALLBACK_SECONDS", 0.1)
    with pytest.raises(ge.InputError, match="still running after"):
        ge.run(OP.with_callbacks(None, lambda context, tasks: queue.Queue().get()))


def test_anothers_timer_is_put_back():
    handler = signal.signal(signal.SIGALRM, signal.SIG_IGN)
    signal.setitimer(signal.ITIMER_REAL, 1000)
    try:
        ge.run(OP.with_callbacks(None, lambda context, tasks: None))
        assert signal.getsignal(signal.SIGALRM) == signal.SIG_IGN
        assert signal.getitimer(signal.ITIMER_REAL)[0] > 900
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)
        signal.signal(signal.SIGALRM, handler)


GROWS = """from gentask import ge
op = ge.Operator("Grow", [ge.Input("x")], [ge.Output("y")])
@op.calc_op_param
def grow(context):
    texts = ["x"]
    while texts: texts.append(texts[0] * 100_000)
"""


@pytest.mark.parametrize(
    "command", ["run", "check", "check --cases -", "explain", "simulate", "verify --cases -"]
)
def test_every_command_stops_a_loop_that_fills_the_memory(tmp_path, command):
    (tmp_path / "grow.py").write_text(GROWS)
    done = gentask(*command.split(), "grow.py", cwd=tmp_path, input="{}", timeout=120)
    assert done.returncode == 2
    assert done.stderr.startswith("error: grow.py:6: the callback is still running")
