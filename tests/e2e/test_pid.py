"""`--pid`: a process as it is now."""

import subprocess

import pytest

from support import live, report, vendor
from support.machine import write

HOST = ["--driver=550", "--gpu=8.6"]


@pytest.fixture
def runtime(tmp_path):
    return write(tmp_path / "a b/libcudart.so.12", vendor.cudart("12.1"))


@pytest.fixture
def process(tmp_path, runtime):
    body = 'puts("up"); fflush(stdout); getchar();'
    app = live.program(tmp_path / "app", body, needs=runtime.name)
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([app], env={"LD_LIBRARY_PATH": "a b"}, cwd=tmp_path, **pipes) as started:
        started.stdout.readline()
        yield started


def check(process, *options):
    return report.check(None, f"--pid={process.pid}", *HOST, *options)


def test_it_is_judged_with_its_own_variables_and_folder(process, runtime):
    result = check(process)
    assert (result["verdict"], result["findings"], result["differences"]) == ("ok", [], [])
    assert result["processes"][0]["pid"] == process.pid
    library = result.library(runtime.name)
    assert (library["path"], library["found_by"]) == (str(runtime), "observed")
    assert check(process, "--driver=470").codes == ["error driver-too-old"]


@pytest.mark.parametrize("successor", [vendor.cudart("12.9"), None])
def test_a_library_that_was_replaced_or_deleted(process, runtime, successor):
    runtime.unlink()
    if successor:
        write(runtime, successor)
    result = check(process)
    assert result.codes == ["warning library-replaced"]
    assert result.library(runtime.name)["version"] != "12.9"


def test_a_link_that_now_leads_elsewhere_is_a_difference(tmp_path, process, runtime):
    runtime.parent.rename(tmp_path / "old")
    write(runtime, vendor.cudart("12.9"))
    result = check(process)
    assert result.library(runtime.name)["version"] == "12.1"
    assert [item["predicted"] for item in result["differences"]] == [str(runtime)]


def test_a_deleted_program_keeps_its_libraries(tmp_path, process, runtime):
    (tmp_path / "app").unlink()
    result = check(process)
    assert result.codes == [] and str(runtime) in result.paths
    assert "can no longer be read" in result.unchecked


@pytest.mark.parametrize(("pid", "said"), [("9999999", "does not exist"), ("x", "number")])
def test_no_such_process(pid, said):
    result = report.check(None, "--pid", pid)
    assert result.status == 2 and said in result["error"]
