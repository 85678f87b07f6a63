"""What is made for sharing holds no credential, and no name of a user or of unrelated work."""

import pytest

from support import frameworks, replay, report, vendor
from support.elf import program
from support.machine import write

ERROR = "RuntimeError: CUDA error: unknown error"
SECRET = "Zq7rW2kLp9"
LINES = [
    f"HF_TOKEN={SECRET} python train.py",
    f"export AWS_SECRET_ACCESS_KEY='{SECRET} {SECRET}'",
    f"WANDB_API_KEY: {SECRET}",
    f"{{'db_password': '{SECRET}'}}",
    f"vllm serve --api-key {SECRET}",
    f"--hf-token={SECRET}",
    f"https://robot:{SECRET}@example.org/simple",
    f"https://example.org/w.bin?X-Amz-Signature={SECRET}&v=2",
    f"-H 'Authorization: Bearer {SECRET}'",
    f"login with hf_{SECRET * 3}",
    f"using {SECRET * 4} now",
    f"mail {SECRET}@example.org",
]


def markdown(*words, **options):
    """Without the line breaks, which could hide a name from the test."""
    return "".join(report.run(*words, "--format=markdown", **options).stdout.split())


@pytest.mark.parametrize("line", LINES)
def test_a_credential_in_a_quoted_line(workstation, line):
    for log in (f"{line} {ERROR}", f"{ERROR} {line}", f"{line} Segmentation fault"):
        assert SECRET in "".join(report.run("explain", input=log).stdout.split())
        shared = markdown("explain", input=log)
        assert SECRET not in shared and "REDACTED" in shared
    words = [workstation.app(), "--root", workstation.root, "--log=-"]
    assert SECRET not in markdown(*words, input=f"{line} {ERROR}")


@pytest.mark.parametrize(
    "text",
    [
        "max_tokens=512 tokenizer=llama3 CUDA_VISIBLE_DEVICES=0,1",
        "_ZN3c104cuda20CUDACachingAllocator9allocatorE2at6Tensor",
        "cudaGetDeviceProperties_v2@libcudart.so.12 memcpy@GLIBC_2.14",
        "/nix/store/6560mkp838syd8jpp6gdyyisczwcvs67-gcc-11.4.0/lib https://example.org/a?v=2",
    ],
)
def test_what_only_looks_like_one(text):
    assert "".join(text.split()) in markdown("explain", input=f"{text} {ERROR}")


@pytest.mark.parametrize(
    ("before", "line", "env"),
    [
        ("", "/home/marguerite/env/lib/x.so", {}),
        ("", r"C:\Users\Marguerite Dupont\env\x.dll", {}),
        ("", "marguerite@dupont-box:~/work$ python x.py", {}),
        ('File "/Users/marguerite/train.py", line 3', "/scratch/marguerite/lib", {}),
        ("", "/scratch/marguerite/lib", {"USER": "marguerite"}),
    ],
)
def test_a_name_in_a_log(before, line, env):
    shared = markdown("explain", input=f"{before}\n{line} {ERROR}", env=env).lower()
    assert "marguerite" not in shared and "dupont" not in shared and "unknownerror" in shared


def test_the_page_of_a_fleet_names_the_nodes_and_no_user(machine, tmp_path):
    app = machine.write("/home/marguerite/app", program(needed=["libcudart.so.12"]))
    machine.write("/etc/hostname", "gpu17\n")
    nodes = write(tmp_path / "nodes", "name,driver,gpu\ngpu17,550,A100\n")
    page = report.run(
        "fleet", app, "--root", machine.root, "--nodes", nodes, "--format=html"
    ).stdout
    assert "marguerite" not in page and "/home/USER" in page and "gpu17" in page


@pytest.mark.parametrize("path", ["/venv/bin", "/home/u/miniconda3/envs/other/bin"])
def test_a_snapshot_names_no_package_of_another_environment(workstation, tmp_path, path):
    frameworks.torch(workstation, workstation.venv())
    other = "/home/u/miniconda3/envs/other"
    for prefix in (other, "/home/u/.pyenv/versions/3.11"):
        site = workstation.python(prefix)
        files = {"acme/_core.so": vendor.cudart("12.4"), "acme.libs/libacme.so": vendor.stub()}
        frameworks.wheel(workstation, site, "acme-1.0", files, "Requires-Dist: acme-models\n")
        workstation.write(f"{site}/acme.pth", "/work/acme\n")
        frameworks.nvidia_wheels(workstation, site)
    workstation.write("/work/acme/__init__.py")
    workstation.write(f"{other}/conda-meta/acme-solver-2.0-0.json", '{"depends": ["cudnn"]}')
    workstation.write(f"{other}/conda-meta/cudnn-7.6.5-0.json", '{"files": ["lib/libcudnn.so.7"]}')
    workstation.write(f"{other}/lib/libacme.so.2", vendor.stub())
    workstation.install(f"{other}/lib", vendor.cudnn("7.6.5", "10.2"))
    words = ["/venv", "--root", workstation.root, "--env=HOME=/home/u", f"--env=PATH={path}"]
    stored = replay.take(tmp_path / "s.json", *words)
    assert "acme" not in stored.read_text()
    assert report.Report("--snapshot", stored)["verdict"] == "ok"
    installed = report.Report("list", "--snapshot", stored)["installed"]
    (cudnn,) = (item for item in installed if item["version"] == "7.6.5")
    assert (cudnn["owner"]["manager"], cudnn["remove"]) == ("conda", None)
    assert report.Report(other.replace("/u/", "/USER/"), "--snapshot", stored).status in (2, 3)
