"""The real environments, and the code that makes each load what it would load on a GPU."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from support import packages, real

# By name, so that cudawhy's own table of components is not the judge of what counts.
GPU_LIBRARY = re.compile(
    r"lib(cuda|cudart|cublas\w*|cudnn\w*|cufftw?|curand|cusolver\w*|cusparse\w*|cufile\w*|cupti"
    r"|nccl|nvrtc(-builtins)?|nvJitLink|nvvm|nvToolsExt|nvshmem\w*|nvinfer\w*)(-[0-9a-f]{8})?\.so"
)
TORCH = """
import torch
torch.backends.cudnn.version()
for name in ("libcaffe2_nvrtc.so", "libtorch_cuda_linalg.so"):
    open_from("libtorch_cpu.so", name)
"""
BITSANDBYTES = f"""{TORCH}
torch.cuda.is_available = lambda: True
torch.cuda.device_count = lambda: 1
torch.cuda.get_device_capability = lambda *_: (7, 5)
torch.cuda.current_device = lambda: 0
import bitsandbytes
assert mapped("libbitsandbytes_cuda")
"""
TENSORFLOW = """
import os
os.environ["TF_CPP_VMODULE"] = "dso_loader=1"
import tensorflow
tensorflow.config.list_physical_devices("GPU")
status = call_first(r"libtensorflow_framework", r"_Z\\w*22TryDlopenCUDALibrariesEv")
assert status in (0, 1), "it runs on the CPU"  # OK has been each of these
require_cudnn(%d, %d)
"""
JAX = """
import jax
try:
    jax.devices()
except RuntimeError:
    pass
import jax_plugins.xla_cuda12 as plugin
for name in ("cuda_runtime", "cudnn", "cufft", "cupti", "cublas", "cusparse"):
    attempt(getattr(plugin.cuda_versions, name + "_get_version"))
ctypes.CDLL(str(plugin._get_library_path()))
"""
ONNXRUNTIME = """
import onnxruntime, onnxruntime.datasets
model = onnxruntime.datasets.get_example("sigmoid.onnx")
def open_model():
    onnxruntime.InferenceSession(model, providers=["CUDAExecutionProvider", "CPUExecutionProvider"])
open_model()
if not mapped("providers_cuda"):
    onnxruntime.preload_dlls()
    open_model()
open_from("providers_cuda", "libcudnn.so.9")
"""
CUPY = """
import cupy
attempt(cupy.cuda.runtime.getDeviceCount)
if cupy.__version__ >= '14':
    cupy.cuda.get_local_runtime_version()
try:
    cupy.cuda.nvrtc.getVersion()
except RuntimeError:  # CuPy 13 asks the runtime for its major first, which needs a GPU
    from cupy_backends.cuda._softlink import SoftLink
    SoftLink("libnvrtc.so.11.2", "nvrtc", mandatory=True)
from cupy_backends.cuda.libs import cublas, curand, cusparse, cusolver
from cupy.cuda import cufft
for call in (cublas.create, cusparse.create, cusolver.create, cufft.getVersion):
    attempt(call)
attempt(curand.getVersion)
"""
NUMBA = """
from numba import cuda
from numba.cuda.cudadrv import nvvm
cuda.is_available()
nvvm.NVVM().get_version()
"""
NUMBA_CUDA = """
from numba import cuda
from cuda.bindings import nvjitlink, nvrtc
from numba.cuda.cudadrv import nvvm
attempt(cuda.is_available)
nvvm.NVVM().get_version(), nvrtc.nvrtcVersion(), nvjitlink.version()
"""
CUDA_PYTHON = """
from cuda.bindings import driver, nvrtc
attempt(driver.cuInit, 0)
nvrtc.nvrtcVersion()
"""
PADDLE = """
import paddle
for name in "CUDNN Cublas CublasLt Curand Cusolver Cusparse CUFFT".split():
    call_first("libphi", rf"_ZN3phi7dynload\\d+Get{name}DsoHandleEv")
attempt(paddle.base.core._device_synchronize, -1)
"""
CTRANSLATE2 = """
import ctranslate2
ctranslate2.get_cuda_device_count()
open_from("libctranslate2", "libcublas.so.12")
"""
TRITON = """
from triton.backends.nvidia.driver import CudaUtils
CudaUtils()
"""
XGBOOST = """
import xgboost
attempt(xgboost.XGBRegressor(device="cuda", n_estimators=1).fit, [[0], [1]], [0, 1])
"""


def gpu_libraries(paths):
    return {path for path in paths if path and GPU_LIBRARY.match(Path(path).name)}


def toolkit_11():
    specs = ["cudatoolkit=11.2.2", "cudnn=8.1.0", "nccl=2.14.3"]
    return [libraries_only(packages.conda_environment("cuda-11.2", *specs))]


def old_toolkit_11():
    specs = ["cudatoolkit=11.0.3", "cudnn=8.0.5"]
    return [libraries_only(packages.conda_environment("cuda-11.0", *specs))]


def libraries_only(prefix):
    """As NVIDIA's installer leaves them: without conda's libstdc++."""
    folder = prefix / "lib64"
    if not folder.exists():
        folder.mkdir()
        for file in prefix.glob("lib/lib[cn][uvc]*.so*"):
            (folder / file.name).symlink_to(file)
    return folder


def wheels(*requirements):
    return lambda: [real.libraries_of(f"nvidia-{requirement}") for requirement in requirements]


OLD_12 = wheels(
    "cuda-runtime-cu12==12.1.105",
    "cublas-cu12==12.1.3.1",
    "cuda-nvrtc-cu12==12.1.105",
    "cudnn-cu12==9.0.0.312",
    "cudnn-cu12==8.8.1.3",
)
OLD_12_LINKER = wheels("nvjitlink-cu12==12.1.105", "cuda-runtime-cu12==12.1.105")
OLD_13 = wheels("cuda-runtime==13.0.48", "cublas==13.0.0.19", "cuda-nvrtc==13.0.48")
CUBLAS_AND_CUDNN = wheels("cublas-cu12==12.4.5.8", "cudnn-cu12==9.10.2.21")


@dataclass
class Environment:
    name: str
    build: Callable
    module: str
    use: str
    hostile: Callable  # gives the folders that are put first on LD_LIBRARY_PATH
    toolkit: Callable = list  # gives the folders that it needs there


def pip(name, python, requirements, *rest):
    return Environment(name, partial(packages.venv, name, python, *requirements.split()), *rest)


def conda(name, specs, *rest):
    return Environment(name, partial(packages.conda_environment, name, *specs.split()), *rest)


ENVIRONMENTS = [
    pip("torch-1.12.1", "3.10", "torch==1.12.1 numpy<2", "torch", TORCH, old_toolkit_11),
    pip("torch-1.13.1", "3.10", "torch==1.13.1 numpy<2", "torch", TORCH, old_toolkit_11),
    pip("torch-2.0.1", "3.10", "torch==2.0.1 numpy<2", "torch", TORCH, old_toolkit_11),
    pip("torch-2.2.2", "3.11", "torch==2.2.2 numpy<2", "torch", TORCH, OLD_12),
    pip("torch-2.5.1", "3.11", "torch==2.5.1 numpy", "torch", TORCH, OLD_12_LINKER),
    pip("torch-2.8.0", "3.11", "torch==2.8.0 numpy", "torch", TORCH, OLD_12),
    pip("torch-2.16", "3.11", "torch==2.16.* numpy", "torch", TORCH, OLD_13),
    conda("conda-torch-2.10", "pytorch=2.10.0=cuda129* python=3.13", "torch", TORCH, OLD_12),
    pip(
        "bitsandbytes-0.45",
        "3.11",
        "torch==2.5.1 bitsandbytes==0.45.0",
        "bitsandbytes",
        BITSANDBYTES,
        wheels("cuda-runtime-cu12==12.1.105", "cublas-cu12==12.1.3.1"),
    ),
    pip(
        "bitsandbytes-0.50",
        "3.11",
        "torch==2.16.* bitsandbytes==0.50.2",
        "bitsandbytes",
        BITSANDBYTES,
        OLD_13,
    ),
    pip("triton-3.1", "3.11", "triton==3.1.0 setuptools", "triton", TRITON, OLD_12),
    pip("triton-3.9", "3.11", "triton==3.9.0", "triton", TRITON, OLD_12),
    pip(
        "tensorflow-2.4",
        "3.8",
        "tensorflow==2.4.4 protobuf<3.21",
        "tensorflow",
        TENSORFLOW % (8, 0),
        toolkit_11,
        old_toolkit_11,
    ),
    pip(
        "tensorflow-2.11",
        "3.10",
        "tensorflow==2.11.1 numpy<2",
        "tensorflow",
        TENSORFLOW % (8, 1),
        old_toolkit_11,
        toolkit_11,
    ),
    pip(
        "tensorflow-2.15",
        "3.11",
        "tensorflow[and-cuda]==2.15.1",
        "tensorflow",
        TENSORFLOW % (8, 9),
        OLD_12,
    ),
    pip(
        "tensorflow-2.16",
        "3.11",
        "tensorflow[and-cuda]==2.16.1",
        "tensorflow",
        TENSORFLOW % (8, 9),
        OLD_12,
    ),
    pip(
        "tensorflow-2.22",
        "3.12",
        "tensorflow[and-cuda]==2.22.* numpy<2.6",  # beside numpy 2.6 its Python code fails
        "tensorflow",
        TENSORFLOW % (9, 10),
        OLD_12,
    ),
    conda(
        "conda-tensorflow-2.14",
        "tensorflow=2.14.0=cuda118* python=3.11.0 numpy<2",
        "tensorflow",
        TENSORFLOW % (8, 8),
        old_toolkit_11,
    ),
    pip(
        "mxnet",
        "3.8",
        "mxnet-cu112==1.9.1 numpy<1.24",
        "mxnet",
        "import mxnet",
        old_toolkit_11,
        toolkit_11,
    ),
    pip("jax", "3.12", "jax[cuda12]==0.12.1", "jax", JAX, OLD_12),
    pip(
        "onnxruntime",
        "3.12",
        "onnxruntime-gpu[cuda,cudnn]==1.32.0",
        "onnxruntime",
        ONNXRUNTIME,
        OLD_13,
    ),
    pip(
        "ctranslate2-4.5",
        "3.12",
        "ctranslate2==4.5.0 setuptools<80",
        "ctranslate2",
        CTRANSLATE2,
        OLD_12,
        CUBLAS_AND_CUDNN,
    ),
    pip(
        "ctranslate2-4.9",
        "3.12",
        "ctranslate2==4.9.4",
        "ctranslate2",
        CTRANSLATE2,
        OLD_12,
        CUBLAS_AND_CUDNN,
    ),
    pip("cupy-13", "3.11", "cupy-cuda11x==13.6.0", "cupy", CUPY, old_toolkit_11, toolkit_11),
    pip("cupy-14", "3.12", "cupy-cuda12x[ctk]==14.3.0", "cupy", CUPY, OLD_12),
    conda(
        "conda-numba", "numba=0.60 cudatoolkit=11.2.2 python=3.11", "numba", NUMBA, old_toolkit_11
    ),
    pip("numba-cuda", "3.12", "numba-cuda[cu12]==0.30.4", "numba", NUMBA_CUDA, OLD_12),
    pip("cuda-python-12", "3.12", "cuda-bindings[all]==12.9.4", "cuda", CUDA_PYTHON, OLD_12),
    pip("cuda-python-13", "3.12", "cuda-bindings[all]==13.5.1", "cuda", CUDA_PYTHON, OLD_13),
    pip("tensorrt-8.5", "3.10", "tensorrt==8.5.3.1", "tensorrt", "import tensorrt", old_toolkit_11),
    pip(
        "paddle",
        "3.11",
        "paddlepaddle-gpu==2.6.2 setuptools<80",
        "paddle",
        PADDLE,
        old_toolkit_11,
        toolkit_11,
    ),
    pip("xgboost", "3.12", "xgboost==3.2.0 scikit-learn", "xgboost", XGBOOST, OLD_12),
]
