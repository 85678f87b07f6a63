"""A whole machine as a folder, for `--root`."""

import contextlib
import os
import sqlite3
import subprocess
from pathlib import Path

from support import replay, report, vendor
from support.elf import LOADER, Elf, program

LIB = "/usr/lib/x86_64-linux-gnu"
UTF_8 = {"LC_ALL": "C.UTF-8"}
CUDA_OF_DRIVER = {"352": "7.5", "375": "8.0", "390": "9.1", "470": "11.4", "535": "12.2"}
CUDA_OF_DRIVER |= {"550": "12.4", "575": "12.9", "580": "13.0", "595": "13.2"}
PCI_IDS = {
    "Tesla K40m": "1023",
    "Tesla K80": "102d",
    "NVIDIA GeForce GTX 1080": "1b80",
    "NVIDIA GeForce RTX 3080": "2206",
    "NVIDIA A100-SXM4-40GB": "20b0",
}


def write(path, content=""):
    """Binaries and scripts are made executable."""
    path = Path(path)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.unlink(missing_ok=True)
    data = content.encode() if isinstance(content, str) else bytes(content)
    path.write_bytes(data)
    path.chmod(
        0o755
        if data.startswith((b"\x7fELF", b"#!", b"\xcf\xfa\xed\xfe", b"\xca\xfe\xba\xbe"))
        else 0o644
    )
    return path


def link(path, target):
    path = Path(path)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.unlink(missing_ok=True)
    path.symlink_to(target)
    return path


def _changes(env):
    return [f"--env={name}={value}" for name, value in env.items()]


class Folder:
    """The files of any system, and cudawhy's answers about them."""

    def __init__(self, root):
        self.root = root

    def at(self, path):
        return self.root / path.lstrip("/")

    def write(self, path, content=""):
        write(self.at(path), content)
        return path

    def link(self, path, target):
        link(self.at(path), target)

    def remove(self, path):
        self.at(path).unlink()

    def check(self, target=None, *options, **env):
        """Whatever is staged, its snapshot must give the same answer."""
        words = [*([target] if target else []), "--root", self.root, *options, *_changes(env)]
        result = report.Report("check", *words)
        replay.assert_replays(result, words)
        return result

    def ask(self, *words, **env):
        """The JSON of any command."""
        return report.Report(*words, "--root", self.root, *_changes(env), env=UTF_8)

    def tell(self, *words, **env):
        """The text of any command."""
        words = [*words, "--root", self.root, *_changes(env)]
        return report.run(*words, env=UTF_8).stdout

    def text(self, target, *options, **env):
        return self.tell("check", target, *options, **env)

    def details(self, target, *options, **env):
        return self.text(target, "--verbose", *options, **env)


class Machine(Folder):
    """Has this system's own loader, and at first nothing else."""

    def __init__(self, root):
        super().__init__(root)
        self.gpus = 0
        self.write(LOADER, Path(LOADER).read_bytes())
        self.link("/lib", "usr/lib")
        self.at(LIB).mkdir(parents=True)

    def install(self, folder, files, release=None):
        """Under their SONAMEs as in a wheel or, given a release, behind links as in an archive."""
        for soname, elf in ({files.soname: files} if isinstance(files, Elf) else files).items():
            name = f"{soname.split('.so')[0]}.so.{release}" if release else soname
            self.write(f"{folder}/{name}", elf)
            if name != soname:
                self.link(f"{folder}/{soname}", name)

    def ldconfig(self, *folders, form="new"):
        self.write("/etc/ld.so.conf", "\n".join(folders) + "\n")
        command = ["/sbin/ldconfig", "-X", "-c", form, "-r", self.root]
        subprocess.run(command, check=True, capture_output=True)

    def rpm(self, packages, requires=None):
        """The indexes of rpm's database that name a file's package, and what that requires."""
        path = self.at("/var/lib/rpm/rpmdb.sqlite")
        path.parent.mkdir(parents=True)
        with contextlib.closing(sqlite3.connect(path, isolation_level=None)) as database:
            database.execute("PRAGMA journal_mode = WAL")
            for table in ("Name", "Basenames", "Dirnames", "Providename", "Requirename"):
                database.execute(f"CREATE TABLE {table} (key TEXT, hnum INTEGER, idx INTEGER)")
            for number, (name, files) in enumerate(packages.items()):
                rows = [("Name", name), ("Providename", name)]
                rows += [("Requirename", (requires or {}).get(name, "rpmlib"))]
                rows += [("Basenames", Path(file).name) for file in files]
                for table, key in rows + [("Dirnames", f"{Path(file).parent}/") for file in files]:
                    database.execute(f"INSERT INTO {table} VALUES (?, ?, 0)", (key, number))

    def module(self, version, wording="x86_64 Kernel Module"):
        line = f"NVRM version: NVIDIA UNIX {wording}  {version}  Thu Apr  3 01:14:19 UTC 2025"
        self.write("/proc/driver/nvidia/version", f"{line}\nGCC version:  gcc version 12.2.0\n")
        self.write("/dev/nvidiactl")
        self.write("/dev/nvidia-uvm")

    def driver(self, version, folder=LIB):
        self.module(version)
        self.install(folder, vendor.libcuda(version, CUDA_OF_DRIVER[version[:3]]), version)

    def pci_device(self, device, kind="0x030000", driver=None):
        address = f"0000:0{self.gpus + 1}:00.0"
        self.gpus += 1
        for name, value in {"vendor": "0x10de", "device": f"0x{device}", "class": kind}.items():
            self.write(f"/sys/bus/pci/devices/{address}/{name}", f"{value}\n")
        if driver:
            self.link(f"/sys/bus/pci/devices/{address}/driver", f"../../drivers/{driver}")
        return address

    def gpu(self, name, device=None):
        minor = self.gpus
        address = self.pci_device(device or PCI_IDS[name], driver="nvidia")
        lines = [f"Model: \t\t {name}", f"GPU UUID: \t GPU-{minor}abc", f"Device Minor: \t {minor}"]
        self.write(f"/proc/driver/nvidia/gpus/{address}/information", "\n".join(lines) + "\n")
        self.write(f"/dev/nvidia{minor}")

    def app(self, cuda="12.2", **description):
        """A program with a static runtime."""
        return self.write("/app/run", program(**vendor.static_cudart(cuda) | description))

    def python(self, prefix="/usr", version="3.11", **description):
        """Returns its site-packages."""
        elf = program(exports={"Py_Initialize": b"\xc3"}, **description)
        self.write(f"{prefix}/bin/python{version}", elf)
        self.link(f"{prefix}/bin/python", f"python{version}")
        self.write(f"{prefix}/lib/python{version}/os.py")
        self.write(f"{prefix}/lib/python{version}/site-packages/README.txt")
        return f"{prefix}/lib/python{version}/site-packages"

    def venv(self, folder="/venv", shares="false"):
        self.python()
        self.write(
            f"{folder}/pyvenv.cfg", f"home = /usr/bin\ninclude-system-site-packages = {shares}\n"
        )
        self.link(f"{folder}/bin/python", "/usr/bin/python3.11")
        return f"{folder}/lib/python3.11/site-packages"


def assert_golden(name, text):
    """With UPDATE_GOLDEN=1, writes the file for review instead."""
    path = report.REPOSITORY / "tests/e2e/golden" / f"{name}.txt"
    if os.environ.get("UPDATE_GOLDEN"):
        path.write_text(text)
    assert text == path.read_text()
