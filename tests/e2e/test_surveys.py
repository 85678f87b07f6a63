"""`why`, `needs` and `list`."""

import pytest

from support import frameworks, vendor
from support.elf import AARCH64, Elf, Import, program
from support.machine import LIB


@pytest.mark.parametrize(
    "name", ["cudart", "libcudart", "libcudart.so", "libcudart.so.12", "CUDART"]
)
def test_why_gives_every_place_in_order(workstation, name):
    workstation.install("/arm", vendor.cudart("12.2", machine=AARCH64))
    workstation.install(LIB, vendor.cudart("12.4"))
    workstation.install("/usr/local/cuda/lib64", vendor.cudart("12.1"))
    workstation.at("/own").mkdir()
    app = workstation.write("/app", program(needed=["libcudart.so.12"], runpath="/own"))
    result = workstation.ask("why", name, app, LD_LIBRARY_PATH="/arm")
    (library,) = result["libraries"]
    assert [(item["step"], item["result"]) for item in library["tried"]] == [
        ("env", "is for aarch64"),
        ("runpath", "not there"),
        ("cache", "no entry"),
        ("default", "taken"),
    ]
    assert (result.status, library["needed_by"], library["version"]) == (0, app, "12.4")
    assert "/usr/local/cuda/lib64/libcudart.so.12" in [item["path"] for item in result["unused"]]


def test_why_of_what_nothing_asks_for(workstation):
    assert "nothing in this target asks" in workstation.tell("why", "cudnn", workstation.app())
    assert workstation.ask("why").status == workstation.ask("why", "cudnn", "/gone").status == 2


@pytest.mark.parametrize(
    ("cuda", "isa", "driver", "for_ptx"),
    [("12.9", "8.8", "525.60.13", "575.51.03"), ("11.8", "7.8", "450.80.02", "520.61.05")],
)
def test_needs_without_a_gpu_or_a_driver(machine, cuda, isa, driver, for_ptx):
    imports = [Import("a", "libc.so.6", "GLIBC_2.28"), Import("b", "libc.so.6", "GLIBC_2.4")]
    imports += [Import("c", "libstdc++.so.6", "GLIBCXX_3.4.29")]
    code = vendor.fatbin("sm_70 sm_80 compute_80", isa=isa)
    app = machine.app(cuda, sections=code, imports=imports, needed=["libc.so.6", "libcudnn.so.8"])
    result = machine.ask("needs", app)
    needs = result["needs"]
    assert (result.status, needs["driver"], needs["driver_for_ptx"]) == (0, driver, for_ptx)
    assert (needs["cuda"], needs["glibc"], needs["libstdc++"]) == (cuda[:3] + "0", "2.28", "3.4.29")
    assert needs["gpus_native"] == ["7.0", "7.5", "8.0", "8.6", "8.8", "8.9"]
    assert {"9.0", "12.0"} <= set(needs["gpus_through_ptx"])
    assert {item["name"] for item in needs["expects"]} == {
        "libc.so.6",
        "libcudnn.so.8",
        "libcuda.so.1",
    }


def test_what_a_target_needs_does_not_depend_on_this_machines_copy(workstation):
    app = workstation.write("/app/run", program(needed=["libcudart.so.12"], runpath="$ORIGIN"))
    alone = workstation.ask("needs", app)["needs"]
    workstation.install(LIB, vendor.cudart("12.9"))
    assert workstation.ask("needs", app)["needs"] == alone and alone["system_toolkit"]
    workstation.install("/app", vendor.cudart("12.4"))
    needs = workstation.ask("needs", app)["needs"]
    assert [item["version"] for item in needs["brings"]] == ["12.4"] and not needs["system_toolkit"]


def listed(result):
    return {item["path"]: item for item in result["installed"]}


def test_list_finds_each_owner(workstation):
    site = workstation.python("/home/.pyenv/versions/3.11")
    wheel = {"nvidia/cuda_runtime/lib/libcudart.so.12": vendor.cudart("12.4")}
    frameworks.wheel(workstation, site, "nvidia_cuda_runtime_cu12-12.4.127", wheel)
    conda = "/home/miniconda3/envs/a"
    workstation.install(f"{conda}/lib", vendor.cudnn("7.6.5", "10.2"))
    workstation.write(f"{conda}/conda-meta/cudnn-7.6.5-0.json", '{"files": ["lib/libcudnn.so.7"]}')
    for release in ("11.8", "12.1", "12.2"):
        workstation.install(f"/usr/local/cuda-{release}/lib64", vendor.cudart(release))
    workstation.write("/usr/local/cuda-11.8/bin/cuda-uninstaller", program())
    workstation.write("/usr/local/cuda-11.8/bin/nvcc", vendor.nvcc("11.8.89"))
    workstation.install("/usr/local/cuda-11.8/lib64", vendor.cudnn("7.0.5", "9.0"))
    workstation.rpm({"cuda-cudart-12-1": ["/usr/local/cuda-12.1/lib64/libcudart.so.12"]})
    workstation.write(
        "/var/lib/dpkg/info/libnvidia-compute-550.list", f"/.\n{LIB}/libcuda.so.550.54.14\n"
    )
    items = workstation.ask("list", HOME="/home")["installed"]
    assert {
        (i["component"], i["version"], (i["owner"] or {}).get("manager"), i["remove"])
        for i in items
    } == {
        ("driver", "550.54.14", "dpkg", None),
        ("nvcc", "11.8.89", "nvidia-installer", "sudo /usr/local/cuda-11.8/bin/cuda-uninstaller"),
        ("cudart", "11.8", "nvidia-installer", "sudo /usr/local/cuda-11.8/bin/cuda-uninstaller"),
        ("cudnn", "7.0.5", None, None),
        ("cudart", "12.1", "rpm", "sudo dnf remove cuda-cudart-12-1"),
        ("cudart", "12.2", None, None),
        ("cudnn", "7.6.5", "conda", f"conda remove --prefix {conda} cudnn"),
        (
            "cudart",
            "12.4",
            "pip",
            "/home/.pyenv/versions/3.11/bin/python3.11 -m pip uninstall nvidia-cuda-runtime-cu12",
        ),
    }


@pytest.mark.parametrize("header", ["7.0.5", "7.1.2"])
def test_list_flags_what_is_wrong(machine, header):
    folder = "/usr/local/cuda/lib64"
    machine.install(folder, vendor.cudnn("7.0.5", "9.0"), "7.0.5")
    machine.write("/usr/local/cuda/include/cudnn.h", vendor.cudnn_header(header))
    machine.link(f"{folder}/libcudnn.so.6", "libcudnn.so.6.0.21")
    machine.install(folder, vendor.cudart("9.0", machine=AARCH64))
    machine.write(f"{folder}/libcudnn.7.dylib", b"\xcf\xfa\xed\xfe" + bytes(99))
    machine.write(f"{folder}/libcurl.so.4", Elf())
    flags = {
        path.split("/")[-1]: item["flag"] for path, item in listed(machine.ask("list")).items()
    }
    assert flags == {
        "libcudnn.so.7.0.5": None,
        "cudnn.h": None if header == "7.0.5" else "misleading-label",
        "libcudnn.so.6": "dangling-link",
        "libcudart.so.9.0": "wrong-platform",
        "libcudnn.7.dylib": "wrong-platform",
    }


def test_list_walks_named_folders_and_says_what_is_used(workstation):
    site = workstation.venv("/work/deep/.venv")
    frameworks.torch(workstation, site)
    workstation.install("/work/app-1.2/x/y", vendor.cudart("11.8"))
    workstation.link("/work/loop", ".")
    assert len(workstation.ask("list")["installed"]) == 1
    items = listed(workstation.ask("list", "/work", PATH="/work/deep/.venv/bin"))
    assert items["/work/app-1.2/x/y/libcudart.so.11.0"]["used_by"] == []
    assert items[f"{site}/nvidia/cuda_runtime/lib/libcudart.so.12"]["used_by"] == ["torch"]
    assert "not a folder" in workstation.ask("list", "/gone")["error"]


@pytest.mark.parametrize("text", ["/a b\n", "\ufeff/a b \r\n\r\n/gone"])
def test_list_reads_condas_register_of_environments(machine, text):
    machine.write("/home/.conda/environments.txt", text)
    machine.install("/a b/lib", vendor.cudart("12.4"))
    assert list(listed(machine.ask("list", HOME="/home"))) == ["/a b/lib/libcudart.so.12"]


def test_a_damaged_rpm_database_names_no_owner(workstation):
    workstation.write("/var/lib/rpm/rpmdb.sqlite", b"SQLite format 3\0" + bytes(range(256)) * 9)
    assert [item["owner"] for item in workstation.ask("list")["installed"]] == [None]


@pytest.mark.parametrize(
    ("needed", "code", "driver"),
    [
        ([], "sm_120", "570.26"),
        ([], "compute_75", "570.26"),
        (["libcublas.so.13"], "sm_80", "580.65.06"),
    ],
)
def test_the_lowest_driver_can_run_it_on_some_gpu(machine, needed, code, driver):
    app = machine.app("12.8", needed=needed, sections=vendor.fatbin(code, isa="8.7"))
    assert machine.ask("needs", app)["needs"]["driver"] == driver
