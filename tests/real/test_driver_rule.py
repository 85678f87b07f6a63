"""The driver rule against what real runtimes return over a stand-in driver."""

import pytest

from support import packages, real, report

COUNT = """
#include <stdio.h>
int cudaGetDeviceCount(int *count);
int main(void) { int count; printf("%d", cudaGetDeviceCount(&count)); }
"""
DRIVERS = [9010, 9020, 10010, 10020, 11000, 11040, 11080, 12000, 12020, 12090, 13000, 13020]
RUNTIMES = ["cudatoolkit=9.2.148", "cudatoolkit=10.2.89"]
RUNTIMES += [f"nvidia-cuda-runtime-cu11=={release}" for release in ("11.7.99", "11.8.89")]
RUNTIMES += [f"nvidia-cuda-runtime-cu12=={release}" for release in ("12.0.107", "12.9.79")]
RUNTIMES += ["nvidia-cuda-runtime==13.5.76"]


@pytest.mark.parametrize("package", RUNTIMES)
def test_too_old_exactly_when_the_runtime_returns_35(package, stand_in_driver, tmp_path):
    folder = (
        real.libraries_of(package) if "==" in package else packages.conda_package(package) / "lib"
    )
    cudart = max(folder.glob("libcudart.so.*"))
    program = real.link_program(tmp_path / "count", COUNT, cudart, f"-Wl,-rpath,{folder}")
    refused = set()
    for number in DRIVERS:
        env = {"LD_LIBRARY_PATH": stand_in_driver(number)}
        error = real.run(program, env=env).stdout
        assert error in ("35", "38", "100")
        codes = report.check(program, "--gpu=7.5", env=env).codes
        assert codes == (["error driver-too-old"] if error == "35" else []), number
        refused.add(error == "35")
    assert refused == {True, False}
