"""Which folders a Python on Windows searches for packages and for DLLs."""

import pytest

from support import windows
from support.pe import X86, Pe, program
from support.windows import GPU, SYSTEM
from support.windows_frameworks import extension

PYTHON = r"C:\Python"
RUNTIME = "cudart64_12.dll"


def test_up_to_3_7_path_is_searched(pc):
    extension(pc, pc.python(version="3.7"))
    folder = pc.toolkit("12.4")
    assert pc.check(PYTHON, GPU, PATH=folder)["findings"] == []
    result = pc.check(PYTHON, GPU)
    assert result.fix["proven"] and result.fix["env"] == {"PATH": folder}
    assert "3.8" not in result.said


def test_from_3_8_path_is_not_searched(pc):
    extension(pc, pc.python(version="3.8"))
    folder = pc.toolkit("12.4")
    result = pc.check(PYTHON, GPU, PATH=folder)
    assert result.codes == ["error library-missing"] and "does not search PATH" in result.said
    assert result.fix["proven"] and f"`{folder}` to `os.add_dll_directory()`" in result.said
    assert f'\n  os.add_dll_directory(r"{folder}")' in pc.text(PYTHON, GPU, PATH=folder)
    assert "PATH" not in result.commands


def test_the_order_from_3_8(pc):
    package = extension(pc, pc.python())
    folders = [package, PYTHON, SYSTEM]
    for folder in [*folders, r"C:\Windows", "C:"]:
        pc.install(folder, windows.cudart("12.4"))
    for folder in folders:
        assert pc.check(PYTHON).library(RUNTIME)["path"] == rf"{folder}\{RUNTIME}"
        pc.remove(rf"{folder}\{RUNTIME}")
    assert pc.check(PYTHON).library(RUNTIME)["status"] == "missing"


def test_up_to_3_7_the_modules_folder_replaces_pythons(pc):
    package = extension(pc, pc.python(version="3.7"))
    pc.install(PYTHON, windows.cudart("12.4"))
    assert pc.check(PYTHON).library(RUNTIME)["status"] == "missing"
    pc.install(package, windows.cudart("12.4"))
    assert pc.check(PYTHON).library(RUNTIME)["status"] == "found"


def test_error_126_names_the_module_and_not_the_missing_dll(pc):
    package = extension(pc, pc.python())
    pc.install(package, windows.stamped(RUNTIME, "12.4.89", needed=["cublas64_12.dll"]))
    result = pc.check(PYTHON, GPU)
    assert result.first["message"].endswith("needs `cublas64_12.dll`, which is not found")
    assert "error 126, and names only `_C.pyd`" in result.said


@pytest.mark.parametrize(
    ("content", "code"), [(Pe(machine=X86), "wrong-platform"), ("text", "library-missing")]
)
def test_error_193(pc, content, code):
    extension(pc, pc.python())
    pc.write(rf"{PYTHON}\{RUNTIME}", content)
    result = pc.check(PYTHON, GPU)
    assert result.codes == [f"error {code}"] and "error 193" in result.said


def test_conda_adds_its_own_folders_without_being_activated(pc):
    extension(pc, pc.conda())
    folder = pc.toolkit("12.4")
    assert pc.check(r"C:\conda", GPU, PATH=folder).codes == ["error library-missing"]
    pc.install(r"C:\conda\Library\bin", windows.cudart("12.4"))
    result = pc.check(r"C:\conda", GPU)
    assert (result["verdict"], result.library(RUNTIME)["found_by"]) == ("ok", "dll-dir")


def test_an_old_conda_build_searches_path_and_so_needs_activating(pc):
    extension(pc, pc.conda(version="3.8", is_old=True))
    folder = pc.install(r"C:\conda\Library\bin", windows.cudart("12.4"))
    assert pc.check(r"C:\conda", GPU, PATH=folder)["findings"] == []
    result = pc.check(r"C:\conda", GPU)
    assert result.fix["proven"] and result.fix["commands"] == [r"conda activate C:\conda"]


@pytest.mark.parametrize(("version", "status"), [("3.10", "found"), ("3.11", "missing")])
def test_condas_switch_for_path_ends_with_3_10(pc, version, status):
    extension(pc, pc.conda(version=version))
    env = {"PATH": pc.toolkit("12.4"), "CONDA_DLL_SEARCH_MODIFICATION_ENABLE": "1"}
    assert pc.check(r"C:\conda", **env).library(RUNTIME)["status"] == status


def test_two_added_folders_with_different_copies_are_unchecked(pc):
    extension(pc, pc.conda())
    pc.install(r"C:\conda\Library\bin", windows.cudart("12.4"))
    pc.install(r"C:\conda\bin", windows.cudart("12.4"))
    assert RUNTIME not in pc.check(r"C:\conda", GPU).unchecked
    pc.install(r"C:\conda\bin", windows.cudart("12.1"))
    assert RUNTIME in pc.check(r"C:\conda", GPU).unchecked


def test_a_fault_that_depends_on_the_order_of_added_folders_is_a_warning(pc):
    extension(pc, pc.conda(), (RUNTIME, ["cudaNew"]))
    pc.install(r"C:\conda\bin", windows.cudart("12.1"))
    assert pc.check(r"C:\conda", GPU).codes == ["error symbol-missing"]
    newer = windows.stamped(RUNTIME, "12.4.89", exports={"cudaNew": b"1"})
    pc.install(r"C:\conda\Library\bin", newer)
    result = pc.check(r"C:\conda", GPU)
    assert result.codes == ["warning symbol-missing"] and "Windows may take" in result.said


def test_a_venvs_launcher_starts_the_base_python(pc):
    pc.python()
    extension(pc, pc.venv(r"C:\venv", PYTHON))
    pc.install(r"C:\venv\Scripts", windows.cudart("12.4"))
    assert pc.check(r"C:\venv", GPU).codes == ["error library-missing"]
    pc.install(PYTHON, windows.cudart("12.4"))
    for target in (r"C:\venv", r"C:\venv\Scripts\python.exe", None):
        found = pc.check(target, PATH=r"C:\venv\Scripts").library(RUNTIME)
        assert found["path"] == rf"{PYTHON}\{RUNTIME}"


def test_a_venv_whose_base_is_gone(pc):
    pc.python()
    pc.venv(r"C:\v", r"C:\Python")
    pc.remove(r"C:\Python\python.exe")
    assert r"starts `C:\Python\python.exe`, which does not exist" in pc.check(r"C:\v")["error"]


@pytest.mark.parametrize(("shares", "count"), [("true", 1), ("false", 0)])
def test_a_venv_may_share_the_base_packages(pc, shares, count):
    extension(pc, pc.python())
    pc.venv(r"C:\venv", PYTHON)
    pc.write(r"C:\venv\pyvenv.cfg", f"home = {PYTHON}\r\ninclude-system-site-packages = {shares}")
    assert [p["id"] for p in pc.check(r"C:\venv")["processes"]].count("kernels") == count


def test_the_user_site_is_under_appdata(pc):
    pc.python()
    extension(pc, r"C:\Users\李\AppData\Roaming\Python\Python311\site-packages")
    assert pc.check(PYTHON, GPU).codes == []
    result = pc.check(PYTHON, GPU, APPDATA=r"C:\Users\李\AppData\Roaming")
    assert result.codes == ["error library-missing"] and "works without" not in result.said


@pytest.mark.parametrize(
    ("last_line", "is_seen"),
    [("import site", True), (r"Lib\site-packages", True), ("#import site", False)],
)
def test_an_embedded_python_lists_its_path_and_ignores_variables(pc, last_line, is_seen):
    folder = r"C:\ComfyUI\python_embeded"
    files = {"python.exe": program("python311.dll"), "python311.dll": Pe(), "python311.zip": ""}
    pc.install(folder, files, {"python311._pth": f"python311.zip\r\n.\r\n\r\n{last_line}\r\n"})
    extension(pc, rf"{folder}\Lib\site-packages")
    result = pc.check(folder, GPU, PYTHONPATH=rf"{folder}\Lib\site-packages")
    assert result.codes == ["error library-missing"] * is_seen


def test_a_module_for_another_python(pc):
    pc.install(extension(pc, pc.python(), "python39.dll"), windows.cudart("12.4"))
    assert "another release of Python" in pc.check(PYTHON, GPU).said


@pytest.mark.parametrize(
    ("path", "words"),
    [(r"C:\Windows\py.exe", "py -0p"), (r"C:\Users\a\WindowsApps\python.exe", "Microsoft Store")],
)
def test_what_only_starts_a_python_is_refused(pc, path, words):
    pc.write(r"C:\Windows\py.exe", program())
    assert words in pc.check(path)["error"]


def test_a_package_that_adds_folders_itself(pc):
    package = extension(pc, pc.python())
    toolkit = pc.toolkit("12.4").removesuffix(r"\bin")
    assert pc.check(r"C:\Python", GPU, CUDA_PATH=toolkit).codes == ["error library-missing"]
    pc.write(rf"{package}\driver.py", "os.add_dll_directory(os.environ['CUDA_PATH'] + '/bin')")
    result = pc.check(r"C:\Python", GPU, CUDA_PATH=toolkit)
    assert result["verdict"] == "ok" and "driver.py: it adds folders" in result.unchecked
    pc.write(rf"{package}\driver.py", "os.add_dll_directory(find_it())")
    assert pc.check(r"C:\Python", GPU, CUDA_PATH=toolkit).codes == ["warning library-missing"]
    pc.remove(rf"{toolkit}\bin\cudart64_12.dll")
    assert pc.check(r"C:\Python", GPU, CUDA_PATH=toolkit).codes == ["error library-missing"]
