"""Times cudawhy against the tools that answer a part of the same question."""

import os
import tempfile
from functools import partial
from pathlib import Path

import doctors
from timing import evict, race

from support import packages, real

# Two with a few libraries, and one with dozens. Debian has them all where `make bench` can run.
PLAIN_PROGRAMS = ["/usr/bin/make", "/usr/bin/ls", "/usr/bin/cmake"]


def race_doctors(cudawhy: str) -> bool:
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # the peers get their compiled modules
    torch: Path = packages.venv("torch-2.5.1", "3.11", "torch==2.5.1", "numpy")
    # With a driver and a GPU given, every rule runs and the device code is read.
    ours = [cudawhy, "check", str(torch), *real.HEALTHY_HOST]
    collect_env = [f"{torch}/bin/python", "-m", "torch.utils.collect_env"]
    results = [race("check, against collect_env", ours, collect_env, 50)]
    with tempfile.TemporaryDirectory() as home:
        doctors.write_nvidia_smi(Path(home), "550.54.14", "12.4", "NVIDIA GeForce RTX 3080", "8.6")
        for name in doctors.ARGUMENTS:
            peer = doctors.command(name, torch, Path(home))
            results.append(race(f"check, against {name}", ours, peer, 1, rounds=3))
    cold = partial(evict, torch, (torch / "bin/python").resolve().parents[1])
    results.append(race("cold check, against collect_env", ours, collect_env, 1, 1, 3, cold))
    return all(results)


def race_libtree(cudawhy: str) -> bool:
    """By default libtree leaves out the C library and its like; -vv makes it resolve them all."""
    results: list[bool] = []
    for program in PLAIN_PROGRAMS:
        for flags, least in ((["-p", "-vv"], 1), ([], None)):
            peer = ["libtree", *flags, program]
            ours = [cudawhy, "check", program]
            results.append(race(f"check, against {' '.join(peer)}", ours, peer, least, 1, 301))
    return all(results)


def race_cuobjdump(cudawhy: str) -> bool:
    library: Path = packages.conda_package("libtorch=2.10.0=cuda129*") / "lib/libtorch_cuda.so"
    cuobjdump: Path = packages.conda_package("cuda-cuobjdump=12.9") / "bin/cuobjdump"
    ours, peer = (
        [cudawhy, "inspect", str(library)],
        [str(cuobjdump), "-lelf", "-lptx", str(library)],
    )
    title = f"inspect of {library.stat().st_size / 1e9:.1f} GB, against cuobjdump"
    warm = race(title, ours, peer, 300, rounds=3)
    return race(f"cold {title}", ours, peer, 1, 3, 1, partial(evict, library)) and warm
