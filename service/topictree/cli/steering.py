"""The commands by which people teach the tree and edit it."""

from contextlib import suppress
from pathlib import Path

import click

from topictree import errors
from topictree.cli import routing, terminal
from topictree.cli.session import EXISTING_FILE, WHOLE_NUMBER, Session, in_session, option
from topictree.cli.terminal import count
from topictree.client.documents import NewTopic
from topictree.readers.taxonomy import read_taxonomy

_topic_argument = click.argument("topic_id", metavar="ID", type=WHOLE_NUMBER)
_topic_or_root_argument = click.argument("topic_id", metavar="[ID]", type=WHOLE_NUMBER, default=1)


@click.command()
@click.argument("ids", metavar="ID...", nargs=-1, required=True)
@option("--topic", type=WHOLE_NUMBER, metavar="ID", help="The id of their topic, as `tree` shows.")
@option("--forget", is_flag=True, help="Take back what they were taught.")
@in_session(edits=True)
def teach(session: Session, ids: tuple[str, ...], topic: int | None, forget: bool) -> None:
    """Put documents under a topic. They stay there, and the next ones like them follow.

    The exit status is 1 if one of them is not there.
    """
    if forget == (topic is not None):
        raise click.UsageError("Give either --topic or --forget.")
    found = session.client.forget(ids) if topic is None else session.client.teach(ids, topic)
    for document_id, was_there in zip(ids, found, strict=True):
        if not was_there:
            terminal.note(f"There is no document {document_id!r}")
    done = "left to the model" if forget else f"taught to topic {topic}"
    session.answer({"found": found}, f"{count(sum(found), 'document')} {done}")
    if not all(found):
        raise SystemExit(1)


@click.group()
def topic() -> None:
    """Create, merge, move, split, open and lock topics. The learner never undoes any of it.

    `undo` takes an edit back. To remove a topic of your own, take its name away: label ID "".
    """


@topic.command()
@click.argument("name", required=False)
@option("--parent", type=WHOLE_NUMBER, default=1, metavar="ID", help="By default, the root.")
@option("--word", multiple=True, metavar="WORD", help="A word that it would use. Repeatable.")
@option("--example", multiple=True, metavar="TEXT", help="A text that belongs there. Repeatable.")
@option("--search", default="", metavar="QUERY", help="Take the documents that this finds.")
@option("--accept", multiple=True, metavar="ID", help="A document that belongs there. Repeatable.")
@option("--reject", multiple=True, metavar="ID", help="One that does not. Repeatable.")
@option("--take-held", is_flag=True, help="Also take documents that people put elsewhere.")
@option("--dry-run", is_flag=True, help="Show the documents that it would take, and make nothing.")
@option("--count", "listed", type=WHOLE_NUMBER, metavar="N", help="With --dry-run, list N of them.")
@option("--file", type=EXISTING_FILE, help="A whole taxonomy: an indented outline, or JSON.")
@in_session(may_create_store=True, edits=True)
def create(
    session: Session,
    name: str | None,
    parent: int,
    word: tuple[str, ...],
    example: tuple[str, ...],
    search: str,
    accept: tuple[str, ...],
    reject: tuple[str, ...],
    take_held: bool,
    dry_run: bool,
    listed: int | None,
    file: Path | None,
) -> None:
    """Make a topic of your own. It takes its documents at once, and lasts while it is empty.

    \b
    An outline has a name on each line, with any words after a colon:
      Billing: invoice, charged twice
        Refunds: refund, money back
      Delivery
    """
    if file and any([name is not None, word, example, search, accept, reject, take_held, dry_run]):
        raise click.UsageError("--file cannot be combined with NAME, or any option but --parent.")
    if file:
        topics = [NewTopic(*it, parent) for it in read_taxonomy(file)]
    elif name is not None:
        topics = [NewTopic([name], word, example, parent, accept, reject, search, take_held)]
    else:
        raise click.UsageError("Give a NAME or --file.")
    if dry_run:
        found = session.client.candidates(topics[0], count=listed or 10)
        session.answer(found, routing.candidates(found))
        return
    held = None
    with suppress(errors.NotFoundError, errors.FailedPreconditionError):  # Creating says why.
        held = None if file or take_held else session.client.candidates(topics[0], count=1)
    ids = session.client.create_topics(topics)
    made, lines = {it.topic_id: it for it in session.client.tree(word_count=0)}, []
    for topic_id, new in zip(ids, topics, strict=True):
        *above, name = new.names
        size = 0
        if present := made.get(topic_id):  # One that was there keeps its spelling.
            name, size = present.label, present.document_count
        path = " > ".join(terminal.label(it, named=True) for it in (*above, name))
        lines.append(
            f"Topic {topic_id} is {path}" + f", with {count(size, 'document')}" * (size > 0)
        )
    session.answer({"topic_ids": ids} if file else {"topic_id": ids[0]}, lines)
    if held and held.held_count:
        terminal.note(routing.held_note(held))


@topic.command()
@click.argument("ids", metavar="ID...", type=WHOLE_NUMBER, nargs=-1, required=True)
@option("--into", type=WHOLE_NUMBER, metavar="ID", help="The one that stays; by default the last.")
@option("--theme", is_flag=True, help="The ids are those of themes.")
@in_session(edits=True)
def merge(session: Session, ids: tuple[int, ...], into: int | None, theme: bool) -> None:
    """Merge topics, or themes. The ids that go lead to the one that stays.

    Under a fixed depth, the topics must be of one level.
    """
    kind, into = "theme" if theme else "topic", ids[-1] if into is None else into
    (session.client.merge_themes if theme else session.client.merge_topics)(ids, into=into)
    session.answer(
        {f"{kind}_id": into}, f"Merged {count(len(set(ids) - {into}), kind)} into {kind} {into}"
    )


@topic.command()
@_topic_argument
@option("--parent", type=WHOLE_NUMBER, metavar="ID", required=True, help="The new parent.")
@in_session(edits=True)
def move(session: Session, topic_id: int, parent: int) -> None:
    """Put a topic under another parent, with all that is below it.

    Under a fixed depth, the parent must be on the level above it.
    """
    session.client.move_topic(topic_id, parent)
    session.answer(
        {"topic_id": topic_id, "parent_id": parent}, f"Topic {topic_id} is under topic {parent}"
    )


@topic.command()
@_topic_argument
@option("--word", default="", metavar="WORD", help="The documents that use it go to the new leaf.")
@option("--name", default="", metavar="NAME", help="A name for the new leaf.")
@in_session(edits=True)
def split(session: Session, topic_id: int, word: str, name: str) -> None:
    """Cut a leaf in two, where the model finds best or by a word."""
    new = session.client.split_topic(topic_id, word=word, name=name)
    taken = count(new.document_count, "document")
    session.answer(new, f"Topic {new.topic_id} took {taken} from topic {topic_id}")


@topic.command("open")
@_topic_argument
@in_session(edits=True)
def open_(session: Session, topic_id: int) -> None:
    """Show the parts of a named or merged topic as its children.

    Such a topic stays a leaf, while its parts go on learning out of sight.
    """
    ids = session.client.open_topic(topic_id)
    parts = f"{count(len(ids), 'new child', 'new children')}: {', '.join(map(str, ids))}"
    session.answer({"topic_id": topic_id, "topic_ids": ids}, f"Topic {topic_id} has {parts}")


@topic.command()
@_topic_or_root_argument
@in_session(edits=True)
def lock(session: Session, topic_id: int) -> None:
    """Keep the learner from reshaping a topic, or the whole tree. Documents still go there."""
    session.client.lock_topic(topic_id)
    session.answer({"topic_id": topic_id, "locked": True}, f"{_part(topic_id)} is locked")


@topic.command()
@_topic_or_root_argument
@in_session(edits=True)
def unlock(session: Session, topic_id: int) -> None:
    """Take away the lock of a topic, or of the whole tree, and any locks below it."""
    session.client.unlock_topic(topic_id)
    session.answer({"topic_id": topic_id, "locked": False}, f"{_part(topic_id)} is unlocked")


def _part(topic_id: int) -> str:
    return "The tree" if topic_id == 1 else f"Topic {topic_id}"
