"""The samplers behind topictree: a deterministic state machine with no network, disk or clock.

This package is private to topictree, and may change in any release.
"""

from topictree_core.bag import MAX_TOKENS, MAX_WORD_BYTES, count_tokens, pack_bag, unpack_bag
from topictree_core.learner import REFINE_DOCUMENTS
from topictree_core.model import SAMPLER_VERSION, Model
from topictree_core.results import Document
from topictree_core.settings import MAX_DEPTH, Settings
from topictree_core.strings import Strings
from topictree_core.vectors import MAX_DIMENSIONS, check_vector, pack_vector

__all__ = [
    "MAX_DEPTH",
    "MAX_DIMENSIONS",
    "MAX_TOKENS",
    "MAX_WORD_BYTES",
    "REFINE_DOCUMENTS",
    "SAMPLER_VERSION",
    "Document",
    "Model",
    "Settings",
    "Strings",
    "check_vector",
    "count_tokens",
    "pack_bag",
    "pack_vector",
    "unpack_bag",
]
