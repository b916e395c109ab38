"""The default preset: a search that seats each document on its best path, and reshapes the tree."""
