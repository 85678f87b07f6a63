"""A pytest plugin that shows the faults of tests/real/test_faults.py to the peers as well.

Their reports are kept in build/peers, to be read against what the summary says of them."""

import re
import subprocess
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

import doctors
import pytest

from support import packages, replay
from support.report import REPOSITORY

RTX_3080 = ("NVIDIA GeForce RTX 3080", "8.6")
A100 = ("NVIDIA A100-SXM4-40GB", "8.0")


class Fault(NamedTuple):
    cause: str  # a pattern for a line that names it
    driver: tuple[str, str] = ("550.54.14", "12.4")
    gpu: tuple[str, str] = RTX_3080


# The lying CUDNN_VERSION is missing: it is staged in Python 3.6, where no peer can be installed.
FAULTS = {
    "an_older_cudnn_first_on_the_path": Fault(r"8\.8\.1|8801"),
    "older_bytes_under_newer_names_and_header": Fault(r"8\.8\.1|8801"),
    "a_runtime_too_new_for_the_driver": Fault(r"12\.9", ("520.61.05", "11.8"), A100),
    "the_stub_as_the_driver": Fault(r"stub"),
    "no_device_code_for_the_gpu": Fault(r"sm_70"),
    "a_missing_cudnn_part": Fault(r"ops_train"),
    "parts_of_two_releases": Fault(r"9\.0\.0"),
    "a_wheels_cudnn_takes_its_parts_from_the_path": Fault(r"9\.0\.0|\(9, 0, 0\)|90000"),
    "an_old_nvjitlink": Fault(r"nvjitlink"),
    "a_driver_too_old_for_pytorch": Fault(r"supports|below", ("470.82.01", "11.4"), A100),
    "a_gpu_too_old_for_pytorch": Fault(
        r"sm_61", ("580.65.06", "13.0"), ("NVIDIA GeForce GTX 1080", "6.1")
    ),
}
named: dict[str, list[str]] = {name: [] for name in doctors.ARGUMENTS}


def show_to_peers(title: str, fault: Fault, target: Path, env: dict[str, Any], home: Path) -> None:
    doctors.write_nvidia_smi(home, *fault.driver, *fault.gpu)
    # No peer takes a program, so they see only its variables.
    bare = packages.conda_environment("python-3.11", "python=3.11", "pip")
    variables = [f"{name}={value}" for name, value in env.items()]
    for name in named:
        command = doctors.command(name, target if target.is_dir() else bare, home, *variables)
        done = subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
        report = REPOSITORY / f"build/peers/{title}.{name}.txt"
        report.parent.mkdir(exist_ok=True)
        report.write_text(done.stdout)
        # The staged folders are named for what they hold.
        if re.search(fault.cause, re.sub(r"/\S+/\S+", "", done.stdout), re.IGNORECASE):
            named[name].append(title)


@pytest.fixture(autouse=True)
def peers_too(
    request: pytest.FixtureRequest,
    monkeypatch: pytest.MonkeyPatch,
    tmp_path_factory: pytest.TempPathFactory,
) -> None:
    title = request.node.name.removeprefix("test_")
    ours: Callable[..., Any] = replay.check
    shown: list[Path] = []

    def check(target: Path, *options: str, env: dict[str, Any] | None = None) -> Any:
        result = ours(target, *options, env=env)
        if result.codes and not shown:
            shown.append(target)
            home = tmp_path_factory.mktemp("home")
            show_to_peers(title, FAULTS[title.split("[")[0]], target, env or {}, home)
        return result

    monkeypatch.setattr(replay, "check", check)


def pytest_terminal_summary(terminalreporter: Any) -> None:
    for name, titles in named.items():
        terminalreporter.write_line(f"{name} names the cause of {len(titles)}: {' '.join(titles)}")
