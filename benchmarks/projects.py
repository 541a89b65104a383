"""`gentask check` on whole repositories. It uses every core, so these figures are CPU times."""

from collections.abc import Iterator
from pathlib import Path

from measuring import EXAMPLE, HAND_WRITTEN, MOST_GROWTH, Compile, Figure, Usage, gentask, replaced


def figures(
    scratch: Path,
    baseline: Compile,
    ops_nn: Path | None = None,
    ops_transformer: Path | None = None,
) -> Iterator[Figure]:
    """A made-up tree takes the place of each checkout that is not given."""
    tenth = check(made_up(scratch / "tenth", 70), scratch / "tenth_cache")
    whole = check(made_up(scratch / "whole", 700), scratch / "whole_cache")
    work = "check, a tree of 700 operators (CPU)"
    yield Figure.ratio(work, whole.cpu_seconds, "a tenth", tenth.cpu_seconds, MOST_GROWTH)

    if ops_nn:
        whole = check(ops_nn, scratch / "ops_nn_cache")
    operators = whole.printed_lines
    work = f"check, each of {operators} operators in {'ops-nn' if ops_nn else 'that tree'} (CPU)"
    yield baseline.compared(work, whole.cpu_seconds / operators, 1 / 50)

    tree = ops_transformer or made_up(scratch / "callbacks", 4, has_callbacks=True)
    first, second = (check(tree, scratch / "callbacks_cache") for _ in range(2))
    work = f"second check, {'ops-transformer' if ops_transformer else '4 C++ callbacks'} (CPU)"
    yield Figure.ratio(work, second.cpu_seconds, "the first", first.cpu_seconds, 1 / 5)


def check(folder: Path, cache: Path) -> Usage:
    """It prints one line for each operator."""
    return gentask("check", folder, "--json", may_fail=True, GENTASK_CACHE=cache)


def made_up(folder: Path, count: int, *, has_callbacks: bool = False) -> Path:
    """Copies of AllGatherMatmul under other names, each with both prototypes and a kernel."""
    seed = folder / ".seed"
    gentask("generate", EXAMPLE, "-o", seed, "--layout", "ops-transformer", "--emit", "regop,opdef")
    texts = {path.relative_to(seed): path.read_text() for path in seed.glob("*/op_*/all_*")}
    names = "x1", "x2", "bias", "y", "gather_out", "workspace", "tiling"
    parameters = ", ".join(f"GM_ADDR {name}" for name in names)
    kernel = f"__global__ __aicore__ void all_gather_matmul({parameters}) {{}}"
    texts[Path("all_gather_matmul/op_kernel/all_gather_matmul.cpp")] = kernel
    if has_callbacks:
        texts[Path("all_gather_matmul/op_graph/gen_task.cpp")] = HAND_WRITTEN.read_text()
    for number in range(count):
        for path, text in texts.items():
            file = folder / replaced(str(path), "all_gather_matmul", f"op{number}")
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_text(text.replace("AllGatherMatmul", f"Op{number}"))
    return folder
