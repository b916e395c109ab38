"""The numbers by which the corpus and the themes know sources, under `themes_by_source`."""

from collections.abc import Iterable

MAX_SOURCES = 10_000
"""Further sources are treated as no source."""


class SourceNumbers:
    """From 1, in order of first appearance. A forgotten name leaves a gap for the next to fill."""

    def __init__(self, names: Iterable[str] = ()) -> None:
        self.names = list(names)
        self._numbers = {name: number for number, name in enumerate(self.names, 1) if name}
        if len(self.names) != min(len(self._numbers) + self.names.count(""), MAX_SOURCES):
            raise ValueError("malformed model: bad list of sources")

    def find(self, name: str) -> int:
        """0 for no source."""
        return self._numbers.get(name, 0)

    def add(self, name: str) -> None:
        if name and name not in self._numbers and len(self._numbers) < MAX_SOURCES:
            if len(self._numbers) == len(self.names):
                self.names.append("")
            at = self.names.index("")
            self.names[at], self._numbers[name] = name, at + 1

    def forget(self, name: str) -> None:
        """No document may have it."""
        self.names[self._numbers.pop(name) - 1] = ""
