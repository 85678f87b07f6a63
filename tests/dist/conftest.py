import tempfile
from pathlib import Path

import pytest


@pytest.fixture(scope="module")
def outside():
    """A folder away from the checkout, which any user can reach."""
    with tempfile.TemporaryDirectory() as folder:
        Path(folder).chmod(0o755)
        yield Path(folder)
