"""One target on many hosts: verdicts, what is not known, what-ifs, and what must not leak."""

import itertools
import json
import zipfile

import pytest

from support import frameworks, images, nodes, replay, report, stories, vendor
from support.elf import Elf, program
from support.machine import LIB, Machine, write
from support.nodes import Fleet, csv, node, node_list


def test_each_node_gets_the_verdict_of_a_check_with_its_driver_and_gpu(machine, tmp_path):
    frameworks.torch(machine, machine.venv())
    drivers = ["470.82.01", "535.183.01", "580.65.06", "999.1.1"]
    rows = [(f"{d}-{g}", d, g) for d, g in itertools.product(drivers, nodes.GPUS)]
    listed = write(tmp_path / "n.csv", csv(*rows))
    answer = Fleet("/venv", "--root", machine.root, "--nodes", listed)
    assert [node["name"] for node in answer["nodes"]] == [row[0] for row in rows]
    for name, driver, gpu in rows:
        alone = machine.ask("check", "/venv", "--driver", driver, "--gpu", gpu, "--no-fixes")
        codes = dict.fromkeys(code.split()[1] for code in alone.codes)
        assert answer.verdicts[name] == " ".join([alone["verdict"], *codes])
    assert {"ok", "broken driver-too-old", "broken gpu-too-new"} <= set(answer.verdicts.values())


def test_equal_hosts_are_one_group_however_they_are_spelled(fleet):
    answer = fleet(
        csv(
            ("a", "550.54.15", "A100"),
            ("b", "550.54.15", "NVIDIA A100-SXM4-80GB"),
            ("c", "550.54.14", "A100"),
            ("d", "550.54.15", "H100"),
        )
    )
    assert [answer.group(name)["count"] for name in "abcd"] == [2, 2, 1, 1]
    assert answer.group("b")["gpus"] == [{"name": "A100", "cc": "8.0"}]


@pytest.mark.parametrize(
    ("row", "verdict", "plain", "strict"),
    [
        (("550", "T4"), "ok", 0, 0),
        (("550", "T4 + V100"), "warning", 0, 1),
        (("550", "V100"), "broken", 1, 1),
        (("", "T4"), "unknown", 3, 3),
        (("", "none"), "ok", 0, 0),
    ],
)
def test_exit_status(fleet, row, verdict, plain, strict):
    listing = csv(("good", "550", "A100"), ("other", *row))
    assert (fleet(listing)["verdict"], fleet(listing).status) == (verdict, plain)
    assert fleet(listing, "--strict").status == strict
    assert fleet(listing, "--strict").node("other")["works"] == (row == ("550", "T4"))


@pytest.mark.parametrize(
    ("driver", "gpu", "verdict", "reason"),
    [
        ("", "A100", "unknown", "driver is not given"),
        ("", "V100", "broken gpu-too-old", "no driver would do"),
        ("NVIDIA-SMI has failed", "A100", "unknown", "is no version"),
        ("550", "", "unknown", "GPU is not given"),
        ("470", "", "broken driver-too-old", "GPU is not given"),
        ("550", "Frob 9000", "unknown", "`Frob 9000` is not known"),
        ("550", "GT 730", "unknown", "different chips"),
        ("550", "V100, Frob 9000", "unknown", "is not known"),
        ("550", "A100, Frob 9000", "unknown", "is not known"),
        ("", "", "unknown", "driver is not given; its GPU is not given"),
    ],
)
def test_what_is_not_known_is_never_ok(fleet, driver, gpu, verdict, reason):
    answer = fleet(csv(("n", driver, gpu)))
    assert answer.verdicts == {"n": verdict}
    assert reason in answer.node("n")["reason"] and not answer.node("n")["works"]


def test_a_fault_of_the_files_is_certain_on_any_node_with_a_gpu(fleet, machine):
    machine.app(needed=["libabsent.so"])
    answer = fleet(csv(("blank", "", ""), ("cpu", "", "none")))
    assert answer.verdicts == {"blank": "broken library-missing", "cpu": "unknown"}
    assert fleet(csv(("cpu", "", "none"))).status == 3


def test_a_program_without_cuda_is_not_judged(fleet, machine):
    machine.write("/app/run", program())
    assert "uses no CUDA" in fleet(csv(("n", "550", "T4"))).node("n")["reason"]


def test_a_bad_target_is_an_error_even_if_no_node_has_a_gpu(fleet, machine):
    machine.remove("/app/run")
    assert fleet(csv(("cpu", "", "none"))).status == 2


def test_another_processor_or_system(fleet):
    answer = fleet(
        node_list(
            node("x86", "550.54.15", "H100"),
            node("arm", "550.54.15", "H100", labels={"kubernetes.io/arch": "arm64"}),
            node("power", "550.54.15", "H100", labels={"kubernetes.io/arch": "ppc64le"}),
            node("windows", "551.61", "H100", labels={"kubernetes.io/os": "windows"}),
        )
    )
    wrong = "broken wrong-platform"
    assert answer.verdicts == {"x86": "ok", "arm": wrong, "power": "unknown", "windows": wrong}
    answer = fleet(csv(("h", "550", "H200"), ("gh", "550", "GH200")))
    assert answer.verdicts == {"h": "ok", "gh": wrong}


def test_a_jetson_is_not_judged_by_the_tables_of_other_drivers(fleet):
    listing = "name,driver,gpu,cpu arch\nj,540.4.0,Jetson AGX Orin,amd64\n"
    assert "Jetson" in fleet(listing).node("j")["reason"]


def old_driver_and_gpu(machine):
    machine.driver("470.82.01")
    machine.gpu("Tesla K80")


def new_driver_in_an_odd_place(machine):
    machine.driver("580.65.06", "/opt/driver")
    machine.gpu("NVIDIA A100-SXM4-40GB")


def open_module_in_a_container(machine):
    machine.module("550.54.14", "Open Kernel Module for x86_64")
    machine.write("/.dockerenv")


def wsl(machine):
    machine.write("/dev/dxg")
    machine.install("/usr/lib/wsl/lib", vendor.libcuda("560.94", "12.6"))


def jetson(machine):
    machine.write("/etc/nv_tegra_release", "# R32 (release), REVISION: 7.1\n")


@pytest.mark.parametrize(
    "stage",
    [old_driver_and_gpu, new_driver_in_an_odd_place, open_module_in_a_container, wsl, jetson],
)
@pytest.mark.parametrize("options", [[], ["--driver=535"]])
def test_nothing_of_this_machines_host_counts(fleet, machine, stage, options):
    machine.app("11.0", sections=vendor.fatbin("sm_37 sm_80"))
    hosts = itertools.product(["", "418.67", "470.82.01", "550.54.15"], ["", "K80", "A100"])
    listing = csv(*((f"{driver}-{gpu}", driver, gpu) for driver, gpu in hosts))
    options = [*options, "--env=LD_LIBRARY_PATH=/opt/driver:/usr/lib/wsl/lib"]
    bare = fleet(listing, *options)
    stage(machine)
    assert fleet(listing, *options) == bare
    assert {"ok", "broken", "unknown"} == {node["verdict"] for node in bare["nodes"]}


def test_a_driver_that_the_files_bring_along_does_count(fleet, machine):
    machine.install("/compat", vendor.libcuda("575.57.08", "12.9", [535]), "575.57.08")
    listing = csv(("a", "535.183.01", "A100"), ("b", "550.54.15", "A100"))
    answer = fleet(listing, "--env=LD_LIBRARY_PATH=/compat")
    assert answer.verdicts == {"a": "ok", "b": "broken compat-unsupported"}


def test_this_shells_visible_devices_do_not_count(tmp_path):
    app = write(tmp_path / "app", program(**vendor.static_cudart("12.2")))
    words = [app, "--nodes", write(tmp_path / "n", csv(("n", "550", "T4")))]
    assert Fleet(*words, env={"CUDA_VISIBLE_DEVICES": ""}).verdicts == {"n": "ok"}
    assert Fleet(*words, "--env=CUDA_VISIBLE_DEVICES=").verdicts == {"n": "broken gpu-not-visible"}
    fourth = Fleet(*words, "--env=CUDA_VISIBLE_DEVICES=3")
    assert fourth.verdicts == {"n": "ok"} and "CUDA_VISIBLE_DEVICES" in fourth.unchecked


UPGRADE = csv(
    ("volta", "535.183.01", "V100"),
    ("kepler", "470.82.01", "K80"),
    ("old", "418.67", "V100"),
    ("unlisted", "", "V100"),
    ("cpu", "", "none"),
)


def test_what_breaks_if_we_upgrade(fleet, machine):
    machine.app("11.0", sections=vendor.fatbin("sm_37 sm_70"))
    assert fleet(UPGRADE).node("kepler")["before"] is None
    answer = fleet(UPGRADE, "--driver=580")
    assert {n["name"]: (n["before"]["verdict"], n["verdict"]) for n in answer["nodes"]} == {
        "volta": ("ok", "ok"),
        "kepler": ("ok", "broken"),
        "old": ("broken", "ok"),
        "unlisted": ("unknown", "ok"),
        "cpu": ("unknown", "unknown"),
    }
    assert answer.status == 1 and answer.node("old")["before"]["codes"] == ["driver-too-old"]
    assert fleet(UPGRADE, "--driver=470").status == 0
    text = fleet(UPGRADE, "--driver=580", how=nodes.tell).stdout
    assert "from ok to broken, 1 node: kepler" in text and "volta" not in text.split("from ", 1)[1]


def test_other_gpus_go_only_into_nodes_that_have_one(fleet):
    answer = fleet(csv(("a", "550", "V100"), ("b", "550", "Frob"), ("c", "", "-")), "--gpu=L4")
    assert answer.verdicts == {"a": "ok", "b": "ok", "c": "unknown"}


def test_the_target_may_be_a_snapshot(workstation, tmp_path):
    frameworks.torch(workstation, workstation.venv())
    taken = replay.take(tmp_path / "s.json", "/venv", "--root", workstation.root)
    rows = [(f"n{branch}", str(branch), "A100") for branch in (470, *range(525, 585, 5))]
    listed = write(tmp_path / "n", csv(*rows))
    answer = Fleet("--snapshot", taken, "--nodes", listed)
    assert answer == Fleet("/venv", "--root", workstation.root, "--nodes", listed)
    assert (answer.verdicts["n470"], answer.verdicts["n580"]) == ("broken driver-too-old", "ok")


def test_an_image_is_judged_with_its_runtime(machine, tmp_path):
    start = {"Cmd": [machine.app("11.8")], "env": {"NVIDIA_REQUIRE_CUDA": "cuda>=12.2,arch>=8.0"}}
    image = images.docker_save(tmp_path / "i.tar", images.tar(machine.root), **start)
    rows = [(f"n{n}", f"550.54.{n}", "A100") for n in range(10)]
    rows += [("old", "525", "A100"), ("blank", "", ""), ("arm", "550", "GH200")]
    words = ["--image", image, "--nodes", write(tmp_path / "n", csv(*rows))]
    verdicts = Fleet(*words).verdicts
    expected = ["ok", "broken driver-too-old", "unknown", "unknown"]
    assert [verdicts[name] for name in ("n9", "old", "blank", "arm")] == expected
    assert Fleet(*words, "--runtime=cdi").verdicts["old"] == "ok"


def test_a_wheel(machine, tmp_path):
    machine.at(machine.venv()).mkdir(parents=True)
    wheel = "/k-1.0-cp311-cp311-linux_x86_64.whl"
    module = Elf(**vendor.static_cudart("12.2"), sections=vendor.fatbin("sm_80"))
    with zipfile.ZipFile(machine.at(wheel), "w") as archive:
        archive.writestr("k/__init__.py", "")
        archive.writestr("k/_C.so", bytes(module))
        archive.writestr("k-1.0.dist-info/METADATA", "")
    rows = [(f"n{n}", f"550.54.{n}", "A100") for n in range(10)] + [("old", "470", "A100")]
    listed = write(tmp_path / "n", csv(*rows))
    verdicts = Fleet(wheel, "--root", machine.root, "--python=/venv", "--nodes", listed).verdicts
    assert (verdicts["n9"], verdicts["old"]) == ("ok", "broken driver-too-old")


def test_a_windows_tree(tmp_path):
    story = stories.windows_freeze(tmp_path / "c")
    listed = write(tmp_path / "n", csv(("a", "456.71", "RTX 3080"), ("b", "456.71", "GTX 1080")))
    words = [word for word in story.words if word not in story.options]
    assert Fleet(*words, "--nodes", listed).verdicts == {"a": "warning jit-stall", "b": "ok"}


@pytest.fixture
def snapshots(tmp_path):
    """Each is of `nodes.app` on its own machine."""

    def take(name, driver, gpu, stage=lambda machine: None):
        machine = Machine(tmp_path / name)
        if driver:
            machine.driver(driver)
            machine.gpu(gpu)
        stage(machine)
        replay.take(folder / f"{name}.json", nodes.app(machine), "--root", machine.root)

    def upgrade_without_reboot(machine):
        machine.install(LIB, vendor.libcuda("550.90.07", "12.4"), "550.90.07")

    folder = tmp_path / "snapshots"
    folder.mkdir()
    a100 = "NVIDIA A100-SXM4-40GB"
    take("n1.lab", "550.54.14", a100)
    take("n2", "550.54.14", a100)
    take("n9", "470.82.01", a100)
    take("n10", "550.54.14", a100, upgrade_without_reboot)
    take("cpu", None, None, lambda machine: machine.at("/sys/bus/pci/devices").mkdir(parents=True))
    return folder


def test_without_a_target_each_snapshot_has_its_own_verdict(snapshots):
    answer = Fleet("--nodes", snapshots)
    assert list(answer.verdicts.items()) == [
        ("cpu", "unknown"),
        ("n1.lab", "ok"),
        ("n2", "ok"),
        ("n9", "broken driver-too-old"),
        ("n10", "broken driver-kernel-mismatch"),
    ]
    assert answer.group("n2")["count"] == 2 and answer.group("cpu")["no_gpu"]
    upgraded = Fleet("--nodes", snapshots, "--driver=580")
    assert upgraded.status == 0 and upgraded.verdicts["n9"] == "ok"
    assert upgraded.node("n9")["before"]["verdict"] == "broken"


def test_with_a_target_each_snapshot_gives_its_host(snapshots, machine):
    words = [machine.app("11.0"), "--root", machine.root, "--nodes", snapshots]
    answer = Fleet(*words)
    assert [answer.verdicts[name] for name in ("n2", "n9", "n10")] == ["ok", "ok", "unknown"]
    assert "the kernel module is 550.54.14" in answer.node("n10")["reason"]
    assert Fleet(*words, "--driver=580").verdicts["n10"] == "ok"


def test_a_snapshot_that_names_no_gpu_is_not_ok(machine, tmp_path):
    machine.driver("550.54.14")
    (tmp_path / "s").mkdir()
    taken = replay.take(tmp_path / "s/n.json", machine.app(), "--root", machine.root)
    assert report.Report("check", "--snapshot", taken)["verdict"] == "ok"
    assert Fleet("--nodes", tmp_path / "s").verdicts == {"n": "unknown"}
    assert Fleet("--nodes", tmp_path / "s", "--gpu=T4").verdicts == {"n": "ok"}


def test_a_damaged_snapshot_is_an_unknown_node_and_other_files_are_no_nodes(snapshots):
    whole = (snapshots / "n2.json").read_text()
    write(snapshots / "cut.json", whole[:500])
    write(snapshots / "empty.json")
    write(snapshots / "newer.json", json.dumps(json.loads(whole) | {"cudawhy_snapshot": 99}))
    for name in ("notes.txt", "other.json", ".n3.json", "old.json/n4.json"):
        write(snapshots / name, "{}")
    answer = Fleet("--nodes", snapshots, "--driver=550")
    reasons = {"cut": "cut short", "empty": "empty", "newer": "format 99"}
    assert set(answer.verdicts) == {"cpu", "n1.lab", "n2", "n9", "n10", *reasons}
    for name, reason in reasons.items():
        assert answer.verdicts[name] == "unknown" and reason in answer.node(name)["reason"]
    assert "other.json" in answer.unchecked


def test_a_folder_without_snapshots_is_an_error(tmp_path):
    write(tmp_path / "a.txt")
    assert "holds no snapshot" in Fleet("--nodes", tmp_path)["error"]


@pytest.mark.parametrize(
    ("library", "verdict"), [("550.54.14", "ok"), ("535.54.03", "unknown"), (None, "unknown")]
)
def test_a_nodes_driver_is_judged_whatever_its_snapshot_was_of(
    workstation, tmp_path, library, verdict
):
    app = nodes.app(workstation)
    node = Machine(tmp_path / "node")
    node.module("550.54.14")
    node.gpu("NVIDIA A100-SXM4-40GB")
    node.install(LIB, vendor.libcuda(library, "12.4") if library else vendor.stub())
    (tmp_path / "nodes").mkdir()
    replay.take(tmp_path / "nodes/a.json", node.write("/plain", program()), "--root", node.root)
    result = nodes.Fleet(app, "--root", workstation.root, "--nodes", tmp_path / "nodes")
    assert result.verdicts == {"a": verdict}
