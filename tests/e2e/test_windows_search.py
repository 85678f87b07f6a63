"""Where Windows finds a program's DLLs, and what it reports when it does not."""

import pytest

from support import windows
from support.pe import X86, Pe, program
from support.windows import GPU, SYSTEM

RUNTIME = "cudart64_12.dll"


def test_the_standard_order(pc):
    app = pc.app(RUNTIME)
    places = [
        (r"C:\app", "app-dir"),
        (SYSTEM, "default"),
        (r"C:\Windows\System", "default"),
        (r"C:\Windows", "default"),
        ("C:", "cwd"),
        (r"C:\first", "env"),
        (r"C:\second", "env"),
    ]
    for folder, _ in places:
        pc.install(folder, windows.cudart("12.4"))
    for folder, step in places:
        found = pc.check(app, PATH=r"C:\first;C:\second").library(RUNTIME)
        assert (found["path"], found["found_by"]) == (rf"{folder}\{RUNTIME}", step)
        pc.remove(found["path"])
    assert pc.check(app, PATH=r"C:\first;C:\second").codes == ["error library-missing"]


def test_case_plays_no_part(pc):
    pc.app("CUDART64_12.DLL", "cudart64_12.dll")
    pc.write(r"C:\Tools\Bin\CudaRT64_12.Dll", windows.cudart("12.4")[RUNTIME])
    result = pc.check(r"c:\APP\Run.EXE", GPU, Path=r"c:\tools\BIN")
    (runtime,) = (item for item in result["libraries"] if item["component"] == "cudart")
    assert (runtime["path"], result["verdict"]) == (r"C:\Tools\Bin\CudaRT64_12.Dll", "ok")


@pytest.mark.parametrize(
    "entry", ["C:\\a b\\", "C:/a b", r"\a b", "a b", r"C:\x\..\a b", r";;C:\a b;"]
)
def test_spellings_of_a_folder_on_path(pc, entry):
    pc.install(r"C:\a b", windows.cudart("12.4"))
    found = pc.check(pc.app(RUNTIME), PATH=entry).library(RUNTIME)
    assert found["path"] == rf"C:\a b\{RUNTIME}"


@pytest.mark.parametrize("word", ["run", "RUN.exe", "C:/app/run.exe", r"app\run.exe", r"C:\app"])
def test_spellings_of_the_target(pc, word):
    app = pc.app()
    assert [p["program"].lower() for p in pc.check(word, PATH=r"C:\app")["processes"]] == [
        app.lower()
    ]


def test_a_dlls_own_folder_is_not_searched_for_its_needs(pc):
    pc.install(r"C:\dlls", windows.cudart("12.4"), {"engine.dll": Pe([RUNTIME])})
    pc.install(r"C:\app", windows.cudart("12.1"))
    assert pc.check(pc.app("engine.dll"), PATH=r"C:\dlls").library(RUNTIME)["version"] == "12.1"


def test_windows_own_dlls_need_not_be_in_the_tree(pc):
    app = pc.app("KERNEL32.dll", "user32.dll", "api-ms-win-crt-heap-l1-1-0.dll")
    pc.write(r"C:\app\user32.dll", "a known DLL is never taken from here")
    result = pc.check(app, GPU)
    assert (result["verdict"], result.library("user32.dll")["status"]) == ("ok", "assumed")


def test_a_missing_dll_is_traced_through_those_that_are_there(pc):
    pc.install(r"C:\app", {"engine.dll": Pe(["helper.dll"]), "helper.dll": Pe([RUNTIME])})
    folder = pc.toolkit("12.4")
    result = pc.check(pc.app("engine.dll"), GPU)
    assert result.first["message"].endswith(f"needs `{RUNTIME}`, which is not found")
    assert r"`C:\app\helper.dll` needs" in result.said and "0xc0000135" in result.said
    assert result.fix["proven"] and result.fix["env"] == {"PATH": folder}
    assert pc.check(pc.app("engine.dll"), GPU, PATH=folder)["findings"] == []


def test_another_release_cannot_stand_in(pc):
    result = pc.check(pc.app(RUNTIME), GPU, PATH=pc.toolkit("11.8"))
    assert "`cudart64_110.dll`; another release cannot stand in" in result.said
    assert not any(fix["proven"] for fix in result.first["fixes"])


def test_error_127(pc):
    app = pc.app(("cublas64_12.dll", ["cublasNew"]))
    pc.install(r"C:\old", windows.stamped("cublas64_12.dll", "12.1.0"))
    pc.install(r"C:\new", windows.stamped("cublas64_12.dll", "12.4.5", exports={"cublasNew": b"1"}))
    result = pc.check(app, GPU, PATH=r"C:\old;C:\new")
    assert result.codes == ["error symbol-missing"]
    assert "`cublasNew`" in result.said and "error 127" in result.said
    assert result.fix["proven"] and pc.check(app, GPU, **result.fix["env"])["findings"] == []


@pytest.mark.parametrize(("ordinal", "codes"), [(1, []), (9, ["error symbol-missing"])])
def test_an_import_by_number(pc, ordinal, codes):
    pc.write(r"C:\app\engine.dll", Pe())
    assert pc.check(pc.app(("engine.dll", [ordinal])), GPU).codes == codes


def test_a_32_bit_dll_is_passed_over(pc):
    pc.write(r"C:\x86\zlibwapi.dll", Pe(machine=X86))
    pc.write(r"C:\x64\zlibwapi.dll", Pe())
    app = pc.app("zlibwapi.dll")
    result = pc.check(app, GPU, PATH=r"C:\x86")
    assert result.codes == ["error wrong-platform"] and "0xc000007b" in result.said
    assert pc.check(app, GPU, PATH=r"C:\x86;C:\x64")["findings"] == []


def test_a_file_that_is_no_dll_ends_the_search(pc):
    pc.write(rf"C:\app\{RUNTIME}", "<html>404</html>")
    result = pc.check(pc.app(RUNTIME), GPU, PATH=pc.toolkit("12.4"))
    assert result.codes == ["error library-missing"] and "ELF" not in result.said
    assert result.fix["proven"] and result.commands == rf"ren C:\app\{RUNTIME} {RUNTIME}.off"


@pytest.mark.parametrize(
    ("name", "codes"), [("cublas64_12.dll", ["error library-missing"]), ("plugin.dll", [])]
)
def test_only_nvidias_delayed_loads_are_needed(pc, name, codes):
    result = pc.check(pc.app(delayed=[name]), GPU)
    assert result.codes == codes and "does not start" not in str(result["findings"])
    assert result.library(name)["when"] == ("use" if codes else "optional")


@pytest.mark.parametrize("folder", [r"D:\cuda\bin", r"\\server\share\bin"])
def test_a_drive_that_is_not_shown_may_have_it(pc, folder):
    result = pc.check(pc.app(RUNTIME), GPU, PATH=folder)
    assert (result.codes, result.library(RUNTIME)["status"]) == ([], "unknown")
    assert result["verdict"] == "unknown" and folder in result.unchecked


def test_a_drive_that_is_not_shown_does_not_matter_after_the_hit(pc):
    result = pc.check(pc.app(RUNTIME), GPU, PATH=rf"{pc.toolkit('12.4')};D:\bin")
    assert (result["verdict"], result.unchecked) == ("ok", "")


def test_a_drive_that_is_not_shown_may_have_an_earlier_copy(pc):
    result = pc.check(pc.app(RUNTIME), GPU, PATH=rf"D:\bin;{pc.toolkit('12.4')}")
    assert result.codes == [] and r"D:\bin" in result.unchecked


def test_a_target_on_another_drive_is_refused(pc):
    result = pc.check(r"D:\app\run.exe")
    assert result.status == 2 and r"`D:\app\run.exe`" in result["error"]
    assert "drive" in result["error"]


def test_redirection_is_unchecked(pc):
    app = pc.app()
    assert pc.check(app, GPU).unchecked == ""
    pc.write(f"{app}.local")
    assert "redirect" in pc.check(app, GPU).unchecked


def test_an_applications_folder_supplies_its_own_dlls(pc):
    pc.write(r"C:\Game\bin\game.exe", program(RUNTIME))
    pc.install(r"C:\Game\lib", windows.cudart("12.4"))
    result = pc.check(r"C:\Game", GPU)
    assert (result.codes, result.library(RUNTIME)["status"]) == ([], "assumed")
    text = pc.details(r"C:\Game", GPU)
    assert r"  bin\game.exe" in text and "beside the program" not in text


def test_a_batch_file_is_not_followed(pc):
    result = pc.check(pc.write(r"C:\app\start.bat", "@run.exe\r\n"))
    assert result.status == 3 and "cudawhy run" not in result.unchecked


def test_a_drive_may_have_a_folder_named_lib(pc):
    pc.write(r"C:\lib\notes.txt")
    assert pc.check(pc.app(), GPU).get("verdict") == "ok"


def test_a_32_bit_program_is_refused(pc):
    result = pc.check(pc.write(r"C:\app\old.exe", program(machine=X86)))
    assert result.status == 2 and "32-bit" in result["error"]


def test_short_names_and_final_dots(pc):
    app, folder = pc.app("cudart64_12.dll"), pc.toolkit("12.4")
    assert pc.check(app, GPU, PATH=f"{folder}.")["verdict"] == "ok"
    result = pc.check(app, GPU, PATH=r"C:\PROGRA~1\NVIDIA~2\CUDA\v12.4\bin")
    assert (result.status, result.codes) == (3, []) and "long name" in result.unchecked
