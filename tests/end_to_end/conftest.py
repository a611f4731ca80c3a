import sys

import pytest

from tests.end_to_end.program import myna, small


@pytest.fixture(autouse=True)
def empty_working_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("MYNA_PLUGIN_PATH", raising=False)
    monkeypatch.setenv("MYNA_PYTHON", sys.executable)


@pytest.fixture(scope="session")
def policy(tmp_path_factory):
    """A mixture of four networks, with three observations and actions."""
    folder = tmp_path_factory.mktemp("trained")
    myna(*small(), "--seed=3", "--out", folder)
    return folder / "policy.safetensors"
