"""Times `fleet` on a large cluster's nodes, against jq's bare reading of the same file."""

import json
import os
import random
import statistics
import tempfile
import textwrap
from pathlib import Path

from timing import peak_megabytes, race, seconds

from support import nodes, packages

DRIVERS = ["535.183.01", "535.230.02", "550.54.15", "550.127.08", "570.86.15", "580.65.06"]
MOST_GROWTH = 12


def write_nodes(path: Path, count: int) -> None:
    """Indented as kubectl does it."""
    seeded = random.Random(1)
    with path.open("w") as file:
        file.write('{\n    "apiVersion": "v1",\n    "items": [\n')
        for number in range(count):
            node = nodes.full_node(number, seeded.choice(DRIVERS), seeded.choice(list(nodes.GPUS)))
            text = textwrap.indent(json.dumps(node, indent=4), " " * 8)
            file.write(",\n" * (number > 0) + text)
        file.write('\n    ],\n    "kind": "List"\n}\n')
        file.flush()
        os.fsync(file.fileno())


def race_fleet(cudawhy: str) -> bool:
    torch: Path = packages.venv("torch-2.5.1", "3.11", "torch==2.5.1", "numpy")
    with tempfile.TemporaryDirectory() as folder:
        few, many = Path(folder) / "few.json", Path(folder) / "many.json"
        write_nodes(few, 10_000)
        write_nodes(many, 100_000)
        small, large = ([cudawhy, "fleet", str(torch), "--nodes", str(f)] for f in (few, many))
        title = f"fleet of 10,000 nodes in {few.stat().st_size / 1e6:.0f} MB, against jq"
        is_fast = race(title, small, ["jq", "length", str(few)], 0.5, runs=1)
        peak = peak_megabytes(large)
        pairs = [(seconds(small), seconds(large)) for _ in range(3)]
    small_time, large_time = (statistics.median(times) for times in zip(*pairs, strict=True))
    growth = large_time / small_time
    print(f"ten times the nodes: {growth:.1f} times as long (at most {MOST_GROWTH})")
    print(f"  {large_time * 1000:6.0f} ms {peak:5.0f} MB  ours", flush=True)
    return is_fast and growth <= MOST_GROWTH
