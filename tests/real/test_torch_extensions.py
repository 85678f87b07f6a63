"""Real extensions of PyTorch 2.5.1, and of other releases, against their real imports."""

import pytest

from support import packages, real, report

HOST = ("--driver=580", "--gpu=a100")


def of_binaries(result):
    """The wheels are unpacked without the Python packages that they require."""
    return [code for code in result.codes if code != "error module-missing"]


@pytest.mark.parametrize(
    ("requirement", "codes"),
    [
        ("torchvision==0.20.1", []),
        ("torchvision==0.22.1", ["error extension-abi"]),
        ("torchvision==0.15.2", ["error framework-mismatch"]),
    ]
    + [("torchaudio==2.5.1", []), ("torchaudio==2.7.1", ["error framework-mismatch"])],
)
def test_extensions_of_torch(torch_env, requirement, codes):
    env = {"PYTHONPATH": f"{packages.wheel(requirement)}:{packages.wheel('pillow')}"}
    imported = real.run_python(torch_env, f"import {requirement.split('==')[0]}", env)
    assert (imported.returncode == 0) == (codes == []), imported.stderr
    assert of_binaries(report.check(torch_env, *HOST, env=env)) == codes


@pytest.mark.parametrize(
    ("requirement", "binary", "codes"),
    [
        ("xformers==0.0.29.post1", "xformers/_C.so", []),
        ("xformers==0.0.30", "xformers/_C.so", ["warning extension-abi"]),
        ("vllm==0.6.6.post1", "vllm/_C.abi3.so", []),
        ("vllm==0.9.2", "vllm/_C.abi3.so", ["error extension-abi"]),
    ],
)
def test_packages_without_a_script(torch_env, stand_in_driver, requirement, binary, codes):
    folder = packages.wheel(requirement)
    env = {"PYTHONPATH": folder, "LD_LIBRARY_PATH": stand_in_driver(13000, real.driver_calls())}
    loaded = real.run_python(
        torch_env, f"import torch; torch.ops.load_library('{folder / binary}')", env
    )
    result = report.check(torch_env, "--gpu=a100", env=env)
    assert (loaded.returncode == 0, of_binaries(result)) == (codes == [], codes), loaded.stderr
    assert not codes or ("undefined symbol: _Z" in loaded.stderr and "::" in result.said)
