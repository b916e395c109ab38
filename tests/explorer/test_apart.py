"""Reading an upload costs the server neither memory nor time."""

import asyncio
import json
import os
import time
import urllib.error
import urllib.request
from functools import partial

import pytest

from tests.support import bombs
from topictree.explorer import apart
from topictree.readers import ReadError


def answer(server, call, name, content):
    plan = {"collection": "uploaded", "name": name, "roles": {"text": ["text"]}}
    request = urllib.request.Request(
        f"http://{server.http_address}/api/{call}",
        json.dumps(plan).encode() + b"\n" + content,
        {"Content-Type": "application/octet-stream"},
    )
    try:
        with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(request) as reply:
            return reply.read().decode()
    except urllib.error.HTTPError as refusal:
        with refusal:
            return refusal.read().decode()


def test_the_server_does_not_grow(start_server, sqlite_url):
    server, files = start_server(sqlite_url), bombs.refused()
    before = server.peak_memory
    for call, names in [
        ("PreviewFile", ["texts.xlsx", "unused.jsonl.gz", "list.parquet"]),
        ("LearnFile", ["wrapped.json.gz", "commas.csv.gz"]),
    ]:
        for name in names:
            assert files[name][1] in answer(server, call, name, files[name][0])
    assert '"added": 1' in answer(server, "LearnFile", "a.eml", bombs.mail_with_an_attachment(50))
    assert server.peak_memory - before < 30 << 20


def gathered(function, *arguments):
    async def gather():
        return [it async for it in apart.each(partial(map, function, arguments))]

    return asyncio.run(gather())


def test_a_reader_that_takes_too_much_memory_is_refused():
    assert gathered(bytes, 1, 2) == [b"\0", b"\0\0"]
    with pytest.raises(ReadError, match="more than 1 GiB"):
        gathered(bytes, apart.MEMORY_BYTES)


def test_a_reader_that_dies_or_never_answers_is_refused(monkeypatch):
    with pytest.raises(ReadError, match="could not be read"):
        gathered(os._exit, 1)
    monkeypatch.setattr(apart, "PATIENCE_SECONDS", 0.1)
    with pytest.raises(ReadError, match="gave no rows"):
        gathered(time.sleep, 1000)
