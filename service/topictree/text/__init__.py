"""From a document's text to the word counts that the models learn from."""

from topictree.text.cleaning import excerpt
from topictree.text.segmenting import segmentation_hint
from topictree.text.tokenizer import Tokenizer

__all__ = ["Tokenizer", "excerpt", "segmentation_hint"]
