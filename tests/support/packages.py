"""Real packages from PyPI and conda-forge, fetched once into a cache outside the repository."""

import os
import shutil
import subprocess
import sys
import tempfile
import zipfile
from pathlib import Path

CACHE = Path(os.environ.get("CUDAWHY_TEST_CACHE", Path.home() / ".cache" / "cudawhy"))
ROOM_BYTES = 14 << 30  # the largest environment, while it is being unpacked
KEPT_ENVIRONMENTS = 2  # a test may still be using these
WINDOWS = "win_amd64"
PLATFORM_TAGS = ["manylinux1", "manylinux2010", "manylinux2014"] + [
    f"manylinux_2_{minor}" for minor in range(12, 36)
]


def _marker(folder):
    return folder.with_name(folder.name + ".done")


def _make_room():
    """Removes the environments that have gone unused the longest; interpreters are small."""
    markers = [path for path in CACHE.glob("envs/*.done") if not path.name.startswith("python-")]
    for marker in sorted(markers, key=lambda path: path.stat().st_mtime)[:-KEPT_ENVIRONMENTS]:
        if shutil.disk_usage(CACHE).free >= ROOM_BYTES:
            return
        shutil.rmtree(CACHE / "uv", ignore_errors=True)
        marker.unlink()
        shutil.rmtree(marker.with_suffix(""))


def _cached(folder, fetch):
    """Environments record their own path, so a marker, not a rename, says that one is whole."""
    if not _marker(folder).exists():
        shutil.rmtree(folder, ignore_errors=True)
        folder.parent.mkdir(parents=True, exist_ok=True)
        _make_room()
        fetch(folder)
    _marker(folder).touch()
    return folder


def cached(name, make):
    return _cached(CACHE / name, make)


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
    """The unpacked files of one wheel, without its dependencies. `machine` is a processor under
    Linux, or WINDOWS."""
    platforms = [machine] if machine == WINDOWS else [f"{tag}_{machine}" for tag in PLATFORM_TAGS]

    def fetch(folder):
        with tempfile.TemporaryDirectory(dir=CACHE) as downloads:
            _run(
                *(sys.executable, "-m", "pip", "download", "--quiet", "--no-deps"),
                *("--no-cache-dir", "--only-binary=:all:", "--dest", downloads),
                f"--python-version={python}",
                *(f"--platform={platform}" for platform in platforms),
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


def windows_python(version, *specs):
    """A prefix of conda-forge's Python for Windows."""
    name = "-".join(["python", version, *specs, WINDOWS]).replace("=", "-")
    return conda_environment(name, "--platform=win-64", f"python={version}", *specs)


def windows_site(python, *requirements):
    """A site-packages for Windows, with the requirements' dependencies."""

    def fetch(folder):
        _run(
            *(sys.executable, "-m", "uv", "pip", "install", "--quiet", "--system-certs"),
            *("--no-cache", "--python", sys.executable, "--target", folder, "--only-binary=:all:"),
            *("--python-platform=windows", f"--python-version={python}", *requirements),
        )

    return _cached(CACHE / "wheels" / f"{requirements[0].replace('==', '-')}-site", fetch)


def venv(name, python, *requirements):
    """A venv of conda-forge's Python, or of the Python that runs the tests if `python` is None."""
    base = sys.executable
    if python:
        base = conda_environment(f"python-{python}", f"python={python}", "pip") / "bin/python"

    def fetch(folder):
        _run(base, "-m", "venv", folder)
        # uv links the files of its cache, so environments share their common wheels.
        _run(
            *(sys.executable, "-m", "uv", "pip", "install", "--quiet", "--system-certs"),
            *("--cache-dir", CACHE / "uv", "--python", folder / "bin/python", *requirements),
        )

    return _cached(CACHE / "envs" / name, fetch)


def installer_variables():
    """What pip, uv and Poetry need to reach the index, in a process without other variables."""
    kept = {
        name: value
        for name, value in os.environ.items()
        if name.startswith(("PIP_", "SSL_", "UV_", "REQUESTS_", "CONDA_SSL"))
    }
    return kept | {
        "PATH": f"{Path(sys.executable).parent}:{os.defpath}",
        "PIP_CACHE_DIR": CACHE / "pip",
        "UV_CACHE_DIR": CACHE / "uv",
        "UV_SYSTEM_CERTS": "1",
    }
