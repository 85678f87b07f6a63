"""Packages and applications that have no script: the general rules."""

import pytest

from support import frameworks, vendor
from support.elf import Elf, program


def kernels(code, needed=(), **more):
    return Elf(None, list(needed), sections=vendor.fatbin(code), **more)


def package(machine, site, files, metadata=""):
    frameworks.wheel(machine, site, "fast-1.0", {"fast/__init__.py": ""} | files, metadata)


@pytest.mark.parametrize(
    ("cuda", "code", "codes"),
    [
        ("12.2", "sm_80", []),
        ("12.2", "sm_90", ["error gpu-too-old"]),
        ("13.0", "sm_80", ["error driver-too-old"]),
    ],
)
@pytest.mark.parametrize("has_record", [True, False])
def test_a_package_with_cuda_in_it_is_found(workstation, cuda, code, codes, has_record):
    site = workstation.venv()
    library = kernels(code, **vendor.static_cudart(cuda))
    package(workstation, site, {"fast/lib/libfast.so": library})
    frameworks.wheel(workstation, site, "plain-1.0", {"plain/_x.so": Elf(None, ["libgone.so"])})
    if not has_record:
        workstation.at(f"{site}/fast-1.0.dist-info/RECORD").unlink()
    result = workstation.check("/venv")
    assert result.codes == codes and [item["id"] for item in result["processes"]] == ["fast"]


@pytest.mark.parametrize("requires", ["", "Requires-Dist: nvidia-cuda-runtime-cu12\n"])
def test_only_a_package_that_asks_for_the_wheels_is_taken_to_find_them(workstation, requires):
    site = workstation.venv()
    package(workstation, site, {"fast/_x.so": kernels("sm_80", ["libcudart.so.12"])}, requires)
    runtime = {"nvidia/cuda_runtime/lib/libcudart.so.12": vendor.cudart("12.4")}
    frameworks.wheel(workstation, site, "nvidia_cuda_runtime_cu12-12.4.127", runtime)
    result = workstation.check("/venv")
    assert result.codes == ([] if requires else ["error library-missing"])
    assert ("libcudart.so.12" in result.unchecked) == bool(requires)


@pytest.mark.parametrize("name", ["_C.so", "libfast.so", "core.so"])
def test_plug_ins_and_kernels_for_one_gpu_make_no_error(workstation, name):
    plug_in = kernels("sm_80", ["libsox.so"], rodata=bytes(9000))
    hopper = Elf(sections=vendor.fatbin(*["sm_90a"] * 9))
    files = {"fast/sox.so": plug_in, "fast/hopper.so": hopper, "side/_x.so": plug_in}
    site = workstation.venv()
    package(workstation, site, files | {f"fast/{name}": kernels("sm_80")})
    assert workstation.check("/venv")["verdict"] == "ok"
    assert workstation.check("/venv", "--gpu=7.5").codes == ["error gpu-too-old"]
    package(workstation, site, {f"fast/{name}": plug_in})
    assert workstation.check("/venv", "--import=fast").codes == ["error library-missing"]


def test_of_builds_for_several_cudas_one_is_enough(workstation):
    files = {f"fast/_cu{n}.so": kernels("sm_80", [f"libcudart.so.{n}"]) for n in (12, 13)}
    package(workstation, workstation.venv(), files)
    workstation.install("/cuda", vendor.cudart("12.4"))
    assert workstation.check("/venv", LD_LIBRARY_PATH="/cuda")["verdict"] == "ok"
    assert workstation.check("/venv").codes == ["error library-missing"]


@pytest.mark.parametrize(
    ("driver", "gpu", "verdict"),
    [("550", "8.6", "ok"), ("580", "6.1", "ok"), ("580", "12.0", "ok"), ("470", "8.6", "broken")],
)
def test_an_application_takes_the_back_end_that_fits(machine, driver, gpu, verdict):
    machine.write("/opt/bin/ollama", program())
    for cuda, code in (("12.8", "sm_60 sm_80"), ("13.0", "sm_80 sm_120")):
        folder = f"/opt/lib/ollama/cuda_v{cuda[:2]}"
        machine.write(f"{folder}/libggml-cuda.so", kernels(code, [vendor.cudart_soname(cuda)]))
        machine.install(folder, vendor.cudart(cuda))
    for target in ("/opt/bin/ollama", "/opt"):
        result = machine.check(target, "--driver", driver, "--gpu", gpu)
        assert result["verdict"] == verdict
        assert ("the application can take" in result.said) == (verdict == "ok")


@pytest.mark.parametrize(
    ("name", "script", "severity"),
    [
        ("_x.so", "from . import _x\n", "error"),
        ("_x.so", "try:\n    from . import _x\nexcept ImportError:\n    pass\n", "warning"),
        ("_x.so", "try:\n    from . import _x\nexcept ImportError:\n    raise\n", "error"),
        ("libmodel-cuda.so", "", "warning"),
    ],
)
def test_gpu_code_that_the_import_does_without(workstation, name, script, severity):
    files = {f"fast/{name}": kernels("sm_80", ["libcudart.so.12"]), "fast/libmodel-cpu.so": Elf()}
    package(workstation, workstation.venv(), files | {"fast/__init__.py": script})
    assert workstation.check("/venv").codes == [f"{severity} library-missing"]


def test_binaries_for_other_releases_of_torch_are_not_opened(workstation):
    site = workstation.venv()
    frameworks.torch(workstation, site)
    package(workstation, site, {"fast/libsparse_pytorch_2.1.0.so": Elf(None, ["libc10.so"])})
    assert workstation.check("/venv")["verdict"] == "ok"


def test_a_bare_extension_needs_torch_to_be_imported_first(workstation):
    site = workstation.venv()
    frameworks.torch(workstation, site)
    frameworks.wheel(workstation, site, "ext-1.0", {"ext.so": Elf(None, ["libtorch_cuda.so"])})
    assert workstation.check("/venv")["verdict"] == "ok"
    result = workstation.check("/venv", "--import=ext,torch")
    assert result.codes == ["error library-missing"]
    assert (result.fix["summary"], result.fix["proven"]) == ("import `torch` first", True)


def test_a_package_in_nvidias_namespace(workstation):
    files = {"nvidia/dali/libdali.so": kernels("sm_80", **vendor.static_cudart("13.0"))}
    frameworks.wheel(workstation, workstation.venv(), "nvidia_dali-1.0", files)
    assert workstation.check("/venv").codes == ["error driver-too-old"]
