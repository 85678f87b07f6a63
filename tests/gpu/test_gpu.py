"""The host's facts against nvidia-smi, and verdicts against real launches."""

import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest

from support import report

PYTHON = os.environ.get("CUDAWHY_TEST_PYTHON", shutil.which("python3"))
ERRORS = {
    "cudaErrorNoKernelImageForDevice": {"gpu-too-old", "gpu-too-new"},
    "cudaErrorUnsupportedPtxVersion": {"ptx-too-new"},
    "cudaErrorInsufficientDriver": {"driver-too-old"},
}
LAUNCHES = {
    "torch": "import torch; x = torch.ones(1, 1, 4, 4).cuda(); torch.conv2d(x, x).item()",
    "jax": "import jax; x = jax.device_put(jax.numpy.ones((4, 4)), jax.devices('gpu')[0]); x @ x",
    "cupy": "import cupy; x = cupy.ones((4, 4)); (x @ x).sum().item()",
}


def output(*command):
    return subprocess.run(command, capture_output=True, text=True)


def check(*words):
    return report.Report("check", *words, env=dict(os.environ))


@pytest.mark.parametrize("options", [[], ["--probe"]])
def test_the_host_is_as_nvidia_smi_says(gpus, options):
    host = check(*options)["host"]
    assert sorted((gpu["name"], gpu["cc"]) for gpu in host["gpus"]) == sorted(g[:2] for g in gpus)
    assert host["driver"]["version"] == gpus[0][2]
    cuda = re.search(r"CUDA (?:UMD )?Version: (\S+)", output("nvidia-smi").stdout)[1]
    assert host["driver"]["cuda"] == cuda


@pytest.mark.parametrize("kind", ["sm", "compute"])
@pytest.mark.parametrize(
    "architecture", ["52", "61", "70", "75", "80", "86", "89", "90", "90a", "100", "100f", "120"]
)
def test_the_verdict_agrees_with_a_launch(tmp_path, gpus, architecture, kind):
    nvcc = shutil.which("nvcc", path=os.environ["PATH"] + ":/usr/local/cuda/bin")
    if not nvcc:
        pytest.skip("did not run: there is no nvcc")
    code = f"-gencode=arch=compute_{architecture},code={kind}_{architecture}"
    built = output(nvcc, Path(__file__).with_name("launch.cu"), code, "-o", tmp_path / "launch")
    if "Unsupported gpu architecture" in built.stderr:
        pytest.skip("did not run: this nvcc does not know the architecture")
    assert built.returncode == 0, built.stderr
    launch = output(tmp_path / "launch")
    result = check(tmp_path / "launch")
    if len({gpu[1] for gpu in gpus}) > 1:
        pytest.skip("did not run: the launch is on one GPU, and the verdict on all")
    assert (result["verdict"] == "broken") == (launch.returncode != 0), launch.stdout
    assert not launch.returncode or result.first["code"] in ERRORS[launch.stdout.strip()]


@pytest.mark.parametrize("module", LAUNCHES)
def test_a_framework_loads_what_is_predicted(tmp_path, module):
    if output(PYTHON, "-c", f"import importlib.util as u; u.find_spec('{module}').name").returncode:
        pytest.skip(f"did not run: {PYTHON} has no {module}")
    file = tmp_path / "report.json"
    ran = output(report.CUDAWHY, "run", "--json", "-o", file, PYTHON, "-c", LAUNCHES[module])
    assert (check(PYTHON, "--import", module)["verdict"] == "broken") == (ran.returncode != 0)
    differences = report.Report.of(file.read_text())["differences"]
    assert not [item for item in differences if item["predicted"] and item["observed"]]
