"""The topic tree: its store, scores and view, the two presets that learn it, and teaching."""

from topictree_core.tree.learning import Tree

__all__ = ["Tree"]
