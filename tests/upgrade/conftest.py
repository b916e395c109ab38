"""Upgrades from the real release, which `make upgrade-test` builds from the git history."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]


class Release:
    def __init__(self, folder):
        paths = folder / "core", folder / "service", ROOT
        self.environment = {"PYTHONPATH": os.pathsep.join(map(str, paths))}

    def run(self, *words, status=0):
        """Runs Python with the release in place of the present code, and gives its output."""
        done = subprocess.run(
            [sys.executable, *map(str, words)],
            env=os.environ | self.environment,
            capture_output=True,
            text=True,
        )
        assert done.returncode == status, done.stderr
        return done.stdout


@pytest.fixture(scope="session")
def release():
    folder = Path(os.environ.get("RELEASE_FOLDER", ROOT / "build" / "release")).absolute()
    assert folder.is_dir(), "run `make upgrade-test`, which builds the release"
    release = Release(folder)
    found = release.run("-c", "import topictree, topictree_core; print(topictree, topictree_core)")
    assert found.count(str(folder)) == 2, f"these are not the release: {found}"
    return release
