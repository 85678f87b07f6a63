"""Today's environments as people make them, each with a program's first lines."""

import os
import subprocess
from dataclasses import dataclass

from environments import CTRANSLATE2, CUPY, JAX, ONNXRUNTIME, TENSORFLOW, TORCH

from support import packages

LLAMA_CPP = "llama-cpp-python==0.3.38"
TORCH_NOW = "torch==2.16.* numpy"
# Without a GPU these packages choose no platform, and so leave out what they load on one.
VLLM = f"{TORCH}\nimport vllm.platforms.cuda"
SGLANG = f"{TORCH}\nimport sgl_kernel"
BITSANDBYTES = """
import torch
torch.cuda.is_available = lambda: True
torch.cuda.device_count = lambda: 1
torch.cuda.get_device_capability = lambda *_: (8, 0)
torch.cuda.current_device = lambda: 0
"""


def llama_cpp_toolkit():
    specs = "cuda-nvcc-impl cuda-cudart-dev cuda-cudart-static cuda-driver-dev"
    specs += " cuda-nvml-dev libcublas-dev"
    return packages.conda_environment("llama-cpp-toolkit", "cuda-version=12.9", *specs.split())


def llama_cpp_with_cuda():
    """PyPI has only its source. It is compiled as the fix says, for one GPU and few kernels."""
    toolkit = llama_cpp_toolkit()
    options = (
        "-DGGML_CUDA=on -DCMAKE_CUDA_ARCHITECTURES=80-real -DGGML_CUDA_FA=off -DLLAVA_BUILD=off"
    )
    python = packages.conda_environment("python-3.12", "python=3.12", "pip") / "bin/python"

    def build(folder):
        words = ["pip", "wheel", "--no-cache-dir", "--no-deps", "-w", folder, LLAMA_CPP]
        variables = {
            "CMAKE_ARGS": options,
            "CUDACXX": f"{toolkit}/bin/nvcc",
            "PATH": f"{os.defpath}:{toolkit}/nvvm/bin",
            "CUDAToolkit_ROOT": f"{toolkit}/targets/x86_64-linux",
            "CMAKE_BUILD_PARALLEL_LEVEL": "2",
        }
        subprocess.run([python, "-m", *words], env=os.environ | variables, check=True)

    return next(packages.cached("wheels/llama-cpp-cuda", build).glob("*.whl"))


@dataclass
class Program:
    name: str
    python: str
    requirements: str
    code: str
    use: str = TORCH  # makes the loads that it would make on a GPU
    before: str = ""
    wheels_on_path: tuple = ()  # as its own manual asks for

    def build(self):
        return packages.venv(self.name, self.python, *self.requirements.split())


PROGRAMS = [
    Program("vllm", "3.11", "vllm==0.36.0", "from vllm import LLM, SamplingParams", VLLM),
    Program("sglang", "3.12", "sglang==0.5.23 --prerelease=allow", "import sglang", SGLANG),
    Program(
        "transformers",
        "3.11",
        "transformers bitsandbytes accelerate",
        "import bitsandbytes\nfrom transformers import AutoModelForCausalLM",
        before=BITSANDBYTES,
    ),
    Program(
        "diffusers",
        "3.11",
        "diffusers xformers transformers",
        "import xformers.ops\nfrom diffusers import DiffusionPipeline",
    ),
    Program(
        "faster-whisper",
        "3.12",
        "faster-whisper nvidia-cublas-cu12 nvidia-cudnn-cu12",
        "from faster_whisper import WhisperModel",
        CTRANSLATE2,
        wheels_on_path=("cublas", "cudnn"),
    ),
    Program("rapids", "3.12", "cudf-cu13==26.10.2", "import cudf", CUPY),
    Program("jax", "3.12", "jax[cuda12]==0.12.1", "import jax.numpy as jnp", JAX),
    Program(
        "tensorflow-2.22",
        "3.12",
        "tensorflow[and-cuda]==2.22.* numpy<2.6",
        "import tensorflow as tf",
        TENSORFLOW % (9, 10),
    ),
    Program(
        "onnxruntime",
        "3.12",
        "onnxruntime-gpu[cuda,cudnn]==1.32.0",
        "import onnxruntime as ort",
        ONNXRUNTIME,
    ),
    Program("cupy-14", "3.12", "cupy-cuda12x[ctk]==14.3.0", "import cupy as cp", CUPY),
    Program("faiss", "3.12", "faiss-gpu-cu12==1.14.1.post1", "import faiss", ""),
    Program(
        "torchcodec",
        "3.11",
        f"{TORCH_NOW} torchcodec==1.0.0",
        "from torchcodec.decoders import decode_jpeg",
    ),
    Program("flashinfer", "3.11", "flashinfer-python", "import flashinfer"),
    Program("timm", "3.11", f"{TORCH_NOW} timm", "import timm"),
    Program(
        "lightning", "3.11", f"{TORCH_NOW} lightning torchaudio", "import lightning, torchaudio"
    ),
    Program(
        "sentence-transformers",
        "3.11",
        f"{TORCH_NOW} sentence-transformers",
        "from sentence_transformers import SentenceTransformer",
    ),
    Program("peft", "3.11", f"{TORCH_NOW} peft torchao", "import peft, torchao"),
    Program(
        "dlpack",
        "3.11",
        f"{TORCH_NOW} torch-c-dlpack-ext packaging",
        "import torch, torch_c_dlpack_ext",
    ),
    Program("warp", "3.12", "warp-lang", "import warp", "warp.init()"),
]
