"""What `make dist` has written."""

import subprocess

from support.report import REPOSITORY

DIST = REPOSITORY / "dist"


def released(pattern):
    (file,) = DIST.glob(pattern)
    return file


def output_of(*command, statuses=(0,), **options):
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True, **options)
    assert done.returncode in statuses, done.stdout[-20_000:] + done.stderr[-5000:]
    return done.stdout
