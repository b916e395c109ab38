"""The first release kept the ".0" that pandas gives the id 1001 in a column with a gap.

Such ids are not rewritten: nothing tells them from those that a program chose and still sends.
"""

from collections.abc import Callable, Sequence


def held_spellings(ids: Sequence[str], held: Callable[[list[str]], set[str]]) -> set[str]:
    """Of whole numbers that a collection holds with ".0", each spelling that it holds."""
    floats = held([f"{it}.0" for it in ids])
    return floats | held([it.removesuffix(".0") for it in floats])
