"""What users may rely on is listed in public_names.txt. Add to it; never take away or rename.

python -m tests.manual.test_public_names > tests/manual/public_names.txt
"""

import inspect
from importlib import import_module
from pathlib import Path

import click

import topictree
from topictree.cli import main


def signature(function):
    parameters = [
        one.replace(annotation=one.empty)
        for one in inspect.signature(function).parameters.values()
        if one.name != "self"
    ]
    return inspect.Signature(parameters)


def describe(name, value):
    if not inspect.isclass(value):
        yield f"{name}{signature(value)}"
    elif issubclass(value, Exception):
        yield f"{name}({value.__base__.__name__})"
    elif issubclass(value, tuple | dict):
        yield f"{name}: {' '.join(value.__annotations__)}"
    else:
        yield f"{name}{signature(value.__init__)}"
        for member, method in vars(value).items():
            if not member.startswith("_"):
                yield f"{name}.{member}{signature(method) if callable(method) else ''}"


def python_names():
    for name in topictree.__all__:
        if not inspect.ismodule(value := getattr(topictree, name)):
            yield from describe(name, value)
    for name in "errors", "estimator", "results":
        module = import_module(f"topictree.{name}")
        for member, value in inspect.getmembers(module, inspect.isclass):
            if value.__module__ == module.__name__:
                yield from describe(f"{name}.{member}", value)


def commands(name, command):
    if isinstance(command, click.Group):
        for below in command.list_commands(None):
            yield from commands(f"{name} {below}", command.get_command(None, below))
        return
    options = [one for one in command.params if isinstance(one, click.Option)]
    words = [word for one in options for word in one.opts + one.secondary_opts]
    if "--server" in words:  # The options that these commands share are spelled out for one.
        words = words if name == "topictree stats" else [*words[: words.index("--server")], "..."]
    yield " ".join([name, *words])


def listing():
    return [*python_names(), *commands("topictree", main)]


def test_the_public_names_are_those_listed():
    assert listing() == Path(__file__).with_name("public_names.txt").read_text().splitlines()


def test_the_two_clients_have_the_same_methods():
    def methods(kind):
        members = inspect.getmembers(kind, inspect.isfunction)
        return {name: signature(it) for name, it in members if not name.startswith("_")}

    assert methods(topictree.AsyncClient) == methods(topictree.Client)
    assert signature(topictree.AsyncClient.__init__) == signature(topictree.Client.__init__)


if __name__ == "__main__":
    print(*listing(), sep="\n")
