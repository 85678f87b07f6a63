"""`run`: the command is left alone, and what it really loads is reported."""

import json
import os
import signal
import subprocess
import sys

import pytest

from support import live, report, vendor
from support.elf import Elf, Import
from support.machine import write

HOST = ["--driver=550", "--gpu=8.6"]
ENV = report.SANITIZERS | {"PATH": os.defpath}


def start(*words, env=None, **options):
    """The report is whole when stderr closes, since the watcher holds it to the end."""
    pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
    command = [report.CUDAWHY, "run", *map(str, words)]
    return subprocess.Popen(command, env=ENV | (env or {}), **pipes | options)


def finish(process, given=b""):
    output, errors = process.communicate(given, timeout=60)
    return process.returncode, output, errors


@pytest.fixture
def watch(tmp_path):
    def run(*command, env=None):
        file = tmp_path / "report.json"
        status, _, errors = finish(start("--json", "-o", file, *HOST, "--", *command, env=env))
        assert b"Sanitizer" not in errors and b"runtime error" not in errors, errors.decode()
        return report.Report.of(file.read_text(), status)

    return run


@pytest.fixture
def runtimes(tmp_path):
    return {v: write(tmp_path / v / "libcudart.so.12", vendor.cudart(v)) for v in ("12.1", "12.4")}


def opens(path):
    return f'dlopen("{path}", RTLD_NOW)'


def test_input_output_arguments_and_status_pass_through():
    data = bytes(range(256)) * 1000
    script = 'cat; printf "%s|" "$@" >&2; exit 42'
    status, output, errors = finish(start("sh", "-c", script, "sh", "--json", "a b", ""), data)
    assert (status, output) == (42, data) and errors.startswith(b"--json|a b||")
    assert b"no use of CUDA was seen" in errors


@pytest.mark.parametrize(
    "script", ["env", "ls /proc/self/fd", "grep -E '^Sig(Blk|Ign)' /proc/self/status", "echo $PPID"]
)
def test_the_command_starts_as_it_would_alone(script):
    alone = subprocess.run(["sh", "-c", script], env=ENV, capture_output=True)
    assert finish(start("sh", "-c", script))[1] == alone.stdout != b""


def test_the_command_has_no_extra_child_to_wait_for(tmp_path):
    program = live.program(tmp_path / "app", "return wait(NULL) == -1 ? 7 : 0;")
    assert finish(start(program))[0] == 7


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL, signal.SIGABRT])
def test_a_signal_to_the_group_ends_the_command_and_not_the_report(tmp_path, runtimes, number):
    body = f'{opens(runtimes["12.4"])}; puts("up"); fflush(stdout); pause();'
    process = start(
        *("--json", *HOST, live.program(tmp_path / "app", body)),
        start_new_session=True,
        cwd=tmp_path,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )
    assert process.stdout.readline() == b"up\n"
    os.killpg(process.pid, number)
    status, _, errors = finish(process)
    assert status == -number and str(runtimes["12.4"]) in report.Report.of(errors).paths


def test_a_handler_gets_its_signal_once():
    process = start("sh", "-c", "trap 'echo caught' USR1; echo up; read a; read b; exit 5")
    assert process.stdout.readline() == b"up\n"
    process.send_signal(signal.SIGUSR1)
    assert finish(process, b"\n\n")[:2] == (5, b"caught\n")


def test_job_control_stops_and_continues_it():
    process = start("sh", "-c", "kill -STOP $$; echo on")
    assert os.WIFSTOPPED(os.waitpid(process.pid, os.WUNTRACED)[1])
    process.send_signal(signal.SIGCONT)
    assert finish(process)[:2] == (0, b"on\n")


def test_a_right_prediction_has_no_difference(tmp_path, runtimes, watch):
    folder = runtimes["12.4"].parent
    app = live.program(tmp_path / "app", "", f"-Wl,-rpath,{folder}", needs="libcudart.so.12")
    result = watch(app)
    assert (result["verdict"], result["differences"]) == ("ok", [])
    assert result.library("libcudart.so.12")["found_by"] == "observed"


@pytest.mark.parametrize(
    ("end", "script", "said"),
    [
        ("abort();", 'exec "$0"', "by signal 6"),
        ("return 7;", '"$0"; true', "with status 7"),
        ("return 0;", '"$0"; exit 9', "with status 9"),
        ("return 0;", '/bin/false; "$0"', None),
    ],
)
def test_a_command_that_fails_is_not_ok(tmp_path, runtimes, watch, end, script, said):
    result = watch(
        "sh", "-c", script, live.program(tmp_path / "app", f"{opens(runtimes['12.4'])}; {end}")
    )
    assert result["verdict"] == ("unknown" if said else "ok")
    assert not said or f"it failed, {said}" in result.unchecked


@pytest.mark.parametrize("end", ["return 0;", "abort();", "dlclose(library);", "_exit(3);"])
def test_a_load_that_no_file_shows_is_a_difference(tmp_path, runtimes, watch, end):
    path = runtimes["12.1"]
    result = watch(live.program(tmp_path / "app", f"void *library = {opens(path)}; {end}"))
    assert result.library(path.name)["version"] == "12.1"
    (difference,) = result["differences"]
    assert (difference["predicted"], difference["observed"]) == (None, str(path))


def test_what_is_seen_is_judged(tmp_path, watch):
    path = write(tmp_path / "libcudart.so.13", vendor.cudart("13.0"))
    result = watch(live.program(tmp_path / "app", f"{opens(path)};"))
    assert (result.status, result.codes) == (0, ["error driver-too-old"])


def test_a_script_that_loads_another_copy_before_its_framework(tmp_path, runtimes, watch):
    site = tmp_path / "site"
    extension = Elf(None, ["libcudart.so.12"], str(runtimes["12.4"].parent))
    write(site / "torch/version.py", "__version__ = '2.5.1'\ncuda = '12.4'\n")
    write(site / "torch/__init__.py", f"import ctypes; ctypes.CDLL('{site}/torch/_C.so')")
    write(site / "torch/_C.so", extension)
    python, env = os.path.realpath(sys.executable), {"PYTHONPATH": site}
    assert watch(python, "-c", "import torch", env=env)["differences"] == []
    code = f"import ctypes; ctypes.CDLL('{runtimes['12.1']}'); import torch"
    (difference,) = watch(python, "-c", code, env=env)["differences"]
    assert difference["predicted"] == str(runtimes["12.4"])
    assert difference["observed"] == str(runtimes["12.1"])


def test_children_are_seen_with_their_own_variables(tmp_path, runtimes, watch):
    app = live.program(tmp_path / "app", "", needs="libcudart.so.12")
    starts = [f"env -i LD_LIBRARY_PATH={path.parent} {app}" for path in runtimes.values()]
    result = watch("sh", "-c", "; ".join(starts * 3))
    versions = [item["version"] for item in result["libraries"] if item["component"] == "cudart"]
    assert versions == ["12.1", "12.4"] and result["differences"] == []


def test_a_load_in_a_fork_or_a_thread_is_seen(tmp_path, runtimes, watch):
    load = f"ctypes.CDLL('{runtimes['12.1']}')"
    for code in (
        f"os.wait() if os.fork() else {load}",
        f"threading.Timer(0, lambda: {load}).start()",
    ):
        result = watch(sys.executable, "-c", f"import ctypes, os, threading; {code}")
        assert str(runtimes["12.1"]) in result.paths


@pytest.mark.parametrize(("status", "codes"), [(1, ["error library-missing"]), (0, [])])
def test_a_miss_counts_if_the_process_then_fails(tmp_path, watch, status, codes):
    result = watch(live.program(tmp_path / "app", f"{opens('libcudnn.so.5')}; return {status};"))
    assert result.codes == codes and result.library("libcudnn.so.5")["status"] == "missing"


def test_a_program_that_the_loader_refuses(tmp_path, watch):
    result = watch(live.program(tmp_path / "app", "", needs="libcudart.so.7.5"))
    assert (result.status, result.codes) == (127, ["error library-missing"])


def test_a_child_that_outlives_the_command_is_left_running(tmp_path, watch):
    gate, answer = tmp_path / "gate", tmp_path / "answer"
    os.mkfifo(gate)
    os.mkfifo(answer)
    result = watch("sh", "-c", f"exec >/dev/null 2>&1; (read a <{gate}; echo on >{answer}) &")
    gate.write_text("\n")
    assert answer.read_text() == "on\n" and "outlived the command" in result.unchecked


def test_after_the_limit_only_what_stays_loaded_is_seen(tmp_path, runtimes, watch):
    body = f"for (int i = 0; i < 200000; i++) getppid(); {opens(runtimes['12.1'])};"
    result = watch(live.program(tmp_path / "app", body))
    assert str(runtimes["12.1"]) in result.paths and "200000 system calls" in result.unchecked


def test_the_report_replaces_a_file_only_after_a_run(tmp_path):
    file = write(tmp_path / "report", "earlier\n" * 1000)
    status, _, errors = finish(start("-o", file, "no-such-command"))
    assert status == 2 and b"cannot start" in errors and file.read_text() == "earlier\n" * 1000
    assert finish(start("-o", file, "--json", "true")) == (0, b"", b"")
    assert json.loads(file.read_text())["verdict"] == "unknown"


@pytest.mark.parametrize(
    ("options", "said"),
    [
        (["-o", "/no/such/folder"], b"cannot write"),
        (["--root=/"], b"do not go with `run`"),
        (["--env=A=b"], b"do not go with `run`"),
        (["--pid=1"], b"only with `check`"),
    ],
)
def test_bad_usage_starts_nothing(options, said):
    status, output, errors = finish(start(*options, "--", "echo", "ran"))
    assert (status, output) == (2, b"") and said in errors


@pytest.mark.parametrize(("symbol", "codes"), [("puts", []), ("gone", ["error symbol-missing"])])
def test_a_plug_in_that_fails_to_link(tmp_path, watch, symbol, codes):
    plug_in = write(tmp_path / "plug.so", Elf(imports=[Import(symbol)]))
    body = f"void *library = {opens(plug_in)}; if (library) dlclose(library); return 1;"
    assert watch(live.program(tmp_path / "app", body)).codes == codes


def test_a_miss_that_is_only_foreseen_is_a_warning(tmp_path, watch):
    folder = tmp_path / "site/ctranslate2"
    engine = Elf(
        "libctranslate2.so", sections=vendor.fatbin("sm_80"), **vendor.static_cudart("11.8")
    )
    write(folder / engine.soname, engine)
    write(folder / "_ext.abi3.so", Elf(None, [engine.soname], "$ORIGIN"))
    write(folder / "__init__.py", f"import ctypes; ctypes.CDLL('{folder}/_ext.abi3.so')")
    result = watch(sys.executable, "-c", "import ctranslate2", env={"PYTHONPATH": folder.parent})
    has_cublas = result.library("libcublas.so.11")["path"]  # this machine may have one
    assert result.codes == ([] if has_cublas else ["warning library-missing"])
