"""No false alarms, and the predicted files are those that the real process maps."""

from support import packages, real, report
from support.real import HEALTHY_HOST, USE_TORCH


def test_other_toolkits_on_the_disk(torch_env):
    old = packages.conda_package("cudatoolkit=10.2.89")
    newer = real.libraries_of("nvidia-cuda-runtime-cu12==12.9.79")
    env = {"CUDA_HOME": old, "LD_LIBRARY_PATH": f"{old}/lib:{newer}"}
    result, mapped = real.assert_same_cuda_libraries(torch_env, USE_TORCH, *HEALTHY_HOST, env=env)
    assert result["verdict"] == "ok" and result.library("libcudnn_adv.so.9")["path"] in mapped
    assert str(newer / "libcudart.so.12") in {item["path"] for item in result["unused"]}


def test_cuda_12_9_on_driver_535_with_native_code(nvcc, stand_in_driver):
    program = nvcc("-arch=sm_86")
    assert real.run(program, env={"LD_LIBRARY_PATH": stand_in_driver(12020)}).stdout == "100\n"
    assert report.check(program, "--driver=535.183.01", "--gpu=8.6")["verdict"] == "ok"
    assert report.check(program, "--driver=535.183.01", "--gpu=9.0").codes == ["error ptx-too-new"]


def test_conda_with_a_harmless_older_cudnn_on_the_path():
    prefix = packages.conda_environment(
        "conda-torch-2.10", "pytorch=2.10.0=cuda129*", "python=3.13"
    )
    env = {"LD_LIBRARY_PATH": real.libraries_of("nvidia-cudnn-cu12==9.0.0.312")}
    result, mapped = real.assert_same_cuda_libraries(prefix, USE_TORCH, *HEALTHY_HOST, env=env)
    assert result["verdict"] == "ok" and not any("9.0.0.312" in path for path in mapped)


def test_tensorflow_with_its_wheels():
    prefix = packages.venv("tensorflow-2.15", "3.11", "tensorflow[and-cuda]==2.15.1")
    code = "import ctypes, tensorflow\nctypes.CDLL('libtensorflow_framework.so.2')"
    code += "._ZN3tsl8internal9DsoLoader22TryDlopenCUDALibrariesEv(ctypes.create_string_buffer(64))"
    result, mapped = real.assert_same_cuda_libraries(prefix, code, *HEALTHY_HOST)
    opened = {
        item["path"] for item in result["libraries"] if item["needed_by"].endswith("framework.so.2")
    }
    assert result["verdict"] == "ok" and opened - {None} <= mapped
