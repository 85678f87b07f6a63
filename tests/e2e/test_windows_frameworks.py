"""Each framework's own way to its DLLs."""

import pytest

from support import windows
from support import windows_frameworks as frameworks
from support.pe import Pe
from support.windows import GPU, SYSTEM, TOOLKITS

PYTHON = r"C:\Python"
TOOLKIT = rf"{TOOLKITS}\v12.4"


@pytest.fixture
def site(pc):
    return pc.python()


def test_pytorch_takes_its_own_dlls_whatever_path_says(pc, site):
    folder = frameworks.torch(pc, site)
    hostile = pc.toolkit("12.1", windows.cudnn("9.0.0", "12.1"))
    pc.install(SYSTEM, windows.cudnn("9.0.0", "12.1"))
    result = pc.check(PYTHON, GPU, PATH=hostile)
    assert (result["verdict"], result["findings"]) == ("ok", [])
    assert {rf"{folder}\cudart64_12.dll", rf"{folder}\cudnn_ops64_9.dll"} <= result.paths
    assert not any(path.startswith(hostile) or r"32\cudnn" in path for path in result.paths)


def test_pytorchs_error_126_and_its_second_try_with_path(pc, site):
    frameworks.torch(pc, site, "libomp140.x86_64.dll")
    result = pc.check(PYTHON, GPU)
    assert result.first["message"].endswith("needs `libomp140.x86_64.dll`, which is not found")
    assert "names only `torch_cpu.dll`" in result.said and "not search PATH" not in result.said
    pc.write(r"C:\omp\libomp140.x86_64.dll", Pe())
    assert pc.check(PYTHON, GPU, PATH=r"C:\omp")["findings"] == []


def test_pytorch_without_a_runtime_takes_the_toolkit_of_its_release(pc, site):
    pc.remove(rf"{frameworks.torch(pc, site)}\cudart64_12.dll")
    pc.install(r"C:\cuda12\bin", windows.cudart("12.4"))
    assert pc.check(PYTHON, GPU, CUDA_PATH=r"C:\cuda12").codes == ["error library-missing"]
    assert pc.check(PYTHON, GPU, CUDA_PATH_V12_4=r"C:\cuda12").codes == []


def test_pytorch_from_pypi_has_no_cuda(pc, site):
    frameworks.torch(pc, site, cuda=None)
    result = pc.check(PYTHON, GPU)
    assert result.codes == ["error cpu-only-build"] and "own index" in result.said
    assert "pip install" not in result.commands


def test_pytorch_for_a_newer_driver(pc, site):
    frameworks.torch(pc, site, cuda="13.0")
    result = pc.check(PYTHON, GPU)
    assert result.codes == ["error driver-too-old"] and "pip install" not in result.commands
    assert pc.check(PYTHON, GPU, "--driver=581.15").codes == []


def test_tensorflow_searches_path_in_any_python(pc, site):
    frameworks.tensorflow(pc, site)
    folder = frameworks.tensorflows_toolkit(pc)
    result = pc.check(PYTHON, GPU, CUDA_PATH=rf"{TOOLKITS}\v11.2")
    assert result.codes == ["error library-missing"] and "runs on the CPU" in result.said
    assert result.fix["proven"] and result.fix["env"] == {"PATH": folder}
    assert pc.check(PYTHON, GPU, PATH=folder)["findings"] == []


def test_tensorflow_with_a_toolkit_of_another_major(pc, site):
    frameworks.tensorflow(pc, site)
    result = pc.check(PYTHON, GPU, PATH=pc.toolkit("12.4", frameworks.CUBLAS))
    assert "`cudart64_110.dll`" in result.first["message"] and "cannot stand in" in result.said


def test_tensorflow_after_2_10_has_no_gpu(pc, site):
    frameworks.tensorflow(pc, site, "2.15.0", is_cuda=False)
    result = pc.check(PYTHON, GPU)
    assert result.codes == ["error cpu-only-build"] and "is 2.10" in result.said
    assert "and-cuda" not in result.said + result.commands


@pytest.mark.parametrize(
    ("base", "finds"),
    [("", None), ("winmode=0x8", "PATH"), ("os.add_dll_directory(cuda_lib_path)", "CUDA_PATH")],
)
def test_what_mxnet_searches_depends_on_its_release(pc, site, base, finds):
    pc.mxnet(site, "1.7.0", base, needed=["cudart64_101.dll"])
    variables = {"PATH": pc.toolkit("10.1"), "CUDA_PATH": rf"{TOOLKITS}\v10.1"}
    for name, value in variables.items():
        codes = pc.check(PYTHON, "--gpu=GTX 1060", **{name: value}).codes
        assert codes == ["error library-missing"] * (name != finds)


def test_onnx_runtime_finds_its_libraries_on_path(pc, site):
    frameworks.onnxruntime(pc, site, can_preload=False)
    folder = pc.toolkit("12.4")
    result = pc.check(PYTHON, GPU, PATH=folder)
    assert result.first["message"].endswith("needs `cudnn64_9.dll`, which is not found")
    assert "runs on the CPU" in result.said and "error 126" in result.said
    assert "nvidia-cudnn-cu12==" in result.commands and r"nvidia\cudnn\bin;" in result.commands
    pc.install(folder, windows.cudnn("9.1.0", "12.4"))
    assert pc.check(PYTHON, GPU, PATH=folder)["findings"] == []


@pytest.mark.parametrize("source", ["torch", "wheels"])
def test_onnx_runtime_can_preload(pc, site, source):
    frameworks.onnxruntime(pc, site)
    if source == "torch":
        frameworks.torch(pc, site)
    else:
        pc.install(rf"{site}\nvidia\cuda_runtime\bin", windows.cudart("12.4"))
        pc.install(rf"{site}\nvidia\cudnn\bin", windows.cudnn("9.1.0", "12.4"))
    result = pc.check(PYTHON, GPU, "--import=onnxruntime")
    assert result["verdict"] == "warning" and "preload_dlls()" in str(result["findings"])
    assert "reinstall" not in str(result["findings"])


def test_ctranslate2_takes_cublas_and_cudnns_parts_from_cuda_path(pc, site):
    frameworks.ctranslate2(pc, site)
    pc.toolkit("12.4", frameworks.CUBLAS, windows.cudnn("9.1.0", "12.4"))
    result = pc.check(PYTHON, GPU)
    assert result.codes == ["error library-missing"] and "cublas64_12.dll" in result.said
    assert result.fix["proven"]
    assert pc.check(PYTHON, GPU, CUDA_PATH=TOOLKIT)["findings"] == []


def test_ctranslate2_does_not_find_nvidias_wheels(pc, site):
    frameworks.ctranslate2(pc, site)
    folders = {
        pc.install(rf"{site}\nvidia\cublas\bin", frameworks.CUBLAS),
        pc.install(rf"{site}\nvidia\cudnn\bin", windows.cudnn("9.1.0", "12.4")),
    }
    fix = pc.check(PYTHON, GPU).fix
    assert fix["proven"] and set(fix["env"]["PATH"].split(";")) == folders


def test_cupy_goes_by_cuda_path_and_not_by_path(pc, site):
    frameworks.cupy(pc, site)
    folder = frameworks.cupys_toolkit(pc)
    assert pc.check(PYTHON, GPU, PATH=folder, CUDA_PATH=TOOLKIT)["findings"] == []
    pc.toolkit("11.8")
    result = pc.check(PYTHON, GPU, PATH=folder, CUDA_PATH=rf"{TOOLKITS}\v11.8")
    assert result.codes[0] == "error library-missing"
    assert result.fix["proven"] and result.fix["env"] == {"CUDA_PATH": TOOLKIT}


@pytest.mark.parametrize(("script", "status"), [("", "missing"), ("'x64'", "found")])
def test_cuda_13_keeps_its_dlls_in_x64(pc, site, script, status):
    pc.system("581.15")
    frameworks.cupy(pc, site, "13.0", f"os.add_dll_directory({script})")
    folder = frameworks.cupys_toolkit(pc, "13.0")
    result = pc.check(PYTHON, GPU, PATH=folder, CUDA_PATH=rf"{TOOLKITS}\v13.0")
    assert result.library("nvrtc64_130_0.dll")["status"] == status
    assert result.codes == [] if script else folder in result.fix["summary"]
