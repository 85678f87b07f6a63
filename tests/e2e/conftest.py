import random
import tempfile
from pathlib import Path

import pytest

from support import nodes, report
from support.machine import Machine, write
from support.macos import Mac
from support.windows import Windows


@pytest.fixture
def open_folder():
    """Unlike tmp_path, one that any user can reach."""
    with tempfile.TemporaryDirectory() as folder:
        Path(folder).chmod(0o777)
        yield Path(folder)


@pytest.fixture
def sampled_sanitizers(request, monkeypatch):
    """For a test of thousands of like runs: a seeded fifth of them have the sanitizers."""
    chance = random.Random(request.node.name)
    builds = [report.CUDAWHY] + 4 * [report.PLAIN]
    monkeypatch.setattr(report, "executable", lambda: chance.choice(builds))


@pytest.fixture
def machine(tmp_path):
    return Machine(tmp_path / "root")


@pytest.fixture
def workstation(machine):
    """A healthy host: driver 550 and an RTX 3080."""
    machine.driver("550.54.14")
    machine.gpu("NVIDIA GeForce RTX 3080")
    return machine


@pytest.fixture
def pc(tmp_path):
    """Windows with driver 551.61."""
    windows = Windows(tmp_path / "c")
    windows.system()
    return windows


@pytest.fixture
def mac(tmp_path):
    """macOS 10.13.4 with Apple's display driver."""
    machine = Mac(tmp_path / "mac")
    machine.system()
    machine.apples_display_driver()
    return machine


@pytest.fixture
def fleet(machine, tmp_path):
    """Judges `nodes.app` on a list of nodes, which is given as text or bytes."""
    app = nodes.app(machine)

    def judge(listing, *options, how=nodes.Fleet):
        path = write(tmp_path / "nodes", listing)
        return how(app, "--root", machine.root, "--nodes", path, *options)

    return judge
