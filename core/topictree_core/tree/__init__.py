"""The topic tree: hLDA on the nested Chinese restaurant process, learned from a stream."""

from topictree_core.tree.queries import Tree

__all__ = ["Tree"]
