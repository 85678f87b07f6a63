"""Which device code runs on which GPU, and which GPUs drivers and libraries support."""

import pytest

from support import vendor
from support.frameworks import torch
from support.machine import LIB

TOO_NEW, TOO_OLD, STALL = "error gpu-too-new", "error gpu-too-old", "warning jit-stall"


@pytest.mark.parametrize(
    ("code", "gpu", "finding"),
    [
        ("sm_80", "8.9", None),
        ("sm_86", "8.0", TOO_OLD),
        ("sm_75", "8.0", TOO_NEW),
        ("sm_70 sm_90", "8.6", TOO_NEW),
        ("sm_75 compute_75", "12.0", STALL),
        ("sm_90 compute_90", "8.6", TOO_OLD),
        ("sm_90a", "9.0", None),
        ("sm_100a", "10.3", TOO_NEW),
        ("compute_90a", "10.0", TOO_NEW),
        ("sm_100f", "10.3", None),
        ("compute_100f", "12.0", TOO_NEW),
        ("sm_100", "12.0", TOO_NEW),
        ("sm_120", "12.1", None),
        ("sm_101", "11.0", None),
        ("sm_86", "8.7", TOO_NEW),
        ("sm_87", "8.9", TOO_NEW),
    ],
)
def test_one_container(machine, code, gpu, finding):
    app = machine.app("12.9", sections=vendor.fatbin(code, isa="8.8"))
    assert machine.check(app, "--driver=580", "--gpu", gpu).codes == ([finding] if finding else [])


@pytest.mark.parametrize(
    ("code", "driver", "finding"),
    [
        ("compute_75", "535", "error ptx-too-new"),
        ("compute_75", "575", STALL),
        ("sm_86 compute_86", "535", None),
    ],
)
def test_ptx_needs_the_driver_of_its_toolkit(machine, code, driver, finding):
    app = machine.app("12.9", sections=vendor.fatbin(code, isa="8.8"))
    assert machine.check(app, "--driver", driver, "--gpu=8.6").codes == (
        [finding] if finding else []
    )


def test_an_old_driver_is_one_cause(machine):
    app = machine.app("13.0", sections=vendor.fatbin("compute_75", isa="9.0"))
    assert machine.check(app, "--driver=535", "--gpu=8.6").codes == ["error driver-too-old"]


def test_containers_are_judged_one_by_one(workstation):
    few = vendor.fatbin("sm_86", "sm_86", "sm_90a")
    assert workstation.check(workstation.app(sections=few)).codes == ["warning gpu-too-old"]
    most = vendor.fatbin("sm_75 sm_86", "sm_75", "sm_75")
    assert workstation.check(workstation.app(sections=most)).codes == [TOO_NEW]
    torch(workstation, workstation.venv(), code=few)
    assert workstation.check("/venv").codes == []


def test_variables_that_take_code_away(workstation):
    app = workstation.app(sections=vendor.fatbin("sm_86"))
    assert "CUDA_FORCE_PTX_JIT" in workstation.check(app, CUDA_FORCE_PTX_JIT="1").said
    assert workstation.check(app, CUDA_DISABLE_PTX_JIT="1").codes == []


def test_much_ptx_looks_like_a_freeze(workstation):
    code = vendor.fatbin("compute_70", ptx_bytes=600 << 20)
    result = workstation.check(workstation.app(sections=code))
    assert "freeze" in result.said and "CUDA_CACHE_MAXSIZE" in result.first["fixes"][0]["env"]
    assert (result.status, workstation.check("/app/run", "--strict").status) == (0, 1)


@pytest.mark.parametrize(
    ("driver", "gpu", "finding"),
    [("535", "K80", TOO_OLD), ("470", "K80", None), ("590", "V100", TOO_OLD), ("580", "V100", None)]
    + [("550", "RTX 5090", TOO_NEW), ("570", "RTX 5090", None)],
)
def test_a_driver_supports_a_range_of_gpus(machine, driver, gpu, finding):
    result = machine.check(machine.app("11.4"), "--driver", driver, "--gpu", gpu)
    assert result.codes == ([finding] if finding else [])


@pytest.mark.parametrize(
    ("cudnn", "cuda", "gpu", "finding"),
    [
        ("9.11.0", "12.9", "6.1", TOO_OLD),
        ("9.40.0", "12.9", "6.1", TOO_OLD),
        ("9.10.2", "12.9", "6.1", None),
        ("9.11.0", "12.9", "7.5", None),
        ("7.6.5", "10.1", "8.6", "warning gpu-too-new"),
        ("8.1.0", "11.2", "8.9", None),
    ],
)
def test_cudnn_supports_a_range_of_gpus(machine, cudnn, cuda, gpu, finding):
    machine.install(LIB, vendor.cudnn(cudnn, cuda))
    app = machine.app(cuda, needed=[f"libcudnn.so.{cudnn[0]}"])
    assert machine.check(app, "--driver=580", "--gpu", gpu).codes == ([finding] if finding else [])


@pytest.mark.parametrize(("number", "codes"), [(12603, [TOO_OLD]), (12510, [])])
def test_one_soname_serves_two_toolkits(machine, number, codes):
    machine.install(LIB, vendor.library("libcusparse.so.12", "cusparseGetVersion", number))
    app = machine.app("12.9", needed=["libcusparse.so.12"])
    assert machine.check(app, "--driver=580", "--gpu=GTX 1080").codes == codes


def test_a_library_may_hold_kernels_for_particular_gpus(workstation):
    workstation.install(
        LIB, vendor.Elf("libsolver.so", sections=vendor.fatbin("sm_86", "sm_86", "sm_90a"))
    )
    assert workstation.check(workstation.app(needed=["libsolver.so"])).codes == []


def test_damaged_device_code_is_unknown(workstation):
    code = {".nv_fatbin": vendor.fatbin("sm_86")[".nv_fatbin"][:-16]}
    assert workstation.check(workstation.app(sections=code))["verdict"] == "unknown"


def test_a_driver_older_than_the_gpu_is_the_cause(machine):
    app = machine.app("12.5", sections=vendor.fatbin("compute_90", isa="8.5"))
    result = machine.check(app, "--driver=535", "--gpu=12.0")
    assert result.codes == [TOO_NEW] and "570.26" in result.said


@pytest.mark.parametrize(
    ("gpu", "common", "finding"),
    [("7.5", 3, None), ("12.0", 3, None), ("6.1", 3, "gpu-too-old"), ("7.5", 1, "gpu-too-old")],
)
def test_most_of_a_frameworks_files_may_be_for_one_gpu(machine, gpu, common, finding):
    code = vendor.fatbin(*["sm_75 sm_90 sm_120"] * common, *["sm_90a"] * 6, "sm_80 sm_120")
    torch(machine, machine.venv(), "12.8", "9.8.0", code)
    codes = machine.check("/venv", "--driver=575", "--gpu", gpu).codes
    assert codes == ([f"error {finding}"] if finding else [])


@pytest.mark.parametrize(
    ("zstd", "host", "codes"),
    [
        (["sm", "compute"], ["--driver=535", "--gpu=a100"], ["error driver-too-old"]),
        (["sm", "compute"], ["--driver=545.23"], ["error driver-too-old"]),
        (["sm", "compute"], ["--driver=550", "--gpu=a100"], []),
        ([], ["--driver=535", "--gpu=a100"], []),
        (["compute"], ["--driver=535", "--gpu=a100"], []),
        (["compute"], ["--driver=535", "--gpu=h100"], ["error driver-too-old"]),
    ],
)
def test_code_that_is_compressed_with_zstd(machine, zstd, host, codes):
    app = machine.app("12.8", sections=vendor.fatbin("sm_80 compute_80", zstd=zstd))
    result = machine.check(app, *host)
    assert result.codes == codes and (not codes or "driver 550 or newer" in result.said)
    lowest = machine.ask("needs", app)["needs"]["driver"]
    assert lowest.startswith("550" if "sm" in zstd else "525")
