"""The tools that change the tree. Each call is one edit, under the assistant's name."""

from collections.abc import Callable
from typing import Annotated, Any

from pydantic import Field

from topictree import Client
from topictree.cli.assistant import answers
from topictree.cli.assistant.answers import Answer, Answers
from topictree.cli.assistant.asking import TopicId
from topictree.client.blocking import call
from topictree.errors import PermissionDeniedError


class Editing:
    def __init__(self, client: Client, writer: Answers, author: str) -> None:
        self._client, self._answers, self._author = client.acting_as(author), writer, author

    @property
    def tools(self) -> list[Callable[..., Answer]]:
        return [self.name_topic, self.merge_topics, self.move_topic, self.undo]

    def name_topic(self, topic_id: TopicId, name: str) -> Answer:
        """Give a topic a short name, after reading some of it. A named leaf stays a leaf."""
        return self._edit("SetLabel", topic_id, topic_id=topic_id, label=name, exact=True)

    def merge_topics(
        self, topic_ids: Annotated[list[TopicId], Field(min_length=1)], into: TopicId
    ) -> Answer:
        """Merge topics that are about the same matter into another, which keeps its id."""
        return self._edit("MergeTopics", into, ids=topic_ids, into_id=into)

    def move_topic(self, topic_id: TopicId, parent_id: TopicId) -> Answer:
        """Put a topic, with all below it, under another. 1 is the root."""
        return self._edit("MoveTopic", topic_id, topic_id=topic_id, parent_id=parent_id)

    def undo(self, edit_id: Annotated[int, Field(ge=1)]) -> Answer:
        """Take back one of your own edits. The documents that have arrived since are kept."""
        if not any(
            it.edit_id == edit_id and it.author == self._author for it in self._client.edits()
        ):
            message = f"edit {edit_id} is not one of yours: a person can use `topictree undo`"
            raise PermissionDeniedError("NOT_OWN_EDIT", message)
        return answers.edit(self._client.undo(edit_id).edit)

    def _edit(self, method: str, shown_id: int, /, **fields: Any) -> Answer:
        edit_id = call(self._client, method, **fields).edit_id
        made = [answers.edit(it) for it in self._client.edits() if it.edit_id == edit_id]
        answer = made[0] if made else {"what": "Nothing changed"}
        return answer | {"link": self._answers.link("topic", shown_id)}
