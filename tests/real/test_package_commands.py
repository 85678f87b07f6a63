"""Breaks a real environment with a real command, and mends it with the one that cudawhy gives."""

import os
import re
import tempfile
from pathlib import Path

import pytest
from package_faults import FAULTS

from support import packages, real, report
from support.machine import write

FORCE = Path(__file__).with_name("force.py")


@pytest.fixture
def home():
    """Beside uv's cache, whose files it then links."""
    with tempfile.TemporaryDirectory(dir=packages.CACHE) as folder:
        yield Path(folder)


def install(prefix, command):
    tool, verb, *words = command.split()
    python = prefix / "bin/python"
    start = (
        [python, "-m", "pip", verb] if tool == "pip" else ["uv", "pip", verb, "--python", python]
    )
    done = real.run(*start, *words, env=packages.installer_variables())
    assert done.returncode == 0, done.stderr


def complaints(prefix):
    said = real.run(prefix / "bin/python", "-m", "pip", "check").stdout
    return set(re.findall(r"^\S+ \S+ (?:has requirement|requires) [-\w]+", said, re.MULTILINE))


def follow(fault, result, prefix, env):
    """Returns the variables after the first fix that changes packages or variables."""
    if callable(fault.follow):
        return fault.follow(lambda command: install(prefix, command), env)
    for command in fault.follow or []:
        install(prefix, command)
    if fault.follow:
        return env
    fix = next((fix for fix in result.first["fixes"] if fix["commands"]), None)
    assert fix, result.said
    done = real.run_mended(fix, "true", env=env | packages.installer_variables())
    assert done.returncode == 0, done.stderr
    return env | {name: value or "" for name, value in fix["env"].items()}


@pytest.mark.parametrize("fault", FAULTS, ids=lambda fault: fault.name)
def test_the_first_finding_is_the_cause(fault, home, driver, trampoline, note_result):
    prefix = home / "project/.venv"
    base = packages.conda_environment("python-3.12", "python=3.12", "pip") / "bin/python"
    assert real.run(base, "-m", "venv", prefix).returncode == 0
    for command in [f"uv install {fault.requirements}", *fault.commands]:
        install(prefix, command)
    call = "\nmain(*sys.argv)" * ("def main" in fault.program)  # which would need a GPU
    script = write(home / "project/main.py", fault.program + call)
    env = {"PATH": os.defpath, "HOME": home} | fault.env

    def run(variables):
        code = f"{fault.program}\n{fault.proof}"
        folders = filter(None, [variables.get("LD_LIBRARY_PATH"), str(driver)])
        variables = variables | {"LD_LIBRARY_PATH": ":".join(folders)}
        return real.run(prefix / "bin/python", FORCE, code, trampoline, env=variables)

    assert run(env).returncode != 0
    before = complaints(prefix)
    result = report.check(script, *fault.host, env=env)
    found = result.codes[0]
    assert found == (fault.finding or f"error {result.first['code']}"), result["findings"]
    assert fault.blames in result.said
    whole = report.check(prefix, *fault.host, env=env)
    assert fault.is_in_program_only or whole.first["code"] == result.first["code"]
    if fault.cannot_follow:
        note_result(found, f"fix not followed: {fault.cannot_follow}")
        return
    env = follow(fault, result, prefix, env)
    process = run(env)
    assert process.returncode == 0, (result.commands, process.stderr)
    assert complaints(prefix) <= before
    after = report.check(script, *fault.host, env=env)
    assert after["verdict"] in ("ok", "warning") and found not in after.codes, after["findings"]
    note_result(found, "fixed as its words say" if fault.follow else "fixed by its commands")
