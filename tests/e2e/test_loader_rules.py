"""Loader rules that the random trees do not reach, and the findings that failures become."""

import os
import subprocess

import pytest

from support import live, report, vendor
from support.elf import AARCH64, LOADER, RETURN, Elf, Import, program
from support.frameworks import torch
from support.machine import LIB


def compile_c(path, source, *flags):
    path.parent.mkdir(exist_ok=True)
    subprocess.run(["cc", "-xc", "-", "-o", path, *flags], input=source, text=True, check=True)
    return path


@pytest.mark.parametrize(
    ("flag", "use", "code"),
    [
        ("-Wl,-z,now", "if (argc > 9) newer();", "error symbol-missing"),
        ("-Wl,-z,lazy", "if (argc > 9) newer();", "warning symbol-missing"),
        ("-Wl,-z,lazy", "return counter;", "error symbol-missing"),
        ("-Wl,-z,now", "if (weak) weak();", None),
    ],
)
def test_a_missing_symbol_fails_when_the_real_loader_binds_it(tmp_path, flag, use, code):
    shared = ["-shared", "-fPIC", "-Wl,-soname,libx.so"]
    older = "void older(void) {}"
    compile_c(tmp_path / "new/libx.so", older + "int counter; void newer(void) {}", *shared)
    compile_c(tmp_path / "old/libx.so", older, *shared)
    source = "void older(void), newer(void), weak(void) __attribute__((weak)); extern int counter;"
    source += f"int main(int argc, char **argv) {{ older(); {use} }}"
    app = compile_c(tmp_path / "app", source, f"-L{tmp_path}/new", "-lx", flag)
    env = {"LD_LIBRARY_PATH": str(tmp_path / "old")}
    starts = subprocess.run([app], env=env, capture_output=True).returncode == 0
    assert starts == (code != "error symbol-missing")
    assert report.check(app, env=env).codes == ([code] if code else [])
    assert report.check(app, env={"LD_LIBRARY_PATH": tmp_path / "new"}).codes == []


def test_a_program_without_cuda_lists_its_libraries_and_is_not_judged():
    result = report.check("/bin/sh")
    assert (result["verdict"], result.status) == ("unknown", 3)
    assert result.library("libc.so.6")["path"] == os.path.realpath(f"{LIB}/libc.so.6")


@pytest.mark.parametrize(
    ("defined", "codes"), [("GLIBC_2.17", ["error libc-too-old"]), ("GLIBC_2.34", [])]
)
def test_glibc_too_old(workstation, defined, codes):
    workstation.install(LIB, Elf("libc.so.6", exports={"puts": RETURN}, version=defined))
    app = workstation.app(needed=["libc.so.6"], imports=[Import("puts", "libc.so.6", "GLIBC_2.34")])
    assert workstation.check(app).codes == codes


def test_an_older_library_first_names_the_symbol_and_the_way_out(workstation):
    name, symbol = "libnvJitLink.so.12", "__nvJitLinkComplete_12_4"
    for folder, minor in (("/old", 1), ("/app/lib", 4)):
        exports = {f"__nvJitLinkComplete_12_{minor}": RETURN}
        banner = f"release 12.{minor}, V12.{minor}.99\0".encode()
        workstation.install(folder, Elf(name, exports=exports, version=name, rodata=banner))
    app = workstation.app(
        needed=[name], runpath="$ORIGIN/lib", imports=[Import(symbol, name, name)]
    )
    result = workstation.check(app, LD_LIBRARY_PATH="/other:/old")
    assert result.codes == ["error symbol-missing"]
    assert symbol in result.said and "nvJitLink 12.1.99" in result.said
    assert result.first["fixes"][0]["env"] == {"LD_LIBRARY_PATH": "/other"}
    assert workstation.check(app, LD_LIBRARY_PATH="/other").codes == []


def test_a_copy_that_ldconfig_has_not_seen(workstation):
    workstation.ldconfig("/opt/cuda/lib64")
    workstation.install("/opt/cuda/lib64", vendor.cudart("12.2"), "12.2.140")
    app = workstation.write("/app", program(needed=["libcudart.so.12"]))
    result = workstation.check(app)
    assert result.codes == ["error library-missing"] and "ldconfig has not been run" in result.said
    workstation.ldconfig("/opt/cuda/lib64")
    assert workstation.check(app).library("libcudart.so.12")["found_by"] == "cache"


@pytest.mark.parametrize("foreign", [vendor.cudart("12.2", machine=AARCH64), b"MZ" + bytes(99)])
def test_a_library_for_another_platform(workstation, foreign):
    app = workstation.write("/app", program(needed=["libcudart.so.12"], rpath="/a"))
    workstation.write("/a/libcudart.so.12", foreign)
    assert workstation.check(app).codes == ["error wrong-platform"]


def test_a_foreign_library_is_passed_over_for_a_native_one(workstation):
    app = workstation.write("/app", program(needed=["libcudart.so.12"], rpath="/a:/b"))
    workstation.install("/a", vendor.cudart("12.2", machine=AARCH64))
    workstation.install("/b", vendor.cudart("12.2"))
    assert workstation.check(app)["verdict"] == "ok"


def test_a_program_for_another_processor(workstation):
    app = workstation.write(
        "/app", program(machine=AARCH64, interpreter="/lib/ld-linux-aarch64.so.1")
    )
    assert workstation.check(app).codes == ["error wrong-platform"]


def test_musl_is_not_judged_by_glibcs_rules(workstation):
    result = workstation.check(workstation.app(interpreter="/lib/ld-musl-x86_64.so.1"))
    assert result["verdict"] == "unknown" and "musl" in result.unchecked


@pytest.mark.parametrize(("glibc", "codes"), [("2.40", []), ("2.41", ["error library-missing"])])
def test_dlopen_refuses_an_executable_stack_from_glibc_2_41(workstation, glibc, codes):
    strings = f"\0{LIB}/\0\0stable release version {glibc}.\0"
    workstation.write(LOADER, Elf("ld-linux-x86-64.so.2", rodata=strings.encode()))
    site = workstation.venv()
    torch(workstation, site)
    workstation.install(
        f"{site}/nvidia/cuda_runtime/lib", vendor.cudart("12.4", executable_stack=True)
    )
    assert workstation.check("/venv").codes == codes


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can give a file away")
def test_a_set_user_id_program_ignores_the_variable(workstation):
    workstation.install("/a", vendor.cudart("12.2"))
    app = workstation.write("/app", program(needed=["libcudart.so.12"]))
    assert workstation.check(app, LD_LIBRARY_PATH="/a").codes == []
    os.chown(workstation.at(app), 1, 1)
    workstation.at(app).chmod(0o4755)
    assert workstation.check(app, LD_LIBRARY_PATH="/a").codes == ["error library-missing"]


def test_links_and_dot_dot_stay_inside_the_root(workstation):
    workstation.link("/a", "../../../../../../../../../../lib64/../usr/lib/x86_64-linux-gnu")
    result = workstation.check(workstation.app(needed=["libc.so.6"], rpath="/a"))
    assert result.library("libc.so.6")["status"] == "missing"


@pytest.mark.parametrize(
    ("folder", "codes"), [("/cuda", []), ("/elsewhere", ["error library-missing"])]
)
def test_nvrtc_opens_the_builtins_of_its_own_release(workstation, folder, codes):
    version = vendor.stores(11)[:6] + vendor.stores(8)
    nvrtc = Elf("libnvrtc.so.11.2", exports={"nvrtcVersion": version, "dlopen": RETURN})
    nvrtc.imports = [Import("dlopen")]
    workstation.install("/cuda", nvrtc)
    workstation.install(folder, Elf("libnvrtc-builtins.so.11.8"))
    result = workstation.check(workstation.app(needed=[nvrtc.soname], rpath="/cuda"))
    assert result.codes == codes and result.library("libnvrtc-builtins.so.11.8")["when"] == "use"


@pytest.mark.parametrize(
    ("release", "codes"), [("10.2", []), ("11.0", ["warning library-missing"])]
)
def test_an_old_nvrtc_takes_the_builtins_of_any_release(workstation, release, codes):
    version = vendor.stores(10)[:6] + vendor.stores(2)
    nvrtc = Elf("libnvrtc.so.10.2", exports={"nvrtcVersion": version, "dlopen": RETURN})
    nvrtc.imports = [Import("dlopen")]
    workstation.install("/cuda", nvrtc)
    workstation.write("/cuda/libnvrtc-builtins.so", Elf(f"libnvrtc-builtins.so.{release}"))
    assert workstation.check(workstation.app(needed=[nvrtc.soname], rpath="/cuda")).codes == codes


def test_another_name_with_the_same_hash_is_not_the_symbol(tmp_path):
    """The stand-ins have the old hash table, so the compiler builds these."""
    live.compile_c(tmp_path / "libx.so", "void Ez(void) {}", "-shared", "-Wl,-soname,libx.so")
    flags = [tmp_path / "libx.so", f"-Wl,-z,now,-rpath,{tmp_path}"]
    app = live.program(tmp_path / "app", "void Ez(void); Ez();", *flags)
    assert report.check(app).codes == []
    live.compile_c(tmp_path / "libx.so", "void FY(void) {}", "-shared")
    assert report.check(app).codes == ["error symbol-missing"]


def test_a_name_with_the_same_hash_defines_nothing(tmp_path):
    """GNU's hash is the same for `_Ab` and `_BA`."""
    names = [f"f{number}" for number in range(600)]
    library = "".join(f"void {name}(void) {{}}\n" for name in [*names, "g_%s"])
    calls = "".join(f"void {name}(void); {name}();" for name in [*names, "g_Ab"])
    shared = ["-shared", "-fPIC", "-Wl,--hash-style=gnu,-soname,libmany.so"]
    path = live.compile_c(tmp_path / "libmany.so", library % "Ab", *shared)
    app = live.program(tmp_path / "app", calls, path, "-Wl,-z,now,-rpath,$ORIGIN")
    assert report.check(app).codes == []
    live.compile_c(path, library % "BA", *shared)
    assert subprocess.run([app], capture_output=True).returncode == 127
    assert report.check(app).codes == ["error symbol-missing"]
