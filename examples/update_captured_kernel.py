"""Capture a decode step once, then change its arguments for each token, as inference servers do.

Run it with `python examples/update_captured_kernel.py`.

The attention kernel takes the sequence length, which grows with each token. The model is launched
first, and stops at a gate in front of that kernel. Another stream writes the new arguments and
then opens the gate. So the kernels before the gate run while the host prepares the update.
"""

import numpy as np

from gentask import kernels
from gentask.kernels import EventFlag, EventRecord, EventReset, EventWait, KernelLaunch

TOKENS = 4


def append_value(cache, position):
    """Store the next token's value. Its arguments never change, so it needs no update."""
    cache[position[0]] = 10 * (position[0] + 1)
    position += 1


def attention(cache, out, length: int):
    """The mean of the first `length` values."""
    out[0] = cache[:length].mean()


def decode(tokens):
    """The attention result for each token."""
    device = kernels.Device("Ascend910B1")
    append, attend = (
        device.register_kernel(kernels.Kernel(body.__name__, kernels.KernelType.VECTOR, body=body))
        for body in (append_value, attention)
    )
    # A blocking copy is refused during a capture, so the buffers come first.
    cache = device.to_device(np.zeros(tokens))
    position = device.to_device(np.array([0]))
    out = device.to_device(np.zeros(1))
    main, updates = device.create_stream(name="main"), device.create_stream(name="updates")
    gate = device.create_event_with_flag(EventFlag.EXTERNAL)

    with main.capture() as model:
        main.submit(KernelLaunch(append, [cache, position]))
        # Without the reset, the gate would stay open, and later runs would use old arguments.
        main.submit(EventWait(gate), EventReset(gate))
        with main.task_group() as group:
            main.submit(KernelLaunch(attend, [cache, out, 1]))

    results = []
    for length in range(1, tokens + 1):
        model.execute_async(main)
        with updates.task_update(group):
            updates.submit(KernelLaunch(attend, [cache, out, length]))
        updates.submit(EventRecord(gate))
        main.synchronize()
        results.append(float(device.from_device(out)[0]))
    return results


if __name__ == "__main__":
    for token, mean in enumerate(decode(TOKENS), start=1):
        print(f"token {token}: {mean}")
