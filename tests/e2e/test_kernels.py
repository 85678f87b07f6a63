"""Jupyter kernels, and conda environments that work only when activated."""

import json

import pytest

from support import frameworks, vendor

KERNEL = "/conda/share/jupyter/kernels/python3"


@pytest.fixture
def conda(workstation):
    """Its torch needs /extra on LD_LIBRARY_PATH."""
    frameworks.torch(workstation, workstation.python("/conda"), wheels=False)
    workstation.write("/conda/conda-meta/history")
    workstation.install("/conda/extra", vendor.cudart("12.4"))
    workstation.install("/conda/extra", vendor.cudnn("9.1.0", "12.4"))
    workstation.write(f"{KERNEL}/kernel.json", json.dumps({"argv": ["python", "-m", "ipykernel"]}))
    return workstation


@pytest.mark.parametrize(
    ("file", "text"),
    [
        (
            "etc/conda/activate.d/a.sh",
            'export LD_LIBRARY_PATH="$CONDA_PREFIX/extra${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}"\n',
        ),
        (
            "etc/conda/activate.d/a.sh",
            "export LD_LIBRARY_PATH=$LD_LIBRARY_PATH:${CONDA_PREFIX}/extra # cuDNN\n",
        ),
        ("etc/conda/env_vars.d/a.json", '{"LD_LIBRARY_PATH": "/conda/extra"}'),
        ("conda-meta/state", '{"env_vars": {"LD_LIBRARY_PATH": "/conda/extra"}}'),
    ],
)
def test_it_works_in_the_terminal_and_not_in_the_notebook(conda, file, text):
    assert "activated" not in conda.check(KERNEL).said
    conda.write(f"/conda/{file}", text)
    result = conda.check(KERNEL)
    assert (
        result.codes == ["error library-missing"]
        and "Jupyter starts a kernel without" in result.said
    )
    assert conda.check("/conda").first["fixes"][0]["commands"] == ["conda activate /conda"]
    assert "activated" not in conda.check("/conda", CONDA_PREFIX="/conda").said


def test_a_kernels_own_variables(conda):
    spec = {"argv": ["/conda/bin/python"], "env": {"LD_LIBRARY_PATH": "${BASE}/extra:$UNSET"}}
    path = conda.write("/k/kernel.json", json.dumps(spec))
    assert conda.check(path, BASE="/conda")["verdict"] == "ok"
    assert conda.check(path)["verdict"] == "broken"


def test_a_bare_python_outside_a_prefix_is_a_guess(conda):
    path = conda.write("/k/kernel.json", '{"argv": ["python"]}')
    assert "server's own Python" in conda.check(path, PATH="/conda/bin").unchecked


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("", "line 1"),
        ('\ufeff{"argv": ["python"]}', "byte-order mark"),
        ("[]", "no command"),
        ('{"argv": ["/app/run"]}', "not a Python"),
    ],
)
def test_a_bad_kernel_is_named(conda, text, said):
    conda.app()
    error = conda.check(conda.write("/k/kernel.json", text))["error"]
    assert "/k/kernel.json" in error and said in error


def test_a_kernel_of_nb_conda_kernels_is_the_environment_that_it_activates(conda):
    conda.venv()
    conda.write("/conda/conda-meta/state", '{"env_vars": {"LD_LIBRARY_PATH": "/conda/extra"}}')
    runner = ["/venv/bin/python", "-m", "nb_conda_kernels.runner", "/base", "/conda"]
    path = conda.write("/k/kernel.json", json.dumps({"argv": [*runner, "/conda/bin/python"]}))
    assert conda.check(path)["verdict"] == "ok"


@pytest.mark.parametrize(("flags", "verdict"), [([], "broken"), (["-E"], "unknown")])
def test_a_kernels_flags_count(conda, flags, verdict):
    conda.venv()
    spec = {"argv": ["/venv/bin/python", *flags, "-m", "ipykernel", "-E"]}
    path = conda.write("/k/kernel.json", json.dumps(spec))
    assert conda.check(path, PYTHONPATH="/conda/lib/python3.11/site-packages")["verdict"] == verdict


def test_variables_on_a_scripts_first_line_count(conda):
    path = conda.write("/s", "#!/usr/bin/env -S LD_LIBRARY_PATH=/conda/extra /conda/bin/python\n")
    assert conda.check(path)["verdict"] == "ok"
