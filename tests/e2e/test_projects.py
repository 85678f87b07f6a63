"""A project, a script and a notebook are judged in their own environment."""

import base64
import hashlib
import json

import pytest

from support import frameworks, vendor, windows, windows_frameworks
from support.elf import Elf, program

HOME = "/home/ana"
ENV = {"HOME": HOME, "PATH": "/shell/bin"}


@pytest.fixture
def host(workstation):
    """The shell's Python has a PyTorch that needs a newer driver."""
    frameworks.torch(workstation, workstation.venv("/shell"), cuda="13.0")
    workstation.write("/work/app/train.py", "import torch")
    return workstation


def venv(host, prefix, **build):
    frameworks.torch(host, host.venv(prefix), **build)
    return prefix


def conda(host, prefix):
    frameworks.torch(host, host.python(prefix))
    host.write(f"{prefix}/conda-meta/history")
    return prefix


def notebook(host, kernel, *cells, path="/work/app/a.ipynb"):
    code = [{"cell_type": "code", "source": cell.splitlines(keepends=True)} for cell in cells]
    return host.write(
        path, json.dumps({"cells": code, "metadata": {"kernelspec": {"name": kernel}}})
    )


def poetry_name(folder):
    return base64.urlsafe_b64encode(hashlib.sha256(folder.encode()).digest()).decode()[:8]


def with_poetry(host):
    host.write("/work/app/poetry.lock")
    folder = f"{HOME}/.cache/pypoetry/virtualenvs"
    venv(host, f"{folder}/app-{poetry_name('/work/other/app')}-py3.11", cuda="13.0")
    return venv(host, f"{folder}/app-{poetry_name('/work/app')}-py3.11")


def with_conda(host, text="name: vision  # ours\ndependencies:\n  - python\n"):
    host.write("/work/app/environment.yml", text)
    return conda(host, f"{HOME}/miniforge3/envs/vision")


def with_uv(host, **build):
    host.write("/work/app/uv.lock")
    return venv(host, "/work/app/.venv", **build)


def with_pixi(host):
    host.write("/work/app/pixi.toml")
    return conda(host, "/work/app/.pixi/envs/default")


def in_workspace(host):
    host.write("/work/uv.lock")
    host.write("/work/app/pyproject.toml")
    return venv(host, "/work/.venv")


LAYOUTS = {
    "own": lambda host: venv(host, "/work/app/.venv"),
    "own-of-any-name": lambda host: venv(host, "/work/app/gpu-env"),
    "uv": with_uv,
    "uv-workspace": in_workspace,
    "Poetry": with_poetry,
    "pixi": with_pixi,
    "conda": with_conda,
    "conda-saved-on-windows": lambda host: with_conda(host, '\ufeffname: "vision"\r\n'),
}


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("target", ["/work/app", "/work/app/train.py", "/work/app/a.ipynb"])
def test_the_projects_environment_is_used_and_named(host, layout, target):
    prefix = LAYOUTS[layout](host)
    notebook(host, "python3", "import torch")
    result = host.check(target, **ENV)
    assert (result["verdict"], result["python"]["environment"]) == ("ok", prefix)
    assert f"Checked: the project's {layout.split('-')[0]} environment" in host.text(target, **ENV)


def test_without_one_it_is_the_shells_python(host):
    host.write("/work/app/.git/HEAD")
    venv(host, "/work/.venv")
    for target in ("/work/app", "/work/app/train.py"):
        result = host.check(target, **ENV)
        assert result.codes == ["error driver-too-old"]
        assert result["python"]["chosen_by"] == "this shell's Python"
    host.write("/work/app/poetry.lock")
    assert "its own environment was not found" in host.check("/work/app", **ENV).unchecked


def test_what_the_user_names_wins(host):
    with_uv(host)
    for words in (["/shell/bin/python", "/work/app/train.py"], ["/work/app", "--python=/shell"]):
        assert host.check(*words)["python"]["environment"] == "/shell"
    for line, prefix in (("/shell/bin/python", "/shell"), ("/usr/bin/python", "/work/app/.venv")):
        script = host.write("/work/app/run.py", f"#!{line}\nimport torch")
        assert host.check(script)["python"]["environment"] == prefix
    assert "--python goes only" in host.check(host.app(), "--python=/shell")["error"]


def test_uv_may_keep_it_elsewhere(host):
    with_uv(host)
    result = host.check("/work/app", UV_PROJECT_ENVIRONMENT=venv(host, "/envs/app"))
    assert result["python"]["environment"] == "/envs/app"


def test_a_folder_of_programs_stays_one(host):
    host.write("/work/app/run", program(**vendor.static_cudart("12.2")))
    assert [process["id"] for process in host.check("/work/app", **ENV)["processes"]] == ["run"]


@pytest.mark.parametrize(
    ("path", "codes"),
    [
        ("src/app/model.py", ["error driver-too-old"]),
        ("notebooks/a.ipynb", ["error driver-too-old"]),
        ("tests/test_model.py", ["warning driver-too-old"]),
        ("build/lib/model.py", []),
        (".git/hooks/model.py", []),
    ],
)
def test_which_of_its_files_count(host, path, codes):
    with_uv(host)
    files = {
        "new/__init__.py": "from . import _C",
        "new/_C.so": Elf(sections=vendor.fatbin("sm_80"), **vendor.static_cudart("13.0")),
    }
    frameworks.wheel(host, "/work/app/.venv/lib/python3.11/site-packages", "new-1.0", files)
    if path.endswith(".ipynb"):
        notebook(host, "python3", "import new", path=f"/work/app/{path}")
    else:
        host.write(f"/work/app/{path}", "import new, private")
    assert host.check("/work/app", **ENV).codes == codes


def test_a_notebooks_kernel(host):
    with_uv(host)
    kernel = {"argv": [f"{venv(host, '/envs/gpu')}/bin/python", "-m", "ipykernel_launcher"]}
    host.write(f"{HOME}/.local/share/jupyter/kernels/gpu/kernel.json", json.dumps(kernel))
    result = host.check(notebook(host, "gpu", "import torch"), **ENV)
    assert result["python"]["environment"] == "/envs/gpu"
    assert result["python"]["chosen_by"] == "the notebook's kernel `gpu`"
    result = host.check(notebook(host, "theirs", "import torch"), **ENV)
    assert "`theirs` is not installed" in result.unchecked and result["verdict"] == "ok"


@pytest.mark.parametrize(
    ("cell", "verdict"),
    [
        ("%matplotlib inline\n!echo it's (odd\nfiles = !ls\nimport cupy", "broken"),
        ("%%time\nimport cupy", "broken"),
        ("%time import cupy", "broken"),
        ("!{sys.executable} -m pip install cupy\nimport cupy", "unknown"),
        ("pip install cupy\nimport cupy", "unknown"),
        ("%%writefile x.py\nimport cupy", "ok"),
        ("%pip install -q cupy-cuda12x\nimport cupy", "unknown"),
    ],
)
def test_a_notebooks_magics(host, cell, verdict):
    with_uv(host)
    assert host.check(notebook(host, "python3", "import torch", cell))["verdict"] == verdict


@pytest.mark.parametrize(
    ("text", "problem"),
    [
        ('{"cells": [', "is not JSON"),
        ('{"worksheets": []}', "has no `cells`"),
        ('{"cells": [], "metadata": {"kernelspec": {"language": "R"}}}', "another language"),
    ],
)
def test_a_notebook_that_cannot_be_judged(host, text, problem):
    result = host.check(host.write("/work/app/a.ipynb", text), **ENV)
    assert result.status == 2 and problem in result["error"]


@pytest.mark.parametrize(
    ("lock", "start"),
    [
        ("uv.lock", "uv add --project /work/app torch=="),
        ("poetry.lock", "poetry add --directory /work/app torch=="),
        ("requirements.txt", "/work/app/.venv/bin/python -m pip install torch=="),
    ],
)
@pytest.mark.parametrize("target", ["/work/app", "/work/app/.venv"])
def test_commands_go_through_the_projects_manager(host, lock, start, target):
    host.write(f"/work/app/{lock}")
    venv(host, "/work/app/.venv", cuda="13.0")
    host.write(
        "/work/app/.venv/lib/python3.11/site-packages/torch/version.py",
        "__version__ = '2.14.0'\ncuda = '13.0'",
    )
    assert start in host.check(target).commands


@pytest.mark.parametrize(("code", "severity"), [("import json", "warning"), ("", "error")])
def test_a_project_that_names_no_gpu_package(host, code, severity):
    with_uv(host, cuda="13.0")
    host.write("/work/app/train.py", code)
    assert host.check("/work/app").codes == [f"{severity} driver-too-old"]


def test_a_project_on_windows(pc):
    pc.conda()
    windows_frameworks.torch(pc, pc.venv(r"C:\app\.venv", r"C:\conda"))
    pc.write("/app/train.py", "import os\r\nif os.name == 'nt':\r\n    import torch\r\n")
    for target in (r"C:\app", r"C:\app\train.py"):
        result = pc.check(target, windows.GPU)
        assert (result["verdict"], result["python"]["environment"]) == ("ok", r"C:\app\.venv")


def test_a_package_of_a_group_is_not_moved_to_the_dependencies(host):
    with_uv(host, cuda="13.0")
    version = "__version__ = '2.14.0'\ncuda = '13.0'"
    host.write("/work/app/.venv/lib/python3.11/site-packages/torch/version.py", version)
    host.write("/work/app/pyproject.toml", '[project]\ndependencies = ["torch"]\n')
    assert "uv add" in host.check("/work/app").commands
    host.write("/work/app/pyproject.toml", '[project]\n[dependency-groups]\ngpu = ["torch"]\n')
    result = host.check("/work/app")
    assert "pip install" in result.commands and "same change in `pyproject.toml`" in result.said


def test_a_gpu_package_that_a_script_below_the_top_lacks(host):
    with_uv(host)
    host.write("/work/app/tools/export.py", "import tensorrt")
    assert host.check("/work/app").codes == ["warning module-missing"]
