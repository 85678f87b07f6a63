"""cuDNN's parts, the frameworks' checks of its version, and the labels that contradict it."""

import pytest

from support import vendor
from support.elf import Elf
from support.frameworks import linked_tensorflow, mxnet, tensorflow_2, torch
from support.machine import LIB

MIXED, MISMATCH = "error cudnn-mixed", "error cudnn-mismatch"


def cudnn_user(machine, major=9):
    return machine.app(needed=[f"libcudnn.so.{major}"], rpath="/own")


@pytest.mark.parametrize(("own", "other"), [("9.1.0", "9.0.0"), ("8.9.7", "8.0.5")])
def test_parts_are_searched_for_by_name(workstation, own, other):
    workstation.install("/own", vendor.cudnn(own, "12.2"))
    workstation.install("/other", vendor.cudnn(other, "12.2"))
    app = cudnn_user(workstation, own[0])
    assert workstation.check(app)["verdict"] == "ok"
    result = workstation.check(app, LD_LIBRARY_PATH="/other")
    assert result.codes == [MIXED] and result.first["fixes"][0]["env"] == {"LD_LIBRARY_PATH": None}


def test_full_names_protect_an_archive_layout(workstation):
    workstation.install("/own", vendor.cudnn("9.10.2", "12.2"), "9.10.2")
    workstation.install("/other", vendor.cudnn("9.2.1", "12.2"), "9.2.1")
    result = workstation.check(cudnn_user(workstation), LD_LIBRARY_PATH="/other")
    assert result["verdict"] == "ok"
    assert result.library("libcudnn_graph.so.9.10.2")["found_by"] == "runpath"


def test_newer_parts_that_agree_are_only_a_warning(workstation):
    workstation.install("/own", vendor.cudnn("9.1.0", "12.2"))
    workstation.install("/other", vendor.cudnn("9.5.0", "12.2"))
    assert workstation.check(cudnn_user(workstation), LD_LIBRARY_PATH="/other").codes == [
        "warning cudnn-mixed"
    ]


@pytest.mark.parametrize("part", ["graph", "ops", "cnn", "heuristic"])
def test_one_part_of_another_release_and_one_missing(workstation, part):
    name = f"libcudnn_{part}.so.9"
    workstation.install("/own", vendor.cudnn("9.10.2", "12.2"))
    workstation.install("/own", vendor.cudnn("9.10.1", "12.2")[name])
    assert workstation.check(cudnn_user(workstation)).codes == [MIXED]
    workstation.at(f"/own/{name}").unlink()
    result = workstation.check("/app/run")
    assert result.codes == ["error library-missing"] and name in result.first["message"]
    assert result.library(f"libcudnn_{part}.so")["status"] == "missing"


def test_a_part_that_the_release_lacks_may_come_from_the_system(workstation):
    workstation.install("/own", vendor.cudnn("9.20.0", "12.9", ["engines_tensor_ir"]))
    result = workstation.check(cudnn_user(workstation))
    assert result["verdict"] == "ok"
    assert result.library("libcudnn_engines_tensor_ir.so")["when"] == "optional"
    workstation.install(LIB, vendor.cudnn("9.22.0", "12.9"), "9.22.0")
    workstation.install(LIB, vendor.Elf("libcudnn_engines_tensor_ir.so.9"), "9.22.0")
    assert workstation.check("/app/run").codes == [MIXED]


def test_another_major_behind_a_link(workstation):
    workstation.install("/own", vendor.cudnn("9.1.0", "12.2"))
    workstation.link("/own/libcudnn.so.8", "libcudnn.so.9")
    assert workstation.check(cudnn_user(workstation, 8)).codes == [MISMATCH]


@pytest.mark.parametrize(
    ("loaded", "cuda", "codes"),
    [("9.0.0", "12.4", [MISMATCH]), ("9.1.1", "12.4", []), ("9.8.0", "12.8", [])]
    + [
        ("9.10.0", "12.9", ["warning cudnn-mismatch"]),
        ("9.1.0", "11.8", ["warning framework-mismatch"]),
    ],
)
def test_pytorch_accepts_a_newer_minor(workstation, loaded, cuda, codes):
    site = workstation.venv()
    torch(workstation, site)
    workstation.install(f"{site}/nvidia/cudnn/lib", vendor.cudnn(loaded, cuda))
    assert workstation.check("/venv").codes == codes
    assert (
        MISMATCH not in workstation.check("/venv", PYTORCH_SKIP_CUDNN_COMPATIBILITY_CHECK="1").codes
    )


@pytest.mark.parametrize(
    ("release", "built", "loaded", "refused"),
    [("1.7.0", "7.0.5", "7.1.2", True), ("1.7.0", "7.0.5", "7.0.3", False)]
    + [
        ("1.12.0", "7.1.4", "7.4.1", False),
        ("1.12.0", "7.1.4", "7.0.5", True),
        ("1.2.0", "5.1.3", "5.0.5", True),
    ],
)
def test_tensorflow_changed_its_rule_in_1_8(machine, release, built, loaded, refused):
    linked_tensorflow(machine, machine.python(), release, "9.0", built)
    machine.install(LIB, vendor.cudart("9.0"))
    machine.install(LIB, vendor.cudnn(loaded, "9.0"))
    assert machine.check("python", "--driver=390").codes == ([MISMATCH] if refused else [])


@pytest.mark.parametrize(
    ("built", "loaded", "message"),
    [
        ("7.6.0", "7.6.5", "cuDNN lib mismatch"),
        ("7.5.0", "7.5.0", "Upgrade advisory"),
        ("7.6.5", "7.6.5", None),
    ],
)
def test_mxnet_only_logs(machine, built, loaded, message):
    mxnet(machine, machine.python(), built)
    machine.install(LIB, vendor.cudart("10.1"))
    machine.install(LIB, vendor.cudnn(loaded, "10.1"))
    result = machine.check("python", "--driver=440", "--gpu=7.5")
    assert (result["verdict"], result.notes) == ("ok", ["harmless-message"] if message else [])
    assert not message or message in result.said
    assert machine.check("python", MXNET_CUDNN_LIB_CHECKING="0").notes == []


@pytest.mark.parametrize("label", ["file name", "header", "variable", None])
def test_labels(workstation, label):
    def says(kind):
        return "9.8.0" if kind == label else "9.1.0"

    workstation.install("/opt/x/lib", vendor.cudnn("9.1.0", "12.2"), says("file name"))
    defines = zip(["MAJOR", "MINOR", "PATCHLEVEL"], says("header").split("."), strict=True)
    workstation.write(
        "/opt/x/include/cudnn_version.h", "".join(f"#define CUDNN_{n} {v}\r\n" for n, v in defines)
    )
    app = workstation.app(needed=["libcudnn.so.9"], rpath="/opt/x/lib")
    result = workstation.check(app, CUDNN_VERSION=says("variable") + ".70")
    assert (result["verdict"], result.notes) == ("ok", ["misleading-label"] if label else [])
    assert not label or label in result.said
    assert result.library("libcudnn.so.9")["version"] == "9.1.0"


def test_what_only_the_wrong_cudnn_needs_hangs_under_it(workstation):
    tensorflow_2(workstation, workstation.venv())
    files = vendor.cudnn("8.6.0", "11.8")
    files["libcudnn_ops_infer.so.8"].needed = ["libcublas.so.11"]
    workstation.install("/old", files)
    result = workstation.check("/venv", LD_LIBRARY_PATH="/old")
    assert (
        result.codes == [MISMATCH]
        and "libcublas.so.11" in result.said
        and "is 8.9.4" in result.said
    )


def test_a_cudnn_for_a_cuda_that_the_driver_lacks_is_not_the_drivers_fault(workstation):
    site = workstation.venv()
    torch(workstation, site)
    workstation.install(f"{site}/nvidia/cudnn/lib", vendor.cudnn("9.19.0", "13.1"))
    assert workstation.check("/venv").codes == ["error framework-mismatch"]
    assert workstation.check("/venv", "--driver=580").codes == ["warning framework-mismatch"]


@pytest.mark.parametrize(
    ("cudnn", "gpus", "warned"), [("9.8.0", 2, True), ("9.8.0", 1, False), ("9.10.1", 2, False)]
)
def test_an_older_cudnn_with_cublas_12_9_on_several_gpus(machine, cudnn, gpus, warned):
    machine.install(LIB, vendor.cudnn(cudnn, "12.8"))
    machine.install(LIB, vendor.library("libcublasLt.so.12", "cublasLtGetVersion", 120901))
    app = machine.app(needed=["libcudnn.so.9", "libcublasLt.so.12"])
    result = machine.check(app, "--driver=575", *["--gpu=a100"] * gpus)
    assert result.codes == (["warning cudnn-mismatch"] if warned else [])


def test_a_stale_link_behind_a_name_without_a_version(machine):
    site = machine.python()
    linked_tensorflow(machine, site, "0.12.1", "8.0", "5.1.5")
    framework = machine.at(f"{site}/tensorflow/libtensorflow_framework.so")
    framework.write_bytes(framework.read_bytes().replace(b"libcudnn.so.5", b"libcudnn.so\0\0"))
    machine.install("/cuda", vendor.cudart("8.0"))
    for release in ("5.1.3", "5.0.5"):
        machine.install("/cuda", vendor.cudnn(release, "8.0"), release)
    machine.link("/cuda/libcudnn.so", "libcudnn.so.5")
    result = machine.check("python", LD_LIBRARY_PATH="/cuda")
    assert result.first["fixes"][0]["commands"] == [
        "ln -sfn /cuda/libcudnn.so.5.1.3 /cuda/libcudnn.so.5"
    ]


@pytest.mark.parametrize(
    ("release", "link"),
    [("8.5.0", "libcuda.so"), ("8.6.0", "libcuda.so"), ("8.7.0", "libnvrtc.so"), ("8.8.1", None)],
)
def test_some_releases_abort_without_a_link_that_has_no_version(workstation, release, link):
    workstation.install(LIB, vendor.cudnn(release, "11.8"))
    workstation.install(LIB, Elf("libnvrtc.so.11.2"))
    app = workstation.app("11.8", needed=["libcudnn.so.8"])
    result = workstation.check(app)
    assert result.codes == (["warning library-missing"] if link else [])
    if link:
        assert f"`{link}` is not found" in result.said
        workstation.link(f"{LIB}/{link}", link + (".1" if "cuda" in link else ".11.2"))
        assert workstation.check(app)["verdict"] == "ok"
    workstation.at(f"{LIB}/libcuda.so.1").unlink()
    workstation.at(f"{LIB}/libcuda.so").unlink(missing_ok=True)
    workstation.at(f"{LIB}/libcuda.so.550.54.14").unlink()
    assert workstation.check(app).codes == ["error driver-missing"]


def test_a_new_nvrtc_that_cudnn_opens_in_passing_raises_nothing(workstation):
    workstation.install(LIB, vendor.cudnn("8.8.1", "12.0"))
    version = vendor.stores(13)[:6] + vendor.stores(0)
    workstation.write(
        f"{LIB}/libnvrtc.so", Elf("libnvrtc.so.13", exports={"nvrtcVersion": version})
    )
    result = workstation.check(workstation.app(needed=["libcudnn.so.8"]))
    assert (result.library("libnvrtc.so")["version"], result.codes) == ("13.0", [])
