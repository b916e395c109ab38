"""A real `topictree serve` in a process of its own."""

import json
import sys
from pathlib import Path

from tests.support.process import Process
from tests.support.waiting import eventually


class ServerProcess(Process):
    """Has `address` and `http_address` once started, and keeps them when started again.

    `options` are further words for the command line. `launcher` replaces the words before `serve`.
    """

    def __init__(self, folder, store, *options, environment=None, launcher=None):
        Path(folder).mkdir(parents=True, exist_ok=True)
        super().__init__(Path(folder) / "server.log")
        self.address = self.http_address = "127.0.0.1:0"
        self._launcher = launcher or [sys.executable, "-m", "topictree"]
        self._options = ["--store", store, "--log-format", "json", *options]
        self._environment = environment

    def launch(self):
        """Start it without waiting until it serves."""
        ports = ["--listen", self.address]
        if "--http" not in self._options:
            ports += ["--http", self.http_address]
        self.spawn([*self._launcher, "serve", *ports, *self._options], self._environment)

    def start(self):
        self.launch()
        announcement = eventually(self._announcement)
        self.address, self.http_address = announcement["grpc"], announcement["http"]

    @property
    def records(self):
        """The log records since it was last started."""
        whole_lines = self.log.split("\n")[:-1]
        return [json.loads(line) for line in whole_lines if line.startswith("{")]

    def _announcement(self):
        self.require_running()
        return next((record for record in self.records if "grpc" in record), None)
