"""Logs from public bug reports, as they are and as people save them."""

import json
import re

import pytest

from support import report
from support.logs import CASES, FORMS, answer, explain, explain_bytes, text_of

NEVER_ADVISED = r"(?i)reinstall cuda|ln -s|symlink|allow-unsupported|SKIP_\w+_CHECK|DISABLE_REQUIRE"


@pytest.mark.parametrize("case", CASES)
def test_the_first_finding(case):
    result = explain(text_of(case))
    assert result.first["code"] in report.run("explain", input=text_of(case)).stdout
    if CASES[case]["code"] == "none":
        assert (result.codes, result.status) == ([], 0) and result.notes
        return
    assert result.first["code"] in CASES[case]["code"].split("|")
    assert result.status == (0 if result.first["code"] == "jit-stall" else 1)
    for version in CASES[case]["versions"].split():
        assert version in json.dumps(result.first)
    assert result.first["quotes"] and result.first["fixes"]
    assert not re.search(NEVER_ADVISED, json.dumps(result.first["fixes"]))


@pytest.mark.parametrize("case", CASES)
@pytest.mark.usefixtures("sampled_sanitizers")
def test_the_same_answer_however_it_is_saved(tmp_path, case):
    text = text_of(case)
    saved = {name: answer(explain_bytes(tmp_path, form(text))) for name, form in FORMS.items()}
    clean = answer(explain(text))
    assert {name: found for name, found in saved.items() if found != clean} == {}
