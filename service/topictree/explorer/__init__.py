"""A web page for browsing collections, and a tree as one HTML file (`standalone`)."""

from topictree.explorer.site import create_app

__all__ = ["create_app"]
