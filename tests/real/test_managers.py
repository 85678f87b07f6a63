"""Projects that uv, Poetry, pixi, conda and Jupyter really make, and the commands for them."""

import json
import os
import shutil
import tempfile
from pathlib import Path

import pytest

from support import packages, real, report
from support.machine import write

OLD_HOST = ("--driver=570", "--gpu=a100")
PROJECT = """[project]
name = "My_Model"
version = "1"
requires-python = ">=3.12,<3.13"
dependencies = ["{}"]
[tool.poetry]
package-mode = false
"""
CUPY_IS_FOR_12 = "import cupy; assert cupy.cuda.driver.get_build_version() < 13000"


@pytest.fixture
def env():
    python = packages.conda_environment("python-3.12", "python=3.12", "pip") / "bin"
    variables = packages.installer_variables()
    with tempfile.TemporaryDirectory(dir=packages.CACHE) as home:
        yield variables | {"HOME": Path(home), "PATH": f"{python}:{variables['PATH']}"}


def run(env, *words):
    done = real.run(*words, env=env)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout.strip()


def check(env, target, *options):
    return report.check(target, *options, env={"HOME": env["HOME"], "PATH": os.defpath})


def project(env, requirement, folder="my model"):
    write(env["HOME"] / folder / "pyproject.toml", PROJECT.format(requirement))
    return write(env["HOME"] / folder / "train.py", "import cupy").parent


def mend(env, folder, manager):
    before = check(env, folder, *OLD_HOST)
    assert before.codes == ["error driver-too-old"] and f"{manager} add" in before.commands
    fix = next(fix for fix in before.first["fixes"] if fix["commands"])
    done = real.run_mended(fix, "true", env=env)
    assert done.returncode == 0, done.stdout + done.stderr


def test_uv(env):
    folder = project(env, "cupy-cuda13x[ctk]==14.3.0")
    run(env, "uv", "sync", "--project", folder)
    assert check(env, folder / "train.py")["python"]["environment"] == str(folder / ".venv")
    run(env, "uv", "pip", "install", "--python", folder / ".venv", "tqdm")
    mend(env, folder, "uv")
    run(env, folder / ".venv/bin/python", "-c", "import tqdm")
    # It first puts the environment back as the lock file has it.
    run(env, "uv", "run", "--exact", "--project", folder, "python", "-c", CUPY_IS_FOR_12)
    assert check(env, folder, *OLD_HOST)["verdict"] == "ok"


def test_poetry(env):
    env["PATH"] += f":{packages.venv('poetry', '3.12', 'poetry')}/bin"
    index = (
        run(env, "python", "-m", "pip", "config", "list").partition("index-url='")[2].split("'")[0]
    )
    source = f'[[tool.poetry.source]]\nname = "mirror"\nurl = "{index}"\n' if index else ""
    folders = [project(env, "cupy-cuda13x[ctk]==14.3.0"), project(env, "six", "clone")]
    for folder in folders:
        write(folder / "pyproject.toml", (folder / "pyproject.toml").read_text() + source)
        run(env, "poetry", "--directory", folder, "install")
    for folder in folders:
        prefix = run(env, "poetry", "--directory", folder, "env", "info", "--path")
        assert check(env, folder)["python"]["environment"] == prefix
    mend(env, folders[0], "poetry")
    run(env, "poetry", "--directory", folders[0], "sync")
    run(env, "poetry", "--directory", folders[0], "run", "python", "-c", CUPY_IS_FOR_12)


def test_conda(env):
    folder = write(
        env["HOME"] / "app/environment.yml", "name: vision\ndependencies: [python=3.12]\n"
    ).parent
    root = env["HOME"] / "micromamba"
    words = [
        "create",
        "--yes",
        "--root-prefix",
        root,
        "--override-channels",
        "--channel",
        "conda-forge",
    ]
    run(env, shutil.which("micromamba"), *words, "--file", folder / "environment.yml")
    assert check(env, folder)["python"]["environment"] == str(root / "envs/vision")


def test_pixi(env):
    pixi = packages.conda_environment("pixi", "pixi") / "bin/pixi"
    folder = env["HOME"] / "app"
    run(env, pixi, "init", folder)
    run(env, pixi, "add", "--manifest-path", folder, "python=3.12")
    prefix = run(env, pixi, "run", "--manifest-path", folder, "printenv", "CONDA_PREFIX")
    assert check(env, folder)["python"]["environment"] == prefix


def test_a_notebooks_kernel(env):
    prefix = packages.venv("ipykernel", "3.12", "ipykernel", "nbformat")
    python = prefix / "bin/python"
    run(env, python, "-m", "ipykernel", "install", "--user", "--name", "GPU-work")
    path = env["HOME"] / "analysis.ipynb"
    metadata = json.dumps({"kernelspec": {"name": "GPU-work", "display_name": "GPU"}})
    cell = "v4.new_code_cell('%time import os\\nimport cupy')"
    code = f"v4.new_notebook(cells=[{cell}], metadata={metadata})"
    run(env, python, "-c", f"from nbformat import v4, write; write({code}, {str(path)!r})")
    result = check(env, path)
    assert result["python"]["environment"] == str(prefix) and result.codes == [
        "error module-missing"
    ]
