"""Runs inside a real environment: python force.py CODE. Prints the files that are then mapped.

Without a GPU a framework stops before its on-demand loads. These helpers make the same loads, by
the framework's own functions where it exports them.
"""

import ctypes
import json
import re
import subprocess
import sys
from pathlib import Path


def mapped(pattern=""):
    lines = Path("/proc/self/maps").read_text().splitlines()
    paths = {line[line.index("/") :] for line in lines if ".so" in line}
    return sorted(path for path in paths if re.search(pattern, Path(path).name))


def attempt(function, *arguments):
    """For a call that loads what it needs and then finds no GPU."""
    try:
        function(*arguments)
    except Exception as error:
        if re.search("cannot open shared|undefined symbol|not found \\(required", str(error)):
            raise


def exports(path, pattern):
    command = ["/usr/bin/nm", "-D", "--defined-only", "--without-symbol-versions", path]
    listing = subprocess.run(command, env={}, stdout=subprocess.PIPE, text=True).stdout
    return re.findall(rf" T ({pattern})$", listing, re.MULTILINE)


def call_first(library, symbol):
    """With room for a result that is returned in memory."""
    path, name = next((path, name) for path in mapped(library) for name in exports(path, symbol))
    result = (ctypes.c_size_t * 32)()
    getattr(ctypes.CDLL(path), name)(result)
    return result[0]


def open_from(library, name):
    """dlopen() with the library's own search paths: it takes its caller from the return address.

    The address is that of a `ret` in the library, which then returns here.
    """
    lines = Path("/proc/self/maps").read_text().splitlines()
    code = next(line for line in lines if " r-xp " in line and library in line)
    start = int(code.split("-")[0], 16)
    caller = start + ctypes.string_at(start, 1 << 20).index(b"\xc3")
    trampoline = ctypes.CDLL(sys.argv[2]).open_from
    trampoline.restype = ctypes.c_void_p
    if not trampoline(name.encode(), 2, ctypes.c_void_p(caller)):
        raise OSError(f"{name}: cannot open shared object file, from {library}")


def require_cudnn(*least):
    """TensorFlow's comparison, which it makes only on a GPU, in PyTorch's words."""
    for path in mapped(r"^libcudnn\.so"):
        number = ctypes.CDLL(path).cudnnGetVersion()
        major, rest = divmod(number, 10000 if number >= 90000 else 1000)
        if (major, rest // 100) < least:
            raise RuntimeError(f"found runtime version {(major, *divmod(rest, 100))}")


def use_cudnn(path):
    """Each check opens one part, and returns an error if the parts are of different releases."""
    front = ctypes.CDLL(path)
    front.cudnnGetVersion()
    # As in a program, whose first tensor opens `ops`.
    checks = exports(path, r"cudnn\w+VersionCheck")
    for name in sorted(checks, key=lambda name: "Ops" not in name):
        if getattr(front, name)():
            raise RuntimeError(f"{name} refuses the parts of {path}")


def use_cudnn_graph(path):
    """On a GPU, cudnnCreate() has the engines opened in this way."""
    graph, loader = ctypes.CDLL(path), "_ZN5cudnn5graph13LibraryLoader"
    instance = None
    if exports(path, f"{loader}11getInstanceEv"):
        get_instance = graph[f"{loader}11getInstanceEv"]
        get_instance.restype = ctypes.c_void_p
        instance = get_instance()
    if graph[f"{loader}13loadLibrariesEv"](ctypes.c_void_p(instance)):
        raise RuntimeError(f"LibraryLoader refuses the parts of {path}")


def use_nvrtc(path):
    nvrtc, program = ctypes.CDLL(path), ctypes.c_void_p()
    nvrtc.nvrtcCreateProgram(ctypes.byref(program), b"__global__ void k() {}", b"k", 0, None, None)
    if nvrtc.nvrtcCompileProgram(program, 0, None):
        log = ctypes.create_string_buffer(1 << 16)
        nvrtc.nvrtcGetProgramLog(program, log)
        raise RuntimeError(log.value.decode())


def use_cudart(path):
    ctypes.CDLL(path).cudaGetDeviceCount(ctypes.byref(ctypes.c_int()))


USES = {
    "libcudart": use_cudart,
    "libcudnn": use_cudnn,
    "libcudnn_graph": use_cudnn_graph,
    "libnvrtc": use_nvrtc,
}

if __name__ == "__main__":
    try:
        exec(sys.argv[1])
        for stem, use in USES.items():
            for path in mapped(rf"^{stem}(-[0-9a-f]{{8}})?\.so"):
                use(path)
    finally:
        print("\nmapped:", json.dumps(mapped()), flush=True)
