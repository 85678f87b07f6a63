import struct

import pytest

from support import report, vendor
from support.elf import AARCH64, RETURN, Elf, program, returns, stores
from support.machine import write


def inspect(tmp_path, elf):
    return report.inspect(write(tmp_path / "libcudart.so.99", elf))


def aarch64_returns(number):
    movz, movk = 0x52800000 | (number & 0xFFFF) << 5, 0x72A00000 | (number >> 16) << 5
    return struct.pack("<III", movz, movk, 0xD65F03C0)


@pytest.mark.parametrize(
    ("soname", "getter", "code", "component", "version"),
    [
        ("libcudart.so.11.0", "cudaRuntimeGetVersion", stores(11070), "cudart", "11.7"),
        (
            "libcudart.so.14",
            "cudaRuntimeGetVersion",
            b"\xe8\1\0\0\0\xc3" + stores(14020),
            "cudart",
            "14.2",
        ),
        ("libcudart-1a2b3c4d.so.11.0", "cudaRuntimeGetVersion", stores(11030), "cudart", "11.3"),
        (
            "libcusparse-1a2b3c4d.so.10.3.1.89",
            "cusparseGetVersion",
            stores(10301),
            "cusparse",
            "10.3.1",
        ),
        ("libcudnn.so.5", "cudnnGetVersion", returns(5110), "cudnn", "5.1.10"),
        ("libcudnn.so.6", "cudnnGetVersion", returns(6021), "cudnn", "6.0.21"),
        ("libcublas.so.9.2", "cublasGetVersion_v2", stores(9020), "cublas", "9.2"),
        (
            "libcublasLt.so.11",
            "cublasLtGetVersion",
            returns(97152) + returns(11300),
            "cublaslt",
            "11.3.0",
        ),
        ("libcublasLt.so.11", "cublasLtGetVersion", returns(111103), "cublaslt", "11.11.3"),
        ("libcurand.so.10", "curandGetVersion", stores(10310), "curand", "10.3.10"),
        ("libnccl.so.2", "ncclGetVersion", stores(2708), "nccl", "2.7.8"),
        ("libnccl.so.2", "ncclGetVersion", stores(22809), "nccl", "2.28.9"),
        # Two candidates, or none: only what the SONAME says is left.
        ("libcufft.so.11", "cufftGetVersion", stores(11002) + stores(11201), "cufft", "11"),
        ("libcudart.so.11.0", "cudaRuntimeGetVersion", RETURN, "cudart", "11"),
        ("libtensorflow_framework.so.2", "cudnnGetVersion", returns(8201), None, None),
    ],
)
def test_identity_comes_from_the_bytes(tmp_path, soname, getter, code, component, version):
    file = inspect(tmp_path, Elf(soname, exports={getter: code}))
    assert (file["component"], file["version"], file["stub"]) == (component, version, False)


def test_aarch64(tmp_path):
    elf = Elf(
        "libcudnn_graph.so.9", exports={"cudnnGetVersion": aarch64_returns(91900)}, machine=AARCH64
    )
    assert inspect(tmp_path, elf)["version"] == "9.19.0"


def test_every_file_of_cudnn_9(tmp_path):
    assert {
        inspect(tmp_path, elf)["version"] for elf in vendor.cudnn("9.10.2", "12.9").values()
    } == {"9.10.2"}


def test_drivers(tmp_path):
    assert inspect(tmp_path, vendor.stub())["stub"] is True
    file = inspect(tmp_path, vendor.libcuda("575.57.08", "12.9", [535, 550]))
    assert (file["version"], file["cuda"], file["compat_branches"]) == (
        "575.57.08",
        "12.9",
        ["535", "550"],
    )


def test_a_static_runtime_and_device_code(tmp_path):
    code = vendor.fatbin("sm_90a sm_80", "sm_80 compute_90 sm_100f", isa="8.8")
    whole = bytes(program(**vendor.static_cudart("12.9"), sections=code))
    without_section_headers = whole[:40] + bytes(8) + whole[48:60] + bytes(4) + whole[64:]
    for data in (whole, without_section_headers):
        file = inspect(tmp_path, data)
        assert (file["component"], file["static_cudart"], file["ptx_isa"]) == (None, "12.9", "8.8")
        assert (file["sass"], file["ptx"]) == (["sm_80", "sm_90a", "sm_100f"], ["compute_90"])


def test_the_pattern_alone_is_no_runtime(tmp_path):
    assert (
        inspect(tmp_path, program(text=vendor.static_cudart("12.9")["text"]))["static_cudart"]
        is None
    )


def test_text_goes_on_after_a_bad_file(tmp_path):
    result = report.run(
        "inspect", tmp_path / "absent", write(tmp_path / "x", vendor.cudart("12.4"))
    )
    assert result.returncode == 2 and "cudart 12.4" in result.stdout and "absent" in result.stderr


def test_a_getter_that_ends_in_a_short_jump(tmp_path):
    elf = Elf("libcudart.so.12", exports={"cudaRuntimeGetVersion": b"\xeb\0"}, text=stores(12040))
    assert inspect(tmp_path, elf)["version"] == "12.4"
