"""Runs the sh and python blocks of the manual, top to bottom, in an empty folder."""

import os
import re
import shlex
import subprocess
import sysconfig
from pathlib import Path

import pytest
from click.testing import CliRunner

import topictree
from tests.manual import tickets
from topictree.cli import main

ROOT = Path(__file__).parents[2]
BLOCK = re.compile(r"^```(sh|python)\n(.*?)^```", re.MULTILINE | re.DOTALL)
COMMAND = re.compile(r"(?:-d '[^']*'|.)+")  # A line, but curl's data may run over several.
TOPIC_ID = re.compile(r"(topictree label |--topic |--id |topic\(|topic_id=)\d+")
SET_UP = ("git", "cd", "pip", ".", "source", "python", "python3")


class Reader:
    """Does as the page says, but on free ports and with a topic id that exists."""

    def __init__(self, monkeypatch, start_server, redis_url):
        self._monkeypatch, self._start_server = monkeypatch, start_server
        self._swaps = {"redis://localhost:6379": redis_url, ".venv/bin/topictree": "topictree"}
        self._names = {}
        self.commands_run = 0

    def python(self, code):
        exec(self._adapted(code), self._names)

    def sh(self, lines):
        for line in COMMAND.findall(lines.replace("\\\n", "")):
            self._command(line)

    def _command(self, line):
        match [self._adapted(word) for word in shlex.split(line, comments=True)]:
            case []:
                pass
            case ["make", target, *_]:
                assert f"\n{target}:" in (ROOT / "Makefile").read_text()
            case [program, *_] if program in SET_UP:
                pass
            case ["export", setting]:
                self._monkeypatch.setenv(*setting.split("=", 1))
            case ["topictree", "serve", *options]:
                self._serve(options)
            case ["topictree", "watch", *options]:  # It never ends, so it is only parsed.
                main.get_command(None, "watch").make_context("watch", options)
            case ["topictree", *words] if not {"|", "<", ">"} & set(words):
                words = shlex.split(self._adapted(line), comments=True)[1:]
                result = CliRunner().invoke(main, words, catch_exceptions=False)
                assert result.exit_code == 0, f"{line}\n{result.output}"
                self.commands_run += 1
            case _:
                subprocess.run(["bash", "-eo", "pipefail", "-c", self._adapted(line)], check=True)
                self.commands_run += 1

    def _serve(self, options):
        store = os.environ.get("TOPICTREE_STORE", "topictree.db")
        if options[:1] == ["--store"]:
            _, store, *options = options
        server = self._start_server(store if "://" in store else Path(store).resolve(), *options)
        self._monkeypatch.setenv("TOPICTREE_SERVER", server.address)
        self._swaps |= {"Client()": f"Client({server.address!r})", "localhost:7411": server.address}
        self._swaps["localhost:8411"] = server.http_address

    def _adapted(self, text):
        for old, new in self._swaps.items():
            text = text.replace(old, new)
        return TOPIC_ID.sub(lambda found: f"{found[1]}{self._topic_id(text)}", text)

    def _topic_id(self, text):
        if (server := os.environ.get("TOPICTREE_SERVER")) and "--store" not in text:
            client = topictree.Client(server)
        else:
            client = topictree.open("tickets.db")
        with client:
            return client.tree().leaves[0].topic_id


@pytest.mark.parametrize(
    "page",
    [
        "README.md",
        "docs/guide.md",
        "docs/programs.md",
        "docs/collections.md",
        "docs/words.md",
        "docs/vectors.md",
        "docs/reports.md",
        "docs/teaching.md",
        "docs/api.md",
        "docs/paths.md",
        "docs/search.md",
        "docs/texts.md",
    ],
)
def test_the_examples_run(page, tmp_path, monkeypatch, start_server, redis_url):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setenv("PATH", sysconfig.get_path("scripts"), prepend=os.pathsep)
    with Path("tickets.csv").open("w") as file:
        tickets.write(file)
    reader = Reader(monkeypatch, start_server, redis_url)
    for language, text in BLOCK.findall((ROOT / page).read_text()):
        getattr(reader, language)(text)
    assert reader.commands_run
