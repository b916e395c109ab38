"""The engine on the network: gRPC, and an HTTP port for JSON, metrics and the explorer."""

from topictree.server.access import Tokens
from topictree.server.config import Address, ServerConfig, Tls
from topictree.server.lifecycle import serve
from topictree.server.logs import configure_logging

__all__ = ["Address", "ServerConfig", "Tls", "Tokens", "configure_logging", "serve"]
