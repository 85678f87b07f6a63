"""Thirteen faults staged from real packages. The first finding must name the cause."""

import shutil
import tempfile
from pathlib import Path

import pytest

from support import packages, real, replay
from support.machine import LIB, Machine, link
from support.real import HEALTHY_HOST

ASK_CUDNN = """
#include <stdio.h>
size_t cudnnGetVersion(void);
int cudnnOpsVersionCheck(void);
int main(void) { printf("%zu ", cudnnGetVersion()); printf("%d", cudnnOpsVersionCheck()); }
"""
ASK_TORCH = "import torch; print(torch.backends.cudnn.version())"
ASK_TENSORFLOW = """
import ctypes, tensorflow
framework = ctypes.CDLL("libtensorflow_framework.so.2")
framework._ZN3tsl8internal9DsoLoader22TryDlopenCUDALibrariesEv(ctypes.create_string_buffer(64))
print(ctypes.CDLL("libcudnn.so.8").cudnnGetVersion())
"""


@pytest.fixture
def stage():
    """On the cache's file system, so that hard links work."""
    with tempfile.TemporaryDirectory(dir=packages.CACHE) as folder:
        yield Path(folder)


def cudnn(release):
    return real.libraries_of(f"nvidia-cudnn-cu12=={release}")


def cudnn_user(stage, folder):
    flags = [folder / "libcudnn.so.9", f"-Wl,--disable-new-dtags,-rpath,{folder}"]
    return real.link_program(stage / "ask", ASK_CUDNN, *flags)


def mended_python(result, prefix, code, env):
    assert result.fix["proven"]
    return real.run_mended(result.fix, prefix / "bin/python", "-c", code, env=env).stdout


@pytest.fixture
def tensorflow():
    return packages.venv("tensorflow-2.15", "3.11", "tensorflow[and-cuda]==2.15.1")


def test_an_older_cudnn_first_on_the_path(tensorflow):
    env = {"LD_LIBRARY_PATH": cudnn("8.8.1.3")}
    assert real.run_python(tensorflow, ASK_TENSORFLOW).stdout == "8904\n"
    assert real.run_python(tensorflow, ASK_TENSORFLOW, env).stdout == "8801\n"
    result = replay.check(tensorflow, *HEALTHY_HOST, env=env)
    assert result.codes == ["error cudnn-mismatch"] and "8.8.1" in result.first["message"]
    assert mended_python(result, tensorflow, ASK_TENSORFLOW, env) == "8904\n"


def test_older_bytes_under_newer_names_and_header(tensorflow, stage):
    folder = real.mirror(cudnn("8.8.1.3"), stage / "lib")
    for file in list(folder.iterdir()):
        link(file, file.rename(f"{file}.9.7").name)
    shutil.copytree(cudnn("8.9.7.29").parent / "include", stage / "include")
    env = {"LD_LIBRARY_PATH": folder}
    assert real.run_python(tensorflow, ASK_TENSORFLOW, env).stdout == "8801\n"
    result = replay.check(tensorflow, *HEALTHY_HOST, env=env)
    assert result.codes == ["error cudnn-mismatch"] and "8.8.1" in result.first["message"]
    assert result.notes == ["misleading-label"] * 2
    assert mended_python(result, tensorflow, ASK_TENSORFLOW, env) == "8904\n"


def test_a_lying_cudnn_version(stage):
    """TensorFlow 1.7 needs a Python of its time, so only the cuDNN is run."""
    machine = Machine(stage / "root")
    old = packages.wheel("cupy-cuda80==4.0.0", "3.6") / "cupy/_lib/libcudnn.so.7"
    wheel = packages.wheel("tensorflow-gpu==1.7.0", "3.6")
    site = machine.at(machine.python(version="3.6"))
    for part in [*wheel.glob("*.data/purelib/*"), *wheel.glob("*.dist-info")]:
        shutil.copytree(part, site / part.name, copy_function=lambda a, b: Path(b).hardlink_to(a))
    machine.at(f"{LIB}/libcudnn.so.7").hardlink_to(old)
    ask = ASK_CUDNN.replace("cudnnOpsVersionCheck()", "0")
    assert (
        real.run(
            real.link_program(stage / "ask", ask, old), env={"LD_LIBRARY_PATH": old.parent}
        ).stdout
        == "7102 0"
    )
    result = machine.check("python", "--driver=390.46", "--gpu=K80", CUDNN_VERSION="7.0.5.15")
    assert result.first["message"] == "cuDNN 7.1.2 is loaded, but TensorFlow 1.7.0 needs 7.0"
    assert result.notes == ["misleading-label"] and result.fix


@pytest.mark.parametrize("runtime", ["shared", "static"])
def test_a_runtime_too_new_for_the_driver(nvcc, stand_in_driver, runtime, tmp_path):
    program = nvcc("-arch=sm_80", f"--cudart={runtime}", "-Xlinker", "-rpath=$ORIGIN/lib,-s")
    shutil.copytree(real.libraries_of("nvidia-cuda-runtime-cu12==12.9.79"), tmp_path / "lib")
    env = {"LD_LIBRARY_PATH": stand_in_driver(11080)}
    assert real.run(program, env=env).stdout == "35\n"
    result = replay.check(program, "--gpu=a100", env=env)
    assert result.codes == ["error driver-too-old"] and "CUDA 12.9" in result.first["message"]
    assert "upgrade the" in result.said


def test_the_stub_as_the_driver(nvcc, tmp_path, stand_in_driver):
    (stub,) = packages.conda_package("cuda-driver-dev_linux-64=12.4.127").rglob("stubs/libcuda.so")
    stubs = link(tmp_path / "stubs/libcuda.so.1", stub).parent
    env = {"LD_LIBRARY_PATH": f"{stubs}:{stand_in_driver(12040)}"}
    program = nvcc("-arch=sm_86")
    assert real.run(program, env=env).stdout == "34\n"
    result = replay.check(program, "--gpu=8.6", env=env)
    assert result.codes == ["error driver-stub"] and result.fix["proven"]
    assert real.run_mended(result.fix, program, env=env).stdout == "100\n"  # the stand-in's answer


def test_no_device_code_for_the_gpu(nvcc, toolkit):
    """Only a GPU could refuse the launch; cuobjdump confirms what the program holds."""
    program = nvcc("-gencode=arch=compute_70,code=sm_70")
    listing = real.run(toolkit / "bin/cuobjdump", "-lelf", "-lptx", program).stdout
    assert "sm_70.cubin" in listing and ".ptx" not in listing
    result = replay.check(program, *HEALTHY_HOST)
    assert result.codes == ["error gpu-too-new"] and "-arch=sm_86" in result.fix["summary"]


def test_a_missing_cudnn_part(stage):
    folder = real.mirror(cudnn("8.9.7.29"), stage / "lib")
    source = ASK_CUDNN.replace("cudnnOps", "cudnnOpsTrain")
    program = real.link_program(
        stage / "ask", source, folder / "libcudnn.so.8", f"-Wl,-rpath,{folder}"
    )
    assert real.run(program).stdout == "8907 0"
    assert replay.check(program, *HEALTHY_HOST).codes == []
    (folder / "libcudnn_ops_train.so.8").unlink()
    outcome, result = real.run(program), replay.check(program, *HEALTHY_HOST)
    assert "Could not load library libcudnn_ops_train.so.8" in outcome.stdout + outcome.stderr
    assert result.codes == ["error library-missing"]
    assert "libcudnn_ops_train.so.8" in result.first["message"] and "reinstall" in result.said


def test_parts_of_two_releases(stage):
    folder = real.mirror(cudnn("9.10.2.21"), stage / "lib")
    (folder / "libcudnn_ops.so.9").unlink()
    (folder / "libcudnn_ops.so.9").hardlink_to(cudnn("9.0.0.312") / "libcudnn_ops.so.9")
    program = cudnn_user(stage, folder)
    assert real.run(program).stdout != "91002 0"
    result = replay.check(program, *HEALTHY_HOST)
    assert result.codes == ["error cudnn-mixed"] and "libcudnn_ops.so.9` is 9.0.0" in result.said
    assert "reinstall" in result.said


def test_a_wheels_cudnn_takes_its_parts_from_the_path(torch_env):
    env = {"LD_LIBRARY_PATH": cudnn("9.0.0.312")}
    assert "found runtime version (9, 0, 0)" in real.run_python(torch_env, ASK_TORCH, env).stderr
    result = replay.check(torch_env, *HEALTHY_HOST, env=env)
    assert result.codes == ["error cudnn-mixed"]
    assert (
        result.first["message"] == "two releases of cuDNN are mixed: 9.1.0 will load parts of 9.0.0"
    )
    assert mended_python(result, torch_env, ASK_TORCH, env) == "90100\n"


def test_an_old_nvjitlink(torch_env):
    env = {"LD_LIBRARY_PATH": real.libraries_of("nvidia-nvjitlink-cu12==12.1.105")}
    assert "undefined symbol: __nvJitLink" in real.run_python(torch_env, "import torch", env).stderr
    result = replay.check(torch_env, *HEALTHY_HOST, env=env)
    assert result.codes == ["error symbol-missing"] and "nvJitLink 12.1" in result.first["message"]
    assert mended_python(result, torch_env, ASK_TORCH, env) == "90100\n"


def test_a_driver_too_old_for_pytorch(torch_env, stand_in_driver):
    env = {"LD_LIBRARY_PATH": stand_in_driver(11040)}
    assert (
        "too old (found version 11040)"
        in real.run_python(torch_env, "import torch; torch.cuda.init()", env).stderr
    )
    assert replay.check(torch_env, "--gpu=a100", env=env).codes == ["error driver-too-old"]
    result = replay.check(torch_env, "--gpu=a100", "--driver=470")
    assert result.codes == ["error driver-too-old"] and "torch==2.0.1" in result.commands


def test_a_gpu_too_old_for_pytorch(torch_env):
    """Only a GPU could refuse the launch; torch confirms what it was compiled for."""
    flags = real.run_python(torch_env, "import torch; print(torch._C._cuda_getArchFlags())").stdout
    assert flags.startswith("sm_50 ")
    newest = packages.venv("torch-2.16", "3.11", "torch==2.16.*", "numpy")
    flags = real.run_python(newest, "import torch; print(torch._C._cuda_getArchFlags())").stdout
    assert flags.startswith("sm_75 ")
    assert replay.check(torch_env, "--driver=580", "--gpu=GTX 1080").codes == []
    result = replay.check(newest, "--driver=580", "--gpu=GTX 1080")
    assert result.codes == ["error gpu-too-old"] and "torch==2.7.1" in result.commands
