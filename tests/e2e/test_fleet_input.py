"""The lists of nodes, as kubectl, spreadsheets and people write them."""

import json

import pytest

from support import nodes
from support.nodes import Fleet, csv, node, node_list

PRODUCT = "nvidia.com/gpu.product"
NO_CC = {"nvidia.com/gpu.compute.major": None, "nvidia.com/gpu.compute.minor": None}


def hosts(answer):
    """As "driver cc cc", by name."""
    assert "error" not in answer, answer["error"]
    groups = {name: answer.group(name) for name in answer.verdicts}
    return {
        name: " ".join([str(group["driver"]), *sorted(str(gpu["cc"]) for gpu in group["gpus"])])
        for name, group in groups.items()
    }


@pytest.mark.parametrize("style", ["old", "new", "both"])
@pytest.mark.parametrize("driver", ["535.104.05", "550.120"])
def test_old_and_new_labels(fleet, style, driver):
    assert hosts(fleet(node_list(node("n", driver, "T4", style)))) == {"n": f"{driver} 7.5"}


@pytest.mark.parametrize(
    ("labels", "cc"),
    [
        (NO_CC | {PRODUCT: "NVIDIA-A100-SXM4-40GB-MIG-1g.5gb"}, "8.0"),
        (NO_CC | {PRODUCT: "NVIDIA-H100-80GB-HBM3-MIG-1g.10gb-SHARED"}, "9.0"),
        (NO_CC | {PRODUCT: "NVIDIA-L4-SHARED"}, "8.9"),
        (NO_CC | {PRODUCT: "NVIDIA-GeForce-RTX-3090"}, "8.6"),
        (NO_CC | {PRODUCT: None, "cloud.google.com/gke-accelerator": "nvidia-tesla-a100"}, "8.0"),
        (NO_CC | {PRODUCT: "GRID-Frob-4C"}, "None"),
        ({PRODUCT: "GRID-Frob-4C"}, "7.5"),
        ({PRODUCT: "Tesla-K80"}, "7.5"),
        ({PRODUCT: None}, "7.5"),
        ({"nvidia.com/gpu.compute.major": 8, "nvidia.com/gpu.compute.minor": 0}, "8.0"),
    ],
)
def test_the_gpu_is_told_by_its_compute_labels_or_else_its_product(fleet, labels, cc):
    answer = fleet(node_list(node("n", "550.120", "T4", labels=labels)))
    assert hosts(answer) == {"n": f"550.120 {cc}"}
    assert answer.verdicts == {"n": "unknown" if cc == "None" else "ok"}


@pytest.mark.parametrize(
    ("labels", "reason"),
    [
        ({"nvidia.com/cuda.driver.major": "470"}, "two drivers"),
        ({"nvidia.com/cuda.driver-version.full": "12.4"}, "is no version"),
        ({PRODUCT: "NVIDIA-A100-SXM4-40GB-MIG-INVALID"}, "offers no GPU"),
    ],
)
def test_labels_that_cannot_be_trusted(fleet, labels, reason):
    answer = fleet(node_list(node("n", "550.54.15", "A100", labels=labels)))
    assert answer.verdicts == {"n": "unknown"} and reason in answer.node("n")["reason"]


def test_a_gpu_without_labels_is_told_from_no_gpu(fleet):
    answer = fleet(
        node_list(
            node("cpu") | {"status": {"capacity": {"cpu": "8", "nvidia.com/gpu": "0"}}},
            node("plugin") | {"status": {"capacity": {"nvidia.com/gpu": "4"}}},
            node("pci", labels={"feature.node.kubernetes.io/pci-10de.present": "true"}),
        )
    )
    assert [answer.group(name)["no_gpu"] for name in answer.verdicts] == [True, False, False]
    assert set(answer.verdicts.values()) == {"unknown"} and answer.status == 3


ONE, TWO = node("a", "550.120", "T4"), node("b", "470.82.01", "A100")
BOTH = {"a": "550.120 7.5", "b": "470.82.01 8.0"}


@pytest.mark.parametrize(
    "listing",
    [
        json.dumps({"kind": "NodeList", "metadata": {"items": [1]}, "items": [ONE, TWO]}),
        json.dumps([ONE, TWO]),
        json.dumps(ONE) + "\n" + json.dumps(TWO),
        node_list(ONE) + node_list(TWO),
        node_list(ONE, TWO).replace("\n", "\r\n").encode("utf-16"),
    ],
    ids=["api", "array", "nodes", "lists", "powershell"],
)
def test_forms_of_json(fleet, listing):
    assert hosts(fleet(listing)) == BOTH


@pytest.mark.parametrize("text", [json.dumps(ONE), csv(("a", "550.120", "T4"))])
def test_stdin(machine, text):
    answer = Fleet(nodes.app(machine), "--root", machine.root, "--nodes=-", input=text)
    assert answer.verdicts == {"a": "ok"}


def test_a_list_that_is_larger_than_the_readers_window(fleet):
    items = [nodes.full_node(n, "550.120", "V100" if n % 7 else "T4") for n in range(1200)]
    text = node_list(*items)
    assert len(text) > 16 << 20
    assert [node["works"] for node in fleet(text)["nodes"]] == [n % 7 == 0 for n in range(1200)]
    head, tail = text.rsplit('"kind": "Node"', 1)
    line = head.count("\n") + 1
    assert f"line {line}:" in fleet(f"{head}?{tail}")["error"]


def test_a_list_that_is_cut_anywhere_is_refused(fleet):
    text = json.dumps({"items": [ONE, TWO], "kind": "List"})
    for size in [*range(1, len(text), 61), text.index("]"), text.index("]") + 1, len(text) - 1]:
        assert "cut short" in fleet(text[:size])["error"], size


SHEETS = {
    "plain": "name,driver,gpu\na,550.120,T4\nb,470.82.01,A100",
    "semicolons": "Name;Driver;GPU\r\na;550,120;7,5\r\n;;\r\n\r\nb;470.82.01;A100\r\n",
    "tabs": "GPU\tNODE\tDriver Version\nT4\ta\t550.120\nA100\tb\t470.82.01\n".encode("utf-16"),
    "sep": "\ufeffsep=:\nname:driver:gpu\na:550.120:T4\nb:470.82.01:A100\n",
    "titles": '"Our" GPUs; all, now\n\n,name,driver,gpu\n,a,550.120,T4\n,b,470.82.01,A100\n',
    "quotes": 'x,name,driver,gpu\n"1,\n""2""", "a" ,="550.120",T4\n,b,\'470.82.01,A100\u00a0\n',
    "old mac": "name,driver,gpu\ra,550.120,T4\r# was K80, once\rb,470.82.01,A100\r",
    "latin-1": "name;driver;gpu;où\na;550.120;T4;é\nb;470.82.01;A100;\n".encode("latin-1"),
    "pasted": "```csv\nname,driver,gpu\na,550.120,T4\nb,470.82.01,A100\nTotal:,2,2\n```\n",
    "joined": "name,driver,gpu\na,550.120,T4\nname,driver,gpu\nb,470.82.01,A100\n",
    "nvidia-smi": "hostname, name, driver_version, compute_cap\n"
    "a, Frob, 550.120, 7.5\nb, Frob, 470.82.01, 8\n",
}


@pytest.mark.parametrize("name", SHEETS)
def test_forms_of_csv(fleet, name):
    assert hosts(fleet(SHEETS[name])) == BOTH


@pytest.mark.parametrize(
    ("driver", "gpu", "host"),
    [
        ("R535", "sm_86", "535 8.6"),
        ("470.8", "8,6", "470 8.6"),
        ("535.00", "86", "535 8.6"),
        ("535", "8x A100", "535 8.0"),
        ("535", "2 × Tesla T4, A100 x4", "535 7.5 8.0"),
        ("535", "Tesla T4 and Tesla K80", "535 3.7 7.5"),
        ("535", "7,5; 8,6", "535 7.5 8.6"),
        ("535", "7.5,8.6", "535 7.5 8.6"),
        ("535", "gpu:a100:4(S:0,1),gpu:t4:1", "535 7.5 8.0"),
        ("535", "A100\nA100\nL4", "535 8.0 8.9"),
        ("n/a", "N/A", "None"),
    ],
)
def test_cells(fleet, driver, gpu, host):
    assert hosts(fleet(csv(("n", driver, gpu)))) == {"n": host}


def test_further_rows_of_a_node_add_gpus_to_it_alone(fleet):
    rows = [("a", "535", "T4"), ("b", "535", "T4"), ("a", "", "L4"), ("b", "535.54.03", "A100")]
    answer = fleet(csv(*rows, ("c", "535", "T4"), ("c", "535", "T4")))
    assert hosts(answer) == {"a": "535 7.5 8.9", "b": "535.54.03 7.5 8.0", "c": "535 7.5"}
    assert set(answer.verdicts.values()) == {"ok"}


HEAD = "title\nname,driver,gpu\na,535,T4\n"
REFUSED = [
    (HEAD + "b,535,8,6", "line 4: it has more cells"),
    (HEAD + "b,535,8", "line 4: the GPU `8` may be a count"),
    (HEAD + "b,53510405,T4", "line 4: the driver `53510405`"),
    (HEAD + "b,53.510.405,T4", "format the column as text"),
    (HEAD + 'b,"5,35E+07",T4', "format the column as text"),
    (HEAD + "b,12.4,T4", "line 4: `12.4` is a CUDA version"),
    (HEAD + ",535,L4", "line 4: it names no node"),
    (HEAD + "a,550,L4", "line 4: `a` has another driver in line 3"),
    (HEAD + 'b,535,"T4\nc,535,T4\n', "line 4: a quote is never closed"),
    (HEAD + 'b,535,"T4\nL4"\nc,535,8', "line 6:"),
    ("name,driver,gpu,GPU\na,535,T4,L4", "two columns are named `gpu`"),
    ("name,gpu\na,T4", "name, driver and gpu"),
    ("name,driver,gpu\n", "lists no node"),
    ("", "is empty"),
    (b"PK\x03\x04\0\0", "save a spreadsheet as CSV"),
    ("apiVersion: v1\nitems: []\n", "-o json"),
    (node_list(), "lists no node"),
    (node_list(ONE, ONE), "two nodes named `a`"),
    (node_list(ONE | {"kind": "Pod"}), "holds a Pod"),
    (node_list(ONE, 7), "metadata.name"),
    ('{"items": [], 5: 1}', "not a list of nodes"),
    (node_list(ONE) + "]", "is not JSON"),
    ('{"cudawhy_snapshot": 1}', "give the folder"),
]


@pytest.mark.parametrize(("listing", "message"), REFUSED, ids=[row[1] for row in REFUSED])
def test_refusals_name_their_cause(fleet, listing, message):
    answer = fleet(listing)
    assert answer.status == 2 and message in answer["error"]


def test_counts_totals_and_ranges_as_slurm_writes_them(fleet):
    rows = [("a", "550", "gpu:80"), ("b", "550", "gpu:a100:0"), ("Total: 2 nodes", "", "")]
    result = fleet(nodes.csv(*rows))
    assert result.verdicts == {"a": "unknown", "b": "unknown"}
    assert [result.group(name)["no_gpu"] for name in "ab"] == [False, True]
    assert "a range of nodes" in fleet(nodes.csv(("gpu[01-04]", "550", "A100")))["error"]
    assert fleet("name,driver,gpus,model\na,550,20,A100\n").verdicts == {"a": "ok"}
    assert "one list" in fleet(nodes.csv(*rows), "--nodes=other.csv")["error"]


@pytest.mark.parametrize(("amount", "no_gpu"), [("4", False), ("0", True)])
def test_other_signs_of_a_gpu(fleet, amount, no_gpu):
    counted = nodes.node("a", labels={"nvidia.com/gpu.count": amount})
    allotted = nodes.node("b") | {"status": {"allocatable": {"nvidia.com/gpu": amount}}}
    result = fleet(nodes.node_list(counted, allotted))
    assert [result.group(name)["no_gpu"] for name in "ab"] == [no_gpu] * 2
