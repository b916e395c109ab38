"""A tree as one HTML file, made of the explorer's own picture and outline."""

import base64
import hashlib
import html
import re
from string import Template

from google.protobuf import json_format

from topictree import v1
from topictree.explorer.site import STATIC

# Each comes after those that it imports. They are joined into one script, so they share one scope.
_MODULES = (
    "dom",
    "format",
    "route",
    "colours",
    "tree",
    "treemap",
    "picture",
    "outline",
    "parts",
    "file",
)
_STYLES = ("base", "tree", "panel", "measure")


def tree_page(tree: v1.GetTreeResponse, title: str) -> str:
    """The page holds labels, words and counts, and nothing of any one document."""
    if tree.measure.unreadable_values:
        tree.measure.ClearField("unreadable_values")
    script = "".join(_read(f"{name}.js") for name in _MODULES)
    script = re.sub(r"(?m)^(import [^;]*;\n|export )", "", script)
    style = "".join(_read(f"{name}.css") for name in _STYLES)
    topics = json_format.MessageToJson(
        tree,
        always_print_fields_with_no_presence=True,
        preserving_proto_field_name=True,
        indent=None,
    )
    return Template(_read("file.html")).substitute(
        title=html.escape(title),
        policy=f"default-src 'none'; script-src {_hash(script)}; style-src {_hash(style)}",
        style=style,
        tree=topics.replace("<", r"\u003c"),
        script=script,
    )


def _read(name: str) -> str:
    return (STATIC / name).read_text(encoding="utf-8")


def _hash(text: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()}'"
