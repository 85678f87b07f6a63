"""Commands for cmd and PowerShell."""

import pytest

from support import windows
from support import windows_frameworks as frameworks
from support.windows import GPU, SYSTEM

RUNTIME = "cudart64_12.dll"
POWERSHELL = "--shell=powershell"


def fix_for_folder(pc, folder, *options):
    """A copy with error 127 is first on PATH, and a sound one is in `folder`."""
    pc.install(r"C:\old", windows.cudart("12.1"))
    pc.install(folder, windows.stamped(RUNTIME, "12.4.89", exports={"cudaNew": b"1"}))
    result = pc.check(pc.app((RUNTIME, ["cudaNew"])), GPU, *options, PATH=rf"C:\old;{folder}")
    (fix,) = (fix for fix in result.first["fixes"] if "12.4 copy" in fix["summary"])
    assert fix["proven"] and fix["env"] == {"PATH": rf"{folder};C:\old;{folder}"}
    return fix


@pytest.mark.parametrize("name", ["a b", "José 李", "R&D (x86)", "Ann's", "a^b", "$x"])
def test_cmd_takes_these_between_quotes(pc, name):
    fix = fix_for_folder(pc, rf"C:\{name}")
    assert (fix["shell"], fix["commands"]) == ("cmd", [rf'set "PATH=C:\{name};%PATH%"'])


@pytest.mark.parametrize("name", ["100%OS%", "wow!"])
def test_cmd_gets_no_command_that_it_would_expand(pc, name):
    assert fix_for_folder(pc, rf"C:\{name}")["commands"] == []


@pytest.mark.parametrize(
    ("name", "spelled"),
    [
        ("José 李", "José 李"),
        ("100%OS% $x", "100%OS% $x"),
        ("Ann's", "Ann''s"),
        ("Ann\u2019s", "Ann\u2019\u2019s"),
        ("a`b", "a`b"),
    ],
)
def test_powershell_takes_anything_between_single_quotes(pc, name, spelled):
    fix = fix_for_folder(pc, rf"C:\{name}", POWERSHELL)
    assert fix["commands"] == [rf"$env:PATH = 'C:\{spelled};' + $env:PATH"]


@pytest.mark.parametrize(
    ("options", "env", "shell"),
    [
        ([], {}, "cmd"),
        ([], {"PSModulePath": "x"}, "powershell"),
        ([], {"PSModulePath": "x", "PROMPT": "$P$G"}, "cmd"),
        (["--shell=cmd"], {"PSModulePath": "x"}, "cmd"),
        ([POWERSHELL], {"PROMPT": "$P$G"}, "powershell"),
    ],
)
def test_which_shell_is_written_for(pc, options, env, shell):
    pc.toolkit("12.4")
    assert pc.check(pc.app(RUNTIME), GPU, *options, **env).fix["shell"] == shell


@pytest.mark.parametrize(
    ("shell", "command"),
    [("cmd", 'set "CUDA_VISIBLE_DEVICES="'), ("powershell", "$env:CUDA_VISIBLE_DEVICES = $null")],
)
def test_unsetting(pc, shell, command):
    result = pc.check(pc.app(), GPU, f"--shell={shell}", cuda_visible_devices="-1")
    assert (result.codes, result.commands) == (["error gpu-not-visible"], command)


@pytest.mark.parametrize(
    ("shell", "command"),
    [
        ("cmd", rf"ren {SYSTEM}\{RUNTIME} {RUNTIME}.off"),
        ("powershell", rf"Rename-Item -LiteralPath {SYSTEM}\{RUNTIME} {RUNTIME}.off"),
    ],
)
def test_a_stray_in_system32_is_renamed_by_an_administrator(pc, shell, command):
    pc.install(SYSTEM, windows.cudart("12.1"))
    pc.install(r"C:\new", windows.stamped(RUNTIME, "12.4.89", exports={"cudaNew": b"1"}))
    fix = pc.check(pc.app((RUNTIME, ["cudaNew"])), GPU, f"--shell={shell}", PATH=r"C:\new").fix
    assert (fix["proven"], fix["needs_root"], fix["commands"]) == (True, True, [command])


@pytest.mark.parametrize(
    ("shell", "start"),
    [
        ("cmd", r'"C:\José Núñez\Scripts\python.exe" -m pip install '),
        ("powershell", r"& 'C:\José Núñez\Scripts\python.exe' -m pip install "),
    ],
)
def test_pip_is_that_of_the_environment(pc, shell, start):
    pc.python()
    frameworks.onnxruntime(pc, pc.venv(r"C:\José Núñez", r"C:\Python"))
    result = pc.check(r"C:\José Núñez", GPU, f"--shell={shell}")
    assert result.fix["commands"][0].startswith(start)


@pytest.mark.parametrize(
    ("shell", "path", "commands"),
    [
        ("cmd", r"C:\old;C:\new", [r'set "PATH=%PATH:C:\old;=%"']),
        ("cmd", r"C:\old;C:\new;C:\old", ['set "PATH=%PATH%;"', r'set "PATH=%PATH:C:\old;=%"']),
        (
            "powershell",
            r"C:\old;C:\new",
            [r"$env:PATH = (($env:PATH -split ';') -ne 'C:\old') -join ';'"],
        ),
    ],
)
def test_taking_a_folder_out_leaves_the_rest_of_path_alone(pc, shell, path, commands):
    pc.install(r"C:\old", {RUNTIME: "damaged"})
    pc.install(r"C:\new", windows.cudart("12.4"))
    fix = pc.check(pc.app(RUNTIME), GPU, f"--shell={shell}", PATH=path).fix
    assert (fix["env"], fix["commands"]) == ({"PATH": r"C:\new"}, commands)


def test_a_long_command_stays_on_one_line(pc):
    folder = "C:\\" + "a long name " * 9 + "x"
    pc.install(folder, windows.cudart("12.4"))
    pc.install(r"C:\old", {RUNTIME: "damaged"})
    text = pc.text(pc.app(RUNTIME), GPU, PATH=rf"C:\old;{folder}")
    assert f'  set "PATH={folder};%PATH%"' in text.splitlines()


def test_build_tools_are_not_judged(pc):
    assert "Linux" in pc.check(pc.app(), "--build")["error"]


@pytest.mark.parametrize(("entry", "count"), [(r'"C:\R&D"', 0), (r'"C:\a b";C:\R&D;"C:\c"', 1)])
def test_cmd_gets_no_command_where_the_old_path_would_break_out(pc, entry, count):
    pc.toolkit("12.4")
    assert len(pc.check(pc.app(RUNTIME), GPU, PATH=entry).fix["commands"]) == count
