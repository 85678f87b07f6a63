"""An image that is not what its digests say is refused, and so is an endless one."""

import gzip
import hashlib
import json
import subprocess

import pytest

from support import report
from support.images import Layout, tar
from support.machine import write

LAYER = tar(("a", "first" * 200), ("b", "second"))
SPOILED = {
    "zeroed": bytes(len(LAYER)),
    "one byte": LAYER.replace(b"second", b"secunD"),
    "ended between members": LAYER[:1536].ljust(len(LAYER), b"\0"),
}


def listed(image):
    return report.Report("list", "--image", image)


def assert_refused(result):
    assert result.status == 2 and "does not have its digest" in result["error"]


@pytest.mark.parametrize("how", SPOILED)
def test_a_layer_of_a_layout(tmp_path, how):
    layout = Layout(tmp_path / "oci")
    layout.index(layout.image(LAYER))
    assert listed(layout.folder).status == 0
    layout.path(layout.blob(LAYER, "")).write_bytes(SPOILED[how])
    assert_refused(listed(layout.folder))
    assert_refused(listed(write(tmp_path / "oci.tar", tar(layout.folder))))


def test_a_configuration(tmp_path):
    layout = Layout(tmp_path / "oci")
    manifest = layout.image(LAYER, env={"CUDA_VERSION": "12.4"})
    layout.index(manifest)
    config = layout.path(json.loads(layout.path(manifest).read_text())["config"])
    config.write_text(config.read_text().replace("12.4", "11.4"))
    assert_refused(listed(layout.folder))


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
@pytest.mark.parametrize("how", SPOILED)
def test_a_layer_of_an_older_docker_save(tmp_path, how, pack):
    def saved(layer):
        config = {"rootfs": {"diff_ids": [f"sha256:{hashlib.sha256(LAYER).hexdigest()}"]}}
        name = f"{'1' * 64}/layer.tar"
        manifest = [{"Config": "c.json", "Layers": [name]}]
        documents = [("c.json", json.dumps(config)), ("manifest.json", json.dumps(manifest))]
        return write(tmp_path / "image", tar((name, pack(layer)), *documents))

    assert listed(saved(LAYER)).status == 0
    assert_refused(listed(saved(SPOILED[how])))


@pytest.mark.parametrize("source", ["yes", "cat /dev/zero", "cat /dev/urandom", "yes | gzip -1"])
def test_endless_input_is_refused_before_it_is_copied(tmp_path, source):
    script = f'ulimit -f 2000; {source} | "$0" --image -'
    done = subprocess.run(["sh", "-c", script, report.CUDAWHY], capture_output=True, timeout=60)
    assert done.returncode == 2 and b"too large" not in done.stderr
    assert b"not a tar archive" in done.stderr or b"holds no image" in done.stderr
