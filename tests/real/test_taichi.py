"""Taichi's recipe against the real package, over a stand-in driver."""

import shutil

import pytest

from support import packages, real, report


@pytest.mark.parametrize("has_link", [True, False])
def test_it_finds_the_driver_only_without_a_version(stand_in_driver, tmp_path, has_link):
    prefix = packages.venv("taichi-1.7", "3.11", "taichi==1.7.4")
    folder = tmp_path / "driver"
    folder.mkdir()
    shutil.copy(stand_in_driver(12040, real.driver_calls()) / "libcuda.so.1", folder)
    if has_link:
        (folder / "libcuda.so").symlink_to("libcuda.so.1")
    env = {"LD_LIBRARY_PATH": folder, "HOME": tmp_path}
    code = "import taichi; taichi._lib.core.with_cuda(); print(open('/proc/self/maps').read())"
    ran = real.run_python(prefix, code, env)
    assert ran.returncode == 0 and (f"{folder}/libcuda.so.1" in ran.stdout) == has_link
    result = report.check(prefix, "--gpu=7.5", env=env)
    assert ("error library-missing" in result.codes) != has_link
