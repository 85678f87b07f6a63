"""`pip install torch` against its real import. CI runs this file, so it needs PyPI alone."""

import random
import shutil
import subprocess
import tempfile
from pathlib import Path

import pytest

from support import packages, real, report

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
