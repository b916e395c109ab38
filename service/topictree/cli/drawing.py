"""How trees, themes, paths and events look to a person."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence

from topictree import results
from topictree.cli import terminal
from topictree.cli.terminal import clean, count, dim, label

_Placed = results.IngestResult | results.Classification | results.StoredDocument

_THEMES_SHOWN = 4
_LEAST_PROBABILITY_SHOWN = 0.005
_EVENTS = {
    "born": "was born",
    "split": "split off from #{}, an old subject cut finer",
    "merged": "was merged into #{}",
    "moved": "moved under #{}",
    "retired": "was retired",
    "locked": "was locked",
    "unlocked": "was unlocked",
}
_EDITS = {
    "born": "was made under #{}",
    "split": "was split off from #{}",
    "moved": "was moved under #{}",
}


def tree(topics: results.Tree, deepest: int | None = None) -> Iterator[str]:
    root = topics[0]
    if len(topics) == 1 and not root.document_count:
        yield "No documents yet. Add some with 'topictree ingest FILE'."
        return
    leaves = count(len(topics.leaves), "leaf", "leaves")
    branches = count(len(topics.children(root.topic_id)), "top-level topic")
    yield f"{count(root.document_count, 'document')} in {branches} and {leaves}"
    shown = [(lines, one) for lines, one in topics.outline() if not deepest or one.level <= deepest]
    heading, *figures = terminal.table(
        [">id", ">documents", ">share"],
        (
            (dim(str(one.topic_id)), f"{one.document_count:,}", _share(one, root))
            for _, one in shown
        ),
    )
    yield from ("", heading)
    locked = {one.topic_id for one in topics if one.locked}
    has_depth = any(one.level > 1 for _, one in shown)
    for numbers, (lines, topic) in zip(figures, shown, strict=True):
        if topic.level == 1 and has_depth:
            yield " " * terminal.width(numbers) + dim("  │")
        name = label(topic.label, named=topic.named, bold=topic.level <= 1)
        if topic.locked and topic.parent_id not in locked:
            name += dim(" (locked)")
        yield terminal.with_words(f"{numbers}  {dim(lines)}{name}", _further_words(topic))


def _share(topic: results.Topic, root: results.Topic) -> str:
    return f"{topic.document_count / max(root.document_count, 1):.1%}"


def _further_words(subject: results.Topic | results.Theme) -> list[str]:
    """Its words, without those that an automatic label has just shown."""
    said = [] if subject.named else re.split(r"[\s,]+", subject.label.lower())
    return [word.word for word in subject.words if word.word not in said]


def themes(found: Sequence[results.Theme]) -> Iterator[str]:
    heading, *figures = terminal.table(
        [">id", ">share"], ((dim(str(theme.theme_id)), f"{theme.share:.1%}") for theme in found)
    )
    yield heading
    for numbers, theme in zip(figures, found, strict=True):
        name = label(theme.label, named=theme.named, bold=True)
        yield terminal.with_words(f"{numbers}  {name}", _further_words(theme))


def sources(found: Iterable[results.Source]) -> Iterator[str]:
    for source in found:
        name = label(source.source or "(no source)", named=False, bold=True)
        yield f"{name}  {dim(count(source.document_count, 'document'))}"
        for theme in source.themes:
            overall = dim(f"(#{theme.theme_id}, {theme.overall_share:.1%} overall)")
            yield f"  {theme.share:6.1%}  {clean(theme.label)} {overall}"


def evidence(finding: results.Alert | results.ReportedTopic) -> Iterator[str]:
    if finding.words:
        yield dim(f"Words: {clean(', '.join(finding.words))}")
    for example in finding.examples:
        yield f"{dim(clean(example.id))}  {clean(example.excerpt)}"


def group_name(group: results.TrendGroup | results.ReportGroup) -> str:
    return "(others)" if group.other else group.value or "(none)"


def topic_details(details: results.TopicDetails) -> Iterator[str]:
    topic = details.topic
    yield f"{_named(topic)}  {count(topic.document_count, 'document')}"
    yield from _section("Words", [clean(" ".join(word.word for word in topic.words))])
    yield from _section("Ancestors", map(_named, details.ancestors))
    yield from _section(
        "Children", (f"{_named(child)}  {child.document_count:,}" for child in details.children)
    )
    yield from _story(details)


def theme_details(details: results.ThemeDetails) -> Iterator[str]:
    theme = details.theme
    name = label(theme.label, named=theme.named, bold=True)
    yield f"{name} {dim(f'#{theme.theme_id}')}  {theme.share:.1%} of the words"
    yield from _section("Words", [clean(" ".join(word.word for word in theme.words))])
    yield from _story(details)


def _story(details: results.TopicDetails | results.ThemeDetails) -> Iterator[str]:
    typical = (f"{dim(clean(one.id))}  {clean(one.excerpt)}" for one in details.typical_documents)
    yield from _section("Typical documents", typical)
    yield from _section("Lineage", map(event, details.lineage))


def _section(title: str, lines: Iterable[str]) -> list[str]:
    body = [f"  {line}" for line in lines if line]
    return ["", dim(title), *body] if body else []


def _named(topic: results.Topic | results.Step | results.PathShare) -> str:
    return f"{label(topic.label, named=topic.named)} {dim(f'#{topic.topic_id}')}"


def event(change: results.Event) -> str:
    when = dim(f"{terminal.moment(change.time)}  revision {change.revision}")
    if change.kind == "reset":
        return f"{when}  a snapshot was restored"
    subject = f"topic #{change.topic_id}" if change.topic_id else f"theme #{change.theme_id}"
    what = _EVENTS[change.kind].format(change.other_id)
    if change.by_person:
        what = _EDITS.get(change.kind, _EVENTS[change.kind]).format(change.other_id)
        what += " by a person"
    elif change.kind == "born" and change.other_id:
        what += f" under #{change.other_id}, a new subject"
    return f"{when}  {subject} {what}" + (f": {clean(change.label)}" if change.label else "")


def placement(document: _Placed, title: str = "") -> Iterator[str]:
    if document.error:
        return
    if title := title or document.id:
        yield label(title, named=False, bold=True)
    at_root = len(document.path) <= 1  # Its vector may place a document that has no words.
    if at_root and not document.word_count:
        yield "  It has no usable words, so it sits at the root."
        return
    facts = [f"novelty {document.novelty:.2f}"]
    paths = [document.path]
    if isinstance(document, results.Classification):
        if at_root and not document.known_word_count:
            yield "  None of its words is known, so it would sit at the root."
            return
        facts.insert(
            0, f"{document.known_word_count} of {count(document.word_count, 'word')} known"
        )
        paths += [
            path
            for path in document.paths
            if path != document.path and path[-1].probability >= _LEAST_PROBABILITY_SHOWN
        ]
    for path in filter(None, paths):
        yield f"  {path[-1].probability:4.0%}  {dim(' > ').join(map(_named, path[1:] or path))}"
    if shares := [f"#{one.theme_id} {one.share:.0%}" for one in document.themes[:_THEMES_SHOWN]]:
        facts.insert(0, f"themes {', '.join(shares)}")
    yield dim(f"        {'; '.join(facts)}")
    if not isinstance(document, results.IngestResult):
        yield from _mixture(document.mixture)


def _mixture(shares: Sequence[results.PathShare]) -> Iterator[str]:
    for one in shares:
        yield f"  {one.share:4.0%} of its words: {_named(one)}"
        for span in one.spans if len(shares) > 1 else ():
            yield f"        {dim('|')} {clean(span.excerpt)}"


def fields(values: Mapping[str, object]) -> list[str]:
    room = max(map(len, values), default=0)
    return [f"  {dim(name.ljust(room))}  {clean(str(value))}" for name, value in values.items()]
