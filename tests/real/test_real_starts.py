"""Real conda, Jupyter, Ollama and `run`: the ways in which a process gets started."""

import json
import subprocess
from pathlib import Path

import pytest

from support import packages, real, report
from support.machine import write

ASK_KERNEL = """
from jupyter_client.manager import start_new_kernel
manager, client = start_new_kernel(kernel_name="own")
print(client.execute_interactive("import torch", timeout=120)["content"].get("evalue", "works"))
manager.shutdown_kernel(now=True)
"""


@pytest.mark.parametrize("is_hostile", [False, True])
def test_a_kernels_variables_are_those_that_jupyter_gives(torch_env, tmp_path, is_hostile):
    jupyter = packages.venv("jupyter", "3.11", "ipykernel")
    (site,) = jupyter.glob("lib/python3.11/site-packages")
    old = real.libraries_of("nvidia-nvjitlink-cu12==12.1.105")
    spec = {
        "argv": [f"{torch_env}/bin/python", "-m", "ipykernel_launcher", "-f", "{connection_file}"],
        "env": {"PYTHONPATH": str(site), "LD_LIBRARY_PATH": "${OLD}"},
    }
    kernel = write(tmp_path / "kernels/own/kernel.json", json.dumps(spec))
    env = {"JUPYTER_PATH": tmp_path, "HOME": tmp_path} | ({"OLD": old} if is_hostile else {})
    answer = real.run_python(jupyter, ASK_KERNEL, env).stdout
    result = report.check(kernel, *real.HEALTHY_HOST, env=env)
    assert ("libnvJitLink" if is_hostile else "works") in answer
    assert result.codes == (["error symbol-missing"] if is_hostile else [])
    assert not is_hostile or "works from this shell" in result.said


def test_activation_gives_the_variables_that_conda_gives(tmp_path):
    conda = packages.conda_environment("conda", "conda", "python=3.12") / "bin/conda"
    prefix = packages.conda_environment("conda-python", "python=3.12")
    (site,) = packages.venv("ctranslate2-4.9", "3.12", "ctranslate2==4.9.4").glob("lib/*/site-*")
    cublas = real.libraries_of("nvidia-cublas-cu12==12.4.5.8")
    script = f'export LD_LIBRARY_PATH="{cublas}${{LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}}"\n'
    write(prefix / "etc/conda/activate.d/cublas.sh", script)
    env = {"PYTHONPATH": site, "PATH": "/usr/bin:/bin", "HOME": tmp_path}
    code = "import ctranslate2, ctypes; ctypes.CDLL('libcublas.so.12')"
    assert "libcublas.so.12: cannot open" in real.run_python(prefix, code, env).stderr
    assert real.run(conda, "run", "-p", prefix, "python", "-c", code, env=env).returncode == 0
    result = report.check(prefix, *real.HEALTHY_HOST, env=env)
    assert result.codes == ["error library-missing"] and "works once" in result.said


def test_ollama_is_judged_by_its_back_end():
    program = packages.conda_environment("ollama", "ollama=0.12.1=cuda_129*") / "bin/ollama"
    result = report.check(program, *real.HEALTHY_HOST)
    assert result.codes == [] and result["verdict"] == "ok"
    folder = program.parent.parent / "lib/ollama"  # which Ollama puts on its runner's path
    listing = real.run("ldd", folder / "libggml-cuda.so", env={"LD_LIBRARY_PATH": folder}).stdout
    assert result.library("libcublas.so.12")["path"] in {
        str(Path(word).resolve()) for word in listing.split()
    }
    assert report.check(program, "--driver=470", "--gpu=8.6").codes == ["error driver-too-old"]


@pytest.mark.parametrize("is_hostile", [False, True])
def test_run_sees_what_pytorch_loads(torch_env, tmp_path, is_hostile):
    old = real.libraries_of("nvidia-cudnn-cu12==9.0.0.312")
    file = tmp_path / "report.json"
    code = "import torch; torch.backends.cudnn.version()"
    words = ["run", "--json", "-o", file, *real.HEALTHY_HOST, torch_env / "bin/python", "-c", code]
    env = {"LD_LIBRARY_PATH": str(old)} if is_hostile else {}
    ran = subprocess.run([report.CUDAWHY, *words], env=env, capture_output=True)
    result = report.Report.of(file.read_text())
    assert (ran.returncode, result["differences"]) == (int(is_hostile), [])
    assert result.codes == (["error cudnn-mixed"] if is_hostile else [])
