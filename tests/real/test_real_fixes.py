"""Runs what a fix says, with real packages, and looks again."""

import os
import shutil
import sys
import tempfile
from pathlib import Path

import pytest

from support import live, packages, real, report
from support.machine import link, write


@pytest.fixture
def env():
    """A home that is removed afterwards, with the tools that the commands name."""
    with tempfile.TemporaryDirectory(dir=packages.CACHE) as home:
        tools = Path(home) / "tools"
        write(tools / "conda", f'#!/bin/sh\nexec {shutil.which("micromamba")} "$@" --yes\n')
        kept = {
            k: v
            for k, v in os.environ.items()
            if k.startswith(("PIP_", "SSL_", "UV_", "CONDA_SSL"))
        }
        yield kept | {
            "HOME": Path(home),
            "PATH": f"{tools}:{Path(sys.executable).parent}:{os.defpath}",
            "PIP_NO_CACHE_DIR": "1",
            "UV_SYSTEM_CERTS": "1",
            "CONDA_OVERRIDE_CUDA": "12.2",
        }


def mend(target, host, env, code):
    """Follows the first fix that installs something. Returns the variables after it."""
    before = report.check(target, *host, env=env)
    assert before.codes[0].endswith(code), before.said
    fix = next(fix for fix in before.first["fixes"] if fix["commands"] and not fix["proven"])
    done = real.run_mended(fix, "true", env=env)
    assert done.returncode == 0, done.stderr
    after = report.check(target, *host, env=env | fix["env"])
    assert after["verdict"] in ("ok", "warning") and before.codes[0] not in after.codes, after.said
    return env | fix["env"]


@pytest.mark.parametrize(
    "name",
    [
        "libcudart.so.11.0",
        "libcudart.so.12",
        "libnvrtc.so.11.2",
        "libnvrtc.so.12",
        "libnvJitLink.so.12",
        "libcufft.so.11",
        "libcublas.so.12",
    ],
)
def test_a_programs_missing_library(env, name):
    program = live.program(env["HOME"] / "app", "", needs=name)
    assert real.run(program).returncode == 127
    mended = mend(program, real.HEALTHY_HOST, env, "library-missing")
    assert real.run(program, env=mended).returncode == 0


def test_a_link_that_was_lost(env):
    folder = env["HOME"] / "cuda/lib"
    runtime = real.libraries_of("nvidia-cuda-runtime-cu12==12.9.79") / "libcudart.so.12"
    write(folder / "libcudart.so.12.9.79", runtime.read_bytes())
    link(folder / "libcudart.so.12", "libcudart.so.12.1.105")
    program = live.program(env["HOME"] / "app", "", needs=runtime.name)
    env |= {"LD_LIBRARY_PATH": folder}
    assert real.run(program, env=env).returncode == 127
    fix = report.check(program, *real.HEALTHY_HOST, env=env).fix
    assert fix["proven"] and real.run_mended(fix, program, env=env).returncode == 0


@pytest.mark.parametrize(
    ("tool", "requirements", "host", "code"),
    [
        ("uv pip", "ctranslate2==4.9.4", "550 8.6", "library-missing"),
        ("pip", "onnxruntime==1.23.2", "550 8.6", "cpu-only-build"),
        ("uv pip", "cupy-cuda13x==13.6.0", "550 8.6", "driver-too-old"),
        ("uv pip", "jax==0.6.2", "550 8.6", "cpu-only-build"),
        ("uv pip", "torch==2.8.0 torchvision==0.23.0", "550 6.1", "gpu-too-old"),
    ],
)
def test_a_python_environment(env, tool, requirements, host, code):
    prefix = env["HOME"] / "venv"
    script = f"python -m venv {prefix} && . {prefix}/bin/activate && {tool} install {requirements}"
    assert real.run("/bin/sh", "-c", script, env=env).returncode == 0
    driver, gpu = host.split()
    mend(prefix, ["--driver", driver, "--gpu", gpu], env, code)


def test_forward_compatibility(env):
    runtime = real.libraries_of("nvidia-cuda-runtime==13.0.48")
    program = live.program(
        env["HOME"] / "app", "", f"-Wl,-rpath,{runtime}", needs="libcudart.so.13"
    )
    mend(program, ["--driver=535.183.01", "--gpu=a100"], env, "driver-too-old")


def test_the_real_nvcc_agrees_about_the_compiler(toolkit, env):
    """A gcc that calls itself 99 is refused by CUDA's header, as a real one would be."""
    gcc = write(
        env["HOME"] / "gcc-99", '#!/bin/sh\nexec /usr/bin/gcc -U__GNUC__ -D__GNUC__=99 "$@"\n'
    )
    source = Path(__file__).with_name("count.cu")
    for compiler, codes in (("/usr/bin/gcc", []), (gcc, ["error host-compiler"])):
        variables = {
            "PATH": f"{toolkit}/bin:{toolkit}/nvvm/bin:{os.defpath}",
            "NVCC_CCBIN": compiler,
        }
        built = real.run(toolkit / "bin/nvcc", "-c", source, "-o", env["HOME"] / "o", env=variables)
        result = report.check(None, "--build", *real.HEALTHY_HOST, env=variables)
        assert (result.codes, built.returncode == 0) == (codes, not codes), built.stderr
        assert result["build"]["nvcc"]["version"].startswith("12.9.")


def test_ctranslate2_is_mended_beside_the_torch_that_pins_cudnn(env):
    prefix = env["HOME"] / "venv"
    install = "uv pip install torch==2.5.1 ctranslate2==4.4.0 'setuptools<80'"
    script = f"python -m venv {prefix} && . {prefix}/bin/activate && {install}"
    assert real.run("/bin/sh", "-c", script, env=env).returncode == 0
    mended = mend(prefix, real.HEALTHY_HOST, env, "library-missing")
    assert real.run("/bin/sh", "-c", f"uv pip check --python {prefix}", env=env).returncode == 0
    code = "import ctypes, ctranslate2; ctypes.CDLL('libcublas.so.12')\n"
    code += "import torch; assert torch.backends.cudnn.version() == 90100"
    assert real.run_python(prefix, code, mended).returncode == 0
