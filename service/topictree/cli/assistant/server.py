"""Offers the tools by the Model Context Protocol."""

import inspect
from collections.abc import Callable
from functools import wraps
from importlib.metadata import version
from typing import Any

from mcp.server import MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import ToolAnnotations

from topictree import Client
from topictree.cli.assistant import answers
from topictree.cli.assistant.asking import Asking
from topictree.cli.assistant.editing import Editing
from topictree.errors import TopicTreeError

_INSTRUCTIONS = (
    "topictree has sorted a stream of tickets, mail or reviews into a tree of topics. To say what"
    " changed and why, call report, then explain for a topic, and search for more documents."
    f" Give people the links. {answers.DATA_NOTICE}"
)


class Server(MCPServer[None]):
    def __init__(self, client: Client, writer: answers.Answers, author: str | None) -> None:
        """With no author, it has no tool that changes anything."""
        super().__init__(
            "topictree",
            instructions=_INSTRUCTIONS,
            version=version("topictree"),
            log_level="WARNING",
        )
        self._parameters: dict[str, list[str]] = {}
        for tool in Asking(client, writer).tools:
            self._offer(tool, only_reads=True)
        for tool in Editing(client, writer, author).tools if author else ():
            self._offer(tool, only_reads=False)

    async def call_tool(self, name: str, arguments: dict[str, Any], *rest: Any, **more: Any) -> Any:
        """The SDK would drop a misspelt filter, and the answer would be for all documents."""
        known = self._parameters.get(name)
        if known is not None and (unknown := sorted(arguments.keys() - known)):
            raise ToolError(f"{name} has no {', '.join(unknown)}. It takes: {', '.join(known)}")
        return await super().call_tool(name, arguments, *rest, **more)

    def _offer(self, tool: Callable[..., answers.Answer], only_reads: bool) -> None:
        @wraps(tool)
        def answer(**arguments: Any) -> str:
            try:
                return answers.dumps(tool(**arguments))
            except TopicTreeError as error:
                raise ToolError(error.message) from None

        self._parameters[tool.__name__] = list(inspect.signature(tool).parameters)
        hints = ToolAnnotations(read_only_hint=only_reads, open_world_hint=False)
        self.add_tool(
            answer, description=inspect.getdoc(tool), annotations=hints, structured_output=False
        )
