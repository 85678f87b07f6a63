"""What cannot be read is never a crash, nor the ground of a verdict: it is named as not checked."""

import os
import re
import resource
import shutil
import signal
import subprocess

import pytest

from support import crowds, frameworks, report, vendor
from support.elf import program
from support.images import docker_save, tar
from support.machine import Machine, write

RUNTIME = "/app/lib/libcudart.so.12"
SITE = "/venv/lib/python3.11/site-packages"
NOBODY = {"user": 65534, "group": 65534, "extra_groups": []} if os.geteuid() == 0 else {}
ASSUMED = ["--driver=550", "--gpu=a100"]


def ask(*words, before=(), cudawhy=report.PLAIN, env=None, **options):
    """Of the plain build: the sanitizers need /proc and spare descriptors, and refuse a tracer."""
    command = [str(word) for word in (*before, cudawhy, *words, "--json")]
    done = subprocess.run(command, capture_output=True, text=True, env=env or {}, **options)
    if re.search("strace: .*ptrace|^(unshare|mount): ", done.stderr, re.I | re.M):
        pytest.skip(f"this system forbids it: {done.stderr.strip()}")
    assert done.returncode in (0, 1, 2, 3), done.stderr
    return report.Report.of(done.stdout, done.returncode)


def assert_withheld(result, path):
    if result.status == 2:
        assert f"`{path}`" in result["error"] and "damaged" not in result["error"]
    else:
        assert (result.status, result["verdict"], result["findings"]) == (3, "unknown", [])
        assert f"{path}: it " in result.unchecked


@pytest.fixture
def host(open_folder):
    """Healthy, with a program and PyTorch."""
    machine = Machine(open_folder / "root")
    machine.driver("550.54.14", "/driver")
    machine.gpu("NVIDIA GeForce RTX 3080")
    machine.ldconfig("/driver")
    machine.install("/app/lib", vendor.cudart("12.2"))
    machine.write("/app/run", program(needed=["libcudart.so.12"], rpath="$ORIGIN/lib"))
    frameworks.torch(machine, machine.venv())
    return machine


def failing(host, path, fault, *words):
    """cudawhy names a file from the root's descriptor, and strace knows an open one by its path."""
    paths = ["-P", path.lstrip("/"), "-P", host.at(path)]
    paths += ["-P", f"{os.environ.get('CUDAWHY_CHROOT', '')}{host.at(path)}"]  # for tests/dist
    tracer = [shutil.which("strace"), "-qq", "-o", "/dev/null", *paths, f"--inject={fault}"]
    return ask(*words, "--root", host.root, before=tracer, cwd="/proc")


FILE_FAULTS = [
    "%%stat:error=EIO",
    "openat:error=ENOENT",
    "openat:error=ESTALE",
    "openat:error=ENFILE",
    "pread64:error=EIO",
    "pread64:error=ESTALE",
    "pread64:retval=0",
]
FILES = [
    ("/app/run", "/app/run"),
    ("/app/run", RUNTIME),
    ("/app/run", "/etc/ld.so.cache"),
    ("/app/run", "/driver/libcuda.so.550.54.14"),
    ("/app", "/app/run"),
    ("/venv", "/venv/pyvenv.cfg"),
    ("/venv", f"{SITE}/torch/version.py"),
    ("/venv", f"{SITE}/torch/lib/libtorch_cuda.so"),
]


@pytest.mark.parametrize("fault", FILE_FAULTS)
def test_a_file_that_vanishes_shrinks_or_fails(host, fault):
    for target, path in FILES:
        assert_withheld(failing(host, path, fault, "check", target), path)


def test_a_fault_in_a_file_that_is_not_read_changes_nothing(host):
    for target in ("/app/run", "/app", "/venv"):
        result = failing(host, host.write("/other"), "openat:error=EIO", "check", target)
        assert result["verdict"] == "ok"


def test_a_file_that_shrinks_after_its_header_is_read(host):
    host.app(rodata=bytes(100_000))
    for call in (2, 3, 4):
        result = failing(host, "/app/run", f"pread64:retval=0:when={call}+", "check", "/app/run")
        assert_withheld(result, "/app/run")


def test_a_link_that_vanishes(host):
    path = "/driver/libcuda.so.1"
    assert_withheld(failing(host, path, "?readlink,readlinkat:error=ENOENT", "/app/run"), path)


@pytest.mark.parametrize(
    "fault", ["openat:error=ENOENT", "getdents64:error=EIO", "getdents64:error=ESTALE:when=2"]
)
def test_a_folder_that_vanishes_or_fails(host, fault):
    for target, path in (("/app", "/app/lib"), ("/venv", SITE)):
        assert_withheld(failing(host, path, fault, "check", target), path)
    assert "/app/lib: it " in failing(host, "/app/lib", fault, "list", "/app").unchecked


@pytest.mark.parametrize("fault", ["openat:error=ENOENT", "pread64:retval=0"])
def test_the_commands_without_a_verdict(host, open_folder, fault):
    for words in (
        ["why", "cudart", "/app/run"],
        ["needs", "/app/run"],
        ["inspect", RUNTIME],
        ["diff", "/app/run", "/venv"],
        ["snapshot", "/app/run", "-o", open_folder / "s.json"],
    ):
        result = failing(host, RUNTIME, fault, *words)
        assert result.status == 2 and f"`{RUNTIME}` " in result["error"], words
    assert not (open_folder / "s.json").exists()
    listed = failing(host, RUNTIME, fault, "list", "/app")
    assert RUNTIME in listed.unchecked
    assert RUNTIME not in [item["path"] for item in listed["installed"]]


def test_an_image_that_shrinks_at_any_time(host, open_folder):
    image = docker_save(open_folder / "i", tar(host.root))
    words, log = ["/app/run", "--image", image, *ASSUMED], open_folder / "trace"
    tracer = [shutil.which("strace"), "-qq", "-o", log, "-P", image, "--trace=pread64"]
    assert ask(*words, before=tracer)["verdict"] == "ok"
    reads = len(log.read_text().splitlines())
    for call in range(1, reads + 1):
        result = ask(*words, before=[*tracer, f"--inject=pread64:retval=0:when={call}+"])
        assert result.status in (2, 3), call


@pytest.mark.parametrize("fault", ["pread64:error=EIO", "openat:error=EACCES"])
def test_a_bus_that_cannot_be_read_is_not_one_without_a_gpu(host, fault):
    shutil.rmtree(host.at("/proc/driver/nvidia/gpus"))
    host.remove("/dev/nvidia0")
    result = failing(host, "/sys/bus/pci/devices/0000:01:00.0/vendor", fault, "/app/run")
    assert not result.codes and "the GPU: " in result.unchecked


@pytest.fixture
def as_nobody(open_folder):
    """Root reads everything."""
    cudawhy = shutil.copy(report.PLAIN, open_folder)
    return lambda *words, **options: ask(*words, cudawhy=cudawhy, **NOBODY, **options)


@pytest.mark.parametrize("mode", [0o000, 0o111, 0o444])
@pytest.mark.parametrize(
    ("target", "path"),
    [
        ("/app/run", "/app/lib"),
        ("/app", "/app"),
        ("/app", "/app/lib"),
        ("/venv", SITE),
        ("/venv", f"{SITE}/torch"),
        ("/venv", f"{SITE}/torch/lib"),
    ],
)
def test_an_unreadable_folder_is_named(host, as_nobody, target, path, mode):
    """It may be an error, since the target could not read it either."""
    sound = as_nobody(target, "--root", host.root)
    host.at(path).chmod(mode)
    result = as_nobody(target, "--root", host.root)
    host.at(path).chmod(0o755)
    if mode == 0o111 and result == sound:
        return  # nothing needs its list of names
    said = result.get("error") or result.unchecked + (result.said if result.codes else "")
    assert re.search(f"{path}.* cannot be read by this user", said)
    assert result.get("verdict") != "ok" or (target, mode) == ("/app", 0o111)


@pytest.mark.parametrize("name", ["__init__.py", "version.py"])
def test_a_framework_with_an_unreadable_script_is_not_ok(host, as_nobody, name):
    host.at(f"{SITE}/torch/{name}").chmod(0)
    result = as_nobody("/venv", "--root", host.root)
    assert result["verdict"] == "unknown" and f"{name}: it cannot be read" in result.unchecked


@pytest.mark.parametrize("path", ["/proc", "/proc/driver", "/sys", "/sys/bus/pci/devices", "/dev"])
def test_an_unreadable_part_of_the_host_is_no_fault(host, as_nobody, path):
    host.at(path).chmod(0)
    result = as_nobody("/app/run", "--root", host.root)
    host.at(path).chmod(0o755)
    assert not result.codes
    assert "the kernel module: " in result.unchecked or not path.startswith("/proc")


def test_list_names_an_unreadable_folder(host, as_nobody):
    host.at("/app/lib").chmod(0)
    result = as_nobody("list", "/app", "--root", host.root)
    host.at("/app/lib").chmod(0o755)
    assert "/app/lib: it cannot be read by this user" in result.unchecked


@pytest.fixture
def live_app(open_folder):
    write(open_folder / "lib/libcudart.so.12", vendor.cudart("12.2"))
    return write(open_folder / "run", program(needed=["libcudart.so.12"], rpath="$ORIGIN/lib"))


@pytest.mark.parametrize("home", ["read-only", "forbidden", "missing", "a file", "empty", "unset"])
def test_any_home(open_folder, live_app, as_nobody, home):
    path = open_folder / home
    if home in ("read-only", "forbidden"):
        path.mkdir(0o555 if home == "read-only" else 0)
    elif home == "a file":
        write(path)
    env = {} if home == "unset" else {"HOME": "" if home == "empty" else str(path)}
    assert as_nobody(live_app, *ASSUMED, env=env)["verdict"] == "ok"
    assert as_nobody("list", open_folder / "lib", env=env).status == 0
    assert as_nobody("snapshot", live_app, "-o", open_folder / "s", env=env).status == 0


def test_a_deleted_working_folder_is_not_taken_for_the_root(open_folder, live_app):
    def ask_there(*words):
        (open_folder / "gone").mkdir()
        return ask(*words, cwd=open_folder / "gone", preexec_fn=lambda: os.rmdir("../gone"))

    result = ask_there(live_app, *ASSUMED)
    assert result["verdict"] == "ok" and "the working folder: it has been" in result.unchecked
    for target in ("./", f".{live_app}"):
        assert "deleted working folder" in ask_there(target)["error"]


def test_no_proc_and_no_sys(live_app):
    script = 'mount -t tmpfs none /proc && mount -t tmpfs none /sys && exec "$@"'
    hidden = {"before": ["unshare", "--map-root-user", "--mount", "sh", "-c", script, "sh"]}
    hidden["env"] = {"PATH": "/usr/sbin:/usr/bin:/sbin:/bin"}
    write(live_app.parent / "driver/libcuda.so.1", vendor.libcuda("550.54.14", "12.4"))
    result = ask(live_app, f"--env=LD_LIBRARY_PATH={live_app.parent}/driver", **hidden)
    assert not result.codes
    assert "the GPU: " in result.unchecked and "the kernel module: " in result.unchecked
    assert ask(live_app, *ASSUMED, **hidden)["verdict"] == "ok"
    assert "/proc is not mounted" in ask("--pid", os.getpid(), **hidden)["error"]


@pytest.mark.parametrize("words", [["/app/run"], ["list"], ["snapshot", "/app/run", "-o", "-"]])
def test_a_report_that_is_lost_is_no_success(host, words):
    def write_to(out, **options):
        command = [report.PLAIN, *words, "--root", host.root]
        done = subprocess.run(command, stdout=out, stderr=subprocess.PIPE, text=True, **options)
        return done.returncode, done.stderr

    failed = (2, "cudawhy: the report could not be written\n")
    reader, writer = os.pipe()
    os.close(reader)
    with open(writer, "w") as closed, open("/dev/full", "w") as full:
        assert write_to(closed) == (-signal.SIGPIPE, "")  # as any filter does before `head`
        assert write_to(closed, restore_signals=False) == failed  # Python ignores the signal
        assert write_to(full) == failed
        assert write_to(None, preexec_fn=lambda: os.close(1)) == failed


def with_descriptors(count, *words):
    return ask(*words, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_NOFILE, (count,) * 2))


def test_few_descriptors(host, open_folder):
    words = [crowds.chain(host, 200), "--root", host.root]
    sound = ask(*words)
    assert sound["verdict"] == "ok"
    for count in (5, 8, 64):
        assert with_descriptors(count, *words) == sound
    assert re.search("open files|file descriptors", with_descriptors(4, *words)["error"])
    assert with_descriptors(16, "snapshot", *words, "-o", open_folder / "s").status == 0
