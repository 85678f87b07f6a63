"""Long, odd and hostile logs; and the pages on codes."""

import gzip
import random
import re
import subprocess
import sys

import pytest

from support import report
from support.logs import CASES, answer, explain, explain_bytes, text_of, training
from support.report import REPOSITORY, Report
from support.tables import rows

MISSING = "ImportError: libcublas.so.{}: cannot open shared object file: No such file\n"


def test_ten_thousand_repeats_are_one_finding():
    line = "12:00:{:02} [rank{}]: RuntimeError: CUDA error: unknown error\n"
    result = explain("".join(line.format(n % 60, n) for n in range(10_000)))
    assert result.codes == ["error driver-wedged"] and len(result.first["quotes"]) == 1


def test_a_new_message_among_repeats_of_its_kind():
    noise = "ImportError: libGL.so.1: cannot open shared object file: No such file\n" * 20_000
    assert "libcublas.so.12" in explain(noise + MISSING.format(12) + noise).first["message"]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_a_message_across_any_boundary_of_the_reader(tmp_path, encoding):
    message = text_of("087")
    clean = answer(explain(message))
    filler = training(900_000).replace("loss", "l\U0001f525ss")
    for at in range(64 << 10, 640 << 10, 64 << 10):
        cut = filler.rindex("\n", 0, at - at // 20) + 1
        head = filler[:cut].encode().ljust(at - 100, b"\n").decode()
        data = (head + message + filler[cut:]).encode(encoding)
        assert answer(explain_bytes(tmp_path, data)) == clean, at


def test_a_progress_bar_is_many_lines(tmp_path):
    log = "\r 37%|###   | 37/100 [00:01<00:02]" * 100_000 + "\r" + MISSING.format(12)
    assert explain_bytes(tmp_path, log).codes == ["error library-missing"]


@pytest.mark.parametrize(
    ("data", "said"),
    [
        (gzip.compress(b"CUDA out of memory", mtime=0), "binary or compressed"),
        (b"\x7fELF\2\1\1\0\0\0", "binary or compressed"),
        ("CUDA out of memory".encode("utf-16-le"), "UTF-16 without a byte-order mark"),
        (b"\xff\xfeC\0\x00\xdcU\0", "is not in that encoding"),
    ],
)
def test_what_is_not_text(tmp_path, data, said):
    result = explain_bytes(tmp_path, data)
    assert result.status == 2 and said in result["error"]


def test_a_hole_and_a_foreign_byte_do_not_hide_the_error(tmp_path):
    data = training(20_000).encode() + b"\0" * 5000 + b"caf\xe9 " + MISSING.format(12).encode()
    assert explain_bytes(tmp_path, data).codes == ["error library-missing"]


def test_control_characters_never_reach_the_terminal(tmp_path):
    log = (
        "\x1b]0;title\a\x1b[2J\x08\x9b31m\u202e /opt/a\x07b\x1bcc.so: undefined symbol: x_y \x7f\n"
    )
    (tmp_path / "log").write_text(log)
    text = report.run("explain", tmp_path / "log", env={"LC_ALL": "C.UTF-8"}).stdout
    assert "x_y" in text and not re.search("[\0-\t\v-\x1f\x7f-\x9f\u202e]", text)


def test_damaged_logs_get_an_answer(tmp_path):
    seeded = random.Random(5)
    texts = [text_of(case).encode() for case in CASES]
    signs = [b'"', b"\\", b"\n", b"\r", b"\x1b[", b"{", b"](http", b"\xe2", b"9" * 30, b"", b" "]
    for _ in range(120):
        data = bytearray(b"".join(seeded.sample(texts, 4)))
        for _ in range(12):
            at = seeded.randrange(len(data))
            data[at : at + seeded.randrange(12)] = seeded.choice(signs)
        result = explain_bytes(tmp_path, bytes(data))
        assert result.status in (0, 1, 3) and "(null)" not in str(result)


def test_where_the_log_comes_from(tmp_path):
    (tmp_path / "35").write_text(MISSING.format(12))
    assert "page" in Report("explain", "35", cwd=tmp_path)
    assert Report("explain", "./35", cwd=tmp_path).status == 1
    assert Report("explain", "-", input=MISSING.format(12)).status == 1
    assert Report("explain", "CUDA error: unknown error").codes == ["error driver-wedged"]
    for words in (["no such.log"], [tmp_path], ["a", "b"], ["--root=/"], ["--log=x"], ["12345"]):
        assert Report("explain", *words, input="").status == 2


def test_each_section_of_the_manual_is_a_page():
    manual = (REPOSITORY / "docs/findings.md").read_text()
    sections = re.findall(r"^### (.*)\n\n((?:(?!#).*\n)*?)\n(?=#)", manual, re.M)
    assert len(sections) == manual.count("\n### ")
    for heading, text in sections:
        for word in re.findall(r"(?<=`)[a-z-]+|\d+", heading):
            assert Report("explain", word)["page"]["text"] == text
    printed = report.run("explain", "cudnn-mixed").stdout
    assert printed.split()[1:] == dict(sections)["`cudnn-mixed`"].split()


@pytest.mark.parametrize("word", ["100", "38", "cudaErrorNoDevice", "CUDA_ERROR_NO_DEVICE"])
def test_an_errors_page_by_any_of_its_names(word):
    page = Report("explain", word)["page"]
    assert (page["code"], page["cuda_error"]["number"]) == ("gpu-not-visible", 100)


def test_no_two_errors_share_a_number():
    numbers = [row["number"] for row in rows("cuda_errors")]
    old = [row["old_number"] for row in rows("cuda_errors") if row["old_number"] != "-"]
    assert len(set(numbers + old)) == len(numbers + old)


@pytest.mark.parametrize(
    ("content", "code"),
    [(None, "library-missing"), ("x" * 999, "wrong-platform"), ("", "library-missing")],
)
def test_what_the_real_loader_prints(tmp_path, content, code):
    if content is not None:
        (tmp_path / "libcudnn.so.8").write_text(content)
    script = f"import ctypes; ctypes.CDLL('{tmp_path}/libcudnn.so.8')"
    failed = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    result = explain(failed.stderr)
    assert result.codes == [f"error {code}"] and "libcudnn.so.8" in result.first["message"]
