"""What opens the data of earlier releases, so that the rest of the code knows only today's.

`format1.py`, `sections.py` and `even_tree.py` run when an old snapshot is loaded, and the next one
has today's format. `first_cut.py` runs until a write has stored its result. Only `float_ids.py`
runs on.
"""
