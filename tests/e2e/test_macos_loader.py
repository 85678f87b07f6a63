"""dyld's search, and universal files."""

import pytest

from support import macos
from support.macos import ARM64, GPU, MachO

NAME = "libcudart.9.1.dylib"
RUNTIME = f"@rpath/{NAME}"


@pytest.fixture
def mac(mac):
    mac.cuda_driver("396.64")
    mac.web_driver()
    return mac


def test_the_order(mac):
    app = mac.write("/app/run", MachO(needed=[RUNTIME], rpaths=["/rpath"]))
    env = {"DYLD_LIBRARY_PATH": "/dyld", "LD_LIBRARY_PATH": "/ld", "HOME": "/Users/ana"}
    places = [
        ("/dyld", "env"),
        ("/rpath", "rpath"),
        ("/ld", "env"),
        ("/Users/ana/lib", "default"),
        ("/usr/local/lib", "default"),
        ("/usr/lib", "default"),
    ]
    for folder, _ in places:
        mac.install(folder, macos.cudart("9.1"))
    for folder, step in places:
        found = mac.check(app, **env).library(NAME)
        assert (found["path"], found["found_by"]) == (f"{folder}/{NAME}", step)
        mac.remove(found["path"])
    assert mac.check(app, GPU, **env).codes == ["error library-missing"]


def test_the_variable_overrides_an_absolute_name(mac):
    app = mac.write("/app/run", MachO(needed=[f"/own/{NAME}"]))
    for folder in ("/own", "/other"):
        mac.install(folder, macos.cudart("9.1"))
    assert mac.check(app, LD_LIBRARY_PATH="/other").library(NAME)["path"] == f"/own/{NAME}"
    assert mac.check(app, DYLD_LIBRARY_PATH="/other").library(NAME)["path"] == f"/other/{NAME}"


def test_the_fallback_variable_replaces_the_default(mac):
    app = mac.write("/app/run", MachO(needed=[RUNTIME]))
    mac.install("/usr/local/lib", macos.cudart("9.1"))
    assert mac.check(app, GPU).codes == []
    result = mac.check(app, GPU, DYLD_FALLBACK_LIBRARY_PATH="/other")
    assert result.codes == ["error library-missing"]


@pytest.mark.parametrize(
    ("need", "rpath", "folder"),
    [
        (f"@loader_path/{NAME}", "/none", "/app/lib"),
        (f"@executable_path/{NAME}", "/none", "/app/bin"),
        (RUNTIME, "@loader_path", "/app/bin"),
        (RUNTIME, "@executable_path/../lib", "/app/lib"),
    ],
)
def test_tokens_and_the_programs_rpath_for_a_librarys_need(mac, need, rpath, folder):
    engine = MachO("@executable_path/../lib/libengine.dylib", [need])
    mac.write("/app/bin/run", MachO(needed=[engine.name], rpaths=[rpath]))
    mac.link("/usr/local/bin/run", "/app/bin/run")
    mac.install("/app/lib", engine, macos.cudart("9.1"))
    mac.install("/app/bin", macos.cudart("9.1"))
    assert mac.check("/usr/local/bin/run").library(NAME)["path"] == f"{folder}/{NAME}"


def test_a_loaded_install_name_is_not_searched_for_again(mac):
    engine = MachO("/lib2/libengine.dylib", [RUNTIME], rpaths=["/lib2"])
    app = mac.write("/app/run", MachO(needed=[RUNTIME, engine.name], rpaths=["/lib1"]))
    mac.install("/lib1", macos.cudart("9.1"))
    mac.install("/lib2", macos.cudart("9.1"), engine)
    assert mac.check(app).library(NAME)["path"] == f"/lib1/{NAME}"


def test_a_missing_library_gets_a_proven_fix(mac):
    folder = mac.toolkit("9.1")
    app = mac.write("/app/run", MachO(needed=[RUNTIME]))
    result = mac.check(app, GPU)
    assert (
        result.first["message"].endswith(f"needs `{NAME}`, which is not found")
        and result.fix["proven"]
    )
    assert result.fix["commands"][0].startswith("export DYLD_LIBRARY_PATH=")
    assert "~/.bash_profile" in result.fix["lasting"]
    assert mac.check(app, GPU, DYLD_LIBRARY_PATH=folder)["findings"] == []


def test_another_release_cannot_stand_in(mac):
    folder = mac.toolkit("9.2")
    result = mac.check(mac.write("/app/run", MachO(needed=[RUNTIME], rpaths=[folder])), GPU)
    assert "libcudart.9.2.dylib" in result.said and "another release" in result.said
    assert result.commands == ""


@pytest.mark.parametrize(("release", "is_lost"), [("10.13.4", True), ("10.10.5", False)])
def test_apples_programs_never_see_the_variable(mac, release, is_lost):
    mac.system(release)
    app = mac.write("/usr/bin/tool", MachO(needed=[RUNTIME]))
    result = mac.check(app, GPU, DYLD_LIBRARY_PATH=mac.toolkit("9.1"))
    assert result.codes == ["error library-missing"] * is_lost
    assert ("System Integrity Protection" in result.unchecked) == is_lost
    assert not is_lost or "DYLD_LIBRARY_PATH" not in result.commands + str(result.first["fixes"])


@pytest.mark.parametrize(("asked", "codes"), [("2.0.0", []), ("3.0.0", ["error library-missing"])])
def test_the_compatibility_version(mac, asked, codes):
    engine = MachO("/own/libengine.dylib", compatible="2.0.0")
    mac.install("/own", engine, macos.cudart("9.1"))
    app = mac.write("/app/run", MachO(needed=[(engine.name, asked), RUNTIME], rpaths=["/own"]))
    assert mac.check(app, GPU).codes == codes


def test_a_weak_library_may_be_absent(mac):
    program = MachO(needed=[RUNTIME], weak=["@rpath/libcudnn.7.dylib"], rpaths=[mac.toolkit("9.1")])
    result = mac.check(mac.write("/app/run", program), GPU)
    assert (result["findings"], result.library("libcudnn.7.dylib")["when"]) == ([], "optional")


@pytest.mark.parametrize("other", [MachO(RUNTIME, machine=ARM64), "text"])
def test_a_file_that_cannot_load_is_passed_over(mac, other):
    app = mac.write("/app/run", MachO(needed=[RUNTIME], rpaths=["/first", "/second"]))
    mac.write(f"/first/{NAME}", other)
    result = mac.check(app, GPU)
    assert result["verdict"] == "broken" and f"/first/{NAME}" in result.said
    mac.install("/second", macos.cudart("9.1"))
    assert mac.check(app, GPU)["findings"] == []


@pytest.mark.parametrize("order", [1, -1])
def test_a_universal_file_gives_its_intel_slice(mac, order):
    slices = [MachO(RUNTIME, ["/nowhere.dylib"], machine=ARM64), macos.cudart("9.1")]
    path = mac.write(f"/own/{NAME}", macos.universal(*slices[::order]))
    result = mac.check(mac.write("/app/run", MachO(needed=[RUNTIME], rpaths=["/own"])), GPU)
    assert (result["verdict"], result.library(NAME)["version"]) == ("ok", "9.1")
    (file,) = mac.ask("inspect", path)["files"]
    assert (file["system"], file["machines"]) == ("macos", ["aarch64", "x86_64"][::order])


def test_needs_gives_the_macs_own_driver(mac):
    mac.install("/app/lib", macos.cudart("9.2"))
    program = MachO(needed=["@rpath/libcudart.9.2.dylib"], rpaths=["@loader_path/lib"])
    app = mac.write("/app/run", program)
    assert mac.ask("needs", app)["needs"]["driver"] == "396.64"
    assert "396.64" in mac.tell("needs", app)
