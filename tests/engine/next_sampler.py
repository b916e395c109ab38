"""The command line of a future release, whose sampler gets other results from the same log."""

import topictree_core
from topictree_core import Model, pack_bag, unpack_bag

_stage_add = Model.stage_add


def _stage_add_backwards(model, document):
    bag = pack_bag(dict(reversed(unpack_bag(document.bag).items())))
    return _stage_add(model, document._replace(bag=bag))


if __name__ == "__main__":
    topictree_core.SAMPLER_VERSION += 1
    Model.stage_add = _stage_add_backwards

    from topictree.cli import main

    main()
