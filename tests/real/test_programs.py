"""Today's environments, healthy: what is said of a program, against the real process."""

import json
import os
import re
from pathlib import Path

import pytest
from environments import gpu_libraries
from programs import PROGRAMS, llama_cpp_toolkit, llama_cpp_with_cuda

from support import packages, real, report
from support.machine import write

FORCE = Path(__file__).with_name("force.py")
HOST = ["--driver=595", "--gpu=a100"]


def errors(result):
    return [finding["message"] for finding in result["findings"] if finding["severity"] == "error"]


def loaded_by_the_program(result):
    """A process that is set aside stands for what the program may never import."""
    judged = {process["id"] for process in result["processes"] if not process["set_aside"]}
    return gpu_libraries(item["path"] for item in result["libraries"] if item["process"] in judged)


def compare(prefix, code, use, env, trampoline, tmp_path, before=""):
    script = write(tmp_path / "work/main.py", code)
    source = "\n".join([before, code, use])
    process = real.run(prefix / "bin/python", FORCE, source, trampoline, env=env)
    assert process.returncode == 0, process.stderr
    mapped = gpu_libraries(json.loads(re.search(r"^mapped: (.*)", process.stdout, re.M)[1]))
    result = report.check(script, "--python", prefix, "--gpu=a100", env=env)
    assert not errors(result) and result["verdict"] != "unknown"
    assert loaded_by_the_program(result) == mapped
    for target in ([prefix], [script.parent, "--python", prefix]):
        other = report.check(*target, *HOST, env=env)
        assert not errors(other) and other["verdict"] != "unknown"
    return f"{len(mapped)} equal", *(code for code in result.codes)


@pytest.mark.parametrize("program", PROGRAMS, ids=lambda program: program.name)
def test_a_healthy_program(program, driver, trampoline, tmp_path, note_result):
    prefix = program.build()
    wheels = [next(prefix.glob(f"lib/*/*/nvidia/{name}/lib")) for name in program.wheels_on_path]
    env = {"LD_LIBRARY_PATH": ":".join(map(str, [*wheels, driver])), "PATH": os.defpath}
    env["HOME"] = tmp_path
    note_result(
        *compare(prefix, program.code, program.use, env, trampoline, tmp_path, program.before)
    )


@pytest.mark.parametrize("name", ["llama-cpp-cuda"])
def test_a_healthy_program_from_source(name, driver, trampoline, tmp_path, note_result):
    prefix = packages.venv(name, "3.12", llama_cpp_with_cuda())
    env = {
        "LD_LIBRARY_PATH": f"{llama_cpp_toolkit()}/lib:{driver}",
        "PATH": os.defpath,
        "HOME": tmp_path,
    }
    note_result(*compare(prefix, "import llama_cpp", "", env, trampoline, tmp_path))


def prefix_of(name):
    return next(program for program in PROGRAMS if program.name == name).build()


@pytest.mark.parametrize("gpu", ["rtx5090", "t4"])
@pytest.mark.parametrize(
    "words", [[], ["--import=vllm"], ["-m", "vllm.entrypoints.openai.api_server"]]
)
def test_vllm_is_not_broken_by_what_it_may_not_load(gpu, words):
    result = report.check(prefix_of("vllm"), *words, "--driver=595", f"--gpu={gpu}")
    assert not errors(result) and result["verdict"] != "unknown"


@pytest.mark.parametrize("command", ["vllm", "torchrun"])
def test_a_console_script(command):
    path = prefix_of("vllm") / "bin" / command
    assert report.check(path, *HOST)["verdict"] == "ok"
    assert report.check(path, "--driver=570", "--gpu=a100").codes == ["error driver-too-old"]


@pytest.mark.parametrize(
    ("gpu", "folder"), [("h100", "sm90"), ("a100", "sm100"), ("b200", "sm100")]
)
def test_sglang_is_judged_by_the_kernels_that_it_picks(gpu, folder):
    result = report.check(
        prefix_of("sglang"), "--import=sgl_kernel", "--driver=595", f"--gpu={gpu}"
    )
    own = [path for path in result.paths if path and "/sgl_kernel/" in path]
    assert [path.split("/sgl_kernel/")[1] for path in own] == [f"{folder}/common_ops.abi3.so"]


@pytest.mark.parametrize(
    ("name", "module"),
    [("transformers",) * 2, ("flashinfer",) * 2, ("faster-whisper", "faster_whisper")],
)
def test_a_pure_python_package_gets_a_verdict(name, module):
    assert report.check(prefix_of(name), f"--import={module}", *HOST)["verdict"] != "unknown"


@pytest.mark.parametrize("name", ["vllm", "rapids"])
def test_no_package_is_said_to_fail_that_imports(name):
    prefix = prefix_of(name)
    modules = [path.parent.name for path in prefix.glob("lib/*/site-packages/*/__init__.py")]
    blamed = [name for name in modules if errors(report.check(prefix, "--import", name, *HOST))]
    works = [
        name
        for name in blamed
        if not real.run(prefix / "bin/python", "-c", f"import {name}").returncode
    ]
    assert len(modules) > 20 and not works
