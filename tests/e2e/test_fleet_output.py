"""The selectors, and the forms of the report, in which a name is only ever text."""

import html.parser
import random
import re
import resource
import socket
import subprocess
import textwrap

import pytest

from support import nodes
from support.machine import assert_golden, write
from support.nodes import ODD_NAMES, csv, expanded, node, node_list, selected

CLUSTER = [
    node("control-plane"),
    *(node(f"a100-{n}", "550.54.15", "A100") for n in range(1, 5)),
    node("a100-5", "535.183.01", "A100"),
    node("t4-1", "470.82.01", "T4", "old"),
    node("t4-2", "535.183.01", "T4", "old"),
    node("b200-1", "580.65.06", "B200"),
    node("new-1", labels={"nvidia.com/gpu.present": "true"}),
]


def working(answer):
    return {node["name"] for node in answer["nodes"] if node["works"]}


@pytest.mark.parametrize("options", [[], ["--driver=580"], ["--gpu=L4"]])
@pytest.mark.parametrize("seed", range(6))
def test_the_affinity_selects_exactly_the_nodes_that_work(fleet, seed, options):
    pick = random.Random(seed).choice
    oddities = [{}] * 8 + [
        {"kubernetes.io/arch": "arm64"},
        {"kubernetes.io/arch": None},
        {"kubernetes.io/os": "windows"},
        {"nvidia.com/gpu.compute.major": None},
        {"nvidia.com/gpu.product": "NVIDIA-A100-SXM4-40GB-MIG-INVALID"},
    ]
    drivers = [None, "470.82.01", "535.183.01", "535.54.03", "570.86.15"]
    gpus, styles = [None, *nodes.GPUS], ["old", "new", "both"]
    items = [
        node(f"n{n}", pick(drivers), pick(gpus), pick(styles), pick(oddities))
        for n in range(20 * (seed + 1))
    ]
    answer = fleet(node_list(*items), *options)
    assert selected(answer["selectors"]["kubernetes"], items) == working(answer)


def test_labels_admit_new_nodes_of_a_kind_that_works_and_no_others(fleet):
    affinity = fleet(node_list(*CLUSTER))["selectors"]["kubernetes"]
    later = [node("same", "550.90.07", "A100"), node("driver", "460.32.03", "A100")]
    assert selected(affinity, [*later, node("gpu", "550.54.15", "V100")]) == {"same"}


def test_after_an_upgrade_the_affinity_still_holds(fleet):
    affinity = fleet(node_list(*CLUSTER), "--driver=580")["selectors"]["kubernetes"]
    assert selected(affinity, [node("t4-1", "580.65.06", "T4")]) == {"t4-1"}


@pytest.mark.parametrize(
    "items",
    [
        [
            node("no", "550.120", "T4", labels={"kubernetes.io/arch": None}),
            node("b", "550.120", "T4", labels={"kubernetes.io/arch": "arm64"}),
        ],
        [node("no", "550.120", labels={"nvidia.com/gpu.product": 'T4"]}: #'})],
    ],
    ids=["they are shared", "one is not valid"],
)
def test_names_take_the_place_of_labels_that_will_not_do(fleet, items):
    affinity = fleet(node_list(*items))["selectors"]["kubernetes"]
    assert "matchFields" in affinity and selected(affinity, items) == {"no"}


def test_there_is_no_selector_if_no_node_works(fleet):
    selectors = fleet(node_list(node("a", "470.82.01", "T4")))["selectors"]
    assert set(selectors.values()) == {None}


def test_slurms_ranges(fleet):
    names = [
        "g8",
        "g9",
        "g10",
        "g12",
        "h08",
        "h09",
        "h10",
        "h010",
        "r1n1",
        "r1n2",
        "r2n1",
        "login",
        "n",
        "n1",
        "7",
        "8",
    ]
    listing = csv(*((name, "550", "T4") for name in names), ("g11", "470", "T4"))
    selectors = fleet(listing)["selectors"]
    assert selectors["slurm_nodelist"] == "7,8,g[8-10,12],h[08-10,010],login,n,n1,r1n[1-2],r2n1"
    assert selectors["slurm_exclude"] == "g11"


def test_slurms_lists_expand_to_the_same_names(fleet):
    pick = random.Random(1).choice
    numbers = [*range(120), *range(990, 1010), 10**9 - 1, 10**9, 10**20]
    names = {f"{pick(['a', 'a-', 'a1b'])}{pick(numbers):0{pick([1, 2, 3])}}" for _ in range(2000)}
    answer = fleet(csv(*((name, pick(["470", "550", "550"]), "T4") for name in sorted(names))))
    assert expanded(answer["selectors"]["slurm_nodelist"]) == sorted(working(answer))
    assert expanded(answer["selectors"]["slurm_exclude"]) == sorted(names - working(answer))


ODD = csv(
    *((name, "550", "T4") for name in ["n1", "n2", *ODD_NAMES]),
    *((f"{name}!", "470", "T4") for name in ODD_NAMES),
    ("m", "<b>", "T4"),
    ("g", "550", "<i>`x` *y*"),
)


def test_selectors_leave_out_names_that_a_scheduler_cannot_have(fleet, tmp_path):
    answer = fleet(ODD)
    assert working(answer) == {"n1", "n2", *ODD_NAMES} and "7 more" in answer.unchecked
    everyone = [node(name) for name in answer.verdicts]
    assert selected(answer["selectors"]["kubernetes"], everyone) == {"n1", "n2"}
    text = fleet(ODD, how=nodes.tell).stdout
    options = " ".join(re.findall(r"^  (--\w+=.*)", text, re.M))
    write(tmp_path / "--nodelist=n1")
    said = subprocess.check_output(["sh", "-c", f"echo {options}"], cwd=tmp_path, text=True)
    assert said == "--nodelist=n[1-2] --exclude=g,m\n"
    assert "\x1b" not in text and "\n# heading" not in text


def test_markdown_keeps_names_in_code(fleet):
    listing = node_list(
        *(node(name, "550.120", "T4") for name in ODD_NAMES),
        node("g", "550.120", "T4", labels={"nvidia.com/gpu.product": "a|b` <i>\n# c"}),
    )
    text = fleet(listing, "--format=markdown", how=nodes.tell).stdout
    heading, *rest, _ = [line for line in text.splitlines() if line and not line.startswith("    ")]
    assert re.fullmatch(r"### ok: `[^`]+`", heading) and len(rest) == 4
    assert all(re.fullmatch(r"\| `[^`|]+` \| \d+ ok \|", row) for row in rest[2:])
    assert "@team" in text


def test_markdown_keeps_a_node_that_is_this_machine(tmp_path, machine):
    name = socket.gethostname()
    listed = write(tmp_path / "n", csv((name, "550", "T4")))
    app = machine.at(nodes.app(machine))
    assert f'--nodelist="{name}"' in nodes.tell(app, "--nodes", listed, "--format=markdown").stdout


class Page(html.parser.HTMLParser):
    def __init__(self, text):
        super().__init__()
        self.tags, self.text = set(), ""
        self.feed(text)

    def handle_starttag(self, tag, attributes):
        self.tags |= {(tag, *sorted(name for name, _ in attributes))}

    def handle_data(self, data):
        self.text += data


def test_names_add_no_markup_to_the_page(fleet):
    plain = csv(("a", "550", "T4"), ("b", "470", "T4"))
    odd, plain = (Page(fleet(s, "--format=html", how=nodes.tell).stdout) for s in (ODD, plain))
    assert odd.tags == plain.tags
    assert all(name in odd.text for name in [*ODD_NAMES, "<i>`x`", "<b>"] if "\n" not in name)


@pytest.mark.parametrize(
    ("name", "options"), [("fleet", []), ("fleet_upgrade", ["--driver=580", "--format=markdown"])]
)
def test_whole_reports(fleet, name, options):
    assert_golden(name, fleet(node_list(*CLUSTER), *options, how=nodes.tell).stdout)


def test_the_printed_affinity_is_that_of_the_json(fleet):
    affinity = fleet(node_list(*CLUSTER))["selectors"]["kubernetes"]
    assert textwrap.indent(affinity, "  ") in fleet(node_list(*CLUSTER), how=nodes.tell).stdout


@pytest.mark.parametrize("form", ["text", "json", "markdown", "html"])
def test_a_full_disk_leaves_the_old_file_and_no_other(fleet, tmp_path, form):
    def cramped(*words):
        limit = (resource.RLIMIT_FSIZE, (500, 500))
        return nodes.tell(*words, preexec_fn=lambda: resource.setrlimit(*limit))

    path = write(tmp_path / "out/report", "old")
    words = [node_list(*CLUSTER), f"--format={form}", "-o", path]
    result = fleet(*words, how=cramped)
    assert result.returncode == 2 and "cannot write" in result.stderr
    assert {file.name: file.read_text() for file in path.parent.iterdir()} == {"report": "old"}
    assert fleet(*words, how=nodes.tell).returncode == 1 and "b200-1" in path.read_text()
