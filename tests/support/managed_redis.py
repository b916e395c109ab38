"""A stand-in for a managed Redis: a real one, behind a proxy that forbids what such services do."""

import re
import socket
import socketserver
import threading
from contextlib import suppress

# Put before each script. With `pcall` the refusal is an answer, and with `call` an error.
_GUARD = """
local real, refusal = redis, 'ERR This Redis command is not allowed from script'
local function forbidden(name) return string.find(' %s ', ' ' .. name:upper() .. ' ') end
local redis = setmetatable({
  call = function(...) if forbidden((...)) then error(refusal) end return real.call(...) end,
  pcall = function(...) return forbidden((...)) and {err = refusal} or real.pcall(...) end,
}, {__index = real})
"""


class ManagedRedis(socketserver.ThreadingTCPServer):
    """Refuses scripts with no key, the commands `in_scripts` there, and those in `unknown` at all.

    INFO leaves out the fields that start with one of `hidden`.
    """

    daemon_threads = True

    def __init__(self, redis, *, in_scripts=("INFO", "ROLE"), unknown=("CONFIG",), hidden=()):
        super().__init__(("127.0.0.1", 0), _Session)
        self.redis_port = redis.port
        self.url = f"redis://127.0.0.1:{self.server_address[1]}"
        self.guard = (_GUARD % " ".join(in_scripts)).encode()
        self.unknown = [name.encode() for name in unknown]
        self.hidden = tuple(name.encode() for name in hidden)
        threading.Thread(target=self.serve_forever, args=[0.01], daemon=True).start()

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()


class _Session(socketserver.StreamRequestHandler):
    def handle(self):
        with (
            suppress(OSError, EOFError),
            socket.create_connection(("127.0.0.1", self.server.redis_port)) as far,
            far.makefile("rwb") as redis,
        ):
            while True:
                self.wfile.write(_encode(self._answer(_read(self.rfile), redis)))

    def _answer(self, request, redis):
        command = request[0].upper()
        if command in self.server.unknown:
            return _Line(b"-ERR unknown command '%s'\r\n" % command)
        if command == b"EVAL":
            if request[2] == b"0":
                return _Line(b"-ERR Lua scripts without any input keys are not supported.\r\n")
            flags, body = re.fullmatch(rb"(#![^\n]*\n)?(.*)", request[1], re.DOTALL).groups(b"")
            request[1] = flags + self.server.guard + body
        redis.write(_encode(request))
        redis.flush()
        answer = _read(redis)
        if command == b"INFO":
            lines = answer.splitlines(keepends=True)
            return b"".join(line for line in lines if not line.startswith(self.server.hidden))
        return answer


class _Line(bytes):
    """A number, a status, an error or a null, as it is sent."""


def _read(stream):
    if not (line := stream.readline()):
        raise EOFError
    if line[:1] not in b"*$" or (size := int(line[1:])) < 0:
        return _Line(line)
    return [_read(stream) for _ in range(size)] if line[:1] == b"*" else stream.read(size + 2)[:-2]


def _encode(value):
    if isinstance(value, list):
        return b"*%d\r\n%s" % (len(value), b"".join(map(_encode, value)))
    return value if isinstance(value, _Line) else b"$%d\r\n%s\r\n" % (len(value), value)
