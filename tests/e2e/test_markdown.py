"""A report for a bug tracker, as a real Markdown parser reads it."""

import re

import pytest
from markdown_it import MarkdownIt

from support import frameworks, report, vendor
from support.machine import assert_golden

HOSTILE = "/x```\n~~~ <img src=x> @all [a](b) </details> |"


def stage(machine, folder, *words):
    frameworks.torch(machine, machine.venv("/home/mgarcia/venv"))
    machine.install(folder, vendor.cudnn("9.0.0", "12.2"))
    env = {"LD_LIBRARY_PATH": folder, "HOME": "/home/mgarcia", "HF_TOKEN": "s3cr3t"}
    return machine.tell(*words, "/home/mgarcia/venv", "--format=markdown", **env)


def test_a_check_without_private_names(workstation):
    text = stage(workstation, "/home/mgarcia/cudnn", "check")
    assert "mgarcia" not in text and "s3cr3t" not in text
    assert_golden("markdown", text)


@pytest.mark.parametrize("words", [["check"], ["why", "cudnn"], ["list"], ["needs"]])
def test_names_stay_in_blocks_of_code(workstation, words):
    tokens = MarkdownIt().parse(stage(workstation, HOSTILE, *words))
    outside = [token.content.strip() for token in tokens if token.type != "code_block"]
    outside = [re.sub("`[^`]*`", "", text) for text in outside]
    own = (
        "",
        "broken:",
        "</details>",
        "<details><summary>Versions, libraries and variables</summary>",
    )
    assert tokens and all(
        text.strip() in own or text.startswith("<sub>cudawhy 0.") for text in outside
    )


def test_a_check_goes_to_a_file_only_when_it_is_whole(workstation, tmp_path):
    words = ["--root", workstation.root, "--format=markdown", "-o", tmp_path / "out/r.md"]
    (tmp_path / "out").mkdir()
    assert report.run(workstation.app("13.0"), *words).returncode == 1
    assert report.run("/absent", *words).returncode == 2
    (path,) = (tmp_path / "out").iterdir()
    assert "[driver-too-old]" in path.read_text()
