"""Each limit of docs/limits.md, under a cap on memory and on processor time.

A case stages an amount of something on a healthy machine, and returns the command's words.
"""

import json
import os
import resource
import subprocess
import zipfile
from collections.abc import Callable
from typing import NamedTuple

import pytest

from support import crowds, frameworks, macos, nodes, pe, report, vendor, windows
from support.elf import Elf, Import, program
from support.images import Layout, compressed, docker_save, member, tar
from support.machine import write

KB, MB, GB = 1 << 10, 1 << 20, 1 << 30
MOST_SECONDS = 60
MISSING = "ImportError: libcublas.so.{}: cannot open shared object file: No such file\n"
SHEET = "name,driver,gpu\na,535,T4\n"
REFUSED, UNKNOWN, LISTED = "refused", "unknown", "listed"


class Limit(NamedTuple):
    stage: Callable
    past: int
    within: int | None  # the near miss, where that is cheap
    outcome: str
    said: str
    megabytes: int = 256


def capped(words, megabytes):
    def cap():
        resource.setrlimit(resource.RLIMIT_AS, (megabytes * MB, megabytes * MB))
        resource.setrlimit(resource.RLIMIT_CPU, (MOST_SECONDS, MOST_SECONDS))

    command = [report.PLAIN, *map(str, words), "--json"]
    done = subprocess.run(command, capture_output=True, text=True, env={}, preexec_fn=cap)
    assert done.returncode in (0, 1, 2, 3) and "out of memory\n" not in done.stderr, done.stderr
    assert done.stderr.count("\n") == (done.returncode == 2)
    return report.Report.of(done.stdout, done.returncode)


def on(machine, *words):
    return [*words, "--root", machine.root]


def beside(machine, name):
    return machine.root.parent / name


def sparse(path, size, start=""):
    os.truncate(write(path, start), size)
    return path


# The command line


def option(form):
    return lambda machine, count: on(machine, machine.app(), *map(form.format, range(count)))


def imports(machine, count):
    machine.venv()
    return on(machine, "/venv", "--import=" + ",".join(f"m{n}" for n in range(count)))


# Folders and text files


def nested_folders(command):
    def stage(machine, depth):
        machine.app()
        machine.at("/app" + "/d" * depth).mkdir(parents=True)
        return on(machine, command, "/app")

    return stage


def entries_of_an_application(machine, count):
    """In an image, since a disk takes long to make them. These names have equal checksums."""
    header = member("app/00000099999").tobuf()
    names = (b"%06d%05d" % (n, 99999 - n % 100_000) for n in range(count))
    first = {lead: member(f"app/{lead}0000099999").tobuf()[15:] for lead in range(10)}
    layer = b"".join(header[:4] + name + first[name[0] - ord("0")] for name in names)
    return ["/app", "--image", docker_save(beside(machine, "i"), compressed(layer, "zstd"))]


def entries_to_list(machine, thousands):
    for n in range(1000):
        machine.write(f"/data/{n}.txt")
    return on(machine, "list", *["/data"] * thousands)


def links(machine, count):
    target = machine.app()
    for n in range(count):
        machine.link(f"/link{n}", target)
        target = f"/link{n}"
    return on(machine, target)


def scripts(machine, count):
    machine.venv()
    target = "/venv/bin/python"
    for n in range(count):
        target = machine.write(f"/s{n}", f"#!/bin/sh\n'''exec' {target}\n")
    return on(machine, target)


def with_torch(machine):
    site = machine.venv()
    frameworks.torch(machine, site)
    return site


def text_file(machine, size):
    machine.write(f"{with_torch(machine)}/a.pth", "#" * size)
    return on(machine, "/venv")


def cache(machine, size):
    sparse(machine.at("/etc/ld.so.cache"), size)
    return on(machine, machine.app())


def rpm_database(machine, size):
    machine.install("/usr/local/cuda/lib64", vendor.cudart("12.2"))
    machine.rpm({"cuda-cudart": ["/usr/local/cuda/lib64/libcudart.so.12"]})
    os.truncate(machine.at("/var/lib/rpm/rpmdb.sqlite"), size)
    return on(machine, "list")


# Python


def path_entries(machine, count):
    machine.write(f"{with_torch(machine)}/a.pth", "".join(f"/{n}\n" for n in range(count)))
    return on(machine, "/venv")


def kernel(machine, env):
    with_torch(machine)
    spec = {"argv": ["/venv/bin/python"], "env": env}
    return on(machine, machine.write("/k/kernel.json", json.dumps(spec)))


def cuda_packages(machine, count):
    return on(machine, crowds.packages(machine, count - 1, with_cuda=lambda _: True))


def rival_packages(machine, count):
    """Each brings a runtime of its own, so each is tried after each other."""
    site = machine.venv()
    for n in range(count):
        files = {"__init__.py": "", "_C.so": Elf(None, [crowds.CUDART], "$ORIGIN")}
        files[crowds.CUDART] = vendor.cudart("12.2")
        frameworks.wheel(machine, site, f"p{n}-1", {f"p{n}/{k}": v for k, v in files.items()})
    return on(machine, "/venv")


def binaries_of_a_package(machine, count):
    files = {f"p/k{n}.so": Elf(sections=vendor.fatbin("sm_86")) for n in range(count)}
    frameworks.wheel(machine, machine.venv(), "p-1", files | {"p/__init__.py": ""})
    return on(machine, "/venv")


def requirements(machine, count):
    path = "/p-1-py3-none-any.whl"
    with zipfile.ZipFile(machine.at(path), "w") as wheel:
        wheel.writestr("p/_C.so", bytes(Elf(**vendor.static_cudart("12.2"))))
        lines = (f"Requires-Dist: r{n}\n" for n in range(count))
        wheel.writestr("p-1.dist-info/METADATA", "".join(lines))
    return on(machine, path)


# Binaries, and the search for them


def elf(describe):
    def stage(machine, amount):
        machine.install("/app", Elf("a"))
        return on(machine, machine.app(**{"rpath": "/app"} | describe(amount)))

    return stage


def symbol_table(machine, size):
    """The hash table claims that many bytes of buckets."""
    data = bytearray(bytes(program(**vendor.static_cudart("12.2"))))
    at = data.index(bytes.fromhex("01000000" + "01000000" + "00000000" * 2), 64 + 5 * 56)
    data[at : at + 4] = (size // 4).to_bytes(4, "little")
    return on(machine, "/" + sparse(machine.at("/run"), 2 * size, data).name)


def device_code(containers):
    return elf(lambda count: {"sections": vendor.fatbin(*containers(count))})


def searches(machine, processes, names, folders):
    """Each program misses each name in each folder."""
    needed = [crowds.CUDART, *(f"l{n}" for n in range(names - 1))]
    data = bytes(program(needed=needed, rpath=":".join(f"/{n}" for n in range(folders))))
    for n in range(processes):
        machine.write(f"/app/run{n}", data)
    return on(machine, "/app", "--no-fixes")


def on_windows(describe):
    def stage(machine, amount):
        pc = windows.Windows(beside(machine, "c"))
        pc.system()
        pc.write(r"C:\app\a.dll", pe.Pe())
        return on(pc, pc.write(r"C:\app\run.exe", pe.Pe(is_program=True, **describe(amount))))

    return stage


def on_a_mac(machine, files):
    mac = macos.Mac(beside(machine, "mac"))
    mac.system()
    for path, file in files.items():
        mac.write(path, file)
    return on(mac, next(iter(files)))


def mach_o_paths(machine, count):
    return on_a_mac(machine, {"/run": macos.MachO(rpaths=["/a"] * count)})


def mach_o_chain(machine, count):
    needs = [[f"/{n}.dylib"] for n in range(count)] + [[]]
    files = {f"/{n}.dylib": macos.MachO(f"/{n}.dylib", needs[n + 1]) for n in range(count)}
    return on_a_mac(machine, {"/run": macos.MachO(needed=needs[0])} | files)


# Logs, snapshots, images and lists of nodes


def given(*words, content):
    return lambda machine, amount: [*words, write(beside(machine, "input"), content(amount))]


def log(content):
    return given("explain", content=content)


def padded_snapshot(size):
    return (report.REPOSITORY / "examples/conda-rpath.json").read_bytes().ljust(size)


def layers(content):
    def stage(machine, amount):
        return ["list", "--image", docker_save(beside(machine, "i"), *content(amount))]

    return stage


def large_members(machine, count):
    """Of 32 GB each, as holes in a plain layer."""
    layout = Layout(beside(machine, "oci"))
    layout.index(layout.image(b"layer"))
    with layout.path(layout.blob(b"layer", "")).open("wb") as layer:
        for n in range(count):
            layer.write(member(f"m{n}", size=32 * GB).tobuf())
            layer.seek(32 * GB, os.SEEK_CUR)
        layer.write(bytes(1024))
    return ["list", "--image", layout.folder]


def entry_point(machine, count):
    """Options, and then the program."""
    command = ["env", *["-i"] * (count - 2), machine.app()]
    return ["--image", docker_save(beside(machine, "i"), tar(machine.root), Cmd=command)]


def indexes(machine, depth, width=1):
    layout = Layout(beside(machine, "oci"))
    entry = layout.image()
    for _ in range(depth):
        entry = layout.nest(*[entry] * width)
    return ["list", "--image", layout.index(entry)]


def listing(content):
    def stage(machine, amount):
        path = write(beside(machine, "nodes"), content(amount))
        return on(machine, "fleet", nodes.app(machine), "--nodes", path)

    return stage


def rows(host):
    return listing(lambda count: SHEET + "".join(f"n{n},{host(n)}\n" for n in range(count - 1)))


def one_node(**more):
    return nodes.node_list(nodes.node("a", "550.120", "T4") | more)


# fmt: off
LIMITS = {
    "gpus": Limit(option("--gpu=8.6"), 257, 256, REFUSED, "limit of 256 values"),
    "variables": Limit(option("--env=V{}=1"), 1001, 1000, REFUSED, "limit of 1000 values"),
    "imports": Limit(imports, 101, 100, REFUSED, "limit of 100 values"),

    "entries of an application":
        Limit(entries_of_an_application, 500_001, None, REFUSED, "more than 500000 files"),
    "entries to list": Limit(entries_to_list, 2001, 2000, REFUSED, "more than 2000000 files"),
    "depth of an application":
        Limit(nested_folders("check"), 257, 256, REFUSED, "limit of 256 folders"),
    "depth to list": Limit(nested_folders("list"), 257, 256, REFUSED, "limit of 256 folders"),
    "links": Limit(links, 41, 40, REFUSED, "loop of symbolic links"),
    "scripts": Limit(scripts, 9, 8, REFUSED, "starts itself in a circle"),
    "text file": Limit(text_file, 16 * MB + 1, 16 * MB, UNKNOWN, "limit of 16 MB"),
    "ld.so.cache": Limit(cache, 64 * MB + 1, 64 * MB, UNKNOWN, "limit of 64 MB"),

    "sys.path": Limit(path_entries, 10_001, 9990, REFUSED, "limit of 10000 entries"),
    "variables of a kernel": Limit(lambda m, n: kernel(m, {f"V{i}": "" for i in range(n)}),
                                   1001, 1000, UNKNOWN, "limit of 1000 variables"),
    "value of a variable": Limit(lambda m, n: kernel(m, {"V": "x" * n}),
                                 128 * KB + 1, 128 * KB, UNKNOWN, "limit of 128 KB"),
    "packages with CUDA": Limit(cuda_packages, 1001, None, REFUSED, "limit of 1000 packages"),
    "pairs of packages": Limit(rival_packages, 33, 32, LISTED, "only 1000 pairs"),
    "binaries of a package": Limit(binaries_of_a_package, 13, 12, LISTED, "the largest 12"),
    "requirements": Limit(requirements, 501, 500, UNKNOWN, "limit of 500 requirements"),

    "dynamic entries": Limit(elf(lambda n: {"needed": ["a"] * n}),
                             65_536, 65_500, REFUSED, "passes the limit"),
    "one name": Limit(elf(lambda n: {"rpath": "/" * n}),
                      256 * KB, 256 * KB - 1, REFUSED, "passes the limit"),
    "all names": Limit(elf(lambda n: {"needed": ["/" * 4090 + "app/a"] * n}),
                       1025, 1024, REFUSED, "passes the limit"),
    "versions": Limit(elf(lambda n: {"imports": [Import("f", "a", f"V{i}") for i in range(n)]}),
                      4097, 4096, REFUSED, "passes the limit"),
    "symbol table": Limit(symbol_table, 64 * MB + 4, 64 * MB, LISTED, "symbol tables are damaged"),
    "architectures": Limit(device_code(lambda n: [" ".join(f"sm_{i}" for i in range(n))]),
                           129, 128, UNKNOWN, "GPU code is damaged or of an unknown form"),
    "sets of architectures": Limit(device_code(lambda n: [f"sm_86 sm_{i}" for i in range(n)]),
                                   513, 512, UNKNOWN, "GPU code is damaged"),
    "DLLs": Limit(on_windows(lambda n: {"needed": ["a.dll"] * n}),
                  4097, 4096, REFUSED, "passes the limit"),
    "delayed DLLs": Limit(on_windows(lambda n: {"delayed": ["a.dll"] * n}),
                          4097, 4096, UNKNOWN, "passes the limit"),
    "imports from DLLs": Limit(on_windows(lambda n: {"needed": [("a.dll", [1] * n)]}),
                               256 * KB, 256 * KB - 1, UNKNOWN, "limit on imports"),
    "Mach-O paths": Limit(mach_o_paths, 4097, 4090, REFUSED, "passes the limit"),
    "Mach-O chain": Limit(mach_o_chain, 257, 256, REFUSED, "limit of 256 libraries in a chain"),
    "places of a process": Limit(lambda m, n: searches(m, 1, n, 1000),
                                 501, None, REFUSED, "limit of 500000 places", 512),
    "places of all": Limit(lambda m, n: searches(m, n, 100, 1000),
                           51, None, REFUSED, "5000000 places", 1536),
    "libraries of all": Limit(lambda m, n: searches(m, n, 1000, 1),
                              251, None, REFUSED, "limit of 250000 libraries", 1536),

    "messages of a kind": Limit(log(lambda n: "".join(map(MISSING.format, range(n)))),
                                200, 99, LISTED, "first hundred"),

    "snapshot": Limit(given("--snapshot", content=padded_snapshot),
                      64 * MB + 1, 64 * MB, REFUSED, "larger than 64 MB", 512),
    "depth of a snapshot": Limit(given("--snapshot", content=lambda n: "[" * n),
                                 2049, None, REFUSED, "depth"),

    "members": Limit(layers(lambda n: [compressed(member("a").tobuf() * 1000, "gzip") * n]),
                     1001, None, REFUSED, "limit of 1000000 members"),
    "depth of a member": Limit(layers(lambda n: [tar(("a/" * n + "b", ""))]),
                               257, 256, REFUSED, "limit of 256 folders"),
    "name of a member": Limit(layers(lambda n: [tar(("a" * n, ""))]),
                              4097, 4096, REFUSED, "4096 bytes"),
    "size of a member": Limit(layers(lambda n: [compressed(member("a", size=n).tobuf(), "gzip")]),
                              32 * GB + 1, None, REFUSED, "limit of 32 GB"),
    "size of all members": Limit(large_members, 9, None, REFUSED, "limit of 256 GB"),
    "layers": Limit(layers(lambda n: [bytes(1024)] * n), 1001, 1000, REFUSED, "1000 layers"),
    "indexes": Limit(indexes, 9, 7, REFUSED, "limit of 8 indexes"),
    "manifests": Limit(lambda m, n: indexes(m, 1, n), 1001, None, REFUSED, "1000 manifests"),
    "words of a command": Limit(entry_point, 257, 256, LISTED, "the image starts through it"),

    "nodes": Limit(rows(lambda n: "535,T4"), 250_001, None, REFUSED, "more than 250000 nodes"),
    "hosts": Limit(rows(lambda n: f"535.{n // 99}.{n % 99},T4"),
                   2001, None, REFUSED, "more than 2000 different"),
    "name of a node": Limit(listing(lambda n: SHEET + "n" * n + ",535,T4"),
                            256, 255, REFUSED, "longer than 255 bytes"),
    "kinds of GPU": Limit(listing(lambda n: SHEET + "".join(f"b,535,sm_{50 + i}\n"
                                                            for i in range(n))),
                          17, 16, REFUSED, "more than 16 kinds"),
    "cell that is read": Limit(listing(lambda n: nodes.csv(("n", "535", "T4," * n))),
                               700, 600, REFUSED, "longer than 2000 bytes"),
    "any cell": Limit(listing(lambda n: SHEET + "x" * n),
                      128 * KB + 1, None, REFUSED, "longer than a spreadsheet's"),
    "cells": Limit(listing(lambda n: SHEET + "," * n),
                   16_385, None, REFUSED, "more cells than a spreadsheet"),
    "CSV": Limit(listing(lambda n: SHEET + "\n" * n), 32 * MB, None, REFUSED, "larger than 32 MB"),
    "one node": Limit(listing(lambda n: one_node(spec="x" * n)),
                      4 * MB, 4 * MB - 4 * KB, REFUSED, "more than 4 MB"),
    "depth of a node": Limit(listing(lambda n: '{"items": [' + "[" * n),
                             2049, None, REFUSED, "depth"),
    "list of nodes": Limit(lambda m, n: ["fleet", "--nodes", sparse(beside(m, "nodes"), n)],
                           4 * GB + 1, None, REFUSED, "larger than 4 GB"),
}
# fmt: on


@pytest.mark.parametrize("name", LIMITS)
def test_past_the_limit(workstation, name):
    limit = LIMITS[name]
    result = capped(limit.stage(workstation, limit.past), limit.megabytes)
    assert (result.status == 2) == (limit.outcome == REFUSED), result.get("error")
    assert limit.said in (result["error"] if limit.outcome == REFUSED else result.unchecked)
    if limit.outcome == UNKNOWN:
        assert (result.status, result["verdict"], result.codes) == (3, "unknown", [])


@pytest.mark.parametrize("name", [name for name, limit in LIMITS.items() if limit.within])
def test_within_the_limit(workstation, name):
    limit = LIMITS[name]
    result = capped(limit.stage(workstation, limit.within), limit.megabytes)
    assert "error" not in result and limit.said not in result.unchecked


@pytest.mark.parametrize(("size", "is_read"), [(512 * MB, True), (512 * MB + 4 * KB, False)])
def test_past_the_size_of_rpms_database_no_owner_is_named(machine, size, is_read):
    (item,) = capped(rpm_database(machine, size), 1024)["installed"]
    assert bool(item["owner"]) == is_read


def test_a_library_past_a_limit_is_not_called_damaged(workstation):
    workstation.install("/app", Elf("a", ["a"] * 65_536))
    app = workstation.app(needed=["a"], rpath="/app")
    result = capped(on(workstation, app), 256)
    assert result["verdict"] == "unknown" and "/app/a: it passes the limit" in result.unchecked


@pytest.mark.parametrize("shape", [crowds.flat, crowds.cached, crowds.chain])
def test_a_crowd_of_libraries_is_all_loaded_and_replays(workstation, shape):
    """Enough of them for each index that only a crowd gets."""
    result = workstation.check(shape(workstation, 600))
    assert result["verdict"] == "ok" and len(result.paths) > 600


def test_a_symbol_is_missed_in_a_crowd(workstation):
    app = crowds.chain(workstation, 600)
    workstation.install("/app/lib", Elf("libpart599.so"))
    result = workstation.check(app)
    assert result.codes == ["error symbol-missing"] and "part599" in result.said
