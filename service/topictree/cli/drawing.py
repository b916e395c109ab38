"""How trees, themes, paths and events look to a person."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from operator import itemgetter
from typing import NamedTuple

from topictree import results
from topictree.cli import measures, terminal
from topictree.cli.terminal import clean, count, dim, label

_Placed = results.IngestResult | results.Classification | results.StoredDocument

_TOPICS_SHOWN = 60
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
_BARS = "▁▂▃▄▅▆▇█"


def overview(topics: results.Tree) -> list[results.Topic]:
    """The top level, and the children of the largest topics for as long as there is room."""
    shown = topics[:1]
    for topic in sorted(topics, key=lambda it: (-it.document_count, it.level)):
        if topic in shown and (children := topics.children(topic.topic_id)):
            if topic.level and len(shown) + len(children) > _TOPICS_SHOWN:
                break
            shown += children
    return shown


def tree(topics: results.Tree, shown: Sequence[results.Topic]) -> Iterator[str]:
    root = topics[0]
    if len(topics) == 1 and not root.document_count:
        yield "No documents yet. Add some with 'topictree ingest FILE'."
        return
    leaves = count(len(topics.leaves), "leaf", "leaves")
    branches = count(len(topics.children(root.topic_id)), "top-level topic")
    yield f"{count(root.document_count, 'document')} in {branches} and {leaves}"
    if unsorted := topics.unsorted_count():
        yield f"{unsorted:,} unsorted, which 'topictree export --unsorted --format csv' lists"
    rows = list(_tree_rows(topics, {it.topic_id for it in shown}, root, "", ""))
    headings = [">id", ">documents", ">share"]
    cells = [
        [dim(it.topic_id), f"{it.size:,}", f"{it.size / max(root.document_count, 1):.1%}"]
        for it in rows
    ]
    if topics.measure:
        wording = measures.Wording(topics.measure)
        pulls = wording.pulls([(it.topic_id, it.label, it.measure) for it in topics.leaves])
        yield from map(
            clean, ("", *wording.summary(), *pulls, *measures.impact_note(topics.measure))
        )
        first = int(topics.measure.count == root.document_count)  # Or a column says so again.
        headings += measures.HEADINGS[first:]
        cells = [
            own + wording.cells(it.measure)[first:] for own, it in zip(cells, rows, strict=True)
        ]
    heading, *figures = terminal.table(headings, cells)
    yield from ("", heading)
    has_depth = any(one.level > 1 for one in shown)
    room = terminal.width(heading)
    for numbers, row in zip(figures, rows, strict=True):
        numbers += " " * (room - terminal.width(numbers))  # Its last cells may be empty.
        if row.level == 1 and has_depth:
            yield " " * room + dim("  │")
        yield terminal.with_words(f"{numbers}  {row.text}", row.words)
    if left_out := len(topics) - len(shown):
        more = count(left_out, "more topic")
        yield from ("", dim(f"{more} where it says [+N]. See them with --all, or --topic ID."))


class _TreeRow(NamedTuple):
    topic_id: str
    level: int
    size: int
    text: str
    words: list[str]
    measure: results.Measure | None


def _tree_rows(
    topics: results.Tree, shown: set[int], topic: results.Topic, lines: str, margin: str
) -> Iterator[_TreeRow]:
    """The documents that are in none of a topic's children come after those, so that it adds up."""
    children = topics.children(topic.topic_id)
    is_folded = any(it.topic_id not in shown for it in children)
    name = label(topic.label, named=topic.named, bold=topic.level <= 1)
    if topic.locked and not any(it.locked for it in topics if it.topic_id == topic.parent_id):
        name += dim(" (locked)")
    if is_folded:
        name += dim(f" [+{_count_below(topics, topic)}]")
    text = dim(lines) + name
    words = f"“{topic.line}”".split() if topic.line else _further_words(topic)
    yield _TreeRow(
        str(topic.topic_id), topic.level, topic.document_count, text, words, topic.measure
    )
    if is_folded or not children:
        return
    rest = topics.unsorted_count(topic.topic_id)
    for child in children:
        joint, below = ("└─ ", "   ") if child is children[-1] and not rest else ("├─ ", "│  ")
        yield from _tree_rows(topics, shown, child, margin + joint, margin + below)
    if rest:
        way = f"export --topic {topic.topic_id} --unsorted"
        name = f"in none of these: {way}" if topic.level else "unsorted"
        yield _TreeRow(
            "", topic.level + 1, rest, dim(f"{margin}└─ ({name})"), [], topic.unsorted_measure
        )


def _count_below(topics: results.Tree, topic: results.Topic) -> int:
    return sum(1 + _count_below(topics, child) for child in topics.children(topic.topic_id))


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


def whole_path(topic: results.Alert | results.ReportedTopic) -> str:
    above = "".join(f"{clean(name)} > " for name in topic.branch)
    return dim(above) + label(topic.label, named=topic.named)


def evidence(finding: results.Alert | results.ReportedTopic) -> Iterator[str]:
    if finding.words:
        yield dim(f"Words: {clean(', '.join(finding.words))}")
    for example in finding.examples:
        yield f"{dim(clean(example.id))}  {clean(example.excerpt)}"


def group_name(group: results.TrendGroup | results.ReportGroup) -> str:
    return "(others)" if group.other else group.value or "(none)"


def topic_details(
    details: results.TopicDetails, overall: results.MeasureSummary | None = None
) -> Iterator[str]:
    topic = details.topic
    yield f"{_named(topic)}  {count(topic.document_count, 'document')}"
    if topic.line:
        yield f"“{clean(topic.line)}”"
    if overall:
        wording = measures.Wording(overall)
        rows = [[*wording.cells(it.measure), _named(it)] for it in (topic, *details.children)]
        if topic.unsorted_measure and topic.unsorted_measure.count:
            rows.append([*wording.cells(topic.unsorted_measure), dim("(in none of these)")])
        table = terminal.table([*measures.HEADINGS, ""], rows)
        yield from _section("Measure", [*map(clean, wording.summary()), *table])
    yield from _section("Words", [clean(" ".join(word.word for word in topic.words))])
    yield from _section("Ancestors", map(_named, details.ancestors))
    children = [f"{_named(child)}  {child.document_count:,}" for child in details.children]
    rest = topic.document_count - sum(child.document_count for child in details.children)
    if children and rest:
        command = f"topictree export --topic {topic.topic_id} --unsorted"
        children.append(f"{dim('(in none of these)')}  {rest:,}, which '{command}' lists")
    yield from _section("Children", children)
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
    yield from _section("Lineage", _lineage(details))


def _lineage(details: results.TopicDetails | results.ThemeDetails) -> list[str]:
    """An edit stands for the events of its call."""
    told = [(it.time, edit(it)) for it in details.edits]
    told += [(it.undo_time, undoing(it)) for it in details.edits if it.undo_time]
    moments = {time for time, _ in told}
    lines = [(time, f"{dim(terminal.moment(time))}  {text}") for time, text in told]
    lines += [
        (it.time, event(it)) for it in details.lineage if not (it.by_person and it.time in moments)
    ]
    return [line for _, line in sorted(lines, key=itemgetter(0))]


def _by(author: str) -> str:
    return f" by {clean(author)}" if author else ""


def edit(made: results.Edit) -> str:
    return f"edit {made.edit_id}{_by(made.author)}: {clean(made.description)}"


def undoing(made: results.Edit) -> str:
    return f"edit {made.edit_id} was taken back{_by(made.undo_author)}"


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
        steps = dim(" > ").join(map(_named, path[1:])) or f"{_named(path[0])} {dim('(unsorted)')}"
        yield f"  {path[-1].probability:4.0%}  {steps}"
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


def sparkline_of_means(means: Sequence[float | None]) -> str:
    """From the lowest to the highest."""
    known = [it for it in means if it is not None]
    low, reach = min(known, default=0), max(known, default=0) - min(known, default=0)
    return "".join(
        "·" if it is None else _BARS[round((it - low) / (reach or 1) * (len(_BARS) - 1))]
        for it in means
    )


def sparkline(values: Sequence[float]) -> str:
    top = max(values)
    return "".join(
        _BARS[round(value / top * (len(_BARS) - 1))] if value else "·" for value in values
    )
