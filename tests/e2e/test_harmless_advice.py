"""No command that is shown breaks a package that is installed, or takes away what is needed."""

import pytest

from support import frameworks, vendor
from support.elf import Elf
from support.machine import LIB

SITE = "/venv/lib/python3.11/site-packages"
CUDNN_PIN = "nvidia-cudnn-cu12==9.1.0.70"


def declare(machine, name, *requirements):
    lines = "".join(f"Requires-Dist: {line}\n" for line in requirements)
    machine.write(f"{SITE}/{name}.dist-info/METADATA", f"Metadata-Version: 2.1\n{lines}")


def commands_of(result):
    fixes = [fix for finding in result["findings"] for fix in finding["fixes"]]
    return "\n".join(command for fix in fixes for command in fix["commands"])


@pytest.fixture
def torch_12(workstation):
    frameworks.torch(workstation, workstation.venv())
    declare(workstation, "torch-2.5.1", CUDNN_PIN)
    declare(workstation, "nvidia_cudnn_cu12-9.1.0.70")
    return workstation


@pytest.mark.parametrize(
    ("requirement", "named"),
    [
        ("torch==2.11.0", None),
        ("Torch (>2.10,<2.12)", None),
        ("torch>=2.0", "2.10.0"),
        ("torch>=2.0,!=2.10.*", "2.9.1"),
        ('torch==2.11.0; sys_platform == "win32"', "2.10.0"),
        ('torch==2.11.0; extra == "train"', "2.10.0"),
    ],
)
def test_another_framework_keeps_to_each_pin(workstation, requirement, named):
    frameworks.torch(workstation, workstation.venv(), "13.0", "9.20.0", vendor.fatbin("sm_80"))
    workstation.write(f"{SITE}/torch/version.py", "__version__ = '2.11.0'\ncuda = '13.0'\n")
    declare(workstation, "server-0.36.0", requirement)
    result = workstation.check("/venv")
    assert result.codes == ["error driver-too-old"]
    if named:
        assert f"install torch=={named}" in result.commands
    else:
        assert "torch" not in result.commands and "server 0.36.0 requires" in result.said
        assert "upgrade the" in result.fix["summary"]


def old_ctranslate2(machine):
    machine.write(f"{SITE}/ctranslate2/__init__.py")
    declare(machine, "ctranslate2-4.4.0")
    front = vendor.cudnn("8.9.7", "12.2")["libcudnn.so.8"]
    front.soname = "libcudnn-463fd6d5.so.8.9.7"
    parts = {"sections": vendor.fatbin("sm_80"), **vendor.static_cudart("12.2")}
    engine = Elf("libctranslate2-d3638643.so.4.4.0", [front.soname], **parts)
    machine.install(f"{SITE}/ctranslate2.libs", {front.soname: front, engine.soname: engine})
    extension = Elf(None, [engine.soname], "$ORIGIN/../ctranslate2.libs")
    machine.write(f"{SITE}/ctranslate2/_ext.abi3.so", extension)
    machine.install(LIB, Elf("libcublas.so.12"))


def test_ctranslate2_is_upgraded_where_torch_holds_cudnn(torch_12):
    old_ctranslate2(torch_12)
    commands = commands_of(torch_12.check("/venv"))
    assert "'ctranslate2>=4.5,<5'" in commands and "nvidia-cudnn" not in commands
    declare(torch_12, "whisperx-3.3.0", "ctranslate2<4.5.0")
    result = torch_12.check("/venv")
    assert "install" not in commands_of(result) and CUDNN_PIN in result.said


def test_and_gets_its_own_cudnn_where_nothing_does(workstation):
    workstation.venv()
    old_ctranslate2(workstation)
    assert "nvidia-cudnn-cu12==8." in commands_of(workstation.check("/venv"))


@pytest.mark.parametrize("is_pinned_through_an_extra", [False, True])
def test_no_wheel_goes_over_its_twin(torch_12, is_pinned_through_an_extra):
    frameworks.onnxruntime(torch_12, SITE, "onnxruntime")
    if is_pinned_through_an_extra:
        declare(torch_12, "torch-2.5.1", "cuda-toolkit[cudnn]")
        declare(torch_12, "cuda_toolkit-12.4", f'{CUDNN_PIN}; extra == "cudnn"')
    result = torch_12.check("/venv", "--driver=580")
    assert "onnxruntime-gpu" not in commands_of(result)
    assert f"torch 2.5.1 requires `{CUDNN_PIN}`" in result.said


def test_no_package_is_removed_that_another_requires(workstation):
    frameworks.onnxruntime(workstation, workstation.venv(), "onnxruntime")
    assert "uninstall --yes onnxruntime" in workstation.check("/venv").commands
    declare(workstation, "faster_whisper-1.2.1", "onnxruntime<2,>=1.14")
    result = workstation.check("/venv")
    assert not result.commands and "faster-whisper 1.2.1 requires" in result.said


def removals(machine, *words, **env):
    items = machine.ask("list", *words, **env)["installed"]
    return {item["component"]: (item["remove"], item["required_by"]) for item in items}


def test_list_keeps_the_driver(workstation):
    workstation.install(LIB, Elf("libnvidia-ml.so.1"))
    for package, file in (("libcuda1", "libcuda.so.550.54.14"), ("ml1", "libnvidia-ml.so.1")):
        workstation.write(f"/var/lib/dpkg/info/{package}.list", f"/.\n{LIB}/{file}\n")
    assert {remove for remove, _ in removals(workstation).values()} == {None}
    assert "remove" not in workstation.tell("list")


@pytest.mark.parametrize("needs", [True, False])
def test_list_keeps_what_a_package_of_conda_needs(machine, needs):
    machine.install("/opt/conda/lib", vendor.cudart("12.9"))
    meta = "/opt/conda/conda-meta"
    machine.write(f"{meta}/cuda-cudart-12.9-0.json", '{"files": ["lib/libcudart.so.12"]}')
    lists = ['"depends": [\n "libgcc",\n "cuda-cudart >=12.9,<13"\n]', '"constrains": []']
    lists = lists if needs else ['"depends": ["libgcc"]', '"constrains": ["cuda-cudart 12"]']
    machine.write(f"{meta}/llama.cpp-7000-cuda129.json", f"{{{', '.join(lists)}}}")
    kept = (None, ["llama.cpp"])
    free = ("conda remove --prefix /opt/conda cuda-cudart", [])
    assert removals(machine)["cudart"] == (kept if needs else free)
    assert ("needed by llama.cpp" in machine.tell("list")) == needs


def test_list_keeps_what_a_package_of_the_system_needs(machine):
    machine.install(LIB, vendor.cudart("12.4"))
    machine.write("/var/lib/dpkg/info/libcudart12:amd64.list", f"/.\n{LIB}/libcudart.so.12\n")
    status = "Package: libcudart12\nDepends: libc6\n\nPackage: render\nSuggests: libcudart12\n"
    machine.write("/var/lib/dpkg/status", status)
    assert removals(machine)["cudart"] == ("sudo apt remove libcudart12", [])
    machine.write("/var/lib/dpkg/status", status + "Depends: a | b, libcudart12:any (>= 12)\n")
    assert removals(machine)["cudart"] == (None, ["render"])


def test_list_keeps_what_a_package_of_rpms_needs(machine):
    machine.install(LIB, vendor.cudart("12.4"))
    files = {"cuda-cudart-12-4": [f"{LIB}/libcudart.so.12"], "render": ["/usr/bin/render"]}
    machine.rpm(files, requires={"render": "cuda-cudart-12-4"})
    assert removals(machine)["cudart"] == (None, ["render"])


def test_list_keeps_a_wheel_that_is_required_or_in_use(torch_12):
    for name, folder in (("cudnn_cu12-9.1.0.70", "cudnn"), ("cuda_runtime_cu12-12.4", "cuda_run")):
        files = torch_12.at(SITE).glob(f"nvidia/{folder}*/lib/*")
        record = "".join(f"{file.relative_to(torch_12.at(SITE))},,\n" for file in files)
        torch_12.write(f"{SITE}/nvidia_{name}.dist-info/RECORD", record)
    found = removals(torch_12, "/venv")
    assert (found["cudnn"], found["cudart"]) == ((None, ["torch"]), (None, []))
