"""Damaged, empty, unreadable and special files are named, and never crash or hang."""

import os
import random
import shutil
import subprocess
import tempfile
from pathlib import Path

import pytest

from support import report, vendor
from support.elf import Import, program
from support.frameworks import torch
from support.machine import Machine, link, write

SPOILERS = {
    "empty": lambda path: write(path),
    "text": lambda path: write(path, "version https://git-lfs.github.com/spec/v1\n" * 3),
    "cut short": lambda path: write(path, bytes(vendor.cudart("12.2"))[:400]),
    "pipe": os.mkfifo,
    "loop": lambda path: link(path, path.name),
    "dangling": lambda path: link(path, "nowhere"),
}


@pytest.mark.parametrize("kind", SPOILERS)
@pytest.mark.parametrize("command", ["check", "inspect"])
def test_as_the_target(tmp_path, kind, command):
    SPOILERS[kind](tmp_path / "thing")
    result = report.run(command, tmp_path / "thing")
    assert (result.returncode, result.stdout, result.stderr.count("\n")) == (2, "", 1)
    assert str(tmp_path / "thing") in result.stderr
    assert report.Report(command, tmp_path / "thing").keys() == {"schema", "error"}


@pytest.mark.parametrize("kind", SPOILERS)
def test_as_a_library(workstation, kind):
    app = workstation.write("/app/run", program(needed=["libcudart.so.12"], rpath="$ORIGIN"))
    SPOILERS[kind](workstation.at("/app/libcudart.so.12"))
    for target in (app, "/app"):
        result = workstation.check(target)
        assert result.codes == ["error library-missing"] and "/app/libcudart.so.12" in result.said


@pytest.mark.parametrize("kind", SPOILERS)
def test_as_every_other_file_that_is_read(workstation, kind):
    site = workstation.venv()
    torch(workstation, site)
    for path in ("/etc/ld.so.cache", "/etc/ld.so.conf", "/proc/cmdline"):
        workstation.write(path)
        workstation.at(path).unlink()
        SPOILERS[kind](workstation.at(path))
    assert workstation.check("/venv")["verdict"] == "ok"


@pytest.mark.parametrize("kind", SPOILERS)
@pytest.mark.parametrize("path", ["pyvenv.cfg", "lib/python3.11/site-packages/a.pth"])
def test_as_a_file_that_sets_up_python(workstation, kind, path):
    torch(workstation, workstation.venv())
    workstation.at(f"/venv/{path}").unlink(missing_ok=True)
    SPOILERS[kind](workstation.at(f"/venv/{path}"))
    stops_python = kind in ("cut short", "pipe")
    is_no_venv = kind in ("loop", "dangling") and path == "pyvenv.cfg"
    verdict = workstation.check("/venv")["verdict"]
    assert verdict == ("unknown" if stops_python or is_no_venv else "ok")


def test_unreadable_files():
    """Root reads everything, so root runs this as nobody, in a folder that nobody can reach."""
    user = {"user": 65534, "group": 65534, "extra_groups": []} if os.geteuid() == 0 else {}
    with tempfile.TemporaryDirectory() as folder:
        os.chmod(folder, 0o755)
        machine = Machine(Path(folder) / "root")
        machine.install("/a", vendor.cudart("12.2"))
        app = machine.write("/app", program(needed=["libcudart.so.12"], rpath="/a"))
        command = [shutil.copy(report.CUDAWHY, folder), "check", app, "--root", machine.root]
        for path, status in (("/a/libcudart.so.12", 1), (app, 2)):
            machine.at(path).chmod(0)
            result = subprocess.run(command, capture_output=True, text=True, **user)
            assert result.returncode == status
            assert f"`{path}` cannot be read" in result.stdout + result.stderr


def test_a_script_that_starts_itself(machine):
    machine.write("/pyenv/shims/tool", '#!/bin/sh\nexport PYENV_ROOT="/pyenv"\nexec pyenv exec x\n')
    machine.link("/pyenv/versions/1/bin/tool", "/pyenv/shims/tool")
    assert "circle" in machine.check("/pyenv/shims/tool", PYENV_VERSION="1")["error"]


@pytest.mark.parametrize("seed", range(4))
def test_random_damage(workstation, seed):
    generator = random.Random(seed)
    files = {f"/own/{name}": elf for name, elf in vendor.cudnn("9.1.0", "12.2").items()}
    files["/own/libcuda.so.1"] = vendor.libcuda("595.45.04", "13.2", [550])
    files["/app"] = program(
        needed=["libcudnn.so.9"],
        rpath="/own",
        imports=[Import("cudnnCreate", "libcudnn.so.9", "V")],
        sections=vendor.fatbin("sm_86 compute_86"),
        **vendor.static_cudart("12.2"),
    )
    for path, elf in files.items():
        workstation.write(path, elf)
    workstation.ldconfig("/own")
    files["/etc/ld.so.cache"] = workstation.at("/etc/ld.so.cache").read_bytes()
    verdicts = set()
    for _ in range(60):
        for path, content in files.items():
            data = bytearray(bytes(content))
            for _ in range(generator.choice([0, 0, 1, 4, 16])):
                data[generator.randrange(len(data))] = generator.choice(
                    [0, 1, 0x7F, 0xFF, generator.randrange(256)]
                )
            workstation.write(path, data)
        verdicts.add(workstation.check("/app").get("verdict"))
    assert "broken" in verdicts


def test_a_damaged_program_in_a_folder_is_named(workstation):
    workstation.write("/app/worker", workstation.at(workstation.app()).read_bytes()[:400])
    assert "/app/worker: it is cut short" in workstation.check("/app").unchecked
