"""Times checks of real environments against what a user would run instead."""

import os
import statistics
import subprocess
import sys
import time
from pathlib import Path

from support import packages

ROUNDS = 7
CHECKS_PER_ROUND = 5


def finish(command: list[str]) -> bytes:
    """Returns its stderr. Status 1 with a report is a verdict, and no failure."""
    done = subprocess.run(command, capture_output=True)
    if not (done.returncode == 1 and b"\nbroken: " in done.stdout):
        done.check_returncode()
    return done.stderr


def seconds(command: list[str]) -> float:
    start = time.perf_counter()
    finish(command)
    return time.perf_counter() - start


def peak_megabytes(command: list[str]) -> float:
    """By GNU time: a child of this process would start with Python's own peak as its."""
    timed = ["/usr/bin/time", "--format=%M", *command]
    kibibytes = finish(timed).split()[-1]
    return int(kibibytes) * 1024 / 1e6


def race(
    cudawhy: str, prefix: Path, peer_words: list[str], least_ratio: int, most_megabytes: int
) -> bool:
    # With a driver and a GPU given, every rule runs and the device code is read.
    ours = [cudawhy, "check", str(prefix), "--driver=550.54.14", "--gpu=RTX 3080"]
    peer = [str(prefix / "bin/python"), *peer_words]
    our_peak, peer_peak = peak_megabytes(ours), peak_megabytes(peer)  # also warms the page cache
    our_times: list[float] = []
    peer_times: list[float] = []
    for _ in range(ROUNDS):
        peer_times.append(seconds(peer))
        our_times += [seconds(ours) for _ in range(CHECKS_PER_ROUND)]
    our_time, peer_time = statistics.median(our_times), statistics.median(peer_times)
    ratio = peer_time / our_time
    print(f"{prefix.name}, {len(list(prefix.glob('lib/*/site-packages/*.dist-info')))} packages")
    print(f"  {our_time * 1000:6.0f} ms {our_peak:5.0f} MB  cudawhy check")
    print(f"  {peer_time * 1000:6.0f} ms {peer_peak:5.0f} MB  python {' '.join(peer_words)}")
    print(f"  {ratio:.1f} times faster (at least {least_ratio}), in at most {most_megabytes} MB")
    return ratio >= least_ratio and our_peak <= most_megabytes


def main(cudawhy: str) -> int:
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # the peer gets its compiled modules
    torch: Path = packages.venv("torch-2.5.1", "3.11", "torch==2.5.1", "numpy")
    passes = race(cudawhy, torch, ["-m", "torch.utils.collect_env"], 50, 32)
    listed = Path(__file__).with_name("crowded.txt").read_text().splitlines()
    crowded: Path = packages.venv("crowded", "3.11", *" ".join(listed[1:]).split())
    passes &= race(cudawhy, crowded, ["-c", "import torch"], 10, 64)
    return 0 if passes else 1


if __name__ == "__main__":
    sys.exit(main(sys.argv[1]))
