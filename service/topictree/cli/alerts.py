"""The alerts command: follows a collection, and keeps its place in a file."""

import hashlib
import json
import math
import os
import time
from contextlib import suppress
from datetime import datetime
from pathlib import Path

import click

from topictree import results
from topictree.cli import chat_forms, drawing, report_wording, terminal
from topictree.cli.filters import examples_option
from topictree.cli.session import NEW_FILE, Session, in_session, option, parse_time
from topictree.cli.webhook import Webhook
from topictree.errors import TopicTreeError

_PAUSE_SECONDS = 2


@click.command()
@option(
    "--webhook",
    metavar="URL",
    envvar="TOPICTREE_WEBHOOK",
    help="Also post each to this chat. TOPICTREE_WEBHOOK keeps it out of sight.",
)
@option(
    "--webhook-form",
    type=click.Choice(list(chat_forms.FORMS)),
    help="When the address does not tell, it is slack.",
)
@option("--state", type=NEW_FILE, help="Keep the place here, and not in your folder of settings.")
@option(
    "--since",
    metavar="TIME",
    callback=parse_time,
    help="Start from documents of this time, and not from now. Keeps a place only with --state.",
)
@option("--once", is_flag=True, help="Stop when there is nothing more to tell, as cron wants.")
@option(
    "--min-score",
    type=click.FloatRange(min=3),
    metavar="SCORE",
    help="In standard deviations; by default 6.5. Lower tells sooner, and of more.",
)
@examples_option
@in_session()
def alerts(
    session: Session,
    webhook: str | None,
    webhook_form: str | None,
    state: Path | None,
    since: datetime | None,
    once: bool,
    min_score: float | None,
    example_count: int,
) -> None:
    """Tell of each new topic and each spike once, with its size and examples, until Ctrl-C.

    After a restart it goes on where it stopped, and tells of what came meanwhile.
    """
    session.full = True  # An example is of no use without its excerpt.
    patience = session.connection["timeout"] if once else math.inf
    receiver = Webhook(webhook, patience, "--webhook") if webhook else None
    form = webhook_form or chat_forms.form_at(webhook or "")
    place = _Place(state or (None if since else _usual_file(session, webhook)))
    has_answered = False
    with suppress(KeyboardInterrupt):
        while True:
            try:
                found = session.client.next_alert(
                    place.cursor,
                    start_time=since,
                    min_score=min_score or 0,
                    example_count=example_count,
                )
            except TopicTreeError as error:
                if error.reason == "INVALID_CURSOR":
                    raise place.damaged() from None
                if once or not (has_answered and error.retryable):
                    raise
                terminal.note(f"Trying again: {error}")
                time.sleep(_PAUSE_SECONDS)
                continue
            if not (place.cursor or since):
                terminal.note("Starting from now. --since TIME looks at earlier documents.")
            has_answered = True
            if found.alert:
                _tell(session, found.alert, receiver, form)
            place.keep(found.cursor)
            if found.caught_up:
                if once:
                    return
                time.sleep(_PAUSE_SECONDS)


def _tell(session: Session, alert: results.Alert, receiver: Webhook | None, form: str) -> None:
    kind = "New topic" if alert.kind == "new" else "Spike"
    # A subject that has no topic yet lands in an old one, whose label would mislead.
    about = ", ".join(alert.words[:3]) or alert.label
    times = dict.fromkeys(f"{it:%Y-%m-%d %H:%M}" for it in (alert.start_time, alert.end_time))
    lines = [
        terminal.label(f"{kind} in {session.collection}: {about}", named=False, bold=True),
        f"  {alert.document_count:,} of {terminal.count(alert.arrival_count, 'document')},"
        f" {report_wording.usual(alert.expected_count)}, {' to '.join(times)} UTC",
        f"  Topic {alert.topic_id}: {drawing.whole_path(alert)}",
        *(f"  {line}" for line in drawing.evidence(alert)),
    ]
    if receiver:
        receiver.send(chat_forms.message(form, map(click.unstyle, lines)))
    session.answer(alert, [*lines, ""])


def _usual_file(session: Session, webhook: str | None) -> Path:
    """One for each collection and receiver."""
    store = session.store
    where = str(Path(store).resolve()) if store and ":/" not in store else store or session.server
    key = hashlib.sha256(json.dumps([where, session.collection, webhook]).encode()).hexdigest()
    return Path(click.get_app_dir("topictree"), f"alerts-{key[:16]}.json")


class _Place:
    """The cursor, and the file that it lasts in, if any."""

    def __init__(self, file: Path | None) -> None:
        self.cursor = ""
        self._file = file
        if file and file.exists() and (text := file.read_bytes().strip()):
            try:
                self.cursor = str(json.loads(text)["cursor"])
            except (ValueError, LookupError, TypeError):
                raise self.damaged() from None

    def damaged(self) -> click.ClickException:
        name = terminal.clean(str(self._file))
        return click.ClickException(f"{name} is no state of alerts. Remove it, or name another.")

    def keep(self, cursor: str) -> None:
        if self._file and cursor != self.cursor:
            self._file.parent.mkdir(parents=True, exist_ok=True)
            draft = self._file.with_name(f"{self._file.name}.{os.getpid()}")
            with draft.open("w") as file:
                print(json.dumps({"cursor": cursor}), file=file, flush=True)
                os.fsync(file.fileno())
            draft.replace(self._file)
        self.cursor = cursor
