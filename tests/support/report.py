"""Runs cudawhy and reads its JSON."""

import json
import os
import subprocess
from pathlib import Path

REPOSITORY = Path(__file__).resolve().parents[2]
CUDAWHY = os.environ.get("CUDAWHY", str(REPOSITORY / "build/cudawhy"))
# Without sanitizers, which cannot run under a cap on memory, and make system calls of their own.
PLAIN = os.environ.get("CUDAWHY_PLAIN", str(REPOSITORY / "build/cudawhy"))
# A sanitizer's report must not look like one of cudawhy's own exit statuses.
# Recording where each block was allocated would add a third to the tests' time.
SANITIZERS = {
    "ASAN_OPTIONS": "exitcode=99:malloc_context_size=2:detect_stack_use_after_return=1",
    "UBSAN_OPTIONS": "exitcode=99",
}


def executable():
    return CUDAWHY


def run(*words, env=None, **options):
    result = subprocess.run(
        [executable(), *map(str, words)],
        env=SANITIZERS | {name: str(value) for name, value in (env or {}).items()},
        capture_output=True,
        text=True,
        timeout=60,
        **options,
    )
    assert result.returncode in (0, 1, 2, 3), result.stderr
    return result


class Report(dict):
    def __init__(self, *words, **options):
        result = run(*words, "--json", **options)
        super().__init__(json.loads(result.stdout))
        self.status = result.returncode

    @classmethod
    def of(cls, text, status=None):
        """A report that was written elsewhere than to stdout."""
        report = cls.__new__(cls)
        report.update(json.loads(text))
        report.status = status
        return report

    @property
    def codes(self):
        """The errors and warnings, as "error code", in order."""
        return [f"{f['severity']} {f['code']}" for f in self["findings"] if f["severity"] != "note"]

    @property
    def notes(self):
        return [f["code"] for f in self["findings"] if f["severity"] == "note"]

    @property
    def first(self):
        return self["findings"][0]

    @property
    def said(self):
        """All the words of the first finding."""
        fixes = [fix["summary"] for fix in self.first["fixes"]]
        return "\n".join([self.first["message"], *self.first["evidence"], *fixes])

    @property
    def fix(self):
        """The best fix of the first finding."""
        return self.first["fixes"][0]

    @property
    def commands(self):
        """Of all the first finding's fixes, a line each."""
        return "\n".join(command for fix in self.first["fixes"] for command in fix["commands"])

    @property
    def paths(self):
        """The files that are loaded."""
        return {item["path"] for item in self["libraries"] if item["status"] == "found"}

    @property
    def unchecked(self):
        return "\n".join(f"{item['what']}: {item['reason']}" for item in self["unchecked"])

    def library(self, name):
        (found,) = (item for item in self["libraries"] if Path(item["name"]).name == name)
        return found


def check(target, *options, env=None, **more):
    """`env` is the target's; it would change cudawhy's own loading if it were set for real."""
    changes = [f"--env={name}={value}" for name, value in (env or {}).items()]
    return Report("check", *([target] if target else []), *options, *changes, **more)


def inspect(path):
    (file,) = Report("inspect", path)["files"]
    return file
