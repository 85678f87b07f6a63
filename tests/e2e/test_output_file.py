"""`-o` loses nothing: not a log that it is added to, an input, or a file's mode."""

import os
import signal
import subprocess

import pytest

from support import replay, report
from support.images import Layout, docker_save, tar
from support.machine import write


@pytest.fixture
def words(workstation):
    return [workstation.app(), "--root", workstation.root]


@pytest.mark.parametrize("command", ["check", "snapshot"])
@pytest.mark.parametrize(
    "ending",
    ["/dev/stdout >> log", "/dev/stderr 2>> log", "/dev/fd/3 3>> log", "link >> log", "log >> log"],
)
def test_a_stream_is_added_to(tmp_path, words, command, ending):
    log = write(tmp_path / "log", "earlier\n")
    (tmp_path / "link").symlink_to("/proc/self/fd/1")
    script = ["sh", "-c", f'"$0" "$@" -o {ending}', report.CUDAWHY, command, *words]
    subprocess.run(script, cwd=tmp_path, check=True)
    assert log.read_text().startswith("earlier\n") and "550.54.14" in log.read_text()


def test_an_input_is_not_overwritten(tmp_path, workstation, words):
    snapshot = replay.take(write(tmp_path / "nodes/a.json"), *words)
    log = write(tmp_path / "log", "CUDA out of memory\n")
    nodes = write(tmp_path / "nodes.csv", "name,driver,gpu\na,550,A100\n")
    image = docker_save(tmp_path / "image", tar(("a", "b")))
    layout = Layout(tmp_path / "oci")
    layout.index(layout.image(tar(("a", "b"))))
    script = write(tmp_path / "train.sh", "#!/bin/sh\n")
    (tmp_path / "alias").symlink_to(log)
    workstation.venv()
    root = ["--root", workstation.root]
    for file, given in [
        (snapshot, ["--snapshot", snapshot]),
        (snapshot, ["diff", snapshot, snapshot]),
        (snapshot, ["fleet", "--nodes", snapshot.parent]),
        (nodes, ["fleet", *words, "--nodes", nodes]),
        (tmp_path / "alias", [*words, "--log", log]),
        (log, [*words, "--log", "-"]),
        (image, ["--image", image]),
        (layout.folder / "index.json", ["--image", layout.folder]),
        (workstation.at(words[0]), words),
        (workstation.at(words[0]), ["snapshot", "run", "--env=PATH=/app", *root]),
        (workstation.at("/venv/pyvenv.cfg"), ["/venv", *root]),
    ]:
        before = file.read_bytes()
        with open(log) as stdin:
            result = report.run(*given, "-o", file, stdin=stdin)
        assert result.returncode == 2 and "is also an input" in result.stderr, given
        assert file.read_bytes() == before
    assert report.run("run", "-o", script, script).returncode == 2
    assert script.read_text() == "#!/bin/sh\n"


def test_an_earlier_report_is_replaced_and_keeps_its_mode(workstation):
    workstation.app()
    path = workstation.at("/app/report")
    for command, mode in (("check", 0o600), ("check", 0o664), ("snapshot", 0o600)):
        path.touch()
        path.chmod(mode)
        assert report.run(command, "/app", "--root", workstation.root, "-o", path).returncode == 0
        assert path.stat().st_mode & 0o777 == mode and "550.54.14" in path.read_text()


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_a_signal_leaves_no_file(tmp_path, words, number):
    old = write(tmp_path / "out/report", "earlier\n")
    command = [report.PLAIN, *words, "--log", "-", "-o", old]
    # A shell starts a background job with SIGINT ignored, and its children inherit that.
    command = ["env", "--default-signal", *command]
    with subprocess.Popen(command, stdin=subprocess.PIPE) as process:
        # More than a pipe holds, so it has been read once this returns.
        process.stdin.write(b"line\n" * 100_000)
        process.stdin.flush()
        process.send_signal(number)
    assert os.listdir(old.parent) == ["report"] and old.read_text() == "earlier\n"
