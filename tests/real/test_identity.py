"""Versions read from real files, against the packages that they came in."""

import re

import pytest

from support import packages, real, report

# cuDNN 8's front, and these two parts of 9, hold no version.
WITHOUT_VERSION = ("libcudnn.so.8", "libcudnn_ext.so.9", "libcudnn_engines_tensor_ir.so.9")


@pytest.mark.parametrize(
    ("requirement", "machine"),
    [
        (f"nvidia-cudnn-cu12=={release}", "x86_64")
        for release in ("8.9.7.29", "9.0.0.312", "9.10.2.21", "9.29.0.40")
    ]
    + [
        ("nvidia-cudnn-cu13==9.19.0.56", "aarch64"),
        ("nvidia-cuda-runtime-cu12==12.9.79", "aarch64"),
    ]
    + [("nvidia-nvjitlink-cu12==12.0.76", "x86_64"), ("nvidia-cuda-runtime==13.5.76", "x86_64")],
)
def test_wheels(requirement, machine):
    release = requirement.split("==")[1].split(".")
    files = list(real.libraries_of(requirement, machine=machine).glob("lib*.so.*"))
    assert files
    for file in files:
        parts = 1 if file.name in WITHOUT_VERSION else 2 if "cudart" in file.name else 3
        assert report.inspect(file)["version"] == ".".join(release[:parts]), file.name


@pytest.mark.parametrize(
    "name", ["cublasLt", "cufft", "curand", "cusolver", "cusparse", "nccl", "nvrtc", "nvJitLink"]
)
def test_the_libraries_of_pytorch(torch_env, name):
    (file,) = torch_env.glob(f"lib/*/site-packages/nvidia/*/lib/lib{name}.so.*")
    (info,) = torch_env.glob(f"lib/*/site-packages/nvidia_{file.parts[-3]}_cu12-*.dist-info")
    assert report.inspect(file)["version"] == re.search(r"-(\d+\.\d+\.\d+)", info.name)[1]


@pytest.mark.parametrize(
    ("release", "cuda", "first"), [("575.57.08", "12.9", "535"), ("595.45.04", "13.2", "535")]
)
def test_forward_compatibility_drivers(release, cuda, first):
    file = report.inspect(
        next(packages.conda_package(f"cuda-compat-impl={release}").rglob("libcuda.so.1"))
    )
    assert (file["version"], file["cuda"], file["compat_branches"][0]) == (release, cuda, first)


@pytest.mark.parametrize(
    ("requirement", "python", "pattern", "cudnn"),
    [
        ("tensorflow-gpu==0.12.1", "3.5", "_pywrap_tensorflow.so", "5.1.5"),
        ("tensorflow-gpu==1.7.0", "3.6", "libtensorflow_framework.so", "7.0.5"),
        ("tensorflow-gpu==1.14.0", "3.6", "libtensorflow_framework.so.1", "7.4.2"),
        ("mxnet-cu112==1.9.1", "3.8", "libmxnet.so", "8.1.1"),
    ],
)
def test_built_against(requirement, python, pattern, cudnn):
    assert (
        report.inspect(next(packages.wheel(requirement, python).rglob(pattern)))[
            "built_against_cudnn"
        ]
        == cudnn
    )


def test_device_code_and_static_runtime_of_a_stripped_program(nvcc, toolkit):
    targets = ["compute_75,code=sm_75", "compute_90a,code=sm_90a", "compute_100f,code=compute_100f"]
    program = nvcc(
        *(f"-gencode=arch={target}" for target in targets), "-Xlinker", "-s,--gc-sections"
    )
    listing = real.run(toolkit / "bin/cuobjdump", "-lelf", program).stdout
    file = report.inspect(program)
    assert set(file["sass"]) == set(re.findall(r"sm_\w+", listing)) >= {"sm_75", "sm_90a"}
    assert (file["ptx"], file["ptx_isa"], file["static_cudart"]) == (
        ["compute_100f"],
        "8.8",
        "12.9",
    )
