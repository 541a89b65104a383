"""AllGatherMatmul's generated tasks on two simulated ranks: `python examples/two_ranks.py`.

The bodies get their tensors from the words that the tasks load, so they compute numpy's answer
only if the callback lays those words out right.
"""

from pathlib import Path

from gentask import ge, kernels

RANKS = 2
SIZE = 4


async def server(mc2_context_0, x1, gather_out):
    """On the AI CPU: stack every rank's x1, then tell the kernel."""
    for rank, part in enumerate(await mc2_context_0.all_gather(x1)):
        gather_out[rank * SIZE : (rank + 1) * SIZE] = part
    mc2_context_0.post("gathered")


async def kernel(mc2_context_0, x1, x2, bias, y, gather_out):
    """On the AI Core: multiply this rank's rows while the others' are on their way."""
    own = mc2_context_0.rank
    y[own * SIZE : (own + 1) * SIZE] = x1 @ x2 + bias
    await mc2_context_0.receive("gathered")
    for rank in range(RANKS):
        if rank != own:
            rows = slice(rank * SIZE, (rank + 1) * SIZE)
            y[rows] = gather_out[rows] @ x2 + bias


def matches_numpy(result: ge.Result) -> bool:
    import numpy as np  # here, so that `gentask check examples` does not need it

    random = np.random.default_rng(0)
    tensors = [
        {
            "x1": random.random((SIZE, SIZE)),
            "x2": random.random((SIZE, SIZE)),
            "bias": random.random(SIZE),
            "y": np.zeros((RANKS * SIZE, SIZE)),
            "gather_out": np.zeros((RANKS * SIZE, SIZE)),
        }
        for _ in range(RANKS)
    ]
    runs = kernels.simulate_ranks(
        result.context, result.tasks, tensors, kernel=kernel, server=server
    )
    print(runs[0])
    gathered = np.concatenate([given["x1"] for given in tensors])
    return all(
        np.allclose(run.tensors["y"], gathered @ given["x2"] + given["bias"])
        for run, given in zip(runs, tensors, strict=True)
    )


def main() -> None:
    (op,) = ge.load_operators(Path(__file__).with_name("all_gather_matmul.py"))
    result = ge.run(op)
    print(f"as generated, y equals numpy's answer: {matches_numpy(result)}\n")

    core = result.tasks[-1]
    core.set_args_format(core.args_format.replace("{i0*}{i1*}", "{i1*}{i0*}"))
    print(f"with x1 and x2 swapped, y equals numpy's answer: {matches_numpy(result)}")


if __name__ == "__main__":
    main()
