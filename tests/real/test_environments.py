"""Each real environment, clean and with a hostile path, against the real process."""

import json
import re
from pathlib import Path

import pytest
from environments import ENVIRONMENTS, gpu_libraries

from support import real, report

HERE = Path(__file__).parent
BLAMES = {
    "library": r"(lib[\w.+-]+): cannot open shared",
    "symbol": r"(\S+): undefined symbol: (\w+)(?:, version (lib[\w.]+))?",
    "version": r"found runtime version \((\d+, \d+, \d+)",
    "parts": r"refuses the (parts of)",
    "builtins": r"failed to (?:load|open) (?:libnvrtc-)?(builtins)",
}


def culprits(errors):
    """What the real process blamed, in any of the words that would name it."""
    last = {
        kind: found for kind, pattern in BLAMES.items() for found in re.findall(pattern, errors)
    }
    if "symbol" in last:
        user, symbol, provider = last["symbol"]
        return [symbol, provider or Path(user).name]
    if "version" in last:
        return [f"{lead} {last['version'].replace(', ', '.')}" for lead in ("cuDNN", "parts of")]
    return list(last.values())


@pytest.mark.parametrize("path", ["clean", "hostile"])
@pytest.mark.parametrize("environment", ENVIRONMENTS, ids=lambda environment: environment.name)
def test_the_prediction_is_what_loads(environment, path, driver, trampoline, tmp_path, note_result):
    folders = (environment.hostile() if path == "hostile" else []) + environment.toolkit()
    prefix = environment.build()
    env = {"LD_LIBRARY_PATH": ":".join(map(str, [*folders, driver])), "PATH": "/usr/bin:/bin"}
    env["HOME"] = tmp_path
    process = real.run(
        prefix / "bin/python", HERE / "force.py", environment.use, trampoline, env=env
    )
    result = report.check(prefix, "--gpu=7.5", "--import", environment.module, env=env)
    listing = re.search(r"^mapped: (.*)", process.stdout, re.MULTILINE)
    mapped = gpu_libraries(json.loads(listing[1]) if listing else [])
    predicted = gpu_libraries(result.paths)
    said = str([finding for finding in result["findings"] if finding["severity"] != "note"])
    errors = [finding for finding in result["findings"] if finding["severity"] == "error"]
    if process.returncode == 0:
        assert mapped == predicted and not errors and result["verdict"] != "unknown"
        note_result(f"works, {len(mapped)} equal", *result.codes)
    else:
        blamed = culprits(process.stderr)
        assert any(name in said for name in blamed), process.stderr
        # Where NVRTC alone fails, most of a framework still works.
        assert result["verdict"] == "broken" or blamed == ["builtins"]
        note_result("fails", *result.codes)
