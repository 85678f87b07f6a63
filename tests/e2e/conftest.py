import pytest

from support.machine import Machine


@pytest.fixture
def machine(tmp_path):
    return Machine(tmp_path / "root")


@pytest.fixture
def workstation(machine):
    """A healthy host: driver 550 and an RTX 3080."""
    machine.driver("550.54.14")
    machine.gpu("NVIDIA GeForce RTX 3080")
    return machine
