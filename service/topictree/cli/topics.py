"""The commands that show and name topics and themes."""

from pathlib import Path
from typing import Any

import click

from topictree import results
from topictree.cli import drawing, json_output, terminal
from topictree.cli.measures import measure_option
from topictree.cli.session import NEW_FILE, WHOLE_NUMBER, Session, in_session, option

_words_option = option(
    "--words",
    type=click.IntRange(0, 100),
    default=10,
    show_default=True,
    metavar="N",
    help="How many distinctive words to give for each.",
)


@click.command()
@_words_option
@option("--level", type=click.IntRange(min=1), metavar="N", help="Stop at this level.")
@option("--all", "whole", is_flag=True, help="Show every topic, however many there are.")
@option("--lines", is_flag=True, help="Give a line of each one's documents in place of its words.")
@option("--topic", type=WHOLE_NUMBER, metavar="ID", help="Show this one topic in full.")
@measure_option
@option("--html", type=NEW_FILE, help="Write a page that needs nothing else, to browse or send.")
@in_session()
def tree(
    session: Session,
    words: int,
    level: int | None,
    whole: bool,
    lines: bool,
    topic: int | None,
    measure: str,
    html: Path | None,
) -> None:
    """Show the topic tree. Names that people have set are in quotes.

    Of a large tree, only the largest topics are shown with their children.
    """
    if topic is not None:
        if html or level or whole:
            raise click.UsageError("--topic cannot be combined with --all, --html or --level.")
        details = session.client.topic(topic, word_count=words)
        _note_successor("topic", topic, details.topic.topic_id)
        overall = None
        if measure:
            topics = session.client.tree(word_count=words, measure=measure)
            overall, topic = topics.measure, details.topic.topic_id
            own = next((it for it in topics if it.topic_id == topic), details.topic)
            own = own._replace(line=details.topic.line)
            details = details._replace(topic=own, children=topics.children(topic))
        session.answer(details, drawing.topic_details(details, overall))
        return
    if lines and html:
        raise click.UsageError("--html holds nothing of any one document, so it has no --lines.")
    topics = session.client.tree(word_count=words, measure=measure, lines=lines)
    kept = [one for one in topics if level is None or one.level <= level]
    if html:
        _write_page(results.Tree(kept, topics.revision, topics.measure), session.collection, html)
        session.answer({"html": str(html)}, f"Wrote {terminal.clean(str(html))}")
    else:
        shown = kept if whole or level else drawing.overview(topics)
        drawn = drawing.tree(topics, shown) if topics else "This collection learns no tree."
        summary = {"measure": topics.measure} if topics.measure else {}
        session.answer({"topics": kept, **summary}, drawn)


def _note_successor(kind: str, asked_id: int, found_id: int) -> None:
    if found_id != asked_id:
        terminal.note(f"{kind.title()} {asked_id} has been merged into {kind} {found_id}.")


def _write_page(topics: results.Tree, title: str, file: Path) -> None:
    from topictree import v1
    from topictree.explorer.standalone import tree_page

    message = v1.GetTreeResponse(
        revision=topics.revision,
        topics=json_output.plain(topics, full=True),
        measure=json_output.plain(topics.measure, full=True),
    )
    file.write_text(tree_page(message, title), encoding="utf-8")


@click.command()
@_words_option
@option("--source", metavar="NAME", help="Give this source's own shares.")
@option("--by-source", is_flag=True, help="Show which themes each source favours.")
@option("--theme", type=WHOLE_NUMBER, metavar="ID", help="Show this one theme in full.")
@in_session()
def themes(
    session: Session, words: int, source: str | None, by_source: bool, theme: int | None
) -> None:
    """Show the themes that documents are made of, largest first."""
    if (source is not None) + by_source + (theme is not None) > 1:
        raise click.UsageError("Give only one of --source, --by-source and --theme.")
    if theme is not None:
        details = session.client.theme(theme, word_count=words)
        _note_successor("theme", theme, details.theme.theme_id)
        session.answer(details, drawing.theme_details(details))
    elif by_source:
        sources = session.client.sources()
        session.answer({"sources": sources}, drawing.sources(sources) if sources else "No sources.")
    else:
        found = session.client.themes(source=source, word_count=words)
        session.answer({"themes": found}, drawing.themes(found) if found else "No themes.")


@click.command()
@click.argument("subject_id", metavar="[ID]", type=WHOLE_NUMBER, required=False)
@click.argument("name", required=False)
@option("--theme", is_flag=True, help="ID is a theme's, and not a topic's.")
@option("--exact", is_flag=True, help="Fail if ID was merged away, and name no successor.")
@option("--title", is_flag=True, help="NAME is a title, which holds nothing in place.")
@option(
    "--suggest", is_flag=True, help="Ask a language model for titles: for all, or from ID down."
)
@option("--url", metavar="URL", help="Its OpenAI-compatible address, often ending in /v1.")
@option("--model", metavar="NAME", help="Which model to ask there.")
@option("--api-key", default="", help="Its key. TOPICTREE_LABEL_API_KEY keeps it out of sight.")
@option("--dry-run", is_flag=True, help="Show what --suggest would send, and send nothing.")
@option("--apply", is_flag=True, help="Set the suggested titles without asking.")
@in_session(edits=True)
def label(
    session: Session,
    subject_id: int | None,
    name: str | None,
    theme: bool,
    exact: bool,
    title: bool,
    suggest: bool,
    **asking: Any,
) -> None:
    """Name a topic or theme. An empty NAME brings back the automatic label.

    --suggest sends words and excerpts of each unnamed topic to the address that you give.
    """
    if suggest and name is None and not theme:
        _suggest(session, subject_id or 1, **asking)
    elif suggest or subject_id is None or name is None or asking["apply"] or asking["dry_run"]:
        raise click.UsageError("Give an ID and a NAME, or else --suggest, which is for topics.")
    elif title and theme:
        raise click.UsageError("Only a topic can have a title.")
    elif title:
        session.client.title_topic(subject_id, name)
        outcome = f"has the title {terminal.clean(name)}" if name else "has no title"
        session.answer({"topic_id": subject_id, "title": name}, f"Topic {subject_id} {outcome}")
    else:
        _name(session, subject_id, name, theme, exact)


def _suggest(
    session: Session, top: int, url: str | None, model: str | None, api_key: str, **modes: bool
) -> None:
    from topictree.cli import language_model, titles

    if not url:
        raise click.UsageError("--suggest needs the --url of a language model.")
    try:
        asked = language_model.LanguageModel(url, model, api_key, session.connection["timeout"])
    except ValueError as error:
        raise click.UsageError(f"Cannot ask a language model: {error}.") from None
    titles.suggest(session, top, asked, **modes)


def _name(session: Session, subject_id: int, name: str, theme: bool, exact: bool) -> None:
    kind = "theme" if theme else "topic"
    set_label = session.client.label_theme if theme else session.client.label_topic
    named_id = set_label(subject_id, name, exact=exact)
    _note_successor(kind, subject_id, named_id)
    outcome = f"is now {terminal.label(name, named=True)}" if name else "has its automatic label"
    session.answer({f"{kind}_id": named_id, "label": name}, f"{kind.title()} {named_id} {outcome}")
