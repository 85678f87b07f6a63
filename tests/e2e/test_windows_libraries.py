"""The driver, the toolkit, cuDNN and the Visual C++ runtime on Windows."""

import pytest

from support import windows
from support import windows_frameworks as frameworks
from support.pe import Pe
from support.windows import GPU, SYSTEM, TOOLKITS

CUDNN = r"C:\Program Files\NVIDIA\CUDNN\v9.1\bin"
DRIVER = rf"{SYSTEM}\nvcuda.dll"


@pytest.mark.parametrize("says_cuda", [True, False])
@pytest.mark.parametrize("version", windows.DRIVERS)
def test_the_driver_is_read_from_nvcuda(pc, version, says_cuda):
    pc.write(DRIVER, windows.nvcuda(version, says_cuda))
    host = pc.check(pc.app(cuda="9.0"))["host"]
    assert (host["kind"], host["driver"]["version"]) == ("windows", version)
    # No table gives Windows' drivers for CUDA 13.
    is_known = says_cuda or version != "581.15"
    assert host["driver"]["cuda"] == (windows.DRIVERS[version] if is_known else None)


def test_a_driver_that_is_too_old_gets_windows_own_number(pc):
    pc.system("456.71")
    result = pc.check(pc.app(cuda="12.0"), GPU)
    assert result.codes == ["error driver-too-old"] and "527.41 or newer" in result.said
    assert "forward" not in result.said
    assert pc.check(pc.app(cuda="11.8"), GPU).codes == []


def test_no_driver(pc):
    pc.remove(DRIVER)
    result = pc.check(pc.app(), GPU)
    assert result.codes == ["error driver-missing"] and result.fix["then"] == "reboot"
    assert pc.check(pc.app(), GPU, "--driver=551.61")["verdict"] == "ok"


def test_a_driver_without_a_version_is_not_judged(pc):
    pc.write(DRIVER, Pe(own_name="nvcuda.dll"))
    result = pc.check(pc.app(), GPU)
    assert (result.codes, result["verdict"]) == ([], "unknown")


def test_a_damaged_driver(pc):
    pc.write(DRIVER, bytes(windows.nvcuda("551.61"))[:300])
    result = pc.check(pc.app(), GPU)
    assert result.codes == ["error driver-missing"] and "reinstall" in result.fix["summary"]


def test_a_stray_driver_beside_a_program_that_imports_it(pc):
    app = pc.app("nvcuda.dll", cuda="11.0")
    pc.write(r"C:\app\nvcuda.dll", windows.nvcuda("551.61"))
    assert pc.check(app, GPU).codes == []
    pc.write(r"C:\app\nvcuda.dll", windows.nvcuda("456.71"))
    result = pc.check(app, GPU)
    assert result.codes == ["error driver-kernel-mismatch"] and result.fix["proven"]
    assert result.fix["commands"] == [r"ren C:\app\nvcuda.dll nvcuda.dll.off"]


def test_the_runtime_takes_the_driver_from_system32_alone(pc):
    pc.write(r"C:\app\nvcuda.dll", windows.nvcuda("456.71"))
    result = pc.check(pc.app(), GPU, PATH=r"C:\app")
    assert (result["findings"], result.library("nvcuda.dll")["path"]) == ([], DRIVER)
    pc.remove(DRIVER)
    result = pc.check(pc.app(), GPU, PATH=r"C:\app")
    assert result.fix["summary"] == "install NVIDIA's driver" and "Python" not in result.said


def test_without_a_target_the_machine_is_judged_by_cuda_path(pc):
    pc.toolkit("12.4")
    pc.toolkit("13.0")
    assert pc.check(None, GPU, CUDA_PATH=rf"{TOOLKITS}\v12.4")["verdict"] == "ok"
    result = pc.check(None, GPU, CUDA_PATH=rf"{TOOLKITS}\v13.0")
    assert result.codes == ["error driver-too-old"]


def test_cuda_13s_bin_on_path_is_not_enough(pc):
    pc.system("581.15")
    folder = pc.toolkit("13.0")
    app = pc.app("cudart64_13.dll", cuda="13.0")
    result = pc.check(app, GPU, PATH=rf"{TOOLKITS}\v13.0\bin", CUDA_PATH=rf"{TOOLKITS}\v13.0")
    assert result.fix["proven"] and result.commands == f'set "PATH={folder};%PATH%"'
    assert pc.check(app, GPU, PATH=folder)["findings"] == []


@pytest.mark.parametrize("last", ["", r"\x64"])
def test_of_cudnns_installer_the_folder_for_the_programs_cuda_is_chosen(pc, last):
    for cuda in ("11.8", "12.4", "13.0"):
        pc.install(rf"{CUDNN}\{cuda}{last}", windows.cudnn("9.1.0", cuda))
    result = pc.check(pc.app("cudnn64_9.dll"), GPU, PATH=CUDNN)
    assert result.codes == ["error library-missing"] and result.fix["proven"]
    offered = [fix["env"]["PATH"] for fix in result.first["fixes"] if fix["proven"]]
    assert offered == [rf"{CUDNN}\12.4{last};{CUDNN}"]


def test_cudnn_does_not_look_for_its_parts_beside_itself(pc):
    app = pc.app("cudnn64_9.dll")
    folder = pc.install(r"C:\cudnn\bin", windows.cudnn("9.1.0", "12.4"))
    assert pc.check(app, GPU, PATH=folder)["findings"] == []
    parts = {name: file for name, file in windows.cudnn("9.0.0", "12.4").items() if "n_" in name}
    pc.install(r"C:\old", parts)
    result = pc.check(app, GPU, PATH=rf"C:\old;{folder}")
    assert result.codes == ["error cudnn-mixed"] and result.fix["proven"]


def test_cudnn_with_a_part_lost(pc):
    pc.install(r"C:\app", windows.cudnn("8.9.5", "12.4"))
    pc.remove(r"C:\app\cudnn_cnn_infer64_8.dll")
    result = pc.check(pc.app("cudnn64_8.dll"), GPU)
    assert result.first["message"].endswith("needs `cudnn_cnn_infer64_8.dll`, which is not found")
    assert "reinstall cuDNN 8.9.5" in result.said


def test_a_part_of_cudnn_is_missed_where_no_front_is_asked_for(pc):
    frameworks.extension(pc, pc.python(), "cudnn_ops64_9.dll")
    result = pc.check(r"C:\Python", GPU)
    assert "`cudnn_ops64_9.dll`" in result.first["message"]
    assert "nvidia-cudnn-cu12==9." in result.commands


def test_zlibwapi(pc):
    files = windows.cudnn("8.6.0", "11.8")
    files["cudnn_cnn_infer64_8.dll"].needed.append("zlibwapi.dll")
    pc.install(r"C:\app", files)
    app = pc.app("cudnn64_8.dll", cuda="11.8")
    result = pc.check(app, GPU)
    assert (
        result.first["message"].endswith("needs `zlibwapi.dll`, which is not found")
        and "8.9.5" in result.said
    )
    assert "error 126, and names only `cudnn_cnn_infer64_8.dll`" in result.said
    pc.write(r"C:\zlib\zlibwapi.dll", Pe())
    assert pc.check(app, GPU, PATH=r"C:\zlib")["findings"] == []


def test_the_visual_cpp_runtime_is_missing(pc):
    names = ["MSVCP140.dll", "VCRUNTIME140_1.dll"]
    result = pc.check(pc.app(*names), GPU)
    assert result.codes == ["error library-missing"] and "Redistributable" in result.fix["summary"]
    assert "Fix, as administrator" in " ".join(pc.text(pc.app(*names), GPU).split())
    pc.install(SYSTEM, {name.lower(): Pe() for name in names})
    assert pc.check(pc.app(*names), GPU)["findings"] == []


def visual_cpp(release):
    exports = dict.fromkeys(["_Mtx_lock", "_Mtx_init_in_situ"], b"\xc3")
    return {"msvcp140.dll": Pe(version=f"{release}.1.0", exports=exports)}


@pytest.mark.parametrize(
    ("toolset", "imports", "runtime", "codes"),
    [
        (40, ["_Mtx_lock"], "14.29", ["warning libc-too-old"]),
        (40, ["_Mtx_lock"], "14.40", []),
        (39, ["_Mtx_lock"], "14.29", []),
        (40, ["_Mtx_lock", "_Mtx_init_in_situ"], "14.29", []),
        (40, ["anything"], "14.29", []),
        (29, ["_Newer"], "14.29", ["error libc-too-old"]),
    ],
)
def test_a_visual_cpp_runtime_that_is_too_old(pc, toolset, imports, runtime, codes):
    pc.install(SYSTEM, visual_cpp(runtime))
    result = pc.check(pc.app(("msvcp140.dll", imports), linker=(14, toolset)), GPU)
    assert result.codes == codes
    assert not codes or [fix["commands"][0][:6] for fix in result.first["fixes"]] == ["winget"]


def test_an_old_visual_cpp_runtime_hides_the_systems(pc):
    pc.install(SYSTEM, visual_cpp("14.42"))
    pc.install(r"C:\app", visual_cpp("14.29"))
    result = pc.check(pc.app(("msvcp140.dll", ["_Mtx_lock"]), linker=(14, 40)), GPU)
    assert result.fix["proven"] and result.commands == r"ren C:\app\msvcp140.dll msvcp140.dll.off"
