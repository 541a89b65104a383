"""Calls of any callable object: a registered callback, or the function inside a `partial`."""

from collections.abc import Callable
from typing import Any

from gentask import ge


def calc_op_param(context: ge.Context, callback: Callable[..., object]) -> object:
    return callback(context)


def generate_task(
    context: ge.Context, tasks: list[ge.KernelLaunchInfo], callback: Callable[..., object]
) -> object:
    return callback(context, tasks)


def partial(function: Any, /, *first: Any, **named: Any) -> Any:
    return lambda *others, **more: function(*first, *others, **named, **more)
