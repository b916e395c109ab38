"""The topic tree: its state, scores and answers, and the two presets that learn it."""

from topictree_core.tree.queries import Tree

__all__ = ["Tree"]
