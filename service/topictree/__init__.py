"""Sorts a live stream of documents into a topic tree that it learns as they arrive.

`Client` and `AsyncClient` talk to a server, and `open` gives the same interface in this process.
They answer with the types in `topictree.results` and raise those in `topictree.errors`.
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from topictree import errors, results
    from topictree.client.asynchronous import AsyncClient
    from topictree.client.blocking import Client
    from topictree.client.documents import Document, NewTopic
    from topictree.client.local import FrozenModel, open
    from topictree.errors import TopicTreeError

__all__ = [
    "AsyncClient",
    "Client",
    "Document",
    "FrozenModel",
    "NewTopic",
    "TopicTreeError",
    "errors",
    "open",
    "results",
]

# Loaded on first use: a client has no need of the models, nor `topictree --help` of gRPC.
_HOMES = {
    "AsyncClient": "topictree.client.asynchronous",
    "Client": "topictree.client.blocking",
    "Document": "topictree.client.documents",
    "FrozenModel": "topictree.client.local",
    "NewTopic": "topictree.client.documents",
    "TopicTreeError": "topictree.errors",
    "open": "topictree.client.local",
}

if not TYPE_CHECKING:  # Or a type checker would accept any misspelt name.

    def __getattr__(name: str) -> object:
        if name in _HOMES:
            return getattr(import_module(_HOMES[name]), name)
        if name in __all__:
            return import_module(f"topictree.{name}")
        raise AttributeError(f"module 'topictree' has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
