"""The one engine: everything between the API's messages and the core, the log and the store."""

from topictree.engine.engine import Engine
from topictree.engine.frozen import FrozenModel
from topictree.engine.options import Figures, Health, Limits, Options

__all__ = ["Engine", "Figures", "FrozenModel", "Health", "Limits", "Options"]
