"""A release that is newer than any known is judged from its files, and never falsely."""

import pytest

from support import frameworks, vendor
from support.elf import Elf
from support.machine import LIB

MODULES = "torch tensorflow onnxruntime ctranslate2 cupy bitsandbytes triton tensorrt"


@pytest.fixture
def future(machine):
    machine.module("700.10")
    machine.install(LIB, vendor.libcuda("700.10", "15.0"), "700.10")
    machine.gpu("NVIDIA GeForce RTX 3080")
    return machine


def test_a_torch_for_a_cuda_that_does_not_exist_yet(future):
    site = future.venv()
    frameworks.torch(future, site, "15.0", "9.90.0")
    future.write(f"{site}/torch/version.py", "__version__ = '4.0.0'\ncuda = '15.0'\n")
    result = future.check("/venv")
    assert result.codes == [] and result.library("libcudart.so.15")["version"] == "15.0"
    assert future.check("/venv", "--driver=580").codes == ["error driver-too-old"]


@pytest.mark.parametrize("module", MODULES.split())
def test_a_layout_that_no_recipe_knows(future, module):
    files = {f"{module}/__init__.py": "", f"{module}/new/core.so": Elf(None, ["libcudart.so.15"])}
    frameworks.wheel(future, future.venv(), f"{module}-99.0.0", files)
    result = future.check("/venv")
    assert (result["verdict"], result.codes) == ("unknown", []) and module in result.unchecked


def test_a_torch_that_finds_its_wheels_in_a_new_way(future):
    site = future.venv()
    script = "def _open_wheels():\n    pathfinder.load_nvidia_dynamic_lib('cudart')\n"
    frameworks.torch(future, site, "15.0", "9.90.0", script=script, wheels=False)
    future.write(f"{site}/torch/version.py", "__version__ = '4.0.0'\ncuda = '15.0'\n")
    files = vendor.cudnn("9.90.0", "15.0") | {"libcudart.so.15": vendor.cudart("15.0")}
    files = {f"nvidia/cu15/lib/{name}": elf for name, elf in files.items()}
    frameworks.wheel(future, site, "nvidia_all-15.0", files)
    result = future.check("/venv")
    assert (result["verdict"], result.codes, result.notes) == ("unknown", [], ["library-missing"])
    assert "newer than PyTorch" in result.unchecked


@pytest.mark.parametrize(("name", "verdict"), [("cuda_libs", "ok"), ("wheel_libs", "unknown")])
def test_a_renamed_table_in_a_known_release_makes_no_error(workstation, name, verdict):
    site = workstation.venv()
    script = frameworks.PRELOAD_TABLE.replace("cuda_libs", name)
    frameworks.torch(workstation, site, script=script, wheels=False)
    frameworks.nvidia_wheels(workstation, "/elsewhere")
    result = workstation.check("/venv", PYTHONPATH="/elsewhere")
    assert (result["verdict"], result.codes) == (verdict, [])
    assert ("has no table `cuda_libs`" in result.unchecked) == (verdict == "unknown")
    too_old = workstation.check("/venv", "--driver=470", PYTHONPATH="/elsewhere")
    assert too_old.codes == ["error driver-too-old"]


@pytest.mark.parametrize(("release", "verdict"), [("2.22.9", "broken"), ("2.40.0", "unknown")])
def test_a_library_that_a_later_tensorflow_may_no_longer_open(workstation, release, verdict):
    site = workstation.venv()
    workstation.at(f"{frameworks.tensorflow_2(workstation, site)}/libcufft.so.11").unlink()
    info = workstation.at(f"{site}/tensorflow-2.15.1.dist-info")
    info.rename(info.with_name(f"tensorflow-{release}.dist-info"))
    result = workstation.check("/venv")
    assert (result["verdict"], result.first["code"]) == (verdict, "library-missing")
