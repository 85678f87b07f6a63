"""The text report answers in its first line, and fits a screen."""

import re

import pytest

from support import frameworks, logs, report, stories, vendor
from support.elf import Elf, program

FIRST_LINES = {
    stories.mac_source_build: "broken: CUDA driver 396.64 does not work with this Mac's display",
    stories.closed_application: "broken: `MXNetLink.so` needs NVIDIA driver 367 or newer, and this",
    stories.windows_freeze: "warning: the driver must compile MXNet 1.7.0 for the GeForce RTX 3080",
    stories.lying_container: "broken: cuDNN 7.1.2 is loaded, but TensorFlow 1.7.0 needs 7.0",
    stories.conda_rpath: "broken: cuDNN 5.0.5 is loaded, but TensorFlow 1.1.0 needs 5.1",
}


def extension(machine, site, name):
    module = Elf(None, ["libtorch_cuda.so"], sections=vendor.fatbin("sm_80"))
    frameworks.wheel(
        machine, site, f"{name}-1.0", {f"{name}/__init__.py": "", f"{name}/_C.so": module}
    )


@pytest.mark.parametrize("stage", stories.ALL)
def test_a_story_is_answered_in_line_1(stage, tmp_path):
    words = stage(tmp_path).words
    lines = report.run("check", *words).stdout.splitlines()
    assert lines[0].startswith(FIRST_LINES[stage])
    assert len(lines) <= 15 + 10 * len(report.Report("check", *words).codes)
    assert report.run("check", *words, "-v").stdout.splitlines()[0] == lines[0]


def test_verbose_has_all_that_json_has(tmp_path):
    words = stories.mac_source_build(tmp_path).words
    text = " ".join(report.run("check", *words, "--verbose").stdout.split())
    for finding in report.Report("check", *words)["findings"]:
        fixes = [fix["summary"] for fix in finding["fixes"]]
        assert all(said in text for said in [finding["message"], *finding["evidence"], *fixes])


def test_a_healthy_target_with_much_to_note_takes_12_lines(workstation):
    site = workstation.venv()
    frameworks.torch(workstation, site)
    for number in range(9):
        extension(workstation, site, f"ops{number}")
        workstation.write(f"{site}/hook{number}.pth", "import hook\n")
    text = workstation.text("/venv", CUDNN_VERSION="8.0.0", CUDA_VERSION="11.0.0")
    assert text.startswith("ok: PyTorch 2.5.1 and 9 more packages should work on the GeForce RTX")
    assert len(text.splitlines()) <= 12 and "--verbose lists" in text


@pytest.mark.parametrize(
    ("options", "lacks"),
    [
        (["--driver=550"], "no GPU to"),
        (["--gpu=a100"], "no driver to"),
        ([], "no GPU and no driver"),
    ],
)
def test_line_1_says_what_there_was_not_to_check(machine, options, lacks):
    first = machine.text(machine.app(), *options).splitlines()[0]
    assert first.startswith("ok: ") and lacks in first


def test_line_1_says_why_it_is_unknown(workstation):
    site = workstation.venv()
    frameworks.torch(workstation, site)
    workstation.write(f"{site}/aaa.pth", "import hook\n")
    workstation.remove(f"{site}/torch/version.py")
    first = workstation.text("/venv").splitlines()[0]
    assert first.startswith("unknown: ") and "has no `version.py`" in first


def test_one_cause_is_one_finding_with_all_that_it_affects(workstation):
    site = workstation.venv()
    frameworks.torch(workstation, site, "13.0", "9.20.0")
    extension(workstation, site, "ops")
    alone = {
        "alone/__init__.py": "",
        "alone/_C.so": Elf(sections=vendor.fatbin("sm_80"), **vendor.static_cudart("13.2")),
    }
    frameworks.wheel(workstation, site, "alone-1.0", alone)
    result = workstation.check("/venv")
    assert result.codes == ["error driver-too-old"]
    assert result.first["affects"] == ["torch", "alone", "ops"]
    assert result.fix["commands"] and result.fix["summary"].endswith("does not fix alone")
    assert "Also affected: alone, ops." in workstation.text("/venv")


def test_two_causes_of_one_kind_stay_apart(workstation):
    for name, needed in [("a", "libcublas.so.12"), ("b", "libcufft.so.11")]:
        workstation.write(f"/app/{name}", program(needed=[needed], **vendor.static_cudart("12.2")))
    assert [found["affects"] for found in workstation.check("/app")["findings"]] == [["a"], ["b"]]


def test_a_folder_of_many_programs_with_one_fault(workstation):
    code = vendor.fatbin("sm_50")
    for number in range(37):
        description = vendor.static_cudart("12.2") | {"sections": code}
        workstation.write(f"/app/tool{number}", program(**description))
    result = workstation.check("/app")
    assert result.codes == ["error gpu-too-new"] and len(result.first["affects"]) == 37
    assert len(workstation.text("/app").splitlines()) <= 25
    assert "release of the application" in result.fix["summary"] and result.fix["then"] == "restart"


def test_no_tick_stands_beside_a_gpu_without_code(workstation):
    app = workstation.app("13.0", sections=vendor.fatbin("compute_75", isa="9.0"))
    (row,) = re.findall(r"^  . RTX 3080 .*", workstation.details(app), re.M)
    assert workstation.check(app).codes == ["error driver-too-old"] and row.startswith("  ✗")


@pytest.mark.parametrize("case", list(logs.CASES)[::3])
def test_a_log_with_one_fault_takes_25_lines(case):
    result = logs.explain(logs.text_of(case))
    lines = report.run("explain", input=logs.text_of(case)).stdout.splitlines()
    assert lines[0].startswith(result["verdict"] + ": ")
    assert len(lines) <= 25 + 10 * max(len(result.codes) - 1, 0)


@pytest.mark.parametrize("command", ["check", "explain", "fleet", "run", "snapshot", "why"])
def test_help_on_one_command(command):
    done = report.run("help", command)
    assert done.returncode == 0 and done.stdout == report.run(command, "--help").stdout
    assert re.findall(r"Usage: cudawhy \[?(\w+)", done.stdout) == [command]
    assert ("--nodes" in done.stdout) == (command == "fleet")


def test_help_on_all_and_on_a_typo():
    assert report.run("help").stdout == report.run("--help").stdout
    typo = report.run("help", "explian")
    assert typo.returncode == 2 and "`explain`" in typo.stderr


def test_a_command_for_two_faults_is_shown_once(machine):
    frameworks.torch(machine, machine.venv())
    text = machine.text("/venv", "--driver=470", "--gpu=k80")
    assert "error[gpu-too-old]" in text and text.count("pip install") == 1


def test_a_fix_typed_in_a_container_is_not_undone_by_the_next_step(tmp_path):
    story = stories.lying_container(tmp_path)
    text = story.machine.text("python", **story.env)
    assert "export LD_LIBRARY_PATH" in text and "restart the container" not in text
    assert "start a new container" in story.machine.text(
        "python", "--shell=dockerfile", **story.env
    )
