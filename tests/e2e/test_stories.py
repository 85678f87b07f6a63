"""Three machines from public threads, rebuilt from stand-ins. The whole answer is compared."""

import pytest

from support import vendor
from support.elf import LOADER, Elf, program
from support.frameworks import linked_tensorflow
from support.machine import LIB, assert_golden

APP = "/opt/Mathematica/11.1"
RESOURCES = f"{APP}/SystemFiles/Components/MXNetLink/LibraryResources/Linux-x86-64"


def test_a_closed_application_with_its_own_cuda(machine):
    machine.write(LOADER, Elf("ld-linux-x86-64.so.2", rodata=b"\0/lib64/\0/usr/lib64/\0"))
    machine.driver("352.99", "/usr/lib64")
    machine.gpu("Tesla K40m")
    machine.install("/usr/local/cuda-7.5/lib64", vendor.cudart("7.5"), "7.5.18")
    machine.write(
        f"{APP}/Executables/mathematica", "#!/bin/sh\nexec ../SystemFiles/Kernel/kernel\n"
    )
    machine.write(f"{APP}/SystemFiles/Kernel/kernel", program())
    machine.install(RESOURCES, vendor.cudart("8.0"))
    code = vendor.fatbin("sm_30 sm_35 sm_50 sm_60")
    machine.install(RESOURCES, Elf("libmxnet.so", ["libcudart.so.8.0"], sections=code))
    machine.install(RESOURCES, Elf("MXNetLink.so", ["libmxnet.so"]))
    env = {"LD_LIBRARY_PATH": "/usr/local/cuda-7.5/lib64"}

    result = machine.check(APP, **env)
    assert result.codes == ["error driver-too-old"] and len(result["processes"]) == 1
    runtime = result.library("libcudart.so.8.0")
    assert (runtime["status"], runtime["found_by"], runtime["version"]) == (
        "assumed",
        "app-dir",
        "8.0",
    )
    assert_golden("closed_application", machine.text(APP, **env))
    assert_golden("closed_application_needs", machine.tell("needs", APP, **env))
    assert_golden("closed_application_why", machine.tell("why", "cudart", APP, **env))
    assert machine.check(APP, "--driver=470")["verdict"] == "ok"
    assert machine.check(APP, "--driver=535").codes == ["error gpu-too-old"]
    assert machine.check(f"{APP}/Executables/mathematica").unchecked.endswith(f"check {APP}")
    assert f"{RESOURCES}/libcudart.so.8.0" in machine.check(f"{RESOURCES}/libmxnet.so").said


def test_a_container_whose_variables_lie(machine):
    machine.write("/.dockerenv")
    machine.driver("390.46", "/usr/local/nvidia/lib64")
    machine.gpu("Tesla K80")
    linked_tensorflow(machine, machine.python(version="3.5"), "1.7.0", "9.0", "7.0.5")
    machine.install(LIB, vendor.cudnn("7.1.2", "9.0"), "7.1.2")
    machine.install("/usr/local/cuda/targets/x86_64-linux/lib", vendor.cudart("9.0"), "9.0.176")
    machine.ldconfig("/usr/local/cuda/targets/x86_64-linux/lib")
    machine.install("/usr/local/cuda/lib64", vendor.cudnn("7.0.5", "9.0"), "7.0.5")
    path = "/usr/local/cuda/extras/CUPTI/lib64:/usr/local/nvidia/lib:/usr/local/nvidia/lib64"
    env = {"CUDNN_VERSION": "7.0.5.15", "LD_LIBRARY_PATH": path}

    result = machine.check("python", **env)
    assert (result.codes, result.notes) == (["error cudnn-mismatch"], ["misleading-label"])
    assert result.library("libcudnn.so.7") == {
        "process": "tensorflow",
        "name": "libcudnn.so.7",
        "status": "found",
        "when": "start",
        "path": f"{LIB}/libcudnn.so.7.1.2",
        "found_by": "cache",
        "needed_by": "/usr/lib/python3.5/site-packages/tensorflow/libtensorflow_framework.so",
        "component": "cudnn",
        "version": "7.1.2",
        "version_from": "bytes",
    }
    assert_golden("lying_container", machine.text("python", **env))
    assert_golden("lying_container_why", machine.tell("why", "cudnn", "python", **env))
    assert_golden("lying_container_list", machine.tell("list", PATH="/usr/bin", **env))
    mended = machine.check("python", **env | result.first["fixes"][0]["env"])
    assert (mended["verdict"], mended["findings"]) == ("ok", [])


@pytest.fixture
def conda(machine):
    machine.driver("375.26")
    machine.gpu("Tesla K80")
    site = machine.python("/conda", "3.5", rpath="$ORIGIN/../lib")
    linked_tensorflow(machine, site, "1.1.0", "7.5", "5.1.3")
    machine.write(
        "/conda/conda-meta/tensorflow-gpu-1.1.0-py35_0.json", '{"depends": ["cudnn 5.1"]}'
    )
    machine.install("/usr/local/cuda-7.5/lib64", vendor.cudart("7.5"), "7.5.18")
    machine.link("/usr/local/cuda", "cuda-7.5")
    machine.install("/usr/local/cuda-7.5/lib64", vendor.cudnn("5.1.3", "7.5"), "5.1.3")
    machine.ldconfig("/usr/local/cuda/lib64")
    return machine


def test_conda_wins_through_rpath(conda):
    conda.install("/conda/lib", vendor.cudnn("5.0.5", "7.5"), "5.0.5")
    conda.write("/conda/conda-meta/cudnn-5.0-0.json", '{"files": ["lib/libcudnn.so.5.0.5"]}')
    env = {"LD_LIBRARY_PATH": "/usr/local/cuda/lib64"}
    result = conda.check("/conda", **env)
    assert result.codes == ["error cudnn-mismatch"]
    assert result.library("libcudnn.so.5")["found_by"] == "rpath"
    assert not any(fix["env"] for fix in result.first["fixes"])
    assert_golden("conda_rpath", conda.text("/conda", **env))
    assert_golden("conda_rpath_why", conda.tell("why", "cudnn", "/conda", **env))
    conda.write("/usr/local/cuda-7.5/include/cudnn.h", vendor.cudnn_header("5.1.3"))
    conda.write("/usr/local/cuda-7.5/bin/nvcc", vendor.nvcc("7.5.17"))
    assert_golden("conda_rpath_list", conda.tell("list", "/conda", **env))


def test_an_old_link_survives_the_copy(conda):
    conda.install("/usr/local/cuda-7.5/lib64", vendor.cudnn("5.0.5", "7.5"), "5.0.5")
    assert conda.check("/conda").codes == ["error cudnn-mismatch"]
    assert_golden("conda_old_link", conda.text("/conda", HOME="/home/user"))
    conda.link("/usr/local/cuda/lib64/libcudnn.so.5", "/usr/local/cuda-7.5/lib64/libcudnn.so.5.1.3")
    assert conda.check("/conda")["verdict"] == "ok"
