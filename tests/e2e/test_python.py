"""Which Python, and which copy of a package. A real interpreter is the judge where there is one."""

import subprocess
import sys

import pytest

from support import report
from support.frameworks import torch
from support.machine import write

SITE = f"lib/python3.{sys.version_info.minor}/site-packages"
SHIM = """#!/usr/bin/env bash
export PYENV_ROOT="/pyenv"
exec "/pyenv/libexec/pyenv" exec "$program" "$@"
"""


def torch_found(result):
    found = [build["path"] for process in result["processes"] for build in process["frameworks"]]
    return found[0] if found else None


@pytest.mark.parametrize("shares", [[], ["--system-site-packages"]])
@pytest.mark.parametrize("extra", [{}, {"PYTHONNOUSERSITE": "1"}, {"PYTHONUSERBASE": "base"}])
def test_sys_path_has_the_real_order(tmp_path, shares, extra):
    subprocess.run(
        [sys.executable, "-m", "venv", "--without-pip", *shares, tmp_path / "venv"], check=True
    )
    python = tmp_path / "venv/bin/python"
    places = [
        "cwd",
        "first",
        "second",
        f"venv/{SITE}",
        "listed",
        f"home/.local/{SITE}",
        f"cwd/base/{SITE}",
    ]
    for place in places:
        write(tmp_path / place / "torch/__init__.py")
    write(
        tmp_path / "venv" / SITE / "a.pth", f"# comment\n\n../../../../listed \n{tmp_path}/absent\n"
    )
    env = {"HOME": f"{tmp_path}/home", "PYTHONPATH": f"{tmp_path}/first:../second"} | extra
    ask = "import importlib.util as u; s = u.find_spec('torch'); print(s and s.origin or '')"
    for place in places:
        real = subprocess.run(
            [python, "-c", ask], env=env, cwd=tmp_path / "cwd", capture_output=True, text=True
        )
        found = torch_found(report.Report("check", python, env=env, cwd=tmp_path / "cwd"))
        origin = real.stdout.strip()
        assert bool(found) == bool(origin)
        assert not found or (tmp_path / "cwd" / origin).parent.samefile(found)
        (tmp_path / place / "torch/__init__.py").unlink()


def test_in_conda_the_user_site_comes_first(machine):
    torch(machine, machine.python("/conda"))
    machine.write("/conda/conda-meta/history")
    torch(machine, "/home/u/.local/lib/python3.11/site-packages")
    assert torch_found(machine.check("/conda", HOME="/home/u")).startswith("/home/u")
    assert torch_found(machine.check("/conda", HOME="/home/v")).startswith("/conda")


def test_debians_dist_packages(machine):
    torch(machine, machine.python())
    machine.write("/usr/lib/python3.11/site.py", "# dist-packages\n")
    assert torch_found(machine.check("python")) is None
    for site in ("/usr/lib/python3/dist-packages", "/usr/local/lib/python3.11/dist-packages"):
        torch(machine, site)
        assert torch_found(machine.check("python")) == f"{site}/torch"


def test_a_uv_environment_with_a_copied_interpreter(machine):
    machine.python("/uv/cpython", "3.12")
    machine.write("/env/bin/python", machine.at("/uv/cpython/bin/python3.12").read_bytes())
    machine.write("/env/pyvenv.cfg", "\ufeffhome = /uv/cpython/bin\r\nversion_info = 3.12.1\r\n")
    torch(machine, "/uv/cpython/lib/python3.12/site-packages")
    assert torch_found(machine.check("/env")).startswith("/uv")


def test_a_link_to_a_venvs_python_is_outside_it(machine):
    torch(machine, machine.venv())
    machine.link("/elsewhere/python", "/venv/bin/python")
    assert torch_found(machine.check("/elsewhere/python")) is None


@pytest.mark.parametrize(
    ("file", "variable", "chosen"),
    [
        (None, None, "3.10.4"),
        ("3.11\r\n", None, "3.11.10"),
        ("3.11", "3.11.9", "3.11.9"),
        ("system", None, "/usr"),
    ],
)
def test_pyenv_shims(machine, file, variable, chosen):
    for prefix in ("/usr", *(f"/pyenv/versions/{v}" for v in ("3.10.4", "3.11.9", "3.11.10"))):
        torch(machine, machine.python(prefix))
    machine.write("/pyenv/shims/python", SHIM)
    machine.write("/pyenv/version", "3.10.4\n")
    if file:
        machine.write("/.python-version", file)
    result = machine.check(PATH="/pyenv/shims:/usr/bin", PYENV_VERSION=variable or "")
    assert f"{chosen}/lib" in torch_found(result)


@pytest.mark.parametrize(
    "start",
    [
        "#!/venv/bin/python\n",
        "#!/usr/bin/env python\r\n",
        "#!/usr/bin/env -S python -u\n",
        "import torch\n",
    ]
    + ["#!/bin/sh\n'''exec' \"/venv/bin/python\" \"$0\" \"$@\"\n' '''\n"],
)
def test_scripts(machine, start):
    torch(machine, machine.venv())
    script = machine.write("/work/train.py", start)
    assert torch_found(machine.check(script, PATH="/venv/bin")).startswith("/venv")


def test_an_isolated_script_ignores_pythonpath(machine):
    machine.python()
    torch(machine, "/extra")
    for flag, found in (("-u", "/extra/torch"), ("-I", None)):
        script = machine.write("/work/tool", f"#!/usr/bin/python {flag}\n")
        assert torch_found(machine.check(script, PYTHONPATH="/extra")) == found


def test_start_up_code_is_listed_as_unchecked(workstation):
    site = workstation.venv()
    torch(workstation, "/src")
    workstation.write(
        f"{site}/__editable___torch_2_finder.py", "MAPPING: dict = {'torch': '/src/torch'}\n"
    )
    for name in ("distutils-precedence.pth", "local.pth"):
        workstation.write(f"{site}/{name}", "import os\n")
    workstation.write(f"{site}/wide.pth", "/src\n".encode("utf-16"))
    result = workstation.check("/venv")
    assert torch_found(result) == "/src/torch"
    assert [item["what"] for item in result["unchecked"]] == [
        f"{site}/local.pth",
        f"{site}/wide.pth",
    ]


def test_a_variable_names_the_default_python(workstation):
    torch(workstation, workstation.venv("/named"))
    torch(workstation, workstation.venv("/first"))
    on_path = {"PATH": "/first/bin"}
    assert torch_found(workstation.check(**on_path)).startswith("/first/")
    named = on_path | {"CUDAWHY_PYTHON": "/named/bin/python"}
    assert torch_found(workstation.check(**named)).startswith("/named/")
    assert torch_found(workstation.check("python", **named)).startswith("/first/")
