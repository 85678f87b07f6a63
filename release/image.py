"""The image of deploy/, made without a container engine or root."""

import subprocess
import tempfile
from pathlib import Path

from release.builds import REPOSITORY, VERSION, Build
from release.notices import section

# As in deploy/Containerfile; a test compares them.
SETTINGS = [
    "--config.env=PATH=/cudawhy/bin",
    "--config.user=65534:65534",
    "--config.entrypoint=/cudawhy/bin/cudawhy",
]


def busybox_notice() -> str:
    query = ["dpkg-query", "--show", "--showformat=${source:Version}", "busybox-static"]
    title = f"BusyBox, whose source is the distribution's package busybox {_output_of(query)}"
    files = ["/usr/share/doc/busybox-static/copyright", "/usr/share/common-licenses/GPL-2"]
    return section(title, "\n".join(Path(file).read_text("utf-8") for file in files))


def _output_of(command: list[str]) -> str:
    return subprocess.check_output(command, text=True)


def write_image(build: Build, notices: str, folder: Path) -> None:
    """`build` is for this machine's processor, as its BusyBox is."""
    with tempfile.TemporaryDirectory() as temporary:
        root, image = f"{temporary}/root", f"{temporary}/oci:cudawhy"
        _output_of([f"{REPOSITORY}/deploy/image/assemble.sh", str(build.executable), root])
        Path(root, "cudawhy/NOTICES.txt").write_text(notices + busybox_notice(), "utf-8")
        archive = f"{temporary}/image.tar"
        for command in (
            ["umoci", "init", f"--layout={temporary}/oci"],
            ["umoci", "new", f"--image={image}"],
            ["umoci", "insert", "--rootless", f"--image={image}", f"{root}/cudawhy", "/cudawhy"],
            ["umoci", "config", f"--image={image}", *SETTINGS],
            ["skopeo", "copy", f"oci:{image}", f"docker-archive:{archive}:cudawhy:{VERSION}"],
        ):
            _output_of(command)
        packed = subprocess.check_output(["gzip", "-9nc", archive])
        (folder / f"cudawhy-{VERSION}-image-{build.name}.tar.gz").write_bytes(packed)
