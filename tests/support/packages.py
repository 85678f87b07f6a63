"""Real packages from PyPI and conda-forge, fetched once into a cache outside the repository."""

import os
import shutil
import subprocess
import sys
import tempfile
import zipfile
from pathlib import Path

CACHE = Path(os.environ.get("CUDAWHY_TEST_CACHE", Path.home() / ".cache" / "cudawhy"))
PLATFORM_TAGS = ["manylinux1", "manylinux2010", "manylinux2014"] + [
    f"manylinux_2_{minor}" for minor in range(12, 36)
]


def _cached(folder, fetch):
    """Environments record their own path, so a marker, not a rename, says that one is whole."""
    done = folder.with_name(folder.name + ".done")
    if not done.exists():
        shutil.rmtree(folder, ignore_errors=True)
        folder.parent.mkdir(parents=True, exist_ok=True)
        fetch(folder)
        done.touch()
    return folder


def _run(*command, **env):
    subprocess.run([str(word) for word in command], check=True, env=os.environ | env)


def _micromamba(prefix, *arguments):
    with tempfile.TemporaryDirectory(dir=CACHE) as root:
        _run(
            *("micromamba", "create", "--quiet", "--yes", "--prefix", prefix),
            *("--override-channels", "--channel", "conda-forge", *arguments),
            MAMBA_ROOT_PREFIX=root,
            CONDA_OVERRIDE_CUDA="12.9",
        )


def wheel(requirement, python="3.11", machine="x86_64"):
    """The unpacked files of one wheel, without its dependencies."""

    def fetch(folder):
        with tempfile.TemporaryDirectory(dir=CACHE) as downloads:
            _run(
                *(sys.executable, "-m", "pip", "download", "--quiet", "--no-deps"),
                *("--no-cache-dir", "--only-binary=:all:", "--dest", downloads),
                f"--python-version={python}",
                *(f"--platform={tag}_{machine}" for tag in PLATFORM_TAGS),
                requirement,
            )
            with zipfile.ZipFile(next(Path(downloads).glob("*.whl"))) as archive:
                archive.extractall(folder)

    return _cached(CACHE / "wheels" / f"{requirement.replace('==', '-')}-{machine}", fetch)


def conda_package(spec):
    """A prefix that holds one conda-forge package, without its dependencies."""
    folder = CACHE / "conda" / spec.replace("=", "-")
    return _cached(folder, lambda prefix: _micromamba(prefix, "--no-deps", spec))


def conda_environment(name, *specs):
    return _cached(CACHE / "envs" / name, lambda prefix: _micromamba(prefix, *specs))


def venv(name, python, *requirements):
    """A venv of conda-forge's Python, or of the Python that runs the tests if `python` is None."""
    base = sys.executable
    if python:
        base = conda_environment(f"python-{python}", f"python={python}", "pip") / "bin/python"

    def fetch(folder):
        _run(base, "-m", "venv", folder)
        _run(folder / "bin/pip", "install", "--quiet", "--no-cache-dir", *requirements)

    return _cached(CACHE / "envs" / name, fetch)
