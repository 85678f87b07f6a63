"""The variables under which a new Python would load what this one loads."""

from __future__ import annotations

import os
import sys
from pathlib import Path

# The loader read these once. What os.environ says of them later has no effect on this process.
READ_AT_START = ("LD_LIBRARY_PATH", "LD_PRELOAD")


def _variables_at_start() -> dict[str, str]:
    """Empty where they cannot be read, or a process title has overwritten them."""
    try:
        entries = os.fsdecode(Path("/proc/self/environ").read_bytes()).split("\0")
    except OSError:
        return {}
    return dict(entry.split("=", 1) for entry in entries if "=" in entry)


def _folders_before_the_standard_library() -> list[str]:
    first = f"python{sys.version_info[0]}{sys.version_info[1]}.zip"
    names = [os.path.basename(entry) for entry in sys.path]
    count = names.index(first) if first in names else 0
    return [os.path.abspath(entry) for entry in sys.path[:count]]


def variables() -> dict[str, str]:
    now = dict(os.environ, CUDAWHY_PYTHON=sys.executable)
    at_start = _variables_at_start()
    for name in READ_AT_START if at_start else ():
        now.pop(name, None)
        if name in at_start:
            now[name] = at_start[name]
    folders = _folders_before_the_standard_library()
    if folders:
        now["PYTHONPATH"] = os.pathsep.join(folders)
    if sys.flags.no_user_site:
        now["PYTHONNOUSERSITE"] = "1"
    return now
