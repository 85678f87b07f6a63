"""The load scripts of the frameworks."""

import pytest

from support import frameworks, vendor
from support.elf import RETURN, Elf, Import
from support.frameworks import PRELOAD_ALWAYS, PRELOAD_TABLE, mxnet, tensorflow_2, torch
from support.machine import LIB, assert_golden


def test_a_healthy_environment_among_other_toolkits(workstation):
    torch(workstation, workstation.venv())
    for version in ("11.8", "12.1"):
        workstation.install(f"/usr/local/cuda-{version}/lib64", vendor.cudart(version))
    env = {"LD_LIBRARY_PATH": "/usr/local/cuda-12.1/lib64"}
    result = workstation.check("/venv", **env)
    assert (result["verdict"], result["findings"], len(result["unused"])) == ("ok", [], 2)
    assert_golden("healthy", workstation.text("/venv", **env))
    assert_golden("healthy_verbose", workstation.details("/venv", **env))


def test_torch_preloads_wheels_from_another_site_after_a_failure(workstation):
    torch(workstation, workstation.venv(), wheels=False)
    assert workstation.check("/venv").codes == ["error library-missing"]
    frameworks.nvidia_wheels(workstation, "/extra")
    result = workstation.check("/venv", PYTHONPATH="/extra")
    assert result["verdict"] == "ok" and result.library("libcudnn.so.9")["found_by"] == "path"


@pytest.mark.parametrize(
    ("script", "preloaded"),
    [
        ("", False),
        (PRELOAD_ALWAYS.format(""), False),
        (PRELOAD_ALWAYS.format("required=False"), True),
    ],
)
def test_torch_releases_differ_after_a_success(workstation, script, preloaded):
    """The list has cuDNN first, which is absent; only the last variant goes on to the runtime."""
    torch(workstation, workstation.venv(), script=PRELOAD_TABLE + script, wheels=False)
    workstation.install(LIB, vendor.cudart("12.4"))
    workstation.install(LIB, vendor.cudnn("9.1.0", "12.4"))
    workstation.install("/extra/nvidia/cuda_runtime/lib", vendor.cudart("12.1"))
    paths = workstation.check("/venv", PYTHONPATH="/extra").paths
    assert ("/extra/nvidia/cuda_runtime/lib/libcudart.so.12" in paths) == preloaded


def test_a_cpu_build_is_an_error_only_beside_a_gpu(machine):
    torch(machine, machine.venv(), cuda=None)
    result = machine.check("/venv")
    assert (result["verdict"], result.notes) == ("unknown", ["cpu-only-build"])
    assert machine.check("/venv", "--gpu=8.6").codes == ["error cpu-only-build"]


def test_tensorflow_opens_by_name_and_falls_back_to_the_cpu(workstation):
    libraries = tensorflow_2(workstation, workstation.venv())
    result = workstation.check("/venv")
    assert result["verdict"] == "ok" and result["processes"][0]["frameworks"][0]["cudnn"] == "8.9.4"
    assert result.library("libcufft.so.11")["needed_by"].endswith("libtensorflow_framework.so.2")
    for name in ("libcufft.so.11", "libcusparse.so.12"):
        workstation.at(f"{libraries}/{name}").unlink()
    result = workstation.check("/venv")
    assert result.codes == ["error library-missing"] and "runs on the CPU" in result.said


def test_each_framework_is_a_process_unless_imported_together(workstation):
    site = workstation.venv()
    torch(workstation, site)
    libraries = tensorflow_2(workstation, site)
    workstation.at(f"{libraries}/libcudart.so.12").unlink()
    verdicts = {p["id"]: p["verdict"] for p in workstation.check("/venv")["processes"]}
    assert verdicts == {"torch": "ok", "tensorflow": "warning"}
    assert workstation.check("/venv", "--import=torch,tensorflow")["verdict"] == "ok"
    assert workstation.check("/venv", "--import=tensorflow")["verdict"] == "broken"
    # TensorFlow opens its libraries at first use, so the order of the imports does not matter.
    assert workstation.check("/venv", "--import=tensorflow,torch")["verdict"] == "ok"
    assert "no module `mxnet`" in workstation.check("/venv", "--import=mxnet")["error"]


def test_a_cpu_tensorflow_beside_a_working_torch(workstation):
    site = workstation.venv()
    torch(workstation, site)
    tensorflow_2(workstation, site, is_cuda=False)
    assert workstation.check("/venv").codes == ["warning cpu-only-build"]


def test_mxnet_prefers_a_library_on_the_search_path(machine):
    machine.install("/other", mxnet(machine, machine.python()))
    assert machine.check("python").library("libmxnet.so")["path"].endswith("/mxnet/libmxnet.so")
    assert (
        machine.check("python", LD_LIBRARY_PATH="/other").library("libmxnet.so")["path"]
        == "/other/libmxnet.so"
    )


@pytest.mark.parametrize("order", ["torch,tensorflow", "tensorflow,torch"])
def test_each_frameworks_device_code_is_judged_under_its_own_name(machine, order):
    site = machine.venv()
    torch(machine, site, code=vendor.fatbin(*["sm_50 sm_80"] * 3))
    tensorflow_2(machine, site)
    for gpu, code, name in (
        ("5.2", "error gpu-too-old", "TensorFlow"),
        ("9.0", "error gpu-too-new", "PyTorch"),
    ):
        result = machine.check("/venv", "--import", order, "--driver=550", "--gpu", gpu)
        assert result.codes[0] == code and result.first["message"].startswith(name)


@pytest.mark.parametrize(
    ("damage", "verdict"), [("dangling", "broken"), ("other Python", "broken"), ("gone", "unknown")]
)
def test_a_torch_that_cannot_be_imported_is_not_ok(workstation, damage, verdict):
    site = workstation.venv()
    torch(workstation, site)
    extension = workstation.at(f"{site}/torch/_C.cpython-311-x86_64-linux-gnu.so")
    extension.rename(
        extension.with_name(
            "_C.cpython-39-x86_64-linux-gnu.so" if damage == "other Python" else "x"
        )
    )
    if damage == "dangling":
        extension.symlink_to("nowhere")
    if damage == "gone":
        workstation.at(f"{site}/torch/lib/libtorch_cuda.so").unlink()
    assert workstation.check("/venv")["verdict"] == verdict


def test_mxnet_advises_against_its_own_old_cuda(machine):
    site = machine.python()
    mxnet(machine, site)
    machine.at(f"{site}/mxnet_cu101-1.7.0.dist-info").rename(
        machine.at(f"{site}/mxnet_cu92-1.7.0.dist-info")
    )
    assert machine.check("python").notes == ["harmless-message"]
    assert machine.check("python", MXNET_CUDA_LIB_CHECKING="0").notes == []


def test_a_tensorflow_of_unknown_release_makes_no_false_error(workstation):
    site = workstation.venv()
    workstation.at(f"{tensorflow_2(workstation, site)}/libcublasLt.so.12").unlink()
    workstation.at(f"{site}/tensorflow-2.15.1.dist-info").rename(workstation.at("/elsewhere"))
    result = workstation.check("/venv")
    assert result["verdict"] == "unknown" and "which libraries it opens" in result.unchecked


@pytest.mark.parametrize(
    ("cuda", "cudnn", "codes"),
    [
        ("12.1", "9.8.0", []),
        ("12.0", "9.8.0", ["error symbol-missing"]),
        ("12.4", "9.1.0", ["error cudnn-mismatch"]),
    ],
)
def test_jax_preloads_its_wheels_and_checks_them(workstation, cuda, cudnn, codes):
    site = workstation.venv()
    frameworks.jax(workstation, site)
    frameworks.nvidia_wheels(workstation, site, cuda, cudnn)
    workstation.install("/toolkit", vendor.cudart("12.9"))
    result = workstation.check("/venv")
    assert result.codes == codes and result.library("libcudart.so.12")["version"] == cuda
    assert (
        "error symbol-missing"
        not in workstation.check("/venv", JAX_SKIP_CUDA_CONSTRAINTS_CHECK="1").codes
    )


def test_onnxruntime_needs_a_call_or_another_import(workstation):
    site = workstation.venv()
    frameworks.onnxruntime(workstation, site)
    result = workstation.check("/venv")
    assert result.codes == ["error library-missing"] and "runs on the CPU" in result.said
    torch(workstation, site)
    result = workstation.check("/venv")
    assert result.codes == ["warning library-missing"] and "preload_dlls()" in result.said
    assert workstation.check("/venv", "--import=onnxruntime,torch").codes == []


def test_a_later_onnxruntime_runs_without_cudnn(workstation):
    site = workstation.venv()
    frameworks.onnxruntime(workstation, site)
    provider = Elf("libonnxruntime_providers_cuda.so", sections=vendor.fatbin("sm_80"))
    workstation.install(f"{site}/onnxruntime/capi", provider)
    result = workstation.check("/venv")
    assert result.codes == ["warning library-missing"] and "runs on the CPU" not in result.said
    workstation.install(LIB, vendor.cudnn("9.8.0", "12.4"))
    assert workstation.check("/venv")["verdict"] == "ok"


def test_the_cpu_onnxruntime_matters_only_over_the_gpu_one(workstation):
    site = workstation.venv()
    torch(workstation, site)
    frameworks.onnxruntime(workstation, site, "onnxruntime")
    assert workstation.check("/venv")["verdict"] == "ok"
    frameworks.onnxruntime(workstation, site)
    frameworks.onnxruntime(workstation, site, "onnxruntime")
    result = workstation.check("/venv")
    assert result.codes == ["error cpu-only-build"] and "installed over" in result.said


def test_ctranslate2_finds_the_wheels_only_through_the_variable(workstation):
    site = workstation.venv()
    frameworks.ctranslate2(workstation, site)
    workstation.install(f"{site}/nvidia/cudnn/lib", vendor.cudnn("9.8.0", "12.4"))
    workstation.install(f"{site}/nvidia/cublas/lib", vendor.Elf("libcublas.so.12"))
    result = workstation.check("/venv")
    assert result.codes == ["error library-missing"] and "libcudnn_ops.so.9" in result.said
    path = f"{site}/nvidia/cublas/lib:{site}/nvidia/cudnn/lib"
    assert workstation.check("/venv", LD_LIBRARY_PATH=path)["verdict"] == "ok"
    workstation.install(f"{site}/nvidia/cudnn/lib", vendor.cudnn("9.0.0", "12.4"))
    assert workstation.check("/venv", LD_LIBRARY_PATH=path).codes == ["warning cudnn-mixed"]


@pytest.mark.parametrize(
    ("module", "symbol", "cuda", "code"),
    [
        ("torchvision", "_ZN3c104warnEv", 12010, None),
        ("torchvision", "_ZN3c104warnEi", 12040, "error extension-abi"),
        ("xformers", "_ZN3c104warnEi", 12040, "warning extension-abi"),
        ("torchvision", "_ZN3c104warnEv", 11080, "error framework-mismatch"),
    ],
)
def test_extensions_of_torch(workstation, module, symbol, cuda, code):
    site = workstation.venv()
    torch(workstation, site)
    library = Elf(
        "libtorch_cuda.so", exports={"_ZN3c104warnEv": RETURN}, sections=vendor.fatbin("sm_80")
    )
    workstation.install(f"{site}/torch/lib", library)
    workstation.write(f"{site}/{module}/__init__.py")
    workstation.write(f"{site}/{module}/version.py", f"if True:\n    cuda = {cuda}\n")
    workstation.write(
        f"{site}/{module}/_C.so", Elf(None, [library.soname], imports=[Import(symbol)])
    )
    result = workstation.check("/venv")
    assert result.codes == ([code] if code else [])
    assert "abi" not in str(code) or "c10::warn(int)" in result.said
