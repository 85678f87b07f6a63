"""Tests for a machine with a real GPU. They use what it has, and fetch nothing."""

import shutil
import subprocess

import pytest


@pytest.fixture(scope="session", autouse=True)
def gpus():
    """Each GPU as nvidia-smi gives it: name, compute capability and driver."""
    query = ["nvidia-smi", "--query-gpu=name,compute_cap,driver_version", "--format=csv,noheader"]
    answer = shutil.which(query[0]) and subprocess.run(query, capture_output=True, text=True)
    if not answer or answer.returncode or not answer.stdout.strip():
        pytest.skip("did not run: nvidia-smi finds no GPU here")
    return [tuple(line.split(", ")) for line in answer.stdout.splitlines()]
