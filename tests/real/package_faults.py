"""Faults that ordinary commands of pip and uv make, each with code that fails until it is fixed."""

from collections.abc import Callable
from dataclasses import dataclass, field

from environments import CTRANSLATE2
from programs import LLAMA_CPP, llama_cpp_toolkit, llama_cpp_with_cuda

from support import packages, real

NEW_TORCH = "torch==2.16.* numpy"
TORCH_2_8 = "torch==2.8.0 numpy"
ONNXRUNTIME = "onnxruntime-gpu[cuda,cudnn]==1.32.0"
FAISS = "faiss-gpu-cu12==1.14.1.post1"
ORT_HAS_CUDA = "assert 'CUDAExecutionProvider' in onnxruntime.get_available_providers()"
ORT_PROGRAM = "import onnxruntime\nonnxruntime.preload_dlls()"
FAISS_HAS_CUDA = "faiss.StandardGpuResources, faiss.IndexFlatL2(4)"
CUDNN_IS_FOR_13 = """
torch.backends.cudnn.version()
assert ctypes.CDLL("libcudnn.so.9").cudnnGetCudartVersion() >= 13000
"""
BUILD_LAUNCHER = "from triton.backends.nvidia.driver import CudaUtils\nCudaUtils()"
RUN_NVCC = """
from flashinfer.jit.cpp_ext import get_cuda_path
subprocess.run([get_cuda_path() + "/bin/nvcc", "--version"], check=True)
"""
VIDEO = "from torchcodec.decoders import VideoDecoder\ndef main(): VideoDecoder('a.mp4')"
HAS_FFMPEG = "from torchcodec._core import get_ffmpeg_library_versions as ask\nask()"
COMPILE = "import torch\ndef main(model): return torch.compile(model)"
RUNTIME_IS_12 = "assert mapped(r'libcudart.so.12') and not mapped(r'libcudart.so.13')"


def with_ffmpeg(_, env):
    prefix = packages.conda_environment("ffmpeg-7", "ffmpeg=7")
    return env | {"LD_LIBRARY_PATH": f"{prefix}/lib"}


def with_nvcc(_, env):
    return env | {"CUDA_HOME": packages.conda_environment("nvcc-impl-12.9", "cuda-nvcc-impl=12.9")}


def with_llama_cpp_for_cuda(install, env):
    install(f"uv install --force-reinstall --no-deps {llama_cpp_with_cuda()}")
    return env | {"LD_LIBRARY_PATH": f"{llama_cpp_toolkit()}/lib"}


def with_gcc(_, env):
    return env | {"PATH": "/usr/bin:/bin"}


@dataclass
class Fault:
    name: str
    requirements: str
    commands: list  # "pip ..." or "uv ...", without `uv`'s own `pip`
    program: str
    finding: str  # "" where the machine's own copy, if it has one, decides the code
    blames: str  # a word that the first finding must say
    proof: str = ""  # runs after the program
    host: tuple = ("--driver=595", "--gpu=a100")
    env: dict = field(default_factory=dict)
    # A fix that is in words alone is followed by a function, or by further commands.
    follow: Callable | list | None = None
    cannot_follow: str = ""
    is_in_program_only: bool = False  # the environment alone does not show it


def over_torch(name, package, finding, proof="", tool="uv"):
    blames = package.split("==")[0]
    return Fault(
        name, NEW_TORCH, [f"{tool} install {package}"], "import torch", finding, blames, proof
    )


def twin_of_torchs(name, package, lost):
    commands = [f"uv install {package}", f"uv uninstall {package.split('==')[0]}"]
    return Fault(name, NEW_TORCH, commands, "import torch", "", lost, CUDNN_IS_FOR_13)


def on_old_driver(name, requirements, program, blames, proof):
    host = ("--driver=570", "--gpu=a100")
    return Fault(name, requirements, [], program, "error driver-too-old", blames, proof, host)


FAULTS = [
    over_torch("nccl-12-over-13", "nvidia-nccl-cu12==2.27.5", "error symbol-missing"),
    over_torch(
        "nccl-12-over-13-by-pip", "nvidia-nccl-cu12==2.27.5", "error symbol-missing", tool="pip"
    ),
    over_torch(
        "cudnn-12-over-13", "nvidia-cudnn-cu12==9.10.2.21", "error cudnn-mismatch", CUDNN_IS_FOR_13
    ),
    over_torch("older-nccl", "nvidia-nccl-cu13==2.27.7", "error symbol-missing"),
    twin_of_torchs("nccl-twin-removed", "nvidia-nccl-cu12==2.27.5", "nvidia-nccl-cu13"),
    twin_of_torchs("cudnn-twin-removed", "nvidia-cudnn-cu12==9.10.2.21", "nvidia-cudnn-cu13"),
    twin_of_torchs(
        "cusparselt-twin-removed", "nvidia-cusparselt-cu12==0.7.1", "nvidia-cusparselt-cu13"
    ),
    Fault("nccl-removed", NEW_TORCH, ["uv uninstall nvidia-nccl-cu13"], "import torch", "", "nccl"),
    Fault(
        "cudnn-removed",
        NEW_TORCH,
        ["pip uninstall --yes nvidia-cudnn-cu13"],
        "import torch",
        "",
        "cudnn",
        CUDNN_IS_FOR_13,
    ),
    Fault(
        "older-cudnn",
        TORCH_2_8,
        ["uv install nvidia-cudnn-cu12==9.1.0.70"],
        "import torch",
        "error cudnn-mismatch",
        "9.1.0",
        real.USE_TORCH,
    ),
    Fault(
        "older-nvjitlink",
        "torch==2.5.1 numpy",
        ["uv install nvidia-nvjitlink-cu12==12.1.105"],
        "import torch",
        "error symbol-missing",
        "nvJitLink",
    ),
    Fault(
        "onnxruntime-over-gpu",
        ONNXRUNTIME,
        ["uv install onnxruntime==1.32.0"],
        ORT_PROGRAM,
        "error cpu-only-build",
        "onnxruntime-gpu",
        ORT_HAS_CUDA,
    ),
    Fault(
        "onnxruntime-twin-removed",
        ONNXRUNTIME,
        ["pip install onnxruntime==1.32.0", "pip uninstall --yes onnxruntime"],
        ORT_PROGRAM,
        "error package-damaged",
        "onnxruntime-gpu",
        ORT_HAS_CUDA,
    ),
    Fault(
        "cupy-13-twin-removed",
        "cupy-cuda12x[ctk]==14.3.0",
        ["uv install cupy-cuda13x==14.3.0", "uv uninstall cupy-cuda13x"],
        "import cupy",
        "error package-damaged",
        "cupy-cuda12x",
        "cupy.ndarray",
    ),
    Fault(
        "cupy-12-twin-removed",
        "cupy-cuda13x[ctk]==14.3.0",
        ["pip install cupy-cuda12x==14.3.0", "pip uninstall --yes cupy-cuda12x"],
        "import cupy",
        "error package-damaged",
        "cupy-cuda13x",
        "cupy.ndarray",
    ),
    Fault(
        "newer-cuda-bindings",
        "cupy-cuda12x[ctk]==14.3.0",
        ["uv install cuda-bindings==13.5.1"],
        "import cupy",
        "error requirement-unmet",
        "cuda-bindings",
    ),
    Fault(
        "faiss-cpu-over-gpu",
        FAISS,
        ["uv install faiss-cpu==1.16.1"],
        "import faiss",
        "error cpu-only-build",
        "faiss-cpu",
        FAISS_HAS_CUDA,
    ),
    Fault(
        "faiss-gpu-over-cpu",
        "faiss-cpu==1.16.1",
        [f"uv install {FAISS}"],
        "import faiss",
        "error cpu-only-build",
        "faiss-cpu",
        FAISS_HAS_CUDA,
    ),
    Fault(
        "faiss-twin-removed",
        FAISS,
        ["uv install faiss-cpu==1.16.1", "uv uninstall faiss-cpu"],
        "import faiss",
        "error package-damaged",
        "faiss-gpu-cu12",
        FAISS_HAS_CUDA,
    ),
    Fault(
        "xgboost-cpu-over-gpu",
        "xgboost==3.2.0",
        ["uv install xgboost-cpu==3.2.0"],
        "import xgboost",
        "error cpu-only-build",
        "xgboost-cpu",
        "assert xgboost.build_info()['USE_CUDA']",
    ),
    Fault(
        "torchvision-left-behind",
        f"{TORCH_2_8} torchvision==0.23.0",
        ["uv install torch==2.10.0"],
        "import torchvision",
        "error extension-abi",
        "torchvision",
    ),
    Fault(
        "torchvision-under-timm",
        f"{TORCH_2_8} torchvision==0.23.0 timm",
        ["uv install torch==2.10.0"],
        "import timm",
        "error extension-abi",
        "torchvision",
    ),
    Fault(
        "torchaudio-left-behind",
        f"{TORCH_2_8} torchaudio==2.8.0",
        ["uv install torch==2.10.0"],
        "import torchaudio",
        "error extension-abi",
        "torchaudio",
    ),
    Fault(
        "torchao-left-behind",
        f"{TORCH_2_8} torchao==0.12.0",
        ["uv install torch==2.10.0"],
        "import torchao",
        "warning extension-abi",
        "torchao",
        "assert mapped('^_C.*abi3')",
        follow=["uv install torchao==0.16.0"],
    ),
    Fault(
        "old-bitsandbytes",
        NEW_TORCH,
        ["uv install --no-deps bitsandbytes==0.45.0"],
        "import bitsandbytes",
        "error framework-mismatch",
        "bitsandbytes",
        "import glob\nassert glob.glob(bitsandbytes.__path__[0] + '/*cuda13*')",
        follow=["uv install --upgrade-package bitsandbytes bitsandbytes"],
    ),
    Fault(
        "dependency-removed",
        f"{NEW_TORCH} torchvision",
        ["uv uninstall pillow"],
        "import torchvision",
        "error module-missing",
        "PIL",
    ),
    Fault(
        "safetensors-removed",
        f"{NEW_TORCH} accelerate",
        ["pip uninstall --yes safetensors"],
        "import accelerate",
        "error module-missing",
        "safetensors",
        is_in_program_only=True,
    ),
    Fault(
        "triton-removed",
        NEW_TORCH,
        ["uv uninstall triton"],
        COMPILE,
        "error module-missing",
        "torch.compile",
        "import triton",
        is_in_program_only=True,
    ),
    Fault(
        "whisper-without-cublas",
        "faster-whisper",
        [],
        "import faster_whisper",
        "error library-missing",
        "libcublas.so.12",
        CTRANSLATE2,
    ),
    Fault(
        "jax-without-cuda",
        "jax==0.12.1",
        [],
        "import jax",
        "error cpu-only-build",
        "JAX",
        "import jax_plugins",
    ),
    on_old_driver(
        "cudf-13",
        "cudf-cu13==26.10.2",
        "import cudf",
        "cudf-cu12",
        "assert mapped('libnvrtc.so.12') and not mapped('libnvrtc.so.13')",
    ),
    on_old_driver("torch-13", NEW_TORCH, "import torch", "PyTorch", RUNTIME_IS_12),
    on_old_driver(
        "cupy-13",
        "cupy-cuda13x[ctk]==14.3.0",
        "import cupy",
        "CuPy",
        "assert cupy.cuda.driver.get_build_version() < 13000",
    ),
    Fault(
        "torch-on-pascal",
        TORCH_2_8,
        [],
        "import torch",
        "error gpu-too-old",
        "GTX 1080",
        "assert 'sm_60' in torch._C._cuda_getArchFlags()",
        ("--driver=570", "--gpu=GTX 1080"),
    ),
    Fault(
        "compile-without-gcc",
        NEW_TORCH,
        [],
        COMPILE,
        "error host-compiler",
        "torch.compile",
        BUILD_LAUNCHER,
        env={"PATH": "/nowhere"},
        follow=with_gcc,
    ),
    Fault(
        "flashinfer-without-nvcc",
        "flashinfer-python",
        [],
        "import flashinfer\ndef main(q): flashinfer.rmsnorm(q, q)",
        "error toolkit-missing",
        "nvcc",
        RUN_NVCC,
        env={"CUDA_HOME": "/usr"},
        follow=with_nvcc,
    ),
    Fault(
        "video-without-ffmpeg",
        f"{NEW_TORCH} torchcodec==1.0.0",
        [],
        VIDEO,
        "error library-missing",
        "FFmpeg",
        HAS_FFMPEG,
        follow=with_ffmpeg,
    ),
    Fault(
        "old-torchcodec-without-ffmpeg",
        f"{TORCH_2_8} torchcodec==0.7.0",
        [],
        "import torchcodec",
        "error library-missing",
        "FFmpeg",
        follow=with_ffmpeg,
    ),
    Fault(
        "xformers-without-mslk",
        "xformers==0.0.36",
        [],
        "import xformers.ops as xops\ndef main(q): xops.memory_efficient_attention(q, q, q)",
        "error module-missing",
        "mslk",
        "xops.memory_efficient_attention",
        cannot_follow="it needs PyTorch's index",
    ),
    Fault(
        "llama-cpp-without-cuda",
        LLAMA_CPP,
        [],
        "import llama_cpp",
        "error cpu-only-build",
        "CMAKE_ARGS",
        "assert mapped('libggml-cuda')",
        follow=with_llama_cpp_for_cuda,
    ),
]
