"""These tests are of the installed package, with its qx on the PATH."""

import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]


@pytest.fixture
def root():
    return ROOT


@pytest.fixture
def models():
    return ROOT / "conformance/models"


@pytest.fixture
def qx(tmp_path, monkeypatch):
    """Runs qx in an empty folder, which is the current one."""
    monkeypatch.chdir(tmp_path)
    return lambda *words: subprocess.check_output(["qx", *map(str, words)], text=True)
