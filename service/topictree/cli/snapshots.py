"""The commands that keep, move and erase stored state."""

from collections.abc import Iterator
from pathlib import Path

import click

from topictree import results
from topictree.cli import terminal
from topictree.cli.session import EXISTING_FILE, NEW_FILE, Session, in_session, option
from topictree.cli.terminal import clean, count
from topictree.errors import AlreadyExistsError


@click.group()
def snapshot() -> None:
    """Take, restore and move snapshots."""


@snapshot.command()
@click.argument("name", default="")
@in_session()
def create(session: Session, name: str) -> None:
    """Save the present state in the store. With a NAME, it is kept until deleted."""
    taken = session.client.create_snapshot(name)
    contents = f"{count(taken.document_count, 'document')}, {terminal.size(taken.size_bytes)}"
    session.answer({"snapshot": taken}, f"Created snapshot {_title(taken)}: {contents}")


@snapshot.command("list")
@in_session()
def list_(session: Session) -> None:
    """List the snapshots, newest first."""
    found = session.client.snapshots()
    rows = (
        (
            one.snapshot_id,
            clean(one.name),
            terminal.moment(one.create_time),
            str(one.revision),
            f"{one.document_count:,}",
            terminal.size(one.size_bytes),
        )
        for one in found
    )
    lines = terminal.table(["id", "name", "taken", ">revision", ">documents", ">size"], rows)
    session.answer({"snapshots": found}, lines if found else "No snapshots.")


@snapshot.command()
@click.argument("which", metavar="ID|NAME")
@option("--into", metavar="NAME", default="", help="Make this new collection, and leave the old.")
@in_session()
def restore(session: Session, which: str, into: str) -> None:
    """Go back to a snapshot. The state that it replaces is saved first."""
    restored = session.client.restore_snapshot(which, new_collection=into)
    session.answer(restored, _describe(restored, into or session.collection))


@snapshot.command()
@click.argument("which", metavar="ID|NAME")
@in_session()
def delete(session: Session, which: str) -> None:
    """Let go of a named snapshot."""
    session.client.delete_snapshot(which)
    session.answer({"snapshot": which}, f"Deleted snapshot {clean(which)}")


@snapshot.command()
@click.argument("file", type=NEW_FILE)
@option("--snapshot", metavar="ID|NAME", default="", help="This one, and not the present state.")
@in_session()
def save(session: Session, file: Path, snapshot: str) -> None:
    """Write the collection to a file."""
    revision = session.client.save_snapshot(file, snapshot=snapshot)
    size = file.stat().st_size
    session.answer(
        {"revision": revision, "size_bytes": size},
        f"Wrote {clean(str(file))}: revision {revision}, {terminal.size(size)}",
    )


@snapshot.command()
@click.argument("file", type=EXISTING_FILE)
@option("--replace", is_flag=True, help="If the collection exists, save it and load over it.")
@in_session(may_create_store=True)
def load(session: Session, file: Path, replace: bool) -> None:
    """Make the collection from a file that `save` wrote."""
    try:
        restored = session.client.load_snapshot(file, replace=replace)
    except AlreadyExistsError as error:
        advice = "give --replace, or another --collection"
        raise click.ClickException(f"{error.message}: {advice}") from None
    session.answer(restored, _describe(restored, session.collection))


@click.command()
@option("--force", is_flag=True, help="Delete the named snapshots too.")
@in_session()
def purge(session: Session, force: bool) -> None:
    """Erase deleted documents from the log and the snapshots."""
    purged = session.client.purge(force=force)
    deleted = count(purged.deleted_snapshot_count, "snapshot")
    session.answer(purged, f"Emptied the log and deleted {deleted}")
    if kept := ", ".join(one.name for one in purged.kept_snapshots):
        terminal.note(f"Named snapshots may still hold deleted documents (see --force): {kept}")


def _title(taken: results.Snapshot) -> str:
    return f"{clean(taken.name)} ({taken.snapshot_id})" if taken.name else taken.snapshot_id


def _describe(restored: results.Restore, collection: str) -> Iterator[str]:
    holding = f"{clean(collection)} now holds {count(restored.document_count, 'document')}"
    if restored.backup is None:
        yield f"Collection {holding}"
    else:
        changes = f"{restored.dropped_count:,} dropped, {restored.revived_count:,} revived"
        yield f"Collection {holding}: {changes}"
        yield f"The state before is snapshot {_title(restored.backup)}"
