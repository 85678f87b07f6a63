"""Says which CUDA libraries this Python will load, whether they fit, and the smallest fix.

>>> print(cudawhy.check())
"""

from __future__ import annotations

import html
import json
import subprocess
from dataclasses import dataclass
from typing import Any

from cudawhy import _caller
from cudawhy._executable import executable

__all__ = ["Report", "check", "executable"]


@dataclass(frozen=True, repr=False)
class Report:
    """It prints as the text report."""

    text: str
    json: dict[str, Any]

    @property
    def verdict(self) -> str:
        """`ok`, `warning`, `broken` or `unknown`."""
        return str(self.json.get("verdict", "unknown"))

    @property
    def findings(self) -> list[dict[str, Any]]:
        """Root cause first."""
        return list(self.json.get("findings", []))

    def __repr__(self) -> str:
        return self.text

    def _repr_html_(self) -> str:
        # A notebook would read what lies between two `$` as mathematics, but not in <pre>.
        return f"<pre>{html.escape(self.text)}</pre>"


def _output(*words: str) -> str:
    done = subprocess.run(
        [str(executable()), "check", *words],
        env=_caller.variables(),
        stdin=subprocess.DEVNULL,
        capture_output=True,
    )
    return (done.stdout or done.stderr).decode("utf-8", "backslashreplace").rstrip()


def check(*options: str) -> Report:
    """Runs `cudawhy check` on the calling interpreter, with any of that command's options.

    It is meant for `except` blocks, so a failure gives the verdict `unknown` and its reason."""
    try:
        return Report(_output(*options), json.loads(_output("--json", *options)))
    except (OSError, ValueError) as error:
        return Report(f"cudawhy: {error}", {"schema": 1, "error": str(error)})
