"""The consume command: routes a live queue."""

import math
import signal
import socket
from collections.abc import Iterator
from contextlib import closing, contextmanager
from functools import partial
from pathlib import Path
from typing import Any

import click

from topictree.cli import files, terminal
from topictree.cli.session import EXISTING_FILE, Session, in_session, min_probability_option, option
from topictree.cli.webhook import Webhook
from topictree.queues.base import Names, Queue
from topictree.queues.router import Router
from topictree.readers import Problem
from topictree.readers.queued import MessageReader

_GRACE_SECONDS = 5  # Leaving a group takes time too, and Docker kills after 10.
_REDIS = "redis", "rediss", "unix"


@click.command()
@click.argument("url", envvar="TOPICTREE_QUEUE")
@option(
    "--from",
    "origin",
    metavar="NAME",
    envvar="TOPICTREE_CONSUME_FROM",
    required=True,
    help="The stream or topic to read.",
)
@option("--to", metavar="NAME|URL", required=True, help="The stream, topic or webhook for routes.")
@option("--aside", metavar="NAME", help="Where bad messages go; by default FROM.aside.")
@option("--group", default="topictree", metavar="NAME", help="Consumers of one group share work.")
@option("--name", metavar="NAME", help="This consumer's; by default the machine's.")
@option("--classify", is_flag=True, help="Only place the messages, and learn nothing.")
@option("--once", is_flag=True, help="Stop when no more messages are waiting.")
@option("--metrics", metavar="HOST:PORT", help="Serve Prometheus the lag and the counts here.")
@option(
    "--claim-after",
    type=click.FloatRange(0.1, 86_400),
    default=30,
    metavar="SECONDS",
    help="In Redis, take over what a consumer has held for so long; by default 30.",
)
@option("--kafka-config", type=EXISTING_FILE, help="Lines of NAME=VALUE for Kafka's client.")
@files.field_options
@min_probability_option
@in_session(may_create_store=True)
def consume(
    session: Session,
    url: str,
    origin: str,
    to: str,
    aside: str | None,
    group: str,
    name: str | None,
    classify: bool,
    once: bool,
    metrics: str | None,
    claim_after: float,
    kafka_config: Path | None,
    min_probability: float,
    **reading: Any,
) -> None:
    """Learn and route the messages of Redis Streams or Kafka, until Ctrl-C.

    URL is redis://HOST:PORT or kafka://HOST:PORT; TOPICTREE_QUEUE keeps it out of sight. A message
    has the fields of a row, and is committed once its route is written.
    """
    patience = session.connection["timeout"] if once else math.inf
    webhook = Webhook(to, patience, "--to") if "://" in to else None
    aside = aside or f"{origin}.aside"
    if len({origin, to, aside} - {""}) < 3:
        raise click.UsageError("--from, --to and --aside must be three different names.")
    names = Names(origin, None if webhook else to, aside, group, name or socket.gethostname())
    reader = MessageReader(files.read_options(**reading))
    complaints = files.Complaints(())
    session.may_create_store = not classify

    with closing(_open(url, names, claim_after, kafka_config, patience)) as queue:
        client = session.client
        client.get_collection() if classify else client.health()
        place = partial(client.classify_stream, path_count=1) if classify else client.ingest_stream
        router = Router(
            queue,
            reader,
            partial(place, min_probability=min_probability),
            webhook.send if webhook else None,
            lambda it, cause: complaints.add(Problem(it.origin, 0, f"set aside: {cause}")),
            patience,
        )
        with _serving(metrics, router), _stopping_on_signals(router):
            terminal.note(f"Routing {origin} to {names.target or 'the webhook'}, as group {group}")
            router.run(until_drained=once)
    counts = {key: router.tally[key] for key in ("routed", "aside")}
    summary = f"{terminal.count(counts['routed'], 'message')} routed, {counts['aside']:,} set aside"
    session.answer(counts, summary + f" in {terminal.clean(aside)}" * bool(counts["aside"]))
    if router.unfinished:
        left = terminal.count(router.unfinished, "message")
        raise click.ClickException(f"Stopped before {left} could be committed. None is lost.")


def _open(
    url: str, names: Names, claim_seconds: float, kafka_config: Path | None, patience: float
) -> Queue:
    scheme = url.partition("://")[0].lower()
    if scheme == "kafka":
        from topictree.queues.kafka import Kafka

        return Kafka(url, names, dict(_settings(kafka_config)) if kafka_config else {}, patience)
    if scheme.partition("+")[0] not in _REDIS:
        raise click.UsageError("The queue's URL starts with redis://, rediss:// or kafka://.")
    if kafka_config:
        raise click.UsageError("--kafka-config is for a URL that starts with kafka://.")
    from topictree.queues.redis_streams import RedisStreams

    return RedisStreams(url, names, claim_seconds)


def _settings(file: Path) -> Iterator[tuple[str, str]]:
    for number, line in enumerate(file.read_text(errors="replace").splitlines(), 1):
        if line.strip() and not line.lstrip().startswith("#"):
            name, equals, value = line.partition("=")
            if not equals:  # The line is not shown: it may be a password.
                raise click.ClickException(f"{file}, line {number}: write NAME=VALUE")
            yield name.strip(), value.strip()


@contextmanager
def _serving(address: str | None, router: Router) -> Iterator[None]:
    if address is None:
        yield
        return
    from prometheus_client import CollectorRegistry, start_http_server

    from topictree.queues.metrics import Metrics
    from topictree.server.config import Address

    registry, place = CollectorRegistry(), Address.parse(address)
    registry.register(Metrics(router))
    try:
        server, _ = start_http_server(place.port, place.host, registry)
    except OSError as error:
        raise click.ClickException(f"Cannot serve metrics at {place}: {error.strerror}") from None
    with server:
        try:
            yield
        finally:
            server.shutdown()


@contextmanager
def _stopping_on_signals(router: Router) -> Iterator[None]:
    """The first lets it finish what it holds. A second, or the end of the grace, interrupts it."""

    def stop(*_: object) -> None:
        if router.stopping:
            raise KeyboardInterrupt
        router.stopping = True
        before[signal.SIGALRM] = signal.signal(signal.SIGALRM, stop)
        signal.alarm(_GRACE_SECONDS)

    before = {it: signal.signal(it, stop) for it in (signal.SIGINT, signal.SIGTERM)}
    try:
        yield
    except KeyboardInterrupt:
        pass
    finally:
        if router.stopping:
            signal.alarm(0)
        for number, handler in before.items():
            signal.signal(number, handler)
