"""Others' code in the executables: its versions and its licences, from scripts/fetch-cross."""

from __future__ import annotations

import re
from pathlib import Path
from typing import NamedTuple

from release.builds import REPOSITORY

# What zig links in, or cmake/fetched.cmake takes from it.
OF_ZIG = {
    "zig's run-time library": "LICENSE",
    "musl": "lib/libc/musl/COPYRIGHT",
    "LLVM's demangler": "lib/libcxxabi/LICENSE.TXT",
    "mingw-w64 (Windows only)": "lib/libc/mingw/COPYING",
}


class Library(NamedTuple):
    name: str
    used: str
    newest: str  # that the distribution listed when it was last asked

    @classmethod
    def read(cls, cross: Path, name: str) -> Library:
        return cls(name, *(cross / f"{name}.version").read_text().split())

    @property
    def warning(self) -> str | None:
        if self.used == self.newest:
            return None
        return (
            f"{self.name} {self.used} lacks the updates of {self.newest}, whose source could not "
            "be fetched; they may be for security"
        )


def zig_version() -> str:
    script = (REPOSITORY / "scripts/fetch-cross").read_text()
    return str(re.findall(r"^ZIG_VERSION=(.*)", script, re.M)[0])


def versions_text(cross: Path, names: tuple[str, ...]) -> str:
    libraries = [Library.read(cross, name) for name in names]
    lines = [f"zig {zig_version()}", *(f"{each.name} {each.used}" for each in libraries)]
    lines += [f"warning: {each.warning}" for each in libraries if each.warning]
    return "\n".join(lines) + "\n"


def section(title: str, text: str) -> str:
    return f"{'=' * 80}\n{title}\n{'=' * 80}\n\n{text.strip()}\n\n"


def notices_text(cross: Path, names: tuple[str, ...]) -> str:
    files = {"cudawhy": REPOSITORY / "LICENSE"}
    files.update({name: cross / name / "debian/copyright" for name in names})
    files.update({title: cross / "ziglang" / path for title, path in OF_ZIG.items()})
    licences = (section(title, path.read_text("utf-8")) for title, path in files.items())
    return section("Versions", versions_text(cross, names)) + "".join(licences)
