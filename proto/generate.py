"""Writes the Python stubs of the API. With --check, only fails if they are out of date."""

import os
import subprocess
import sys
import sysconfig
import tempfile
from pathlib import Path

PROTO = Path(__file__).resolve().parent
STUBS = PROTO.parent / "service/topictree/v1"
# Stubs refuse any grpcio or protobuf that is older than their generator, so this one is as old as
# the floors in pyproject.toml. It has an environment of its own, as it would hold protobuf back.
PYTHON_WITH_PROTOC = [
    *("uv", "tool", "run", "--quiet", "--python", sys.executable),
    *("--from", "grpcio-tools==1.76.0", "python"),
]


def generate() -> dict[str, bytes]:
    sources = sorted(str(path.relative_to(PROTO)) for path in PROTO.rglob("*.proto"))
    plugins = sysconfig.get_path("scripts") + os.pathsep + os.environ["PATH"]
    with tempfile.TemporaryDirectory() as folder:
        for arguments in (
            [f"--python_out={folder}", f"--mypy_out=quiet:{folder}", *sources],
            [f"--grpc_python_out={folder}", "topictree/v1/service.proto"],
            [f"--mypy_grpc_out=quiet:{folder}", "topictree/v1/service.proto"],
        ):
            command = [*PYTHON_WITH_PROTOC, "-m", "grpc_tools.protoc", "-I.", *arguments]
            subprocess.run(command, cwd=PROTO, env={**os.environ, "PATH": plugins}, check=True)
        return {path.name: path.read_bytes() for path in Path(folder).rglob("*_pb2*")}


def main() -> None:
    fresh = generate()
    present = {path.name: path.read_bytes() for path in STUBS.glob("*_pb2*")}
    if sys.argv[1:] == ["--check"]:
        if fresh != present:
            sys.exit("The stubs are out of date: run python proto/generate.py")
        return
    for name in present.keys() - fresh.keys():
        (STUBS / name).unlink()
    for name, content in fresh.items():
        (STUBS / name).write_bytes(content)


if __name__ == "__main__":
    main()
