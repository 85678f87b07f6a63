"""bitsandbytes, Triton, TensorRT, PaddlePaddle and Taichi."""

import pytest

from support import frameworks, vendor
from support.elf import Elf, program
from support.machine import LIB

PADDLE_STEMS = ["cublas", "cublasLt", "curand", "cusolver", "cusparse", "cufft"]


@pytest.fixture
def site(workstation):
    return workstation.venv()


@pytest.mark.parametrize(
    ("shipped", "script", "env", "taken"),
    [
        ("118 121 124", "", {}, "124"),
        ("118 121", "", {}, None),
        ("118 121 126", "def _find_cuda_libs", {}, "121"),
        ("118 121", "", {"BNB_CUDA_VERSION": "121"}, "121"),
        ("124", "def _find_cuda_libs", {"BNB_CUDA_VERSION": "122"}, None),
    ],
)
def test_bitsandbytes_opens_the_build_for_torchs_cuda(
    workstation, site, shipped, script, env, taken
):
    frameworks.torch(workstation, site)
    library = Elf(None, ["libcudart.so.12"], sections=vendor.fatbin("sm_80"))
    files = {f"bitsandbytes/libbitsandbytes_cuda{cuda}.so": library for cuda in shipped.split()}
    files |= {"bitsandbytes/__init__.py": "", "bitsandbytes/cextension.py": script}
    frameworks.wheel(workstation, site, "bitsandbytes-0.45.0", files)
    result = workstation.check("/venv", **env)
    if taken:
        assert result.codes == [] and result.library(f"libbitsandbytes_cuda{taken}.so")["path"]
    else:
        assert result.codes == ["error framework-mismatch"] and shipped in result.said


@pytest.mark.parametrize(
    ("removed", "codes"),
    [
        ("/nothing", []),
        ("/usr/bin/gcc", ["error host-compiler"]),
        ("/usr/include/python3.11/Python.h", ["error host-compiler"]),
        (f"{LIB}/libcuda.so", ["error library-missing"]),
        (
            "/venv/lib/python3.11/site-packages/triton/backends/nvidia/bin/ptxas",
            ["error toolkit-missing"],
        ),
    ],
)
def test_triton_compiles_its_launcher(workstation, site, removed, codes):
    files = {"triton/__init__.py": "", "triton/_C/libtriton.so": Elf()}
    files["triton/backends/nvidia/driver.py"] = "libraries = ['cuda']"
    files["triton/backends/nvidia/bin/ptxas"] = program()
    frameworks.wheel(workstation, site, "triton-3.1.0", files)
    workstation.write("/usr/bin/gcc", program())
    workstation.write("/usr/include/python3.11/Python.h")
    workstation.link(f"{LIB}/libcuda.so", "libcuda.so.1")
    workstation.ldconfig(LIB)
    workstation.at(removed).unlink(missing_ok=True)
    assert workstation.check("/venv", PATH="/usr/bin").codes == codes
    frameworks.torch(workstation, site)
    assert workstation.check("/venv", PATH="/usr/bin")["verdict"] == "ok"


def test_tensorrt_opens_its_libraries_before_its_extension(workstation, site):
    engine = Elf("libnvinfer.so.10", **vendor.static_cudart("13.0"))
    files = {
        "tensorrt/__init__.py": "",
        "tensorrt_bindings/tensorrt.so": Elf(None, [engine.soname]),
    }
    frameworks.wheel(workstation, site, "tensorrt-10.13.0", files)
    assert workstation.check("/venv").codes == ["error library-missing"]
    files = {"tensorrt_libs/__init__.py": "def try_load", f"tensorrt_libs/{engine.soname}": engine}
    frameworks.wheel(workstation, site, "tensorrt_cu13_libs-10.13.0", files)
    assert workstation.check("/venv").codes == ["error driver-too-old"]
    result = workstation.check("/venv", "--driver=580")
    assert result.codes == [] and "which GPUs this release" in result.unchecked


def paddle(machine, site, release):
    version = f"full_version = '{release}'\ncuda_version = '11.8'\ncudnn_version = '8.6.0'\n"
    files = {"paddle/__init__.py": "", "paddle/version/__init__.py": version}
    files["paddle/base/libpaddle.so"] = Elf(sections=vendor.fatbin("sm_80"))
    frameworks.wheel(machine, site, f"paddlepaddle_gpu-{release}", files)


def test_paddle_needs_the_links_that_have_no_version(workstation, site):
    paddle(workstation, site, "2.6.2")
    workstation.install("/cudnn", vendor.cudnn("8.9.0", "11.8"))
    for stem in PADDLE_STEMS:
        workstation.write(f"{LIB}/lib{stem}.so", Elf())
    result = workstation.check("/venv", LD_LIBRARY_PATH="/cudnn")
    assert result.codes == ["error library-missing"] and "`libcudnn.so`" in result.first["message"]
    workstation.link("/cudnn/libcudnn.so", "libcudnn.so.8")
    assert workstation.check("/venv", LD_LIBRARY_PATH="/cudnn")["verdict"] == "ok"
    assert workstation.check("/venv", FLAGS_cudnn_dir="/cudnn")["verdict"] == "ok"


def test_a_paddle_that_was_never_examined_makes_no_error(workstation, site):
    paddle(workstation, site, "3.1.0")
    result = workstation.check("/venv")
    assert result["verdict"] == "unknown" and "newer than" in result.unchecked


def test_taichi_needs_the_drivers_name_without_a_version(workstation, site):
    files = {"taichi/__init__.py": "", "taichi/_lib/core/taichi_python.so": Elf()}
    frameworks.wheel(workstation, site, "taichi-1.7.4", files)
    result = workstation.check("/venv")
    assert result.codes == ["error library-missing"] and "`libcuda.so`" in result.first["message"]
    workstation.link(f"{LIB}/libcuda.so", "libcuda.so.1")
    assert workstation.check("/venv")["verdict"] == "ok"
