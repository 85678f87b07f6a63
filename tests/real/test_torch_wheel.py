"""`pip install torch` against its real import. CI runs this file, so it needs PyPI alone."""

import random
import re
import shutil
import subprocess
import tempfile
from pathlib import Path

import pytest

from support import logs, packages, real, report
from support.machine import write

HOST = ("--driver=580", "--gpu=a100")
# PyTorch opens this at the first call of torch.linalg on a GPU.
USE_LINALG = real.USE_TORCH + "ctypes.CDLL(torch.__path__[0] + '/lib/libtorch_cuda_linalg.so')"


@pytest.fixture(scope="module")
def prefix():
    return packages.venv("torch-2.16-own-python", None, "torch==2.16.*", "numpy")


@pytest.fixture
def copy(prefix):
    """Of hard links, so a file must be replaced and never written."""
    with tempfile.TemporaryDirectory(dir=packages.CACHE) as folder:
        subprocess.run(["cp", "-al", prefix, Path(folder) / "venv"], check=True)
        yield Path(folder) / "venv"


def test_it_is_ok_and_loads_what_is_predicted(prefix):
    result, _ = real.assert_same_cuda_libraries(prefix, real.USE_TORCH, *HOST)
    assert (result["verdict"], result["unchecked"]) == ("ok", [])


def test_no_file_that_the_import_maps_can_be_lost_unnoticed(copy):
    _, mapped = real.assert_same_cuda_libraries(copy, USE_LINALG, *HOST)
    (torch,) = copy.glob("lib/*/site-packages/torch")
    files = [Path(path) for path in sorted(mapped) if "/torch/" in path or "/nvidia/" in path]
    files += [torch / "__init__.py", torch / "version.py"]
    chance = random.Random(14)
    assert len(files) > 20
    for file in files:
        size = chance.choice([None, chance.randrange(min(file.stat().st_size, 1 << 20))])
        whole = file.rename(copy / "whole")
        if size is not None:
            with open(whole, "rb") as source:
                file.write_bytes(source.read(size))
        result = report.check(copy, *HOST, "--no-fixes")
        stem = file.name.split(".so")[0] + ".so"
        if result["verdict"] == "warning":
            assert stem in result.said, file
        elif result["verdict"] == "ok":
            # A machine with a toolkit has other copies, and the real import must then take one.
            _, others = real.assert_same_cuda_libraries(copy, USE_LINALG, *HOST)
            assert size is None and any(stem in path for path in others - mapped), file
        shutil.move(whole, file)


@pytest.mark.parametrize(
    ("driver", "first", "most"),
    [("580", "ok: PyTorch 2.16", 12), ("570", "broken: PyTorch 2.16", 25)],
)
def test_the_report_answers_in_line_1(prefix, driver, first, most):
    lines = report.run(prefix, "--driver", driver, "--gpu=a100").stdout.splitlines()
    assert lines[0].startswith(first) and driver in lines[0] and len(lines) <= most


def test_a_lost_file_of_its_own_is_reinstalled_and_its_real_error_explained(copy):
    (lost,) = copy.glob("lib/*/site-packages/torch/lib/libtorch_cpu.so")
    lost.unlink()
    failed = real.run_python(copy, "import torch")
    result = report.check(copy, *HOST)
    assert lost.name in failed.stderr and lost.name in result.first["message"]
    assert re.search(r"--force-reinstall --no-deps torch==2\.16\.\d$", result.fix["commands"][0])
    assert lost.name in logs.explain(failed.stderr).said


def test_a_renamed_table_gives_no_error_where_the_real_import_works(copy):
    (site,) = copy.glob("lib/*/site-packages")
    (copy / "elsewhere").mkdir()
    (site / "nvidia").rename(copy / "elsewhere/nvidia")
    env = {"PYTHONPATH": copy / "elsewhere"}
    script = site / "torch/__init__.py"
    write(script, script.read_text().replace("cuda_libs", "cuda_library_table"))
    assert real.run_python(copy, "import torch", env).returncode == 0
    result = report.check(copy, *HOST, env=env)
    assert (result["verdict"], result.codes) == ("unknown", []) and "cuda_libs" in result.unchecked


def test_its_real_error_without_a_driver_is_explained(prefix):
    failed = real.run_python(prefix, "import torch; torch.ones(1).cuda()")
    if not failed.returncode:
        pytest.skip("did not run: this machine has a GPU")
    assert logs.explain(failed.stderr).codes == ["error driver-missing"]


def test_each_error_of_the_real_runtime_by_number_name_and_text(prefix):
    (runtime,) = prefix.glob("lib/*/site-packages/nvidia/*/lib/libcudart.so.*")
    code = f"""
import ctypes
runtime = ctypes.CDLL("{runtime}")
runtime.cudaGetErrorName.restype = runtime.cudaGetErrorString.restype = ctypes.c_char_p
for n in range(1, 1000):
    print(n, runtime.cudaGetErrorName(n).decode(), runtime.cudaGetErrorString(n).decode())
"""
    errors = re.findall(r"(\d+) (cudaError\w+) (.*)", real.run_python(prefix, code).stdout)
    assert len(errors) > 100
    # Up to CUDA 10.0, number 10 was an invalid GPU, which is what it means in nearly every log.
    for number, name, text in [error for error in errors if error[0] != "10"][::2]:
        page = report.Report("explain", number)["page"]
        assert page["cuda_error"]["name"] == name
        for form in (f"CUDA error: {text}", f"CUDARuntimeError: {name}"):
            assert logs.explain(form).first["code"] == page["code"], form


def test_its_metadata_is_read_as_packaging_reads_it(prefix, tmp_path):
    real.assert_requirements_read_as_packaging_does(prefix, tmp_path)
