"""Runs real processes, to compare them with what cudawhy predicts."""

import importlib.metadata
import os
import re
import shlex
import subprocess
from pathlib import Path

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from support import packages, report, wheels
from support.machine import Folder

HEALTHY_HOST = ("--driver=550.54.14", "--gpu=RTX 3080")
USE_TORCH = """
import ctypes, torch
torch.backends.cudnn.version()
for check in ("Ops", "Cnn", "Adv"):
    getattr(ctypes.CDLL("libcudnn.so.9"), f"cudnn{check}VersionCheck")()
"""


def libraries_of(requirement, **wheel):
    (folder,) = packages.wheel(requirement, **wheel).glob("nvidia/*/lib")
    return folder


def run(*command, env=None):
    variables = {name: str(value) for name, value in (env or {}).items()}
    return subprocess.run(
        [str(word) for word in command], env=variables, capture_output=True, text=True
    )


def run_python(prefix, code, env=None):
    return run(prefix / "bin/python", "-c", code, env=env)


def link_program(path, source, *flags):
    subprocess.run(
        ["cc", "-xc", "-", "-xnone", "-o", path, *map(str, flags)],
        input=source,
        text=True,
        check=True,
    )
    return path


def mirror(source, folder):
    """Hard links, so that a staged layout costs no space; symlinks would be followed back."""
    folder.mkdir(parents=True)
    for file in source.glob("lib*.so*"):
        (folder / file.name).hardlink_to(file.resolve())
    return folder


def assert_same_cuda_libraries(prefix, code, *options, env=None):
    """Every NVIDIA library that the real process maps is predicted, and no other."""
    real = run_python(prefix, code + "\nprint(open('/proc/self/maps').read())", env)
    assert real.returncode == 0, real.stderr
    mapped = {line.split()[-1] for line in real.stdout.splitlines() if ".so" in line}
    predicted = report.check(prefix, *options, env=env)
    cuda = {item["path"] for item in predicted["libraries"] if item["component"] and item["path"]}
    names = {Path(path).name.split(".so")[0] for path in cuda} | {"libcudnn", "libcudart"}
    first = [
        item
        for item in predicted["libraries"]
        if item["process"] == predicted["processes"][0]["id"]
    ]
    at_start = {item["path"] for item in first if item["when"] == "start" and item["path"]}
    assert at_start <= mapped
    assert {path for path in mapped if Path(path).name.split(".so")[0] in names} <= cuda
    return predicted, mapped


def driver_calls():
    """Every function of the driver, from NVIDIA's stub, so that a stand-in links to anything."""
    (stub,) = packages.conda_package("cuda-driver-dev_linux-64=12.9").rglob("stubs/libcuda.so")
    return re.findall(r" T (cu\w+)", run("/usr/bin/nm", "-D", stub).stdout)


def run_mended(fix, *command, env=None):
    """Runs the fix's commands in a real shell, and then the command in that shell."""
    script = "\n".join(["set -e", *fix["commands"], shlex.join(map(str, command))])
    return run("/bin/sh", "-c", script, env={"PATH": os.defpath} | (env or {}))


def assert_requirements_read_as_packaging_does(prefix, folder):
    """Each requirement of each installed package, as if it were one of a wheel to install."""
    (site,) = prefix.glob("lib/*/site-packages")
    installed = list(importlib.metadata.distributions(path=[str(site)]))
    versions = {canonicalize_name(each.name): each.version for each in installed}
    setting = {"python_version": site.parent.name.removeprefix("python")}
    # Most are optional, so the marker's other conditions are tried with the extra `test` asked for.
    lines = {line for each in installed for line in each.requires or [] if " @ " not in line}
    lines = sorted(re.sub(r"""extra == ['"]test['"]""", 'os_name == "posix"', x) for x in lines)
    assert len(lines) > 100
    for at in range(0, len(lines), 400):
        expected = []
        for line in lines[at : at + 400]:
            wanted = Requirement(line)
            version = versions.get(canonicalize_name(wanted.name))
            is_met = version and wanted.specifier.contains(version, prereleases=True)
            if not is_met and (
                not wanted.marker or wanted.marker.evaluate(setting | {"extra": ""})
            ):
                expected.append(line.split(";")[0].strip())
        files = {"probe.py": b""}
        wheel = wheels.pack(Folder(folder), files, "probe-1", "py3-none-any", lines[at : at + 400])
        result = report.check(f"{folder}{wheel}", "--python", prefix)
        said = {item["what"]: item["reason"] for item in result["unchecked"]}
        assert said.get("what pip would install with it", "") == ", ".join(expected)
