"""The Debian package: the static executable, the manual and the completions."""

import subprocess
import tempfile
from pathlib import Path

from release.builds import VERSION, Build

CONTROL = """\
Package: cudawhy
Version: {version}
Architecture: {architecture}
Maintainer: The cudawhy developers
Installed-Size: {kibibytes}
Section: devel
Priority: optional
Description: says which CUDA libraries a program will load, and whether they fit
 It reads a program, a Python environment or a container image, runs none of
 them, and names the smallest fix for what does not fit the driver or the GPU.
"""


def write_deb(build: Build, notices: str, folder: Path) -> None:
    with tempfile.TemporaryDirectory() as temporary:
        root = Path(temporary)
        root.chmod(0o755)
        install = ["cmake", "--install", str(build.executable.parent), f"--prefix={root}/usr"]
        subprocess.run(install, check=True, stdout=subprocess.DEVNULL)
        subprocess.run(["gzip", "-9n", root / "usr/share/man/man1/cudawhy.1"], check=True)
        # Debian's zsh does not search /usr/share/zsh/site-functions.
        (root / "usr/share/zsh/site-functions").rename(root / "usr/share/zsh/vendor-completions")
        (root / "usr/share/doc/cudawhy").mkdir(parents=True)
        (root / "usr/share/doc/cudawhy/copyright").write_text(notices, "utf-8")
        size = sum(path.stat().st_size for path in root.rglob("*") if path.is_file())
        (root / "DEBIAN").mkdir()
        (root / "DEBIAN/control").write_text(
            CONTROL.format(
                version=VERSION, architecture=build.debian_architecture, kibibytes=size >> 10
            )
        )
        # Every dpkg reads gzip.
        pack = ["dpkg-deb", "--root-owner-group", "-Zgzip", "--build", str(root), str(folder)]
        subprocess.run(pack, check=True, stdout=subprocess.DEVNULL)
