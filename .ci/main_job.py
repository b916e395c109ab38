"""Runs the main job with whatever topictree is installed, using none of the extras."""

import json
import random
import socket
import subprocess
import sysconfig
import tempfile
import time
from pathlib import Path
from urllib.request import ProxyHandler, build_opener

import topictree

COMMAND = str(Path(sysconfig.get_path("scripts"), "topictree"))
SUBJECTS = {
    "sky": "orbit telescope planet comet galaxy nebula asteroid eclipse",
    "bread": "flour dough yeast oven crust loaf knead pastry",
}


def run(*words):
    return subprocess.run([COMMAND, *words], check=True, stdout=subprocess.PIPE, text=True).stdout


def free_address():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return f"127.0.0.1:{probe.getsockname()[1]}"


def write_documents(file):
    generator = random.Random(0)
    rows = ["id,time,text"]
    for number in range(200):
        for subject, words in SUBJECTS.items():
            text = " ".join(generator.choices(words.split(), k=30))
            rows.append(f"{subject}-{number},{number % 28 + 1} March 2024,{text}")
    file.write_text("\n".join(rows))


def wait_until_serving(server, address):
    while subprocess.run([COMMAND, "health", "--server", address], capture_output=True).returncode:
        assert server.poll() is None, "the server stopped"
        time.sleep(0.2)


def use_a_server(folder, store):
    address, http = free_address(), free_address()
    serve = [COMMAND, "serve", "--store", store, "--listen", address, "--http", http]
    with subprocess.Popen(serve) as server:
        try:
            wait_until_serving(server, address)
            write_documents(folder / "documents.csv")
            run("ingest", str(folder / "documents.csv"), "--server", address)
            run("tree", "--html", str(folder / "tree.html"), "--server", address)
            assert "telescope" in (folder / "tree.html").read_text()
            assert b"<html" in build_opener(ProxyHandler({})).open(f"http://{http}/").read()
            with topictree.Client(address) as client:
                sky, bread = client.classify(["a comet in the telescope", "knead the dough"])
                assert sky.topic_id != bread.topic_id
                assert client.get("no such id")[0].error
            return json.loads(run("stats", "--json", "--server", address))
        finally:
            server.terminate()


def main():
    with tempfile.TemporaryDirectory() as folder:
        store = f"{folder}/store.db"
        served = use_a_server(Path(folder), store)
        with topictree.open(store) as client:
            restored = client.stats()
    assert (restored.document_count, restored.digest) == (400, served["digest"])
    print(f"The main job works from {Path(topictree.__file__).parent}, digest {restored.digest}")


if __name__ == "__main__":
    main()
