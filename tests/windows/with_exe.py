"""A pytest plugin that puts the questions of tests/e2e to cudawhy.exe: pytest -p windows.with_exe

Wine shows a link as its target, so a tree with links is read by the Linux build, and cudawhy.exe
only replays its snapshot. A test that never reaches cudawhy.exe is skipped."""

from pathlib import Path

import pytest

from support import report
from windows.conftest import pytest_configure, pytest_unconfigure, wine  # noqa: F401

LOCALES = ("C", "C.UTF-8")
SIGNS = str.maketrans({"…": "...", "✓": "+", "✗": "x"})
on_linux = report.run
asked = []


@pytest.fixture(autouse=True)
def exe_in_place_of_cudawhy(wine, monkeypatch):  # noqa: F811
    def run(*words, env=None, **options):
        words = list(words)
        if "--root" in words:
            at = words.index("--root") + 1
            words[at] = Path(words[at])
            if any(path.is_symlink() for path in words[at].rglob("*")):
                return on_linux(*words, env=env, **options)
        asked.append(words)
        result = wine.cudawhy(*words, **options)
        if "--json" in words or words[0] == "snapshot":
            return result
        # Redirected, cudawhy.exe has the signs of Linux's C locale, and the names of its UTF-8.
        plain, full = (on_linux(*words, env={"LC_ALL": name}, **options) for name in LOCALES)
        if result.stdout.isascii():
            assert result.stdout == plain.stdout
            return full
        # Signs and names of other lengths move the ends of lines, and what is cut from a path.
        expected = full.stdout.translate(SIGNS)
        if "".join(result.stdout.split()) != "".join(expected.split()):
            for line, other in zip(result.stdout.split("\n"), expected.split("\n"), strict=True):
                assert line == other or line in plain.stdout.split("\n")
        return full

    asked.clear()
    monkeypatch.setattr(report, "run", run)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_call():
    yield
    if not asked:
        pytest.skip("its tree has links, which Wine does not show")
