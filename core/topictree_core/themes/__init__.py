"""The themes: a hierarchical Dirichlet process, sampled on the Chinese restaurant franchise."""

from topictree_core.themes.themes import Themes

__all__ = ["Themes"]
