"""The one engine: everything between the API's messages and the core, the log and the store."""

from topictree.engine.options import Figures, Health, Limits, Options

__all__ = ["Figures", "Health", "Limits", "Options"]
