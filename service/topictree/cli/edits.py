"""The commands that list people's edits and take them back."""

import click

from topictree import results
from topictree.cli import drawing, terminal
from topictree.cli.session import Session, in_session, option
from topictree.cli.terminal import clean, dim


def _row(edit: results.Edit) -> list[str]:
    told = clean(edit.description)
    return [
        str(edit.edit_id),
        terminal.moment(edit.time),
        clean(edit.author),
        f"{edit.document_count:,}",
        dim(f"{told} (taken back)") if edit.undo_time else told,
    ]


@click.command()
@option(
    "--count",
    type=click.IntRange(min=1),
    default=20,
    metavar="N",
    show_default=True,
    help="How many.",
)
@in_session()
def edits(session: Session, count: int) -> None:
    """List what people have done to the topics and themes, newest first."""
    found = session.client.edits()
    lines = terminal.table([">Edit", "When", "By", ">Documents", "What"], map(_row, found[:count]))
    lines += [dim(f"and {len(found) - count:,} earlier: raise --count")] * (len(found) > count)
    session.answer({"edits": found[:count]}, lines if found else "No edits.")


@click.command()
@click.argument("edit_id", metavar="[EDIT]", type=click.IntRange(1, 2**32 - 1), required=False)
@in_session(edits=True)
def undo(session: Session, edit_id: int | None) -> None:
    """Take back one edit, by default the latest. What has arrived since is kept.

    The old ids and names come back. `edits` gives each edit's number.
    """
    done = session.client.undo(edit_id or 0)
    kept = [
        f"Topic {it} stays, since documents have been sent with its name"
        for it in done.kept_topic_ids
    ]
    session.answer(done, [f"Took back {drawing.edit(done.edit)}", *kept])
