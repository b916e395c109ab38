"""The settings of a model."""

from dataclasses import dataclass, replace
from typing import Literal

from topictree_core.vectors import MAX_DIMENSIONS

Preset = Literal["stream", "paper"]
MAX_DEPTH = 6


@dataclass(frozen=True)
class Settings:
    """What a user chooses. Invalid values raise ValueError with a message fit to show."""

    seed: int = 0
    preset: Preset = "stream"
    tree: bool = True
    themes: bool = True
    depth: int = 3
    variable_depth: bool = False
    """Whether a path may end at any level, so that `depth` is only the greatest."""
    granularity: float = 1.0
    """Scales the number of topics: 0.5 is coarser and 2 is finer."""
    max_leaves: int = 300
    themes_by_source: bool = False
    theme_alpha: float | None = None
    """The documents' concentration; learned when None."""
    theme_gamma: float | None = None
    """The top restaurant's concentration; learned when None."""
    dimensions: int = 0
    """How many numbers a document's vector has; 0 if documents have none."""
    taught_only: bool = False
    """Whether every document goes under a topic that a person made, once there is one."""

    def __post_init__(self) -> None:
        _check_range("seed", self.seed, 0, 2**64 - 1)
        _check_range("depth", self.depth, 2, MAX_DEPTH)
        _check_range("granularity", self.granularity, 0.1, 10)
        _check_range("max_leaves", self.max_leaves, 2, 1000)
        _check_range("dimensions", self.dimensions, 0, MAX_DIMENSIONS)
        if self.dimensions and self.preset == "paper":
            raise ValueError("the paper preset learns from words alone, and takes no vectors")
        for name, value in ("theme_alpha", self.theme_alpha), ("theme_gamma", self.theme_gamma):
            if value is not None:
                _check_range(name, value, 0.001, 1000)
        if self.preset not in ("stream", "paper"):
            raise ValueError(f"preset must be stream or paper, not {self.preset!r}")

    def check_change(self, new: "Settings") -> None:
        """A tree that is made deeper is uneven from then on, since its leaves stay put."""
        free = {it: getattr(new, it) for it in ("granularity", "max_leaves", "taught_only")}
        if new.depth < self.depth:
            raise ValueError(f"depth can only rise, and is {self.depth} already")
        if new.depth > self.depth:
            if self.preset == "paper":
                raise ValueError("the paper preset cannot be made deeper")
            free |= {"depth": new.depth, "variable_depth": True}
        if replace(self, **free) != new:
            raise ValueError("that setting cannot be changed")


def _check_range(name: str, value: float, low: float, high: float) -> None:
    if not low <= value <= high:
        raise ValueError(f"{name} must be from {low} to {high}, not {value}")
