"""Running the tasks on every rank, and giving each body the parameters that it names."""

from collections.abc import Mapping, Sequence
from typing import Any

import attrs

from gentask.ge.api import Context, KernelLaunchInfo
from gentask.ge.errors import InputError
from gentask.ge.layout import LoadedTask, group_attributes, load_tasks
from gentask.kernels.dry_run import DryRun, Rank, failed_load
from gentask.kernels.ranks.binding import Binding
from gentask.kernels.ranks.hccl import Group, HcclContext
from gentask.kernels.ranks.server_parameters import server_parameters
from gentask.kernels.runtime import Body, Kernel, KernelType, run_body
from gentask.kernels.scheduling import Scheduler
from gentask.kernels.signatures import Signature, entry_arguments, options_of, tensor_arguments


def simulate_ranks(
    context: Context,
    tasks: Sequence[KernelLaunchInfo],
    tensors: Sequence[Mapping[str, Any]],
    *,
    kernel: Body | None = None,
    server: Body | None = None,
) -> list[DryRun]:
    """`simulate` on one device for each item of `tensors`, which holds arrays by port name.

    `kernel` is the body of the last kernel task and `server` that of each KFC task. A body
    gets the parameters that it names. They come from the words that the real code would read.
    """
    if isinstance(tensors, Mapping) or not tensors:
        raise InputError("tensors must be a list that has one dict of arrays for each rank")
    if context.node.is_dynamic:
        raise InputError("a dynamic graph ignores args formats, so no body can get words from one")
    loaded = load_tasks(context, tasks)
    if refused := failed_load(loaded):
        return [refused] * len(tensors)
    values = (context.raw.values[attribute] for attribute in group_attributes(context))
    groups = {value: Group(value, len(tensors)) for value in values}
    kernels = [task for task in loaded if task.kind.is_kernel and not task.kind.is_vector_copy]
    last_kernel = kernels[-1] if kernels else None
    scheduler = Scheduler()
    ranks = []
    for number, given in enumerate(tensors):
        contexts = {value: HcclContext(group, number) for value, group in groups.items()}
        binding = Binding(context, given, contexts)
        bodies = _Bodies(context, binding, last_kernel, kernel, server)
        ranks.append((Rank(scheduler, context, loaded, bodies), binding))
    scheduler.run()
    return [attrs.evolve(rank.report(), tensors=binding.tensors()) for rank, binding in ranks]


@attrs.frozen
class _Bodies:
    """Runs the body that belongs to a task, if there is one."""

    context: Context
    binding: Binding
    last_kernel: LoadedTask | None
    kernel: Body | None
    server: Body | None

    async def __call__(self, task: LoadedTask) -> None:
        if task.layout is None:
            return
        options = options_of(Signature(), self.context)
        if task.is_server and self.server:
            # A server has a word for every port, whatever the kernel was built with.
            options = attrs.evolve(options, input_placeholders=True, folded_lists=False)
            arguments = list(tensor_arguments(self.context, options))
            names = server_parameters(task.info.so_name, task.layout, arguments)
            kernel = Kernel("server", KernelType.AICPU, body=self.server, parameters=names)
        elif task is self.last_kernel and self.kernel:
            arguments = entry_arguments(self.context, options)
            names = tuple(argument.name for argument in arguments if argument.accepts)
            kernel = Kernel("kernel", body=self.kernel, parameters=names)
        else:
            return
        absent = [argument.name for argument in arguments if not argument.accepts]
        await run_body(kernel, self.binding.pack(task.layout), self.binding.memory, absent=absent)
