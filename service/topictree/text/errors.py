"""Why a text cannot be cut into words, though the settings are valid."""


class CutUnavailableError(ValueError):
    """What is installed cannot cut text as the collection does. The message has the remedy."""


class SlowPatternError(ValueError):
    """One of the user's patterns takes too long on this text."""
