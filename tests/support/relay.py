"""A TCP relay on loopback that stands for a network which can fail."""

import socket
import threading
from contextlib import suppress


class Relay:
    def __init__(self, target_port):
        self.target_port = target_port  # Of the connections to come.
        self._listener = socket.create_server(("127.0.0.1", 0))
        self.port = self._listener.getsockname()[1]
        self.connections = 0
        self._cut = False
        self.lose_answer_to = None  # The next request with these bytes arrives; its answer is lost.
        self._deaf = set()
        threading.Thread(target=self._accept, daemon=True).start()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        _hang_up(self._listener)

    def cut(self):
        """Make everything that is sent vanish, with no word to either end."""
        self._cut = True

    def mend(self):
        self._cut = False

    def _accept(self):
        with suppress(OSError):
            while True:
                near, _ = self._listener.accept()
                self.connections += 1
                try:
                    far = socket.create_connection(("127.0.0.1", self.target_port))
                except OSError:
                    _hang_up(near)
                    continue
                for ends in (near, far), (far, near):
                    threading.Thread(target=self._carry, args=ends, daemon=True).start()

    def _carry(self, source, sink):
        with suppress(OSError):
            while data := source.recv(1 << 20):
                if self._cut:
                    self._deaf.add(sink)  # A stream with a hole in it is no use afterwards either.
                if self.lose_answer_to and self.lose_answer_to in data:
                    self.lose_answer_to = None
                    self._deaf.add(source)
                if sink not in self._deaf:
                    sink.sendall(data)
        _hang_up(sink)


def _hang_up(connection):
    with suppress(OSError):
        connection.shutdown(socket.SHUT_RDWR)
    connection.close()
