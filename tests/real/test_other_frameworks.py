"""JAX, ONNX Runtime and CTranslate2, clean and with a hostile path, against the real process."""

import re

import pytest

from support import packages, real, report

HOST = ("--driver=580", "--gpu=a100")
START_JAX = """
import jax_plugins.xla_cuda12 as plugin
plugin._load_nvidia_libraries()
plugin._import_extensions()
for name in ("cuda_runtime", "cudnn", "cufft", "cupti", "cublas", "cusparse"):
    getattr(plugin.cuda_versions, name + "_get_version")()
import ctypes
ctypes.CDLL(plugin._get_library_path())
print(plugin.cuda_versions.cudnn_build_version())
"""
OPEN_MODEL = """
import onnxruntime, onnxruntime.datasets
model = onnxruntime.datasets.get_example("sigmoid.onnx")
onnxruntime.InferenceSession(model, providers=["CUDAExecutionProvider", "CPUExecutionProvider"])
"""


def test_jax():
    prefix = packages.venv("jax", "3.12", "jax[cuda12]==0.12.1")
    for env in ({}, {"LD_LIBRARY_PATH": real.libraries_of("nvidia-cuda-runtime-cu12==12.0.107")}):
        result, _ = real.assert_same_cuda_libraries(prefix, START_JAX, *HOST, env=env)
        assert result["verdict"] == "ok"
    assert real.run_python(prefix, START_JAX).stdout == "91002\n"
    assert result["processes"][0]["frameworks"][0]["cudnn"] == "9.10.2"


def test_the_newest_cudnn_protects_only_the_parts_that_its_front_opens():
    """The front has an RPATH, but graph a RUNPATH. Only a GPU makes graph open its engines."""
    prefix = packages.venv("jax", "3.12", "jax[cuda12]==0.12.1")
    env = {"LD_LIBRARY_PATH": real.libraries_of("nvidia-cudnn-cu12==9.0.0.312")}
    result, mapped = real.assert_same_cuda_libraries(prefix, START_JAX, *HOST, env=env)
    assert result.library("libcudnn_graph.so.9")["path"] in mapped
    assert not any("9.0.0.312" in path for path in mapped)
    assert result.codes == ["error cudnn-mixed"] and "engines_precompiled" in result.said


@pytest.mark.parametrize("hostile", [False, True])
def test_onnxruntime(stand_in_driver, hostile):
    prefix = packages.venv("onnxruntime", "3.12", "onnxruntime-gpu[cuda,cudnn]==1.32.0")
    (provider,) = prefix.glob("lib/python3.12/site-packages/onnxruntime/capi/*_providers_cuda.so")
    calls = re.findall(r" (cu[A-Z]\w+)", real.run("/usr/bin/nm", "-Du", provider).stdout)
    folders = [stand_in_driver(13000, calls)]
    folders += [real.libraries_of("nvidia-cuda-runtime==13.5.76")] if hostile else []
    env = {"LD_LIBRARY_PATH": ":".join(map(str, folders))}
    # Without a toolkit of CUDA 13 on this machine, the provider needs the wheels.
    loads_alone = "Failed to load library" not in real.run_python(prefix, OPEN_MODEL, env).stderr
    code = ("" if loads_alone else "import onnxruntime; onnxruntime.preload_dlls()") + OPEN_MODEL
    mapped = real.run_python(prefix, code + "print(open('/proc/self/maps').read())", env).stdout
    result = report.check(prefix, "--gpu=a100", env=env)
    assert result.codes == ([] if loads_alone else ["warning library-missing"])
    for name in (provider.name, "libcublas.so.13", "libcurand.so.10", "libcudart.so.13"):
        assert result.library(name)["path"] in mapped


def test_ctranslate2(torch_env):
    prefix = packages.venv("ctranslate2-4.5", "3.12", "ctranslate2==4.5.0", "setuptools<80")
    use = "import ctypes, ctranslate2; ctypes.CDLL('libcublas.so.12')\n"
    use += "print(ctypes.CDLL('libcudnn-74a4c495.so.9.1.0').cudnnGetVersion())"
    assert "libcublas.so.12: cannot open" in real.run_python(prefix, use).stderr
    assert "libcublas.so.12" in report.check(prefix, *HOST).first["message"]
    (cublas,) = torch_env.glob("lib/python3.11/site-packages/nvidia/cublas/lib")
    env = {"LD_LIBRARY_PATH": f"{cublas}:{real.libraries_of('nvidia-cudnn-cu12==9.10.2.21')}"}
    result, mapped = real.assert_same_cuda_libraries(prefix, use, *HOST, env=env)
    assert result["verdict"] == "ok" and result.library("libcudnn_graph.so.9")["path"] in mapped


@pytest.mark.parametrize(
    ("requirement", "codes"),
    [
        ("torchvision==0.20.1", []),
        ("torchvision==0.22.1", ["error extension-abi"]),
        ("torchvision==0.15.2", ["error framework-mismatch"]),
    ]
    + [("torchaudio==2.5.1", []), ("torchaudio==2.7.1", ["error extension-abi"])],
)
def test_extensions_of_torch(torch_env, requirement, codes):
    env = {"PYTHONPATH": f"{packages.wheel(requirement)}:{packages.wheel('pillow')}"}
    imported = real.run_python(torch_env, f"import {requirement.split('==')[0]}", env)
    assert (imported.returncode == 0) == (codes == []), imported.stderr
    assert report.check(torch_env, *HOST, env=env).codes == codes
