"""Times checks of real environments, and long logs, against what a user would run instead."""

import os
import random
import subprocess
import tempfile
from pathlib import Path
from typing import IO

from timing import peak_megabytes, race

from support import packages, real

MOST_MEGABYTES = 32
LOG_LINES = {
    "a training log": "2026-03-01 12:00:00,{0} INFO step {0} loss={1:.4f} lr=3e-04 tokens/s=9120\n",
    "one that names CUDA in each line": "[rank3]: step {0} on cuda:3 loss {1:.5f} batch {2:x}\n",
    "one error, repeated": "{1:.6f} [rank{0}]: CUDA error: no kernel image is available\n",
}


def write_log(file: IO[bytes], line: str) -> None:
    """A gigabyte of such lines, with one error in the middle."""
    seeded = random.Random(1)
    lines = (line.format(n, seeded.random(), seeded.getrandbits(64)) for n in range(100_000))
    block = "".join(lines).encode()
    count = 10**9 // len(block)
    for n in range(count):
        file.write(block + (b"libcudnn.so.8: cannot open shared object file\n" * (n == count // 2)))
    file.flush()
    os.fsync(file.fileno())


def race_logs(cudawhy: str) -> bool:
    results: list[bool] = []
    for title, line in LOG_LINES.items():
        with tempfile.NamedTemporaryFile() as file:
            write_log(file.file, line)
            ours = [cudawhy, "explain", file.name]
            peer = ["grep", "-ciE", "cuda|cudnn|nvidia", file.name]
            results += [
                race(f"explain of {title}, against grep", ours, peer, 1 / 3, runs=1),
                peak_megabytes(ours) <= MOST_MEGABYTES,
                b"`libcudnn.so.8` is not found" in subprocess.run(ours, capture_output=True).stdout,
            ]
    return all(results)


def race_checks(cudawhy: str) -> bool:
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # the peer gets its compiled modules
    torch: Path = packages.venv("torch-2.5.1", "3.11", "torch==2.5.1", "numpy")
    listed = Path(__file__).with_name("crowded.txt").read_text().splitlines()
    crowded: Path = packages.venv("crowded", "3.11", *" ".join(listed[1:]).split())
    conda: Path = packages.conda_environment(
        "cuda-11.2", "cudatoolkit=11.2.2", "cudnn=8.1.0", "nccl=2.14.3"
    )
    old_cudnn: Path = real.libraries_of("nvidia-cudnn-cu12==9.0.0.312")
    # With a driver and a GPU given, every rule runs and the device code is read.
    check = [cudawhy, "check", "--driver=550.54.14", "--gpu=RTX 3080"]
    healthy, many = [*check, str(torch)], [*check, str(crowded)]
    faulty, many_faulty = (
        [*words, f"--env=LD_LIBRARY_PATH={old_cudnn}"] for words in (healthy, many)
    )
    folders = [str(torch), str(crowded), str(conda)]
    results = [
        peak_megabytes(healthy) <= MOST_MEGABYTES,
        race(
            "check of 500 packages, against import torch",
            many,
            [f"{crowded}/bin/python", "-c", "import torch"],
            10,
        ),
        race("one fault with fixes, against --no-fixes", faulty, [*faulty, "--no-fixes"], 0.5),
        race(
            "500 packages with fixes, against --no-fixes",
            many_faulty,
            [*many_faulty, "--no-fixes"],
            0.5,
        ),
        race(
            "list, against find",
            [cudawhy, "list", "--env=HOME=/nonexistent", *folders],
            ["find", *folders, "-name", "libcu*"],
            1,
        ),
    ]
    return all(results)
