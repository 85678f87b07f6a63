"""`ok` means that all which the target needs was read: nothing may vanish from the answer."""

import os
import random
import shutil
import subprocess

import pytest

from support import frameworks, report, vendor
from support.elf import RETURN, Elf, Import, program
from support.machine import Machine

SITE = "/venv/lib/python3.11/site-packages"
NOBODY = {"user": 65534, "group": 65534, "extra_groups": []} if os.geteuid() == 0 else {}
TORCH_C = f"{SITE}/torch/_C.cpython-311-x86_64-linux-gnu.so"


def kernels(needed=(), **more):
    return Elf(None, list(needed), sections=vendor.fatbin("sm_80"), **more)


def record(machine, distribution, *folders):
    """Lists the folders' files as pip does."""
    site = machine.at(SITE)
    files = [file for folder in folders for file in (site / folder).rglob("*") if file.is_file()]
    lines = [f"{file.relative_to(site)},sha256=x,{file.stat().st_size}\n" for file in files]
    machine.write(f"{SITE}/{distribution}.dist-info/RECORD", "".join(lines))


@pytest.fixture
def host(open_folder):
    """Healthy, with PyTorch, two other packages, and an application of two programs."""
    machine = Machine(open_folder / "root")
    machine.driver("550.54.14")
    machine.gpu("NVIDIA GeForce RTX 3080")
    machine.install("/app/lib", vendor.cudart("12.2"))
    for name in ("train", "serve"):
        machine.write(f"/app/{name}", program(needed=["libcudart.so.12"], rpath="$ORIGIN/lib"))
    frameworks.torch(machine, machine.venv())
    machine.install(f"{SITE}/torch/lib", Elf("libtorch_cpu.so"))
    record(machine, "torch-2.5.1", "torch")
    fast = {
        "fast/__init__.py": "from . import _C\n",
        "fast/_C.abi3.so": kernels(["libhelp.so"], rpath="$ORIGIN"),
        "fast/libhelp.so": Elf("libhelp.so"),
        "fast/_more.abi3.so": kernels(),
    }
    frameworks.wheel(machine, SITE, "fast-1.0", fast)
    frameworks.wheel(machine, SITE, "lone-1.0", {"lone.abi3.so": kernels()})
    return machine


@pytest.fixture
def ask(host, open_folder):
    """Root reads everything, so the question is put as another user."""
    cudawhy = shutil.copy(report.CUDAWHY, open_folder)

    def answer(*words):
        command = [cudawhy, "check", *words, "--root", host.root, "--json"]
        done = subprocess.run(
            command, capture_output=True, text=True, env=report.SANITIZERS, **NOBODY
        )
        assert done.returncode in (0, 1, 2, 3), done.stderr
        return report.Report.of(done.stdout, done.returncode)

    return answer


BARE = "--env=PATH=/venv/bin:/usr/bin"
OF_PYTHON = [
    "/usr/bin/python3.11",
    "/usr/lib/python3.11/os.py",
    "/venv/pyvenv.cfg",
    f"{SITE}/torch/__init__.py",
    f"{SITE}/torch/version.py",
    f"{SITE}/fast/__init__.py",
]


@pytest.mark.parametrize("seed", range(2))
@pytest.mark.parametrize("target", ["/venv", BARE, "/app/train", "/app"])
def test_no_spoiled_file_leaves_a_target_ok(host, ask, target, seed):
    chance = random.Random(seed)
    healthy = ask(target)
    assert healthy["verdict"] == "ok"
    programs = {process["program"] for process in healthy["processes"]}
    paths = healthy.paths | (programs if target.startswith("/app") else set(OF_PYTHON))
    assert len(paths) >= 4
    for path in sorted(paths):
        file = host.at(path)
        whole, mode = file.read_bytes(), file.stat().st_mode
        spoilers = {"deleted": file.unlink, "unreadable": lambda file=file: file.chmod(0)}
        # Python starts with any part of these two, and a folder need not hold both programs.
        if not path.endswith(("os.py", "pyvenv.cfg")):
            for size in (chance.randrange(len(whole)), chance.choice([0, 3, len(whole) - 1])):
                spoilers[f"cut at {size}"] = lambda file=file, size=size: os.truncate(file, size)
        if target == "/app" and path in programs:
            del spoilers["deleted"]
        for how, spoil in spoilers.items():
            spoil()
            result = ask(target)
            assert result.status != 0 and result.get("verdict") != "ok", f"{path} {how}"
            file.unlink(missing_ok=True)
            file.write_bytes(whole)
            file.chmod(mode)


@pytest.mark.parametrize("has_record", [True, False])
@pytest.mark.parametrize("size", [0, 20, 500])
def test_a_packages_cut_extension_is_named(host, size, has_record):
    os.truncate(host.at(f"{SITE}/lone.abi3.so"), size)
    if not has_record:
        host.remove(f"{SITE}/lone-1.0.dist-info/RECORD")
    result = host.check("/venv")
    assert result.status == 3 and "lone.abi3.so: it is " in result.unchecked
    assert host.check("/venv", "--import=lone").codes == ["error library-missing"]
    assert host.check("/venv", "--import=torch")["verdict"] == "ok"


def test_what_a_sound_install_may_lack(host):
    files = {"plain/tests/_t.so": Elf(), "plain/libalias.so": "libreal.so", "plain/_x.so": Elf()}
    frameworks.wheel(host, SITE, "plain-1.0", files)
    host.remove(f"{SITE}/plain/tests/_t.so")
    frameworks.wheel(host, SITE, "split-1.0", {"split/libsplit.so": Elf()})
    host.write(f"{SITE}/split-1.0.dist-info/INSTALLER", "conda\n")
    host.remove(f"{SITE}/split/libsplit.so")
    host.write(f"{SITE}/tensorflow/__pycache__/__init__.cpython-311.pyc")
    host.write(f"{SITE}/fast/__init__.py", "from . import _C  # and a user's patch\n")
    assert host.check("/venv")["verdict"] == "ok"


def test_a_cut_program_in_a_folder_is_named(host):
    host.write("/app/INSTALLED")
    host.at("/app/INSTALLED").chmod(0o755)
    assert host.check("/app")["verdict"] == "ok"
    os.truncate(host.at("/app/serve"), 300)
    result = host.check("/app")
    assert result.status == 3 and "/app/serve: it is cut short" in result.unchecked


@pytest.mark.parametrize("target", ["/venv", None])
@pytest.mark.parametrize("path", [TORCH_C, f"{SITE}/torch/__init__.py", f"{SITE}/torch/version.py"])
def test_torch_without_one_of_its_files(workstation, path, target):
    frameworks.torch(workstation, workstation.venv())
    workstation.remove(path)
    result = workstation.check(target, PATH="/venv/bin")
    assert result.status == 3 and "/torch: it has no " in result.unchecked


def test_a_warning_does_not_hide_what_was_not_read(host):
    host.write(f"{SITE}/fast/_C.abi3.so", kernels(["libgone.so"]))
    guarded = "try:\n    from . import _C\nexcept ImportError:\n    pass\n"
    host.write(f"{SITE}/fast/__init__.py", guarded)
    assert host.check("/venv")["verdict"] == "warning"
    host.remove(TORCH_C)
    result = host.check("/venv")
    assert (result.status, result.codes) == (3, ["warning library-missing"])


@pytest.mark.parametrize("path", [SITE, "/venv/lib", "/venv/pyvenv.cfg", "/venv/bin"])
def test_the_machine_does_not_stand_in_for_an_unreadable_environment(host, ask, path):
    host.at(path).chmod(0)
    result = ask(BARE)
    host.at(path).chmod(0o755)
    assert result.status == 3 and "cannot be read by this user" in result.unchecked
    assert "machine" not in [process["id"] for process in result["processes"]]


@pytest.mark.parametrize("is_copied", [False, True])
def test_nor_for_one_whose_base_is_gone(host, is_copied):
    if is_copied:
        host.write("/venv/bin/python", host.at("/usr/bin/python3.11").read_bytes())
    host.remove("/usr/bin/python3.11")
    shutil.rmtree(host.at("/usr/lib/python3.11"))
    host.python(version="3.12")
    result = host.check(None, PATH="/venv/bin:/usr/bin")
    assert result.status == 3 and "/venv/bin/python" in result.unchecked


def test_it_does_for_no_python_or_one_without_cuda(host, ask):
    host.write("/root/.local/lib/python3.11/site-packages/x.py")
    host.at("/root").chmod(0)
    for path in ("/nowhere", "/usr/bin"):
        result = ask(f"--env=PATH={path}", "--env=HOME=/root")
        assert (result["verdict"], result["processes"][-1]["id"]) == ("ok", "machine")
    host.at("/root").chmod(0o755)


@pytest.mark.parametrize(
    ("text", "verdict"),
    [
        ("import os, tensorflow as tf\n", "broken"),
        ("from jax.numpy import (\n    ones,\n)\n", "broken"),
        ("\ufeffimport torch; import vllm\r\n", "broken"),
        ("try:\n    import json\nexcept OSError:\n    pass\nimport cupy\n", "broken"),
        ("import torch\ndef main():\n    import tensorflow\n", "ok"),
        ("import sys\nsys.path.append('/x')\nimport jax\n", "unknown"),
        ("import torch.nn, json\n", "ok"),
        ("import torch\ntry:\n    import cupy\nexcept ImportError:\n    cupy = None\n", "ok"),
        ("import torch\nif TYPE_CHECKING:\n\n    import jax\n", "ok"),
        ('''"""Usage:\nimport jax\n"""\n# import cupy\nx = 'import vllm'\nimport torch''', "ok"),
        ("from . import jax\nfrom .jax import x\nfrom torch import jax\n", "ok"),
    ],
)
def test_a_scripts_imports(host, text, verdict):
    result = host.check(host.write("/work/train.py", text), PATH="/venv/bin")
    assert result["verdict"] == verdict
    assert result.codes == ["error module-missing"] * (verdict == "broken")


def test_a_module_beside_the_script_is_found(host):
    host.write("/work/vllm/__init__.py")
    script = host.write("/work/serve", "#!/venv/bin/python\nimport vllm, torch\n")
    assert host.check(script)["verdict"] == "ok"
    assert host.check("/venv", "--import=torch,absent").status == 3


@pytest.mark.parametrize("driver", [[], ["--driver=550"]])
@pytest.mark.parametrize(
    ("others", "verdict"),
    [
        ({}, "broken"),
        ({"fast/libcore.so": Elf(exports={"solve": RETURN})}, "ok"),
        ({"fast/boot.py": "CDLL('libsolver.so', RTLD_GLOBAL)"}, "unknown"),
    ],
)
def test_a_symbol_without_a_version(workstation, others, verdict, driver):
    module = kernels(["libcuda.so.1"], imports=[Import("cuInit"), Import("solve")])
    files = {"fast/__init__.py": "", "fast/_C.abi3.so": module}
    frameworks.wheel(workstation, workstation.venv(), "fast-1.0", files | others)
    result = workstation.check("/venv", *driver)
    assert result["verdict"] == verdict
    assert result.codes == ["error symbol-missing"] * (verdict == "broken")


def test_a_symbol_that_another_module_of_the_package_lacks(host):
    host.write(f"{SITE}/fast/_more.abi3.so", kernels(imports=[Import("torch_from_blob")]))
    result = host.check("/venv")
    assert result.status == 3 and "it needs `torch_from_blob`" in result.unchecked


@pytest.mark.parametrize(
    ("lines", "platform"),
    [
        ("__version__ = '2.5.1+rocm6.2'\ncuda = None\nhip = '6.2.41133'", "ROCm"),
        ("__version__ = '2.9.0'\ncuda: Optional[str] = None\nhip: Optional[str] = '7.0'", "ROCm"),
        ("__version__ = '2.6.0+xpu'\ncuda = None\nhip = None", "XPU"),
        ("__version__ = '2.8.0'\ncuda = None\nhip = None\nxpu = '20250101'", "XPU"),
        ("__version__ = '2.8.0+cpu'\ncuda = None\nhip = None\nxpu = None", None),
    ],
)
def test_a_build_for_another_makers_gpus_is_left_alone(workstation, lines, platform):
    frameworks.torch(workstation, workstation.venv(), cuda=None)
    workstation.write(f"{SITE}/torch/version.py", lines)
    if not platform:
        assert workstation.check("/venv").codes == ["error cpu-only-build"]
        return
    extension = {"vision/_C.so": Elf(None, ["libc10.so", "libamdhip64.so.6"])}
    frameworks.wheel(workstation, SITE, "vision-1.0", extension)
    for target in ("/venv", None):
        result = workstation.check(target, PATH="/venv/bin")
        assert (result.status, result["findings"]) == (3, []) and platform in result.unchecked
