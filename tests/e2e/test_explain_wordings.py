"""Each row of the log tables, tried on a message that is written from that row."""

import json
import re

import pytest

from support.logs import explain, explain_bytes, training
from support.report import Report
from support.tables import rows

VALUES = {
    "driver|module": "535.183.01",
    "libcuda": "550.54.14",
    "smi_cuda|told_cuda|nvcc|have_cuda": "11.4",
    "cuda|wanted_cuda|want_cuda": "12.4",
    "gcc": "14.2.0",
    "gcc_limit|want_cuda_major|#": "12",
    "cudnn|have_cudnn": "8204",
    "cudnn_built|cudnn_label|want_cudnn": "8.7.0",
    "have|want|want_cudnn_major": "9",
    "cc|arch": "6.1",
    "want_cc|least_cc": "7.0",
    "most_cc": "12.0",
    "hex_cc": "601",
    "what|word": "thing",
    "rest": "",
    "ptx": "8.7",
    "ptx_known": "8.4",
    "gpu": "Tesla P4",
    "index|visible": "1",
    "pci_id": "1d01",
    "bus": "0000:09:00",
    "library|provider": "libcublas.so.12",
    "folder": "/opt/",
    "user": "/opt/app/run",
    "symbol": "cublasFoo",
    "symbol_version": "libcublas.so.12",
    "system_version": "GLIBC_2.34",
    "error": "999",
    "release": "2.5.1",
    "gpu_package": "cupy-cuda12x",
    "cuda_header": "cuda_runtime.h",
    "cuda_name": "cudaMallocAsync",
}
VALUE = {field: value for fields, value in VALUES.items() for field in fields.split("|")}
SYMPTOMS = {row["symptom"]: row for row in rows("symptoms")}
CAUSES = rows("symptom_causes")
WORDINGS = [
    row
    for row in rows("log_wordings")
    if row["sign"] in SYMPTOMS and SYMPTOMS[row["sign"]]["when"][0] in "-!"
]


def message_of(wording):
    """With the first of each set of alternatives."""
    text = re.sub(r"(?<!\\)<((?:\\.|[^|>])*)(?:\\.|[^>])*>", r"\1", wording)
    elements = r"\\(.)|\{(.+?)\}|\.{2,3}|[\^$]"
    return re.sub(elements, lambda m: m[1] or (VALUE[m[2]] if m[2] else " " * (m[0] != "^")), text)


@pytest.mark.parametrize("part", range(8))
@pytest.mark.usefixtures("sampled_sanitizers")
def test_each_wording_leads_to_a_cause_of_its_symptom(tmp_path, part):
    head, tail = training(500_000), training(200_000)
    wrong = {}
    for row in WORDINGS[part::8]:
        message = message_of(row["wording"])
        codes = {cause["code"] for cause in CAUSES if cause["symptom"] == row["sign"]}
        found = explain(message + "\n")["findings"]
        if not found or found[0]["code"] not in codes or "(null)" in json.dumps(found):
            wrong[message] = found[:1] and found[0]["message"]
        # The middle of a long log is slow to try, so a sample does.
        is_tried = len(message) % 5 == 0
        if is_tried and not explain_bytes(tmp_path, f"{head}{message}\n{tail}")["findings"]:
            wrong[message] = "missed in a long log"
    assert wrong == {}


def test_the_tables_name_only_what_the_others_define():
    fields = {row["field"] for row in rows("log_fields")}
    used = {f for row in rows("log_wordings") for f in re.findall(r"\{([\w#]+)\}", row["wording"])}
    assert used == fields
    for row in rows("log_wordings"):
        assert re.fullmatch(r"(<>)*", re.sub(r"\\.|[^<>]", "", row["wording"])), row
    assert {row["symptom"] for row in CAUSES} == set(SYMPTOMS)
    signs = {row["sign"] for row in rows("log_wordings")}
    reached = signs | {row["becomes"] for row in rows("log_names")}
    reached |= {row["symptom"] for row in rows("cuda_errors")}
    assert set(SYMPTOMS) - reached == {"gpu-beyond-build", "newer-minor"}  # by derive.c
    traits = {"-", "gpu-out-of-range", "same-minor-only", "visibility-set"}
    traits |= {"gpu-works", "back-end-found", "configured", "offline"}
    assert {sign for sign in reached - set(SYMPTOMS) if not sign.startswith("in-")} == traits


@pytest.mark.parametrize("row", rows("cuda_errors")[::3], ids=lambda row: row["number"])
def test_an_error_by_number_name_and_text(row):
    forms = [
        f"CUDA error {row['number']}",
        f"CUDA error: {row['text']}",
        f"cupy_backends.cuda.api.runtime.CUDARuntimeError: cudaError{row['runtime_name']}",
    ]
    forms += [f"CUDA_ERROR_{row['driver_name']}"] * (row["driver_name"] != "-")
    code = Report("explain", row["number"])["page"]["code"]
    assert [explain(form).first["code"] for form in forms] == [code] * len(forms)
