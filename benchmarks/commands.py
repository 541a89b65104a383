"""The everyday commands, against compiling one hand-written C++ file."""

import compileall
import io
import shutil
import subprocess
import tarfile
from collections.abc import Iterator
from pathlib import Path

from measuring import EXAMPLE, MC2, ROOT, Compile, Figure, gentask, replaced

FIRST_RELEASE = "8e7fd98"
FOLDERS = ("ge", "kernels", "codegen", "templates", "checks", "cli")


def figures(scratch: Path, baseline: Compile) -> Iterator[Figure]:
    release = first_release(scratch / "release")
    # The two take turns, so that both meet the same noise.
    turns = [
        (gentask("check", EXAMPLE), gentask("check", EXAMPLE, PYTHONPATH=release)) for _ in range(9)
    ]
    now, released = (min(usages).seconds for usages in zip(*turns, strict=True))
    yield baseline.compared("check, 1 operator", now, 0.3)
    yield Figure.ratio("check, 1 operator", now, "release 0.1.0", released, 1.5)
    yield baseline.compared("check, 26 operators", gentask("check", MC2, runs=3).seconds, 2.5)

    fresh = min(gentask("generate", MC2, "-o", scratch / f"output{n}") for n in range(3))
    yield baseline.compared("generate, 26 operators", fresh.seconds, 5 / 6)

    source, cache = shutil.copytree(MC2, scratch / "edited"), scratch / "verify_cache"
    cold = gentask("verify", source, GENTASK_CACHE=cache)
    yield baseline.compared("verify, 26 operators, empty cache", cold.seconds, 50)
    file = source / "moe_distribute_dispatch_v2.py"
    file.write_text(replaced(file.read_text(), "fullmesh_v2", "fullmesh_v3"))
    warm = gentask("verify", source, GENTASK_CACHE=cache)
    yield baseline.compared("verify, after editing 1 of them", warm.seconds, 25 / 6)


def first_release(folder: Path) -> Path:
    """Fill a folder for $PYTHONPATH with the first release of gentask, from Git's history."""
    command = ["git", "archive", "--prefix=gentask/", FIRST_RELEASE, *FOLDERS]
    archive = subprocess.run(command, cwd=ROOT, capture_output=True, check=True).stdout
    with tarfile.open(fileobj=io.BytesIO(archive)) as files:
        files.extractall(folder, filter="data")
    compileall.compile_dir(folder, quiet=1)
    return folder
