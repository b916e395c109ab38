"""The command that lists repeated passages."""

import click

from topictree.cli.session import Session, in_session
from topictree.cli.terminal import clean, note


@click.command()
@in_session()
def passages(session: Session) -> None:
    """List the signatures, forms and other repeated passages that are being ignored.

    Each has its count in the latest documents. To keep one, give some of its words to
    `topictree collection update --keep-passage`. To keep them all, use --no-ignore-passages there.
    """
    found = session.client.passages()
    lines = [f"{one.recent_count:6,}  {clean(one.text)}" for one in found]
    session.answer({"passages": found}, lines or "No passages are being ignored.")
    if not found and not session.client.get_collection().settings.get("ignore_passages"):
        note("To look for them: topictree collection update --ignore-passages")
