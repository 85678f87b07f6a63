"""Finds the executable that came in the same wheel."""

from __future__ import annotations

import csv
import os
from pathlib import Path

NAME = "cudawhy.exe" if os.name == "nt" else "cudawhy"


def executable() -> Path:
    """The path of the `cudawhy` program. Raises FileNotFoundError if it has been removed."""
    site = Path(__file__).parents[1]
    places = [site / "bin" / NAME]  # of `pip install --target`, whose RECORD is wrong
    for record in site.glob("cudawhy-*.dist-info/RECORD"):
        rows = csv.reader(record.read_text("utf-8").splitlines())
        places += [site / row[0] for row in rows if row and Path(row[0]).name == NAME]
    for place in places:
        if place.is_file():
            return place.resolve()
    raise FileNotFoundError("the program `cudawhy` is missing; install the package again")
