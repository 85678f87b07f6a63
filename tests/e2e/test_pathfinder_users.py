"""CuPy, Numba and cuda-python, before and after they came to ask cuda-pathfinder."""

import pytest

from support import frameworks, vendor
from support.elf import Elf
from support.machine import LIB

NVRTC = "libnvrtc.so.12"


@pytest.fixture
def site(workstation):
    return workstation.venv()


def cupy(machine, site, asks_pathfinder):
    files = {
        "cupy/__init__.py": "",
        "cupy/_environment.py": "from cuda import pathfinder" if asks_pathfinder else "",
        "cupy_backends/cuda/api/runtime.abi3.so": Elf(**vendor.static_cudart("12.4")),
        "cupy_backends/cuda/_softlink.abi3.so": Elf(),
        "cupy_backends/cuda/libs/cublas.abi3.so": Elf(
            None, [] if asks_pathfinder else ["libcublas.so.12"]
        ),
    }
    frameworks.wheel(machine, site, f"cupy_cuda12x-{14 if asks_pathfinder else 13}.0.0", files)


def toolkit(machine, folder, major=12):
    for stem in ("nvrtc", "cublas", "cublasLt"):
        machine.install(folder, Elf(f"lib{stem}.so.{major}"))


def numba(machine, site, paths=""):
    files = {"numba/__init__.py": "", "numba/cuda/cuda_paths.py": f"#{paths}"}
    files["numba/cuda/cudadrv/driver.py"] = "envpath = config.CUDA_DRIVER"
    frameworks.wheel(machine, site, "numba-0.60.0", files)


def test_cupy_needs_nvrtc_and_does_much_without_cublas(workstation, site):
    cupy(workstation, site, False)
    toolkit(workstation, f"{site}/nvidia/all/lib")
    result = workstation.check("/venv")
    assert result.codes == ["error library-missing", "warning library-missing"]
    assert NVRTC in result.first["message"] and "nvidia/all/lib" in result.said
    workstation.install(LIB, Elf(NVRTC))
    assert workstation.check("/venv").codes == ["warning library-missing"]
    toolkit(workstation, LIB)
    assert workstation.check("/venv")["verdict"] == "ok"


def test_pathfinder_takes_wheels_then_conda_then_the_loader_then_cuda_home(workstation, site):
    cupy(workstation, site, True)
    folders = [f"{site}/nvidia/cuda_nvrtc/lib", "/conda/lib", "/path", "/home/lib64"]
    for folder in folders:
        toolkit(workstation, folder)
    env = {"CONDA_PREFIX": "/conda", "LD_LIBRARY_PATH": "/path", "CUDA_HOME": "/home"}
    for folder in folders:
        result = workstation.check("/venv", **env)
        assert (result.codes, result.library(NVRTC)["path"]) == ([], f"{folder}/{NVRTC}")
        workstation.at(f"{folder}/{NVRTC}").unlink()
    assert workstation.check("/venv", **env).codes == ["error library-missing"]


def test_pathfinder_takes_the_newest_cuda_that_it_meets(workstation, site):
    cupy(workstation, site, True)
    toolkit(workstation, LIB)
    toolkit(workstation, "/new", 13)
    assert workstation.check("/venv", "--driver=580").codes == []
    result = workstation.check("/venv", "--driver=580", LD_LIBRARY_PATH="/new")
    assert result.codes == ["warning framework-mismatch"] and "of CUDA 13" in result.said


def test_numba_looks_for_nvvm_only_in_the_first_root_that_is_set(workstation, site):
    numba(workstation, site)
    workstation.install("/usr/local/cuda/nvvm/lib64", Elf("libnvvm.so.4"))
    workstation.install("/usr/local/cuda/lib64", vendor.cudart("12.4"))
    assert workstation.check("/venv")["verdict"] == "ok"
    result = workstation.check("/venv", CUDA_HOME="/elsewhere")
    assert (
        result.codes == ["error library-missing"]
        and "`libnvvm.so` and `libcudart.so`" in result.said
    )


def test_numba_takes_a_stub_that_everything_else_passes_over(workstation, site):
    numba(workstation, site)
    workstation.install("/usr/local/cuda/nvvm/lib64", Elf("libnvvm.so.4"))
    workstation.install("/usr/local/cuda/lib64", vendor.cudart("12.4"))
    workstation.write("/stubs/libcuda.so", vendor.stub())
    assert workstation.check("/venv", LD_LIBRARY_PATH="/stubs").codes == ["error driver-stub"]
    env = {"LD_LIBRARY_PATH": "/stubs", "NUMBA_CUDA_DRIVER": f"{LIB}/libcuda.so.1"}
    assert workstation.check("/venv", **env).codes == []


def test_numba_beside_a_framework_is_judged_only_on_request(workstation, site):
    numba(workstation, site)
    frameworks.torch(workstation, site)
    result = workstation.check("/venv")
    assert (result["verdict"], result.notes) == ("ok", ["library-missing"])
    assert workstation.check("/venv", "--import=numba")["verdict"] == "broken"


def test_cuda_python_needs_only_a_driver_of_its_major(workstation, site):
    files = {"cuda/bindings/__init__.py": "", "cuda/pathfinder/__init__.py": ""}
    frameworks.wheel(workstation, site, "cuda_bindings-12.9.4", files)
    result = workstation.check("/venv")
    assert result["verdict"] == "ok" and result.library(NVRTC)["when"] == "optional"
    workstation.at(f"{LIB}/libcuda.so.1").unlink()
    assert workstation.check("/venv").codes == ["error driver-missing"]
