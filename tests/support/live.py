"""Small programs and drivers that really run on this machine."""

import subprocess

HEADERS = ["dlfcn", "signal", "stdio", "stdlib", "string", "sys/wait", "unistd"]
DRIVER = """
int cuDriverGetVersion(int *version) { *version = 12040; return 0; }
int cuInit(unsigned flags) { %s }
int cuDeviceGetCount(int *count) { *count = 1; return 0; }
int cuDeviceGet(int *device, int index) { *device = index; return 0; }
int cuDeviceGetName(char *name, int size, int device) { strcpy(name, "Stand-in GPU"); return 0; }
int cuDeviceGetAttribute(int *to, int which, int device) { *to = which == 75 ? 8 : 6; return 0; }
"""


def compile_c(path, source, *flags):
    path.parent.mkdir(parents=True, exist_ok=True)
    includes = "".join(f"#include <{name}.h>\n" for name in HEADERS)
    command = ["cc", "-xc", "-", "-xnone", "-o", path, "-Wl,--no-as-needed", *flags]
    subprocess.run(command, input=includes + source, text=True, check=True)
    return path


def program(path, body, *flags, needs=None):
    if needs:  # the linker cannot read the SONAME of a file from elf.py
        flags += (compile_c(path.with_suffix(".link"), "", "-shared", f"-Wl,-soname,{needs}"),)
    return compile_c(path, f"int main(int count, char **words) {{ {body} }}", *flags)


def driver(folder, init="return 0;"):
    """Runs CUDA 12.4 on one sm_86; `init` is the body of its cuInit()."""
    flags = ["-shared", "-fPIC", "-Wl,-soname,libcuda.so.1"]
    return compile_c(folder / "libcuda.so.1", DRIVER % init, *flags)
