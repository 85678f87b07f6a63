"""Fixes are tried on a copy of the world, ranked, and spelled for the user's shell."""

import subprocess

import pytest

from support import frameworks, live, report, vendor
from support.elf import RETURN, Elf, Import, program
from support.machine import LIB, write

SHELLS = {"/bin/bash": "sh", "/bin/dash": "sh", "/usr/bin/fish": "fish", "/usr/bin/tcsh": "csh"}
ODD_NAMES = ["a b", "it's", 'q"q', "$HOME", "`id`$(id)", "a\\b", "hi!!", "%s*", "\u00e9", "a\nb"]


def user_of(machine, *names):
    return machine.write("/app/run", program(needed=list(names), sections=vendor.fatbin("sm_80")))


@pytest.fixture
def trap(workstation):
    """An old cuDNN for the path, and a toolkit that has a good one and an old nvJitLink."""
    site = workstation.venv()
    frameworks.torch(workstation, site)
    wheel, name = f"{site}/nvidia/cudnn/lib", "libnvJitLink.so.12"
    sparse = Elf("libcusparse.so.12", [name], runpath="$ORIGIN", imports=[Import("link_12_4")])
    workstation.install(wheel, sparse)
    workstation.install(wheel, Elf(name, exports={"link_12_4": RETURN}))
    needed = ["libcudart.so.12", "libcudnn.so.9", sparse.soname]
    rpath = f"{wheel}:{site}/nvidia/cuda_runtime/lib"
    workstation.install(f"{site}/torch/lib", Elf("libtorch_global_deps.so", needed, rpath))
    workstation.install("/opt/cudnn/lib", vendor.cudnn("9.0.0", "12.4"))
    workstation.install("/usr/local/cuda-12.1/lib64", vendor.cudnn("9.1.0", "12.1"))
    workstation.install("/usr/local/cuda-12.1/lib64", Elf(name))
    return workstation


def test_the_tempting_toolkit_fails_its_proof(trap):
    toolkit = "/usr/local/cuda-12.1/lib64"
    assert trap.check("/venv", LD_LIBRARY_PATH=toolkit).codes == ["error symbol-missing"]
    result = trap.check("/venv", LD_LIBRARY_PATH="/opt/cudnn/lib")
    assert (result.fix["commands"], result.fix["proven"]) == (["unset LD_LIBRARY_PATH"], True)
    assert toolkit in str(result["unused"]) and toolkit not in str(result.first["fixes"])


def test_an_entry_that_something_else_needs_is_not_dropped(trap):
    trap.install("/opt/cudnn/lib", Elf("libother.so"))
    trap.python(needed=["libother.so"])
    result = trap.check("/venv", LD_LIBRARY_PATH="/opt/cudnn/lib")
    assert "unset" not in result.commands
    assert trap.check("/venv", **result.fix["env"])["verdict"] == "ok"


def test_a_good_folder_is_moved_and_not_repeated(workstation):
    workstation.install("/old", Elf("libother.so"))
    needed = ["libcudart.so.12", "libother.so"]
    app = workstation.write("/app", program(needed=needed, imports=[Import("new", needed[0], "V")]))
    for folder, name in (("/old", "U"), ("/new", "V")):
        runtime = vendor.cudart("12.4" if name == "V" else "12.1")
        runtime.version, runtime.exports = name, runtime.exports | {"new": RETURN}
        workstation.install(folder, runtime)
    fix = workstation.check(app, LD_LIBRARY_PATH="/old:/new").fix
    assert (fix["env"], fix["proven"]) == ({"LD_LIBRARY_PATH": "/new:/old"}, True)


def test_a_route_without_root_comes_before_ldconfig(workstation):
    workstation.ldconfig("/opt/x/lib")
    workstation.install("/opt/x/lib", vendor.cudart("12.4"))
    first, second = workstation.check(user_of(workstation, "libcudart.so.12")).first["fixes"][:2]
    assert (first["env"], first["needs_root"]) == ({"LD_LIBRARY_PATH": "/opt/x/lib"}, False)
    assert (second["commands"], second["proven"], second["needs_root"]) == (
        ["sudo ldconfig"],
        True,
        True,
    )
    workstation.ldconfig("/opt/x/lib")
    assert workstation.check("/app/run")["verdict"] == "ok"


def test_no_link_is_advised_to_another_major(workstation):
    workstation.install(LIB, vendor.cudart("11.8"), "11.8.89")
    result = workstation.check(user_of(workstation, "libcudart.so.12"), HOME="/home")
    assert "ln " not in result.commands and not any(fix["proven"] for fix in result.first["fixes"])


def test_several_faults_get_one_plan(workstation):
    workstation.write("/stubs/libcuda.so.1", vendor.stub())
    workstation.install("/usr/local/cuda/lib64", Elf("libcufft.so.11"))
    app = workstation.app(needed=["libcufft.so.11"])
    env = {"LD_LIBRARY_PATH": "/stubs", "CUDA_VISIBLE_DEVICES": ""}
    result = workstation.check(app, **env)
    assert len(result.codes) >= 2
    plans = [finding["fixes"][0] for finding in result["findings"]]
    assert all(plan == result.fix for plan in plans) and result.fix["plan"] and result.fix["proven"]
    assert result.fix["env"] == {
        "LD_LIBRARY_PATH": "/usr/local/cuda/lib64",
        "CUDA_VISIBLE_DEVICES": None,
    }
    assert workstation.text(app, **env).count("unset CUDA_VISIBLE_DEVICES\n") == 1


def test_a_fix_for_one_framework_may_not_break_another(workstation):
    site = workstation.venv()
    frameworks.torch(workstation, site)
    frameworks.ctranslate2(workstation, site)
    workstation.install("/usr/local/cuda/lib64", vendor.cudnn("9.0.0", "12.4"))
    workstation.install("/usr/local/cuda/lib64", Elf("libcublas.so.12"))
    result = workstation.check("/venv")
    assert result.codes == ["error library-missing"]
    for fix in result.first["fixes"]:
        after = workstation.check("/venv", **fix["env"])
        assert not fix["proven"] or after["processes"][0]["verdict"] == "ok"
    assert {"LD_LIBRARY_PATH": "/usr/local/cuda/lib64"} not in [
        f["env"] for f in result.first["fixes"]
    ]


def test_how_to_make_it_last(trap):
    trap.write(
        "/k/kernel.json",
        '{"argv": ["/venv/bin/python"], "env": {"LD_LIBRARY_PATH": "/opt/cudnn/lib"}}',
    )
    fix = trap.check("/k/kernel.json").fix
    assert fix["proven"] and fix["commands"] == [] and "/k/kernel.json" in fix["lasting"]
    first, second = trap.check("/venv", LD_LIBRARY_PATH="/opt/cudnn/lib", SHELL="/bin/zsh").first[
        "fixes"
    ]
    assert "~/.zshrc" in first["lasting"] and "/venv/bin/activate" in second["lasting"]


def test_no_fixes_leaves_them_out(trap):
    assert trap.check("/venv", "--no-fixes", LD_LIBRARY_PATH="/opt/cudnn/lib").first["fixes"] == []


@pytest.mark.parametrize("shell", SHELLS)
@pytest.mark.parametrize("name", ODD_NAMES)
def test_the_printed_commands_mend_a_real_program(tmp_path, shell, name):
    """Its link is missing, and its folder has an odd name and is on no path."""
    home = tmp_path / name
    write(home / "cuda/lib/libcudart.so.7.5.18", vendor.cudart("7.5"))
    app = live.program(tmp_path / "app", 'puts("ran");', needs="libcudart.so.7.5")
    env = {"HOME": home, "CUDA_HOME": home / "cuda", "SHELL": shell, "PATH": "/usr/bin:/bin"}
    words = ["check", app, "--driver=390", "--gpu=K80"]
    fix = report.Report(*words, env=env).fix
    assert fix["proven"] and fix["shell"] == SHELLS[shell]
    text = report.run(*words, env=env).stdout
    if "mkdir" not in text:  # this locale cannot print the name, and csh has no escapes
        assert SHELLS[shell] == "csh" and name in ("a\nb", "\u00e9")
        return
    printed = text[text.index("  mkdir") : text.index("  Then restart")]
    for script in ("\n".join(fix["commands"]) + "\n", printed):
        file = write(tmp_path / "script", f"{script}{app}\n")
        ran = subprocess.run(
            [shell, file], env={"PATH": env["PATH"], "HOME": tmp_path}, capture_output=True
        )
        assert ran.stdout == b"ran\n", ran.stderr
