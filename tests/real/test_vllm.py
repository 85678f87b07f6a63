"""A fresh vLLM, which brings about two hundred packages."""

import pytest

from support import packages, real, report


@pytest.fixture(scope="module")
def prefix():
    return packages.venv("vllm", "3.11", "vllm==0.36.0")


@pytest.mark.parametrize(
    ("driver", "first", "most"),
    [
        ("580", "ok: PyTorch", 12),
        ("570", "broken: PyTorch 2.14.0+cu130 needs NVIDIA driver 580", 25),
    ],
)
def test_the_report_answers_in_line_1(prefix, driver, first, most):
    lines = report.run(prefix, "--driver", driver, "--gpu=h100").stdout.splitlines()
    assert lines[0].startswith(first) and len(lines) <= most


def test_an_old_driver_is_one_finding(prefix):
    result = report.check(prefix, "--driver=570", "--gpu=h100")
    assert result.codes == ["error driver-too-old"] and "vllm" in result.first["affects"]


def test_its_metadata_is_read_as_packaging_reads_it(prefix, tmp_path):
    real.assert_requirements_read_as_packaging_does(prefix, tmp_path)
