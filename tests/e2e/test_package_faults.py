"""Packages that get in one another's way."""

import pytest

from support import frameworks, vendor
from support.elf import RETURN, Elf, Import
from support.machine import LIB

USER_SITE = "/home/.local/lib/python3.11/site-packages"


def cudnn_wheel(machine, site, version, cuda):
    files = vendor.cudnn(version, cuda)
    for elf in files.values():  # the real ones differ in size, by which RECORD tells them apart
        elf.rodata += bytes(100 * int(cuda[:2]))
    files = {f"nvidia/cudnn/lib/{name}": elf for name, elf in files.items()}
    frameworks.wheel(machine, site, f"nvidia_cudnn_cu{cuda[:2]}-{version}.70", files)


@pytest.mark.parametrize(("first", "last"), [("12.4", "13.0"), ("12.4", "11.8"), ("13.0", "12.4")])
def test_the_wheel_that_came_last_is_the_one_that_runs(workstation, first, last):
    site = workstation.venv()
    frameworks.torch(workstation, site)
    for cuda in (first, last):
        cudnn_wheel(workstation, site, "9.1.0", cuda)
    result = workstation.check("/venv")
    assert len(result.codes) == (last != "12.4")
    assert last == "12.4" or "has overwritten the files of `nvidia-cudnn-cu12`" in result.said


def test_uninstalling_one_wheel_takes_the_files_of_another(workstation):
    site = workstation.venv()
    frameworks.torch(workstation, site)
    cudnn_wheel(workstation, site, "9.1.0", "12.4")
    for file in workstation.at(f"{site}/nvidia/cudnn/lib").iterdir():
        file.unlink()
    result = workstation.check("/venv")
    assert result.codes == ["error library-missing"]
    assert result.commands.endswith("--force-reinstall --no-deps nvidia-cudnn-cu12==9.1.0.70")


@pytest.mark.parametrize("user_cuda", ["12.4", "13.0"])
def test_the_user_site_hides_the_environments_package(workstation, user_cuda):
    frameworks.torch(workstation, workstation.python("/conda"))
    workstation.write("/conda/conda-meta/history")
    frameworks.torch(workstation, USER_SITE, user_cuda)
    result = workstation.check("/conda", HOME="/home")
    assert result.notes == ["package-hidden"]
    assert result.codes == ([] if user_cuda == "12.4" else ["error driver-too-old"])
    assert {"PYTHONNOUSERSITE": "1"} in [fix["env"] for fix in result.first["fixes"]]
    assert workstation.check("/conda", HOME="/home", PYTHONNOUSERSITE="1")["findings"] == []


@pytest.mark.parametrize("is_condas", [True, False])
def test_condas_framework_on_pips_library(workstation, is_condas):
    site = workstation.python("/conda")
    frameworks.torch(workstation, site)
    cudnn_wheel(workstation, site, "9.1.0", "12.4")
    workstation.write(f"/conda/conda-meta/{'pytorch-2.5.1-0.json' if is_condas else 'history'}")
    result = workstation.check("/conda")
    assert (result["verdict"], result.notes) == ("ok", ["packages-mixed"] if is_condas else [])


def test_an_old_libstdcxx_that_arrives_first(workstation):
    site = workstation.venv()
    frameworks.torch(workstation, site)
    workstation.install(f"{site}/torch/lib", Elf("libtorch_global_deps.so", ["libstdc++.so.6"]))
    for folder, version in ((LIB, "GLIBCXX_3.4.28"), (f"{site}/fast", "GLIBCXX_3.4.30")):
        workstation.install(folder, Elf("libstdc++.so.6", exports={"f": RETURN}, version=version))
    needs = Import("f", "libstdc++.so.6", "GLIBCXX_3.4.30")
    extension = Elf(None, [needs.file], "$ORIGIN", imports=[needs], sections=vendor.fatbin("sm_80"))
    frameworks.wheel(
        workstation, site, "fast-1.0", {"fast/__init__.py": "", "fast/_x.so": extension}
    )
    result = workstation.check("/venv")
    assert result["verdict"] == "ok" and "fails after `import torch`" in result.first["message"]
    result = workstation.check("/venv", "--import=torch,fast")
    assert result.codes == ["error libc-too-old"] and "import `fast` first" in result.said


def test_an_extension_for_the_other_cxx_abi(workstation):
    site = workstation.venv()
    frameworks.torch(workstation, site)
    old, new = (
        "_ZN3c104warnESs",
        "_ZN3c104warnENSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEEE",
    )
    workstation.install(f"{site}/torch/lib", Elf("libc10.so", exports={old: RETURN}))
    workstation.write(
        f"{site}/torch/_C.cpython-311-x86_64-linux-gnu.so", Elf(None, ["libc10.so"], "$ORIGIN/lib")
    )
    for symbol, codes in ((old, []), (new, ["error extension-abi"])):
        extension = Elf(None, ["libc10.so"], imports=[Import(symbol)])
        files = {"flash_attn/__init__.py": "", "flash_attn_2_cuda.abi3.so": extension}
        frameworks.wheel(workstation, site, "flash_attn-2.7.0", files)
        result = workstation.check("/venv", "--import=flash_attn")
        assert result.codes == workstation.check("/venv").codes == codes
    assert "_GLIBCXX_USE_CXX11_ABI" in result.said and "c10::warn(std::__cxx11" in result.said
