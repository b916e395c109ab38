"""A server that starts in a tenth of the time: as a fork of a process that has done the imports."""

import multiprocessing
import os

from tests.support.server import ServerProcess

_FORKS = multiprocessing.get_context("forkserver")
_FORKS.set_forkserver_preload([__name__, "topictree.cli.serve", "topictree.store.redis"])


def _serve(words, log_path):
    from topictree.cli import main

    log = os.open(log_path, os.O_WRONLY | os.O_APPEND)
    for stream in 1, 2:
        os.dup2(log, stream)
    main(words, prog_name="topictree")


class _Child:
    """As much of `subprocess.Popen` as `Process` uses."""

    def __init__(self, words, log_path):
        self._process = _FORKS.Process(target=_serve, args=(words, log_path), daemon=True)
        self._process.start()
        self.pid = self._process.pid
        self.kill, self.terminate = self._process.kill, self._process.terminate

    @property
    def returncode(self):
        return self._process.exitcode

    def poll(self):
        return self.returncode

    def wait(self, timeout=None):
        self._process.join(timeout)
        return self.returncode

    def send_signal(self, number):
        os.kill(self.pid, number)


class ForkedServer(ServerProcess):
    def spawn(self, command, environment=None):
        self._log_path.touch()
        self._log_start = self._log_path.stat().st_size
        words = [str(word) for word in command[command.index("serve") :]]
        self._child = _Child(words, self._log_path)
