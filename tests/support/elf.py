"""Writes small ELF files from a description. The real loader accepts them."""

import struct
from dataclasses import dataclass, field

X86_64, AARCH64 = 62, 183
LOADER = "/lib64/ld-linux-x86-64.so.2"
RETURN = b"\xc3"
HEADERS_SIZE = 64 + 5 * 56


def returns(number):
    return b"\xb8" + struct.pack("<I", number) + RETURN


def stores(number):
    """`*out = number; return 0;`"""
    return b"\xc7\x07" + struct.pack("<I", number) + b"\x31\xc0" + RETURN


def sysv_hash(name):
    value = 0
    for byte in name.encode():
        value = (value << 4) + byte
        value = (value ^ (value >> 24) & 0xF0) & 0x0FFFFFFF
    return value


@dataclass
class Import:
    name: str
    file: str = ""
    version: str = ""
    lazy: bool = False


@dataclass
class Elf:
    soname: str | None = None
    needed: list = field(default_factory=list)
    rpath: str | None = None
    runpath: str | None = None
    exports: dict = field(default_factory=dict)  # name: code
    version: str | None = None  # of every export
    imports: list = field(default_factory=list)
    text: bytes = b""
    rodata: bytes = b""
    sections: dict = field(default_factory=dict)
    interpreter: str | None = None  # makes it a program
    machine: int = X86_64
    no_default_folders: bool = False
    executable_stack: bool = False

    def __bytes__(self):
        return _Writer(self).write()


def program(**description):
    return Elf(**{"interpreter": LOADER} | description)


class _Writer:
    """One segment holds everything, so that addresses equal file offsets."""

    def __init__(self, elf):
        self.elf = elf
        self.body = bytearray(HEADERS_SIZE)
        self.strings = bytearray(b"\0")
        self.dynamic = []

    def place(self, data):
        self.body += bytes(-len(self.body) % 16)
        self.body += data
        return len(self.body) - len(data)

    def string(self, text):
        self.strings += text.encode(errors="surrogateescape") + b"\0"
        return len(self.strings) - len(text.encode(errors="surrogateescape")) - 1

    def write_symbols(self, address):
        elf = self.elf
        symbols = bytes(24)
        for item in elf.imports:
            symbols += struct.pack("<IBBHQQ", self.string(item.name), 0x12, 0, 0, 0, 0)
        for name, code in elf.exports.items():
            symbols += struct.pack("<IBBHQQ", self.string(name), 0x12, 0, 1, address, len(code))
            address += len(code)
        count = len(symbols) // 24
        one_bucket = struct.pack(f"<4I{count - 1}I", 1, count, count - 1, 0, *range(count - 1))
        self.dynamic += [(6, self.place(symbols)), (11, 24), (4, self.place(one_bucket))]

    def write_versions(self):
        elf = self.elf
        needs = {}
        for item in elf.imports:
            if item.version:
                needs.setdefault((item.file, item.version), 3 + len(needs))
        if not needs and not elf.version:
            return
        numbers = [0] + [needs.get((item.file, item.version), 1) for item in elf.imports]
        numbers += [2 if elf.version else 1] * len(elf.exports)
        self.dynamic.append((0x6FFFFFF0, self.place(struct.pack(f"<{len(numbers)}H", *numbers))))
        records = b""
        for left, ((file, name), number) in enumerate(needs.items(), 1 - len(needs)):
            records += struct.pack("<HHIII", 1, 1, self.string(file), 16, 32 if left else 0)
            records += struct.pack("<IHHII", sysv_hash(name), 0, number, self.string(name), 0)
        if needs:
            self.dynamic += [(0x6FFFFFFE, self.place(records)), (0x6FFFFFFF, len(needs))]
        if elf.version:
            records = b""
            for base, name in ((1, elf.soname or "file"), (0, elf.version)):
                records += struct.pack(
                    "<4H3I", 1, base, 2 - base, 1, sysv_hash(name), 20, 28 * base
                )
                records += struct.pack("<II", self.string(name), 0)
            self.dynamic += [(0x6FFFFFFC, self.place(records)), (0x6FFFFFFD, 2)]

    def write_relocations(self):
        slots = self.place(bytes(8 * (len(self.elf.imports) + 4)))
        tables = {False: b"", True: b""}
        for index, item in enumerate(self.elf.imports, 1):
            kind = 7 if item.lazy else 6
            tables[item.lazy] += struct.pack("<QIIq", slots + 8 * (index + 2), kind, index, 0)
        if tables[False]:
            self.dynamic += [(7, self.place(tables[False])), (8, len(tables[False])), (9, 24)]
        if tables[True]:
            self.dynamic += [(23, self.place(tables[True])), (2, len(tables[True]))]
            self.dynamic += [(20, 7), (3, slots)]

    def write_dynamic(self):
        elf = self.elf
        self.dynamic += [(1, self.string(name)) for name in elf.needed]
        for tag, text in ((14, elf.soname), (15, elf.rpath), (29, elf.runpath)):
            if text is not None:
                self.dynamic.append((tag, self.string(text)))
        flags = (0x8000000 if elf.interpreter else 0) | (0x800 if elf.no_default_folders else 0)
        self.dynamic += [(0x6FFFFFFB, flags), (5, self.place(self.strings))]
        self.dynamic += [(10, len(self.strings)), (0, 0)]
        table = b"".join(struct.pack("<QQ", *entry) for entry in self.dynamic)
        return self.place(table), len(table)

    def write_section_headers(self, places):
        names = b"\0" + b"".join(name.encode() + b"\0" for name in [*places, ".shstrtab"])
        places[".shstrtab"] = self.place(names), len(names)
        headers = bytes(64)
        for name, (offset, size) in places.items():
            at = names.index(b"\0" + name.encode() + b"\0") + 1
            headers += struct.pack("<II4QII2Q", at, 1, 0, offset, offset, size, 0, 0, 1, 0)
        return self.place(headers), len(places) + 1

    def write(self):
        elf = self.elf
        contents = {".text": b"".join(elf.exports.values()) + elf.text, ".rodata": elf.rodata}
        places = {
            name: (self.place(data), len(data)) for name, data in (contents | elf.sections).items()
        }
        self.write_symbols(places[".text"][0])
        self.write_versions()
        self.write_relocations()
        path = (elf.interpreter or "").encode() + b"\0"
        # A program needs PT_PHDR for the loader to learn where it lies.
        segments = (
            [(6, 4, 64, 5 * 56), (3, 4, self.place(path), len(path))] if elf.interpreter else []
        )
        dynamic = self.write_dynamic()
        segments += [(1, 7, 0, len(self.body)), (2, 6, *dynamic)]
        segments += [(0x6474E551, 7 if elf.executable_stack else 6, 0, 0)]
        sections_at, sections = self.write_section_headers(places)
        headers = b"\x7fELF\2\1\1" + bytes(9)
        headers += struct.pack(
            "<HHIQQQI", 3, elf.machine, 1, places[".text"][0], 64, sections_at, 0
        )
        headers += struct.pack("<6H", 64, 56, len(segments), 64, sections, sections - 1)
        for kind, flags, offset, size in segments:
            align = 4096 if kind == 1 else 8
            headers += struct.pack("<II6Q", kind, flags, offset, offset, offset, size, size, align)
        self.body[: len(headers)] = headers
        return bytes(self.body)
