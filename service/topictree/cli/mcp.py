"""The command that lets an assistant ask about a collection, and tidy its tree."""

import click

from topictree.cli.serve import HTTP_OFFSET
from topictree.cli.session import Session, in_session, option
from topictree.readers.results import missing_extra


@click.command()
@option("--allow-edits", is_flag=True, help="Also offer tools that name, merge and move topics.")
@option("--explorer", metavar="URL", help="Where links lead; by default, to the server's explorer.")
@option("--time-zone", metavar="ZONE", default="UTC", help="Of periods and dates, as Europe/Paris.")
@in_session(edits=True)
def mcp(session: Session, allow_edits: bool, explorer: str | None, time_zone: str) -> None:
    """Serve an assistant by the Model Context Protocol, on standard input and output.

    It only reads, unless edits are allowed. Those are listed as the assistant's, and can be undone.
    """
    try:
        from topictree.cli.assistant import answers, server
    except ModuleNotFoundError:
        raise missing_extra("serving an assistant", "mcp") from None
    if explorer is None:
        explorer = _usual_explorer(session)
    writer = answers.Answers(session.collection, explorer, time_zone)
    author = f"assistant for {session.author}" if session.author else "assistant"
    server.Server(session.client, writer, author if allow_edits else None).run()


def _usual_explorer(session: Session) -> str:
    host, _, port = session.server.rpartition(":")
    if session.store is not None or not port.isdecimal():
        return ""
    is_secure = any(session.connection[it] for it in ("tls", "ca_cert", "client_cert"))
    return f"http{'s' * is_secure}://{host}:{int(port) + HTTP_OFFSET}"
