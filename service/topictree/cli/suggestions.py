"""The command that lists suggested edits, and accepts or dismisses one."""

from collections.abc import Iterator

import click

from topictree import results
from topictree.cli import drawing
from topictree.cli.session import Session, in_session, option
from topictree.cli.terminal import clean, count, dim

_OTHERS = {"merge": "the other", "split": "staying", "move": "there", "create": "the nearest"}


def _lines(it: results.Suggestion) -> Iterator[str]:
    size = dim(count(it.document_count, "document"))
    yield f"{click.style(it.suggestion_id, bold=True)}  {clean(it.description)}  {size}"
    yield f"  {clean(it.evidence)}"
    for title, examples in ("these", it.examples), (_OTHERS[it.kind], it.other_examples):
        for one in examples[:2]:
            yield f"  {dim(f'{title:>11}:')} {clean(one.excerpt or one.id)}"
    yield ""


@click.command()
@option("--accept", metavar="ID", help="Make this edit.")
@option("--name", default="", metavar="NAME", help="With --accept: a name for the new topic.")
@option("--dismiss", metavar="ID", help="Never suggest this one again.")
@in_session(edits=True)
def suggestions(session: Session, accept: str | None, name: str, dismiss: str | None) -> None:
    """List the edits that the learner would make to people's own topics, if it might.

    `undo` takes back either decision.
    """
    if (accept is not None and dismiss is not None) or (name and accept is None):
        raise click.UsageError("Give --accept, with or without --name, or else --dismiss.")
    if accept is not None:
        edit = session.client.accept_suggestion(accept, name=name)
    elif dismiss is not None:
        edit = session.client.dismiss_suggestion(dismiss)
    else:
        found = session.client.suggestions()
        lines = [line for it in found for line in _lines(it)]
        lines.append(
            dim("Decide with --accept ID or --dismiss ID.") if found else "No suggestions."
        )
        session.answer({"suggestions": found}, lines)
        return
    session.answer({"edit": edit}, f"Made {drawing.edit(edit)}")
