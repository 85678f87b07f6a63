"""The three stories that are on Linux. The whole answer is compared."""

from support import stories, vendor
from support.machine import LIB, assert_golden
from support.stories import APP, RESOURCES


def test_a_closed_application_with_its_own_cuda(tmp_path):
    story = stories.closed_application(tmp_path)
    machine, env = story.machine, story.env
    result = machine.check(APP, **env)
    assert result.codes == ["error driver-too-old"] and len(result["processes"]) == 1
    runtime = result.library("libcudart.so.8.0")
    assert (runtime["status"], runtime["found_by"], runtime["version"]) == (
        "assumed",
        "app-dir",
        "8.0",
    )
    assert "rebuild" not in [fix["then"] for fix in result.first["fixes"]]
    assert_golden("closed_application", machine.text(APP, **env))
    assert_golden("closed_application_needs", machine.tell("needs", APP, **env))
    assert_golden("closed_application_why", machine.tell("why", "cudart", APP, **env))
    assert machine.check(APP, "--driver=470")["verdict"] == "ok"
    assert machine.check(APP, "--driver=535").codes == ["error gpu-too-old"]
    assert machine.check(f"{APP}/Executables/mathematica").unchecked.endswith(f"check {APP}")
    assert f"{RESOURCES}/libcudart.so.8.0" in machine.check(f"{RESOURCES}/libmxnet.so").said


def test_a_container_whose_variables_lie(tmp_path):
    story = stories.lying_container(tmp_path)
    machine, env = story.machine, story.env
    result = machine.check("python", **env)
    assert (result.codes, result.notes) == (["error cudnn-mismatch"], ["misleading-label"])
    assert result.library("libcudnn.so.7") == {
        "process": "tensorflow",
        "name": "libcudnn.so.7",
        "status": "found",
        "when": "start",
        "path": f"{LIB}/libcudnn.so.7.1.2",
        "found_by": "cache",
        "needed_by": "/usr/lib/python3.5/site-packages/tensorflow/libtensorflow_framework.so",
        "component": "cudnn",
        "version": "7.1.2",
        "version_from": "bytes",
    }
    assert_golden("lying_container", machine.text("python", **env))
    assert_golden("lying_container_verbose", machine.details("python", **env))
    assert_golden("lying_container_why", machine.tell("why", "cudnn", "python", **env))
    assert_golden("lying_container_list", machine.tell("list", PATH="/usr/bin", **env))
    mended = machine.check("python", **env | result.first["fixes"][0]["env"])
    assert (mended["verdict"], mended["findings"]) == ("ok", [])


def test_conda_wins_through_rpath(tmp_path):
    story = stories.conda_rpath(tmp_path)
    conda, env = story.machine, story.env
    result = conda.check("/conda", **env)
    assert result.codes == ["error cudnn-mismatch"]
    assert result.library("libcudnn.so.5")["found_by"] == "rpath"
    assert not any(fix["env"] for fix in result.first["fixes"])
    assert result.fix["commands"] == ["conda install --prefix /conda cudnn=5.1"]
    assert_golden("conda_rpath", conda.text("/conda", **env))
    assert_golden("conda_rpath_why", conda.tell("why", "cudnn", "/conda", **env))
    conda.write("/usr/local/cuda-7.5/include/cudnn.h", vendor.cudnn_header("5.1.3"))
    conda.write("/usr/local/cuda-7.5/bin/nvcc", vendor.nvcc("7.5.17"))
    assert_golden("conda_rpath_list", conda.tell("list", "/conda", **env))


def test_an_old_link_survives_the_copy(tmp_path):
    conda = stories.conda_beside_a_copy(tmp_path)
    conda.install("/usr/local/cuda-7.5/lib64", vendor.cudnn("5.0.5", "7.5"), "5.0.5")
    assert conda.check("/conda").codes == ["error cudnn-mismatch"]
    assert_golden("conda_old_link", conda.text("/conda", HOME="/home/user"))
    conda.link("/usr/local/cuda/lib64/libcudnn.so.5", "/usr/local/cuda-7.5/lib64/libcudnn.so.5.1.3")
    assert conda.check("/conda")["verdict"] == "ok"
