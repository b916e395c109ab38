"""Upgrades from the real releases, which `make upgrade-test` builds from the git history."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

from topictree_core import SAMPLER_VERSION

ROOT = Path(__file__).parents[2]
_LOOK = "import topictree, topictree_core as core; print(core.SAMPLER_VERSION, topictree, core)"


class Release:
    def __init__(self, version):
        folder = Path(os.environ.get("RELEASES_FOLDER", ROOT / "build" / "releases")) / version
        assert folder.is_dir(), "run `make upgrade-test`, which builds the releases"
        paths = folder.absolute() / "core", folder.absolute() / "service", ROOT
        self.version = version
        self.environment = {"PYTHONPATH": os.pathsep.join(map(str, paths))}
        sampler, found = self.run("-c", _LOOK).split(maxsplit=1)
        assert found.count(str(folder.absolute())) == 2, f"these are not the release: {found}"
        self.has_our_sampler = int(sampler) == SAMPLER_VERSION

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


@pytest.fixture(scope="session", params=["0.1.0", "0.2.0"])
def release(request):
    return Release(request.param)


@pytest.fixture(scope="session")
def first_release():
    return Release("0.1.0")


@pytest.fixture(scope="session")
def second_release():
    return Release("0.2.0")
