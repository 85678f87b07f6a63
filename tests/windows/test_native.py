"""cudawhy.exe under Wine, and the macOS executable as a file."""

import ctypes
import random
import re
import struct
import subprocess

import pytest

from support import logs, report, vendor
from support.elf import Import, program
from support.machine import LIB, Machine, write
from support.wine import BUILD, CUDAWHY_EXE

MACOS = report.REPOSITORY / "build/macos/cudawhy"
ODD = "Jürgen 模型 \U0001f525 [1]"
MISSING = "ImportError: libcublas.so.12: cannot open shared object file: No such file or directory"
DISPLAY = "{4d36e968-e325-11ce-bfc1-08002be10318}"
MEDIA = "{4d36e96c-e325-11ce-bfc1-08002be10318}"
NO_CLASS = "{00000000-0000-0000-0000-000000000000}"


def ask(wine, *words, **options):
    result = wine.run(BUILD / "ask_machine.exe", *words, **options)
    assert result.returncode == 0, result.stderr
    return result.stdout.splitlines()


def output_of(*command):
    return subprocess.run(command, capture_output=True, text=True, check=True).stdout


@pytest.mark.parametrize("case", logs.CASES)
def test_a_log_is_explained_as_on_linux(wine, case):
    words = ["explain", logs.FOLDER / f"{case}.log", "--shell=cmd"]
    expected, result = report.Report(*words), wine.report(*words)
    assert (result.status, result["findings"]) == (expected.status, expected["findings"])


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "utf-32"])
def test_a_log_with_an_odd_name_and_on_stdin(wine, folder, encoding):
    data = f"\x1a {ODD}\r\n{MISSING} {ODD}\r\n".encode(encoding)
    path = write(folder / ODD / ("deep" * 50) / ("er" * 50) / f"{ODD}.log", data)
    expected = logs.answer(report.Report("explain", path))
    assert expected[0][1] == "library-missing"
    assert logs.answer(wine.report("explain", path)) == expected
    assert logs.answer(wine.report("explain", input=data)) == expected


def test_a_message_in_place_of_a_file(wine):
    assert wine.report("explain", MISSING).codes == ["error library-missing"]
    assert f"`{ODD} *` is no file" in wine.cudawhy("explain", f"{ODD} *").stderr


@pytest.fixture
def linux(folder):
    """Without links, which Wine shows as their targets."""
    machine = Machine(folder / ODD)
    machine.at("/lib").unlink()
    machine.module("470.57.02")
    machine.install(LIB, vendor.libcuda("470.57.02", "11.4"))
    machine.app("12.2")
    return machine


@pytest.mark.parametrize("command", ["check", "needs", "inspect"])
def test_a_linux_root_gives_the_same_answer(wine, linux, command):
    words = [command, "/app/run", "--root", linux.root, "--gpu", "8.6"]
    expected = report.Report(*words)
    assert "error" not in expected and wine.report(*words) == expected


def test_a_log_beside_a_root(wine, linux, folder):
    words = ["/app/run", "--root", linux.root, "--log", write(folder / f"{ODD}.log", MISSING)]
    expected = report.Report(*words)
    assert expected.codes and wine.report(*words)["findings"] == expected["findings"]


def test_a_missing_cpp_symbol_is_demangled(wine, linux):
    linux.write(
        "/app/run", program(**vendor.static_cudart("11.4"), imports=[Import("_ZN2at4cuda4initEv")])
    )
    assert "at::cuda::init()" in wine.cudawhy("/app/run", "--root", linux.root).stdout


@pytest.mark.parametrize("name", ["absent", "file"])
def test_a_root_that_is_no_folder(wine, folder, name):
    write(folder / "file")
    result = wine.report("--root", folder / name)
    assert result.status == 2 and "cannot open the root" in result["error"]


def test_inspect_expands_wildcards(wine, folder):
    for name in ["a[1].so", "B[1].SO", "c1.so"]:
        write(folder / name, program())
    files = wine.report("inspect", "*[1].so", cwd=folder)["files"]
    assert [re.split(r"[/\\]", file["path"])[-1] for file in files] == ["B[1].SO", "a[1].so"]
    assert "*.none` does not exist" in wine.report("inspect", "*.none", cwd=folder)["error"]


@pytest.mark.parametrize("words", [["run", "cmd"], ["--pid", "8"], ["--probe"]])
def test_what_needs_linux_is_refused(wine, words):
    result = wine.cudawhy("--json", *words)
    assert re.fullmatch(f"cudawhy: `?{words[0]}`? works only on Linux\n", result.stderr)
    assert result.returncode == 2 and report.Report.of(result.stdout)["error"] in result.stderr


def test_the_console_shows_text_and_colour(wine):
    assert "模型" in wine.console(CUDAWHY_EXE, "explain", "模型")
    shown = wine.console(CUDAWHY_EXE, "explain", MISSING)
    assert re.search(r"\x1b\[91mbroken", shown) and "1;31m" not in shown
    assert "\x1b[91m" not in wine.console(CUDAWHY_EXE, "explain", MISSING, env={"NO_COLOR": 1})
    assert "\x1b" not in wine.cudawhy("explain", MISSING).stdout


def test_a_log_is_pasted_into_the_console(wine):
    typed = f"{MISSING}\r\x1a\r"
    assert "library-missing" in wine.console(CUDAWHY_EXE, "explain", prompt="Ctrl-Z", typed=typed)


def test_the_drives_are_folders_and_the_network_is_not_read(wine, folder):
    assert {"C:", "Z:"} <= set(ask(wine, "list", "-", "/"))
    here = f"/C:/{folder.name}"
    paths = ["/", "/C:", "/Q:", "/usr", "/UNC:", f"{here}/nul", f"{here}/..\\windows", f"{here}/*"]
    answers = ["folder", "folder", "absent", "absent", "unreadable", "absent", "absent", "absent"]
    assert ask(wine, "describe", "-", *paths) == answers


def test_files_are_listed_read_and_told_apart(wine, folder):
    deep = f"/{'long' * 50}/{'er' * 50}/{ODD}"
    write(f"{folder}{deep}/One", "first")
    write(folder / "other", "second")
    (folder / "same").hardlink_to(folder / "other")
    assert ask(wine, "list", folder, deep) == ["One"]
    assert ask(wine, "read", "-", f"/C:/{folder.name}{deep}/One") == ["first"]
    one, other, same = ask(wine, "identify", folder, f"{deep}/One", "/other", "/same")
    assert one != other == same


def test_a_name_that_windows_forbids_is_read_as_wsl_stores_it(wine, folder):
    write(folder / "0000\uf03a01", "device")
    assert ask(wine, "list", folder, "/") == ["0000:01"]
    assert ask(wine, "read", folder, "/0000:01") == ["device"]


def test_the_environment_and_the_folders(wine, folder):
    (folder / ODD).mkdir()
    env = {"PATH": f"C:\\{ODD}", "USERPROFILE": "D:\\Users\\Zoë", "=C:": "C:\\"}
    variables = ask(wine, "environment", env=env)
    assert f"PATH=C:\\{ODD}" in variables and not any(v.startswith("=") for v in variables)
    folders = ask(wine, "folders", cwd=folder / ODD, env=env)
    assert folders == [f"/C:/{folder.name}/{ODD}", "/D:/Users/Zoë"]


def reparse(tag, body):
    return (struct.pack("<IHH", tag, len(body), 0) + body).hex()


def junction(target, tag=0xA0000003, flags=b""):
    name = target.encode("utf-16-le")
    return reparse(tag, struct.pack("<4H", 0, len(name), len(name), 0) + flags + name)


def symlink(target):
    return junction(target, 0xA000000C, bytes(4))


@pytest.mark.parametrize(
    "root, data, answer",
    [
        ("-", junction("\\??\\D:\\cuda\\"), "link /D:/cuda"),
        ("-", junction("\\??\\Volume{1}\\"), "folder"),
        ("-", junction("\\??\\D:\\cuda")[:-4], "unreadable"),
        ("-", symlink("..\\bin\\a.dll"), "link ../bin/a.dll"),
        ("-", symlink("\\bin"), "link /E:/bin"),
        ("-", symlink("\\??\\UNC\\server\\share"), "link /UNC:/server/share"),
        ("/D:/image", junction("\\??\\D:\\Image\\bin"), "link /bin"),
        ("/D:/image", junction("\\??\\C:\\Users"), "link /Users"),
        ("-", reparse(0x8000001B, "\3\0p\0a\0C:\\p.exe\0".encode("utf-16-le")), "link /C:/p.exe"),
        ("-", reparse(0x8000001B, bytes(4)), "special"),
        ("/D:/image", reparse(0xA000001D, b"\2\0\0\0usr/lib"), "link usr/lib"),
        ("-", reparse(0x9000601A, bytes(16)), "folder"),
    ],
    ids=lambda value: value[:20],
)
def test_reparse_points(wine, root, data, answer):
    assert ask(wine, "reparse", root, "/E:/x/link", data) == [answer]


def test_the_device_list(wine):
    devices = [
        ("VEN_10DE&DEV_2206", "0300", DISPLAY, "NVIDIA GeForce RTX 3080"),
        ("VEN_10DE&DEV_20B0", "0302", NO_CLASS, "3D Video Controller"),
        ("VEN_10DE&DEV_1AEF", "0403", MEDIA, "High Definition Audio Controller"),
        ("VEN_8086&DEV_4680", "0300", DISPLAY, "Intel UHD Graphics"),
    ]
    keys = [f"HKLM\\System\\CurrentControlSet\\Enum\\PCI\\{device[0]}" for device in devices]
    assert ask(wine, "gpus") == ["listed"]
    for key, (ids, kind, guid, name) in zip(keys, devices, strict=True):
        for value, form, data in [
            ("HardwareID", "REG_MULTI_SZ", f"PCI\\{ids}&REV_A1\\0PCI\\{ids}&CC_{kind}"),
            ("ClassGUID", "REG_SZ", guid),
            ("DeviceDesc", "REG_SZ", name),
        ]:
            wine.run("reg", "add", f"{key}\\0", "/v", value, "/t", form, "/d", data, "/f")
    listed = ask(wine, "gpus")
    for key in keys:
        wine.run("reg", "delete", key, "/f")
    assert sorted(listed) == ["20b0 -", "2206 NVIDIA GeForce RTX 3080", "listed"]


def test_fnmatch_agrees_with_glibc(wine):
    pick = random.Random(1)
    elements = ["a", "B", "-", "*", "?", "[ab]", "[!a]", "[a-c]", "[]a]", "[a-]", "\\*", "\\["]
    cases = [
        (
            pick.choice([0, 16]),
            "".join(pick.choices(elements, k=pick.randrange(5))),
            "".join(pick.choices("aabAB-*[]", k=pick.randrange(5))),
        )
        for _ in range(20_000)
    ]
    glibc = ctypes.CDLL(None).fnmatch
    expected = [str(glibc(p.encode(), text.encode(), flags)) for flags, p, text in cases]
    lines = "".join("{}\t{}\t{}\n".format(*case) for case in cases)
    assert "0" in expected and ask(wine, "fnmatch", input=lines) == expected


def test_the_executable_imports_nothing_that_a_stray_dll_could_replace():
    headers = output_of("llvm-objdump-14", "-p", CUDAWHY_EXE)
    names = re.findall(r"DLL Name: (.*)", headers)
    assert [name for name in names if not name.startswith("api-ms-win-")] == ["KERNEL32.dll"]
    assert int(re.search(r"SizeOfStackReserve\s+(\w+)", headers)[1], 16) >= 8 << 20


@pytest.mark.parametrize("architecture, oldest", [("x86_64", "10.13"), ("arm64", "11.0")])
def test_the_macos_executable(tmp_path, architecture, oldest):
    thin = tmp_path / architecture
    output_of("llvm-lipo-14", MACOS, "-thin", architecture, "-output", thin)
    commands = output_of("llvm-otool-14", "-l", thin)
    assert re.search(r"(?:minos|MIN_MACOSX\s+cmdsize \d+\s+version) (\S+)", commands)[1] == oldest
    libraries = re.findall(r"LC_LOAD\w*_DYLIB\s+cmdsize \d+\s+name (\S+)", commands)
    assert libraries == ["/usr/lib/libSystem.B.dylib"]
    assert architecture != "arm64" or "LC_CODE_SIGNATURE" in commands
    imports = set(output_of("llvm-nm-14", "-u", thin).split())
    assert "_fmemopen" in imports and "_strchrnul" not in imports  # macOS has it since 15.4
