"""Seeds for `elf`, `pe` and `macho`. What the stand-ins lack of real files is added here."""

import struct
from dataclasses import replace

from support import elf, macos, pe, vendor, windows
from support.elf import AARCH64, RETURN, Elf, Import, returns, stores

CODE = vendor.fatbin("sm_30 sm_90a compute_30", "sm_100f compute_120")
CALLS = b"\xe8\x08\0\0\0\xff\x25\x01\0\0\0\xeb\0"
# movz w6, 1; movz w5, 2; movz w4, 9; movz w0, 12040; movk; adrp; ldr; bl
ARM_CODE = struct.pack(
    "<8I", 0x52800026, 0x52800045, 0x52800124, 0x5285E100, 0x72A00000, 0xB0000001, 0xF9400021,
    0x94000001,
)  # fmt: skip
LOADER_STRINGS = (
    b"\0/lib/x86_64-linux-gnu/\0/usr/lib/\0/etc/ld.so.cache\0stable release version 2.36.\0"
)
STAND_IN_LOADER = Elf("ld-linux-x86-64.so.2", rodata=LOADER_STRINGS)
TENSORFLOW = {
    "_ZN9perftools8gputools4cuda12CudnnSupport4InitEv": b"\xbf" + struct.pack("<I", 7005),
    "_ZN15stream_executor3gpu12CudnnSupport4InitEv": b"\xbf\7\0\0\0\xbf\6\0\0\0\x31\xff" + bytes(5),
    "_ZN5mxnet7Context14CuDNNLibChecksEv": b"\x3d" + struct.pack("<I", 7605),
    "_ZN9perftools8gputools8internal14GetCudaVersionEv": b"\x48\x8d\x05\1\0\0\0\xc39.0\0",
}


class _GnuHashWriter(elf._Writer):
    def write_symbols(self, address):
        super().write_symbols(address)
        chain = []
        for name in self.elf.exports:
            value = 5381
            for byte in name.encode():
                value = value * 33 + byte & 0xFFFFFFFF
            chain.append(value & ~1)
        chain[-1] |= 1
        first = 1 + len(self.elf.imports)
        table = struct.pack(f"<4Iq{1 + len(chain)}I", 1, first, 1, 6, -1, first, *chain)
        self.dynamic.append((0x6FFFFEF5, self.place(table)))


class _UnwindingWriter(pe._Writer):
    def write_exports(self):
        super().write_exports()
        table = b"".join(struct.pack("<3I", at, at + 8, at) for at in self.functions.values())
        self.directories[3] = self.place(table), len(table)


def ld_cache(form, name="libcudart.so.12", folder="/usr/local/cuda/lib64"):
    """In the form "old", "new" or "compat", which is the new inside the old."""
    strings = f"{name}\0{folder}/{name}\0x86-64-v3\0".encode()
    path_at, level_at = len(name) + 1, strings.index(b"x86-64-v3")
    old = struct.pack("<12s4I4x", b"ld.so-1.7.0", 1, 0x303, 0, path_at)
    if form == "old":
        return old[:-4] + strings
    start = old if form == "compat" else b""
    strings_at = 48 + 2 * 24
    extension_at = len(start) + strings_at + len(strings)
    data = struct.pack("<20s4I12x", b"glibc-ld.so.cache1.1", 2, len(strings), 2, extension_at)
    for hwcap in (1 << 62, 0):
        data += struct.pack("<3I4xQ", 0x303, strings_at, strings_at + path_at, hwcap)
    level = len(start) + strings_at + level_at
    return (
        start
        + data
        + strings
        + struct.pack("<7I", 0xEAA42174, 1, 1, 0, extension_at + 24, 4, level)
    )


def for_elf():
    imports = [Import("_ZN2at4cuda4initEv", "libc.so.6", "V1"), Import("dlopen", lazy=True)]
    linked = Elf("liba.so", ["libc.so.6"], "$ORIGIN", None, {"dlopen": RETURN}, "V1", imports)
    banner = b"release 12.4, V12.4.127\0NCCL version 2.1.15\0"
    files = [
        linked,
        replace(linked, interpreter=elf.LOADER, sections=CODE, **vendor.static_cudart("12.2")),
        STAND_IN_LOADER,
        Elf("libtensorflow_framework.so", exports=TENSORFLOW),
        Elf("libcudart.so.12", exports={"cudaRuntimeGetVersion": CALLS, "next": stores(12040)}),
        Elf("libnvrtc.so.12", exports={"nvrtcVersion": stores(12) + stores(4)}, rodata=banner),
        Elf("libnccl.so.2", exports={"ncclGetVersion": returns(0)}, rodata=banner),
        vendor.library("libcublas.so.12", "cublasGetVersion_v2", 120405),
        vendor.libcuda("550.54.14", "12.4", accepts=[470, 535]),
        vendor.stub(),
        vendor.nvcc("12.4.131"),
        *vendor.cudnn("7.6.5", "10.1").values(),
        *vendor.cudnn("9.1.0", "12.4").values(),
    ]
    for file in files:
        arm = {name: ARM_CODE for name in file.exports}
        yield bytes(file)
        yield bytes(replace(file, machine=AARCH64, exports=arm, text=ARM_CODE))
    yield _GnuHashWriter(linked).write()
    yield _GnuHashWriter(vendor.cudart("12.4")).write()
    with_sections = bytes(files[1])
    yield with_sections[:60] + bytes(4) + with_sections[64:]
    yield from map(ld_cache, ["old", "new", "compat"])
    yield b"#!/usr/bin/env python3\n"


def for_pe():
    engine = pe.Pe(
        [("cudnn64_9.dll", ["anything", 1]), "cudart64_12.dll"],
        ["cublas64_12.dll"],
        sections={".nv_fatb": CODE[".nv_fatbin"]},
        **windows.static_cudart("12.4"),
    )
    runtime = pe.Pe(own_name="cudart64_12.dll", exports={"cudaRuntimeGetVersion": CALLS})
    files = [engine, replace(engine, machine=pe.X86), replace(engine, unpacked_size=1 << 20)]
    files += [pe.program("engine.dll"), runtime, windows.nvcuda("551.61")]
    for group in (windows.cudart("10.0"), windows.cudnn("9.1.0", "12.4")):
        files += group.values()
    yield from map(bytes, files)
    yield _UnwindingWriter(runtime).write()


def for_macho():
    needs = ["@rpath/libcudart.9.1.dylib", ("@loader_path/libcudnn.7.dylib", "7.0.0")]
    engine = macos.MachO("@rpath/libengine.dylib", needs, ["@rpath/weak.dylib"], ["@loader_path"])
    engine.device_code = CODE[".nv_fatbin"]
    files = [engine, replace(engine, name=None), macos.cudart("9.1"), macos.cudnn("7.1.3", "9.1")]
    yield from map(bytes, files)
    yield macos.universal(macos.MachO(machine=macos.ARM64), macos.cudart("9.1"))
