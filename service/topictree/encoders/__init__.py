"""From a document's text to a vector of its meaning. Using one needs the extra `embed`."""

from topictree.encoders.encoder import Encoder, load
from topictree.encoders.files import BUILT_IN, full_name

__all__ = ["BUILT_IN", "Encoder", "full_name", "load"]
