"""A future release, whose sampler gets other results from the same log. Run it for its commands."""

from contextlib import ExitStack, contextmanager
from unittest import mock

from topictree_core import SAMPLER_VERSION, Model, pack_bag, unpack_bag

_stage_add = Model.stage_add
_USERS = "log", "replication.replica", "replication.writer", "state.state"


def _stage_add_backwards(model, document):
    bag = pack_bag(dict(reversed(unpack_bag(document.bag).items())))
    return _stage_add(model, document._replace(bag=bag))


@contextmanager
def next_sampler():
    """For every engine in this process."""
    with ExitStack() as patches:
        patches.enter_context(mock.patch.object(Model, "stage_add", _stage_add_backwards))
        for module in _USERS:
            name = f"topictree.engine.{module}.SAMPLER_VERSION"
            patches.enter_context(mock.patch(name, SAMPLER_VERSION + 1))
        yield


if __name__ == "__main__":
    from topictree.cli import main

    with next_sampler():
        main()
