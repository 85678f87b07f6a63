"""Ten times the libraries or packages must take about ten times the time."""

import statistics
import tempfile
from collections.abc import Callable
from pathlib import Path

from timing import seconds

from support import crowds
from support.machine import Machine

MOST_RATIO = 13
ROUNDS = 9
SHAPES: dict[str, tuple[Callable[[Machine, int], str], int]] = {
    "libraries that one program needs": (crowds.flat, 1000),
    "libraries in a chain": (crowds.chain, 1000),
    "plug-ins in a folder": (crowds.folder, 1000),
    "Python packages": (crowds.packages, 500),
}


def race_growth(cudawhy: str) -> bool:
    ratios: list[float] = []
    for title, (stage, count) in SHAPES.items():
        with tempfile.TemporaryDirectory() as folder:
            commands: list[list[str]] = []
            for size in (count, 10 * count):
                machine = Machine(Path(folder) / str(size))
                machine.driver("550.54.14")
                machine.gpu("NVIDIA GeForce RTX 3080")
                commands.append([cudawhy, "check", stage(machine, size), f"--root={machine.root}"])
            rounds = [[seconds(command) for command in commands] for _ in range(ROUNDS)]
        few, many = (statistics.median(times) for times in zip(*rounds, strict=True))
        ratios.append(many / few)
        print(f"{title}: {many / few:.1f} times as long (at most {MOST_RATIO})")
        print(f"  {few * 1000:6.0f} ms for {count}")
        print(f"  {many * 1000:6.0f} ms for {10 * count}", flush=True)
    return max(ratios) <= MOST_RATIO
