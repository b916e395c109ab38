"""The commands that manage collections and report on them."""

import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any, Literal, get_args, get_origin

import click
from google.protobuf.message import Message

from topictree import results, v1
from topictree.cli import drawing, files, rebuilding, terminal
from topictree.cli.session import (
    EXISTING_FILE,
    WHOLE_NUMBER,
    Decorator,
    Session,
    in_session,
    option,
    options,
)
from topictree.cli.terminal import clean, count
from topictree.errors import TopicTreeError


@click.command()
@in_session()
def stats(session: Session) -> None:
    """Show a collection's size, revision and digest."""
    figures = session.client.stats()
    shown = {
        "documents": f"{figures.document_count:,}",
        "unsorted": f"{figures.unsorted_count:,}",
        "topics": f"{figures.topic_count:,}, with {count(figures.leaf_count, 'leaf', 'leaves')}",
        "themes": f"{figures.theme_count:,}",
        "vocabulary": count(figures.vocabulary_size, "word"),
        "memory": terminal.size(figures.memory_bytes),
        "revision": figures.revision,
        "digest": figures.digest,
    }
    session.answer(figures, [f"Collection {clean(session.collection)}", *drawing.fields(shown)])
    for warning in filter(None, [figures.problem, *figures.warnings]):
        terminal.note(f"Warning: {warning}")


@click.command()
@in_session()
def health(session: Session) -> None:
    """Say whether writes work. The exit status is 1 if they do not."""
    if session.client.health():
        session.answer({"status": "SERVING"}, "Serving")
        return
    session.answer({"status": "NOT_SERVING"}, "Not serving")
    with suppress(TopicTreeError):  # Health needs no token, but the reasons do.
        for one in session.client.collections():
            if one.statistics.problem:
                terminal.note(f"{one.name}: {one.statistics.problem}")
    raise SystemExit(1)


@click.group()
def collection() -> None:
    """Create, change, rebuild, list and delete collections."""


def _setting_options(request: type[Message]) -> Decorator:
    """An option for each described field of results.Settings that the message has."""
    fields = request.DESCRIPTOR.fields_by_name
    return options(
        [
            _setting_option(fields[name], *get_args(annotation))
            for name, annotation in results.Settings.__annotations__.items()
            if name in fields and hasattr(annotation, "__metadata__")
        ]
    )


def _setting_option(field: Any, kind: Any, help: str) -> Decorator:
    name = field.name.replace("_", "-")
    if kind is bool:
        return option(f"--{name}/--no-{name}", default=None, help=help)
    if kind is str:
        return option(f"--{name}", metavar="NAME" if name == "embed" else "TEXT", help=help)
    if get_origin(kind) is Literal:
        return option(f"--{name}", type=click.Choice(get_args(kind)), help=help)
    if kind is int:
        kind = click.IntRange(0, 2**64 - 1) if field.type == field.TYPE_UINT64 else WHOLE_NUMBER
    return option(f"--{name}", type=kind, metavar="N", help=help)


_name_argument = click.argument("name", required=False)
_list_options = options(
    [
        option(
            "--stop-words",
            metavar="A,B,...",
            multiple=True,
            help="More words or phrases to ignore.",
        ),
        option("--stop-words-file", type=EXISTING_FILE, help="The same from a file, one a line."),
        option(
            "--keep-words",
            metavar="A,B,...",
            multiple=True,
            help="Words to count though they are stop words, built in or added.",
        ),
        option(
            "--ignore-pattern",
            metavar="REGEX",
            multiple=True,
            help="Ignore what this matches. Can be repeated.",
        ),
        option(
            "--keep-passage",
            metavar="WORDS",
            multiple=True,
            help="Never leave out the repeated passage that has these words. Can be repeated.",
        ),
    ]
)


@collection.command()
@_name_argument
@_list_options
@_setting_options(v1.Settings)
@in_session(may_create_store=True)
def create(session: Session, name: str | None, **chosen: Any) -> None:
    """Create a collection with chosen settings. A first ingest creates one with the defaults."""
    settings = _take_lists(chosen, prefix="") | chosen
    created = session.client.using(name or session.collection).create_collection(**settings)
    session.answer({"collection": created}, _describe("Created", created))


@collection.command()
@_name_argument
@_list_options
@option("--remove-pattern", metavar="REGEX", multiple=True, help="No longer ignore this one.")
@option("--remove-kept-passage", metavar="WORDS", multiple=True, help="Take back a --keep-passage.")
@_setting_options(v1.UpdateCollectionRequest)
@in_session()
def update(session: Session, name: str | None, **chosen: Any) -> None:
    """Change what is ignored, the tree's size or the retention. Ids and names stay.

    A greater --depth makes the tree uneven from then on, and its leaves get children as they grow.
    """
    lists = _take_lists(chosen, prefix="add_")
    lists["remove_ignore_patterns"] = chosen.pop("remove_pattern")
    lists["remove_keep_passages"] = chosen.pop("remove_kept_passage")
    if not any(lists.values()) and all(value is None for value in chosen.values()):
        raise click.UsageError("Nothing to change.")
    client = session.client.using(name or session.collection)
    updated = client.update_collection(**lists, **chosen)
    session.answer({"collection": updated}, _describe("Updated", updated))
    if lists["add_keep_passages"]:
        terminal.note(
            "The latest documents have their words back. For all the others:"
            " topictree collection rebuild --in-place"
        )


@collection.command()
@_name_argument
@option("--into", metavar="NAME", help="Make a new collection, and leave the old one as it is.")
@option("--in-place", is_flag=True, help="Take the old one's place, and keep that as a snapshot.")
@option(
    "--file",
    "sources",
    metavar="FILE|FOLDER|-",
    multiple=True,
    help="Read the documents again from here. Can be repeated.",
)
@files.reading_options
@_list_options
@_setting_options(v1.Settings)
@in_session()
def rebuild(
    session: Session,
    name: str | None,
    into: str | None,
    in_place: bool,
    sources: tuple[str, ...],
    **chosen: Any,
) -> None:
    """Learn a collection again under other settings, with its names, teaching and edits.

    Settings that are not given stay. Topics that have mostly the same documents keep their ids.
    Where the texts are not kept, another language or encoder needs --file, as `ingest` read it.
    """
    if bool(into) == in_place:
        raise click.UsageError("Give either --into NAME or --in-place.")
    settings = _take_lists(chosen, prefix="")
    settings |= {key: chosen.pop(key) for key in chosen.keys() & results.Settings.__annotations__}
    feed = files.Feed(sources, files.read_options(**chosen)) if sources else None
    rebuilding.rebuild(session, name or session.collection, into or "", feed, settings)


@collection.command()
@_name_argument
@in_session()
def show(session: Session, name: str | None) -> None:
    """Show a collection's settings."""
    found = session.client.using(name or session.collection).get_collection()
    session.answer({"collection": found}, _describe("Settings of", found))


@collection.command("list")
@in_session()
def list_(session: Session) -> None:
    """List the collections."""
    found = session.client.collections()
    rows = (
        (
            one.name,
            f"{one.statistics.document_count:,}",
            str(one.statistics.leaf_count),
            str(one.statistics.theme_count),
            terminal.moment(one.create_time),
        )
        if one.create_time
        else (one.name, "?", "?", "?", "cannot be loaded")
        for one in found
    )
    for problem in filter(None, (one.statistics.problem for one in found)):
        terminal.note(f"Warning: {problem}")
    lines = terminal.table(["name", ">documents", ">leaves", ">themes", "created"], rows)
    session.answer({"collections": found}, lines if found else "No collections.")


@collection.command()
@_name_argument
@in_session()
def delete(session: Session, name: str | None) -> None:
    """Delete a collection with its log and all its snapshots. It must be named."""
    source = click.get_current_context().get_parameter_source("collection")
    if name is None and source != click.core.ParameterSource.COMMANDLINE:
        raise click.UsageError("Name the collection to delete.")
    name = name or session.collection
    session.client.using(name).delete_collection()
    session.answer({"collection": name}, f"Deleted collection {clean(name)}")


@collection.command("accept-data-loss")
@_name_argument
@in_session()
def accept_data_loss(session: Session, name: str | None) -> None:
    """Go on without entries of the log that are lost, or cannot be applied."""
    held = session.client.using(name or session.collection).accept_data_loss()
    session.answer({"document_count": held}, f"Writes go on, from {count(held, 'document')}")


def _take_lists(chosen: dict[str, Any], prefix: str) -> dict[str, Any]:
    """Takes the options for lists out of `chosen`, and gives them as the client names them."""
    file: Path | None = chosen.pop("stop_words_file")
    try:
        from_file = file.read_text("utf-8-sig") if file else ""
    except UnicodeError:
        raise click.BadParameter("it is not UTF-8.", param_hint="--stop-words-file") from None
    stop_words = _entries(*chosen.pop("stop_words"), from_file)
    if phrase := next((it for it in stop_words if " " in it), ""):
        terminal.note(
            f'"{clean(phrase[:60])}" is one phrase, to be ignored in documents from now on. '
            "Single words need commas between them."
        )
    return {
        f"{prefix}stop_words": stop_words,
        f"{prefix}keep_words": _entries(*chosen.pop("keep_words")),
        f"{prefix}ignore_patterns": list(chosen.pop("ignore_pattern")),
        f"{prefix}keep_passages": list(chosen.pop("keep_passage")),
    }


def _entries(*lists: str) -> list[str]:
    """Commas, tabs and line breaks part them. A space does not, so that a phrase stays whole."""
    return [it.strip() for it in re.split(r"[,\t\r\n]", ",".join(lists)) if it.strip()]


def _describe(verb: str, found: results.Collection) -> Iterator[str]:
    yield f"{verb} collection {found.name}"
    shown: dict[str, object] = dict(found.settings)
    for name, value in shown.items():
        if isinstance(value, list):
            more = f" and {len(value) - 20:,} more" if len(value) > 20 else ""
            shown[name] = ", ".join(value[:20]) + more or "none added"
    yield from drawing.fields(shown)
