"""The manifests' containers, run from the image's own files against staged nodes."""

import copy
import datetime
import json
from pathlib import Path

import pytest

from support import frameworks, hosts, report, vendor
from support.machine import LIB, Machine, write
from support.pods import Pod
from support.servers import program, run, wait_for

LABELS = "/etc/kubernetes/node-feature-discovery/features.d"
METRICS = "/var/lib/node_exporter/textfile_collector"
VERDICT = "cudawhy.feature.node.kubernetes.io/verdict="


@pytest.fixture(scope="module")
def image(own_mounts, tmp_path_factory):
    program("busybox")
    root = tmp_path_factory.mktemp("image")
    root.chmod(0o755)
    run(report.REPOSITORY / "deploy/image/assemble.sh", report.CUDAWHY, root)
    return root


@pytest.fixture
def pod(pod_specs, image, tmp_path):
    def make(kind, host, other_image=None):
        images = {"registry.example/cudawhy:0.1.0": image}
        images |= dict.fromkeys(["registry.example/train:1", "node-problem-detector"], other_image)
        return Pod(copy.deepcopy(pod_specs[kind]), tmp_path / "pod", images, host)

    return make


def text_of(path):
    return path.read_text() if path.exists() else ""


def every_second(pod):
    return ["1" if word == "60" else word for word in pod.container("check")["command"]]


def test_the_daemonset_publishes_labels_that_expire_and_metrics(pod, machine):
    daemonset = pod("daemonset", hosts.healthy(machine).root)
    labels, metrics = machine.at(f"{LABELS}/cudawhy"), machine.at(f"{METRICS}/cudawhy.prom")
    with daemonset.start("check") as check, daemonset.start("publish") as publish:
        wait_for(lambda: labels.exists() and metrics.exists() and check.output, check, publish)
        assert 'cudawhy_verdict{verdict="ok"} 1\n' in metrics.read_text()
        assert all(path.stat().st_mode & 0o777 == 0o644 for path in (labels, metrics))
    assert (check.output, publish.output) == ("ok: driver 535.183.01, 1 GPU\n", "")
    assert (check.process.returncode, publish.process.returncode) == (0, 0)
    assert not metrics.exists()

    directive, rest = labels.read_text().split("\n", 1)
    assert rest == report.run("check", "--root", machine.root, "--format=labels").stdout
    expiry = datetime.datetime.strptime(directive, "# +expiry-time=%Y-%m-%dT%H:%M:%S%z")
    assert 240 < expiry.timestamp() - labels.stat().st_mtime <= 301


def test_the_daemonset_follows_the_node(pod, machine):
    daemonset = pod("daemonset", hosts.cpu_only(machine).root)
    labels = machine.at(f"{LABELS}/cudawhy")
    with (
        daemonset.start("check", *every_second(daemonset)) as check,
        daemonset.start("publish") as publish,
    ):
        wait_for(lambda: f"{VERDICT}unknown" in text_of(labels), check, publish)
        hosts.name_gpu(hosts.healthy(machine, "/run/nvidia/driver" + LIB), hosts.ODD_NAME)
        wait_for(lambda: f"{VERDICT}ok" in text_of(labels), check, publish)
        hosts.library(machine, hosts.NEWER, "/run/nvidia/driver" + LIB)
        wait_for(lambda: f"{VERDICT}broken" in text_of(labels), check, publish)
        assert "gpu=A100-touch-ran-" in labels.read_text()


def test_a_full_disk_keeps_the_old_labels_and_metrics(pod, machine, fill_disk):
    olds = {machine.at(LABELS): "cudawhy", machine.at(METRICS): "cudawhy.prom"}
    for folder, name in olds.items():
        fill_disk(folder, {name: "old"})
    daemonset = pod("daemonset", hosts.healthy(machine).root)
    with daemonset.start("check") as check, daemonset.start("publish") as publish:
        wait_for(lambda: publish.output.count("No space") == 2, check, publish)
        wait_for(lambda: not any(daemonset.volumes["results"].iterdir()), check, publish)
        for folder, name in olds.items():
            assert {path.name for path in folder.iterdir()} == {name, "filler"}
            assert (folder / name).read_text() == "old"


def detector(pod, host, tmp_path):
    """Runs the plugin as its configuration says."""
    (tmp_path / "empty").mkdir()
    patched = pod("npd", host, tmp_path / "empty")
    assert patched.run("copy-cudawhy").returncode == 0
    (flag,) = patched.container("node-problem-detector")["args"]
    config = json.loads(patched.run("node-problem-detector", "cat", flag.split("=")[1]).stdout)
    (rule,) = config["rules"]
    assert [rule["condition"]] == [condition["type"] for condition in config["conditions"]]

    def ask(*more):
        result = patched.run("node-problem-detector", rule["path"], *rule["args"], *more)
        return result.returncode, result.stdout.strip()

    return ask


def test_the_plugin(pod, machine, tmp_path):
    ask = detector(pod, hosts.cpu_only(machine).root, tmp_path)
    machine.install("/usr/local/cuda/lib64", vendor.cudart("12.2"))
    assert ask() == (2, "unknown: this machine: it shows no NVIDIA GPU")
    machine.pci_device("20b0")
    hosts.library(machine, hosts.MODULE)
    assert ask() == (1, "broken: NVIDIA's kernel module is not loaded")
    hosts.healthy(machine)
    assert ask() == (0, "ok: driver 535.183.01, 1 GPU")
    hosts.library(machine, hosts.NEWER)
    assert ask() == (1, hosts.MISMATCH)
    assert ask("--root=/absent") == (2, "unknown: cudawhy failed with status 2")


def test_this_machine_under_host_with_its_real_proc_sys_and_dev(pod, tmp_path):
    ask = detector(pod, Path("/"), tmp_path)
    direct = report.run("check", "--host-only", "--format=line")
    assert ask() == (min(direct.returncode, 2), direct.stdout.strip())
    # Without the host's /proc and /sys, this would be unknown.
    direct = report.run("check", "--host-only", "--format=line", "--gpu=a100")
    assert ask("--gpu=a100") == (min(direct.returncode, 2), direct.stdout.strip())


@pytest.fixture
def job(pod, tmp_path):
    """Its image as a container runtime leaves it, with no shell and no C library."""
    inside = hosts.healthy(Machine(tmp_path / "job"), "/usr/local/nvidia/lib64")
    made = pod("job", None, inside.root)
    for _ in range(2):  # an init container may be run again
        assert made.run("copy-cudawhy").returncode == 0
    made.inside = inside
    return made


def test_the_gate_stops_a_job_only_on_an_error(job):
    def gate():
        result = job.run("cudawhy")
        return result.returncode, result.stdout

    status, said = gate()
    assert (status, "status 2" in said) == (0, True)
    site = job.inside.python()
    status, said = gate()
    assert (status, "status 3" in said) == (0, True)
    frameworks.torch(job.inside, site)
    status, said = gate()
    assert (status, "ok: " in said) == (0, True), said
    job.container("cudawhy")["env"] = []
    status, said = gate()
    assert (status, "[driver-missing]" in said) == (1, True)


def test_the_jobs_preload_is_judged_and_not_run(job):
    job.inside.install("/stubs", vendor.stub())
    app = job.inside.app()
    job.container("cudawhy")["env"].append({"name": "LD_PRELOAD", "value": "/stubs/libcuda.so.1"})
    result = job.run("cudawhy", "/cudawhy/bin/gate-job", app)
    assert (result.returncode, result.stderr) == (1, "")
    assert "[driver-stub]" in result.stdout


def test_a_cudawhy_that_cannot_start_stops_no_job(job):
    write(job.volumes["cudawhy"] / "bin/cudawhy", "#!/cudawhy/bin/sh\nexit 1\n")
    result = job.run("cudawhy")
    assert (result.returncode, "status 1" in result.stdout) == (0, True)
