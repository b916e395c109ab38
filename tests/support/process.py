"""A child process that a test can kill, pause and start again."""

import os
import re
import signal
import subprocess
from pathlib import Path


class Process:
    """Use it in a `with` block, which starts it and at the end kills it."""

    def __init__(self, log_path):
        self._log_path = log_path
        self._log_start = 0
        self._child = None

    def start(self):
        raise NotImplementedError

    def spawn(self, command, environment=None):
        with self._log_path.open("ab") as log:
            self._log_start = log.tell()
            self._child = subprocess.Popen(
                [str(word) for word in command],
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                cwd=self._log_path.parent,
                env=os.environ | (environment or {}),
            )

    @property
    def pid(self):
        return self._child.pid

    @property
    def log(self):
        """What it has printed since it was last started."""
        return self._log_path.read_bytes()[self._log_start :].decode(errors="replace")

    @property
    def whole_log(self):
        return self._log_path.read_text(errors="replace")

    @property
    def peak_memory(self):
        """In bytes, as Linux tells it."""
        return 1024 * int(
            re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{self.pid}/status").read_text())[1]
        )

    @property
    def thread_count(self):
        return len(list(Path(f"/proc/{self.pid}/task").iterdir()))

    def require_running(self):
        if self._child.poll() is not None:
            raise RuntimeError(f"exited with status {self._child.returncode}:\n{self.log}")

    def terminate(self):
        self._child.terminate()

    def wait(self):
        return self._child.wait(timeout=60)

    def stop(self):
        """Send SIGTERM and return the exit status."""
        self.terminate()
        return self.wait()

    def kill(self):
        if self._child:
            self._child.kill()
            self._child.wait()

    def pause(self):
        self._child.send_signal(signal.SIGSTOP)

    def resume(self):
        self._child.send_signal(signal.SIGCONT)

    def __enter__(self):
        try:
            self.start()
        except BaseException:
            self.kill()
            raise
        return self

    def __exit__(self, *_):
        self.kill()
