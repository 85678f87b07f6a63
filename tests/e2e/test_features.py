"""What fails later than the import, and packages that write over one another."""

import shutil

import pytest

from support import frameworks, vendor
from support.elf import Elf
from support.machine import LIB

SITE = "/venv/lib/python3.11/site-packages"
KERNELS = Elf(None, sections=vendor.fatbin("sm_80"), **vendor.static_cudart("12.2"))


@pytest.fixture
def host(workstation):
    frameworks.torch(workstation, workstation.venv())
    return workstation


def check(host, code, **env):
    return host.check(host.write("/work/train.py", code), PATH="/venv/bin:/usr/bin", **env)


def triton(host):
    files = {"triton/__init__.py": "", "triton/_C/libtriton.so": Elf()}
    files |= {f"triton/backends/nvidia/{name}": "" for name in ("driver.py", "bin/ptxas")}
    frameworks.wheel(host, SITE, "triton-3.1.0", files)
    host.write("/usr/include/python3.11/Python.h")
    host.ldconfig(LIB)
    return lambda: host.write("/usr/bin/gcc", "#!/bin/sh")


def flashinfer(host):
    frameworks.wheel(
        host, SITE, "flashinfer_python-0.7", {"flashinfer/__init__.py": "import torch"}
    )
    return lambda: host.write("/usr/local/cuda/bin/nvcc", "#!/bin/sh")


def torchcodec(host, release="1.0.0"):
    files = {"torchcodec/__init__.py": "import torch"}
    for major, name in ((6, "libavutil.so.58"), (7, "libavutil.so.59")):
        files[f"torchcodec/libtorchcodec_core{major}.so"] = Elf(None, [name])
    frameworks.wheel(host, SITE, f"torchcodec-{release}", files)
    return lambda: host.install(LIB, Elf("libavutil.so.58"))


def xformers(host):
    files = {"xformers/__init__.py": "import torch", "xformers/ops.py": ""}
    frameworks.wheel(host, SITE, "xformers-0.0.36", files, "Requires-Dist: mslk\n")
    frameworks.wheel(host, SITE, "mslk-0.0.0", {})
    return lambda: host.write(f"{SITE}/mslk/__init__.py")


FEATURES = [
    (triton, "import torch as t", "t.compile(model)", "host-compiler", "`torch.compile`"),
    (triton, "import torch, triton", "triton.jit(f)", "host-compiler", "Triton kernels"),
    (flashinfer, "import flashinfer", "flashinfer.rmsnorm(x)", "toolkit-missing", "its kernels"),
    (
        torchcodec,
        "from torchcodec import decoders",
        "decoders.VideoDecoder(f)",
        "library-missing",
        "video",
    ),
    (
        xformers,
        "import xformers.ops as xo",
        "xo.memory_efficient_attention(q)",
        "module-missing",
        "memory_efficient",
    ),
]


@pytest.mark.parametrize(("stage", "imports", "use", "code", "feature"), FEATURES)
def test_it_is_an_error_only_if_the_program_uses_it(host, stage, imports, use, code, feature):
    supply = stage(host)
    result = check(host, f"{imports}\ndef step():\n  {use}\ndef main(): step()\nfire(main)")
    assert result.codes == [f"error {code}"] and feature in result.first["message"]
    assert check(host, f"{imports}\nif args.fast:\n  {use}").codes == [f"warning {code}"]
    assert check(host, f"{imports}\ndef unused():\n  {use}").codes == [f"warning {code}"]
    assert check(host, imports).status == 0 and host.check("/venv").status == 0
    assert check(host, "import torch")["findings"] == []
    supply()
    assert check(host, f"{imports}\n{use}").codes == []


def test_a_feature_of_a_dependency_is_a_note(host):
    flashinfer(host)
    assert host.check("/venv").codes == ["warning toolkit-missing"]
    frameworks.wheel(host, SITE, "server-1.0", {}, "Requires-Dist: flashinfer-python\n")
    result = host.check("/venv")
    assert not result.codes and "toolkit-missing" in result.notes


def test_flashinfer_needs_no_compiler_beside_its_ready_kernels(host):
    flashinfer(host)
    host.write(f"{SITE}/flashinfer_jit_cache/__init__.py")
    assert check(host, "import flashinfer\nflashinfer.rmsnorm(x)").codes == []


def test_an_old_torchcodec_needs_ffmpeg_to_be_imported(host):
    torchcodec(host, "0.15.0")
    assert check(host, "import torchcodec").codes == ["error library-missing"]


def test_torch_compile_without_triton(host):
    assert check(host, "import torch\ntorch.compile(f)").codes == ["error module-missing"]
    assert check(host, "import torch\ntorch.compile(f, backend='eager')").codes == []
    assert check(host, "import torch, re\nre.compile(f)").codes == []


@pytest.mark.parametrize(
    ("back_end", "verdict"), [("cpu", "broken"), ("cuda", "ok"), ("vulkan", "unknown")]
)
def test_a_build_of_llama_cpp(workstation, back_end, verdict):
    files = {"llama_cpp/__init__.py": "", "llama_cpp/lib/libllama.so": Elf()}
    files[f"llama_cpp/lib/libggml-{back_end}.so"] = KERNELS if back_end == "cuda" else Elf()
    frameworks.wheel(workstation, workstation.venv(), "llama_cpp_python-0.3.38", files)
    result = workstation.check("/venv", "--import=llama_cpp")
    assert result["verdict"] == verdict and (verdict != "broken" or "-DGGML_CUDA=on" in result.said)


def faiss(host, name, files):
    files |= {"faiss/__init__.py": "from . import _swigfaiss"}
    frameworks.wheel(host, SITE, name, files)


@pytest.mark.parametrize("words", [[], ["--import=faiss"]])
def test_a_build_for_the_cpu_over_that_for_the_gpu(host, words):
    faiss(host, "faiss_gpu_cu12-1.14.1.post1", {"faiss/_swigfaiss.so": KERNELS})
    assert host.check("/venv", *words).codes == []
    faiss(host, "faiss_cpu-1.16.1", {"faiss/_swigfaiss.abi3.so": Elf()})
    result = host.check("/venv", *words)
    assert result.codes == ["error cpu-only-build"] and result.fix["commands"] == [
        "/venv/bin/python -m pip uninstall --yes faiss-cpu faiss-gpu-cu12",
        "/venv/bin/python -m pip install faiss-gpu-cu12==1.14.1.post1",
    ]


@pytest.mark.parametrize("target", ["/venv", "/work/train.py"])
def test_uninstalling_a_twin_takes_the_files_of_the_other(host, target):
    host.write("/work/train.py", "#!/venv/bin/python\nimport cupy")
    files = {"cupy/__init__.py": "", "cupy/_core/core.abi3.so": KERNELS}
    frameworks.wheel(host, SITE, "cupy_cuda12x-14.3.0", files)
    shutil.rmtree(host.at(f"{SITE}/cupy"))
    result = host.check(target)
    assert result.codes == ["error package-damaged"]
    assert result.commands.endswith("--force-reinstall --no-deps cupy-cuda12x==14.3.0")
    host.write(f"{SITE}/cupy_cuda12x-14.3.0.dist-info/INSTALLER", "conda")
    assert "error package-damaged" not in host.check(target).codes


@pytest.mark.parametrize("other", ["", "Requires-Dist: cuda-bindings\n"])
def test_rapids_is_replaced_as_a_family(workstation, other):
    site = workstation.venv()
    library = Elf(None, sections=vendor.fatbin("sm_80"), **vendor.static_cudart("13.0"))
    files = {"libcudf/__init__.py": "CDLL('libcudf.so')", "libcudf/libcudf.so": library}
    frameworks.wheel(workstation, site, "libcudf_cu13-26.10.2", files)
    requires = "Requires-Dist: libcudf-cu13\nRequires-Dist: cuda-bindings\n"
    frameworks.wheel(
        workstation, site, "cudf_cu13-26.10.2", {"cudf/__init__.py": "import libcudf"}, requires
    )
    frameworks.wheel(workstation, site, "cuda_bindings-13.0", {})
    frameworks.wheel(workstation, site, "other-1.0", {}, other)
    result = workstation.check("/venv")
    assert result.codes == ["error driver-too-old"] and "`cudf-cu12`" in result.said
    assert ("'cudf-cu12==26.10.*'" in result.commands) == (not other)


@pytest.mark.parametrize(
    ("code", "severity"),
    [
        ("from pycuda.compiler import SourceModule\nSourceModule(text)", "error"),
        ("from deepspeed.ops.adam import FusedAdam\nFusedAdam(weights)", "warning"),
        ("from torch.utils import cpp_extension\ncpp_extension.load(name)", "warning"),
    ],
)
def test_others_that_compile_when_they_run(host, code, severity):
    for path in ("pycuda/compiler.py", "deepspeed/ops/adam.py"):
        name = path.split("/")[0]
        frameworks.wheel(
            host, SITE, f"{name}-1.0", {f"{name}/__init__.py": "import torch", path: ""}
        )
    assert check(host, code).codes == [f"{severity} toolkit-missing"]
    host.write("/usr/local/cuda/bin/nvcc", "#!/bin/sh")
    assert check(host, code).codes == []
