"""The other tools that diagnose a CUDA installation, and a safe way to run them."""

import os
import subprocess
import sys
from pathlib import Path

from support import packages

REQUIREMENTS = ["env-doctor==0.3.5", "cuda-doctor==0.2.0", "rigsolve==1.0.0"]
# Each judges the Python that runs it.
ARGUMENTS = {
    "env-doctor": ["-c", "from env_doctor.cli import main; main()", "check"],
    "cuda-doctor": ["-c", "from cuda_doctor.cli import main; main()", "diagnose"],
    "rigsolve": ["-c", "from rigsolve.cli import main; exit(main())", "check"],
}
# They learn of the driver and the GPU from nvidia-smi.
NVIDIA_SMI = """#!/bin/sh
case $1 in
--query-gpu=*)
    unit=' MiB'
    case $2 in *nounits*) unit= ;; esac
    echo "${{1#*=}}" | sed -e 's/,/, /g;s/index/0/;s/uuid/GPU-0/;s/driver_version/{driver}/' \\
        -e "s/compute_cap/{capability}/;s/memory.total/10240$unit/;s/name/{gpu}/" ;;
'') echo '| NVIDIA-SMI {driver}   Driver Version: {driver}   CUDA Version: {cuda} |' ;;
esac
"""


def install(folder: Path) -> None:
    uv = [sys.executable, "-m", "uv", "pip", "install", "--quiet", "--system-certs", "--no-cache"]
    python = packages.conda_environment("python-3.11", "python=3.11", "pip") / "bin/python"
    subprocess.run(
        [*uv, "--compile-bytecode", "--python", python, "--target", folder, *REQUIREMENTS],
        check=True,
    )


def write_nvidia_smi(home: Path, driver: str, cuda: str, gpu: str, capability: str) -> None:
    script = home / "nvidia-smi"
    script.write_text(NVIDIA_SMI.format(driver=driver, cuda=cuda, gpu=gpu, capability=capability))
    script.chmod(0o755)


def command(name: str, prefix: Path, home: Path, *variables: str) -> list[str]:
    """With no network and a home of its own: env-doctor fetches a table, and writes it there."""
    settings = [f"HOME={home}", f"PATH={home}:{prefix}/bin:{os.defpath}", "LANG=C.UTF-8"]
    settings += [f"PYTHONPATH={packages.cached('doctors', install)}", "COLUMNS=200", *variables]
    offline = ["unshare", "--map-root-user", "--net", "env", "-i", *settings]
    return [*offline, f"{prefix}/bin/python", *ARGUMENTS[name]]
