"""From a document's text to the word counts that the models learn from."""

from topictree.text.errors import CutUnavailableError, SlowPatternError
from topictree.text.markup import excerpt
from topictree.text.tokenizer import Tokenizer

__all__ = ["CutUnavailableError", "SlowPatternError", "Tokenizer", "excerpt"]
