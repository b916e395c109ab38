"""What the clients answer with: named tuples, so `pandas.DataFrame(results)` has named columns.

Fields have the names and meanings of the gRPC messages. Times are in UTC.
"""

from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime
from html import escape
from typing import Annotated, Literal, NamedTuple, TypedDict

Status = Literal["added", "unchanged", "replaced", "updated", "refused"]
Interval = Literal["hour", "day", "week", "month", "year"]


class Step(NamedTuple):
    """One topic on a path, with the total probability of all paths through it."""

    topic_id: int
    label: str
    probability: float
    named: bool
    """Whether a person set the label."""


class Span(NamedTuple):
    """Whole sentences of a text: `text[start:end]`."""

    start: int
    end: int
    excerpt: str


class PathShare(NamedTuple):
    """One of a document's several paths, with its share of the words."""

    topic_id: int
    share: float
    label: str
    named: bool
    topic_ids: list[int]
    """The whole path, root first."""
    spans: list[Span]
    """What went to this path of a text that was classified."""


class ThemeShare(NamedTuple):
    theme_id: int
    share: float


class DocumentError(NamedTuple):
    """Why one document got no answer. The others of its call are not affected."""

    code: str
    reason: str
    message: str


class IngestResult(NamedTuple):
    """Where a document was put on arrival. `topic_id`, `label` and `probability` end its path."""

    id: str
    status: Status
    topic_id: int
    label: str
    probability: float
    path: list[Step]
    themes: list[ThemeShare]
    novelty: float
    """From 0 to 1: the share of recent arrivals that the tree explained better."""
    word_count: int
    revision: int
    error: DocumentError | None


class Classification(NamedTuple):
    """Where a document would belong. `topic_id`, `label` and `probability` end its path."""

    id: str
    topic_id: int
    label: str
    probability: float
    path: list[Step]
    themes: list[ThemeShare]
    paths: list[list[Step]]
    """Ranked, starting with the most probable."""
    novelty: float
    word_count: int
    known_word_count: int
    revision: int
    error: DocumentError | None
    mixture: Sequence[PathShare] = ()
    """If it was asked for: one to three paths, largest first."""


class Highlight(NamedTuple):
    """`text[start:end]` was left out as a repeated passage, or is one of the telling words."""

    kind: Literal["passage", "word"]
    start: int
    end: int


class StoredDocument(NamedTuple):
    """Where a document sits now. `topic_id`, `label` and `probability` end its path."""

    id: str
    topic_id: int
    label: str
    probability: float
    path: list[Step]
    themes: list[ThemeShare]
    time: datetime | None
    source: str
    metadata: dict[str, str]
    excerpt: str
    word_count: int
    novelty: float
    arrival_topic_ids: list[int]
    arrival_time: datetime | None
    error: DocumentError | None
    taught_topic_id: int = 0
    """The topic on its path that a person put it under, if any."""
    mixture: Sequence[PathShare] = ()
    """If it was asked for: one to three paths, largest first."""
    text: str | None = None
    """If it was asked for: as it was sent, but masked. Empty if none is kept."""
    text_is_cut: bool = False
    link: str = ""
    """From the collection's `link_pattern`."""
    highlights: Sequence[Highlight] = ()
    telling_words: Sequence[str] = ()
    """With `highlights`: those that speak most for its path, the strongest first."""
    similarity: float = 0.0
    """In a search by meaning: the cosine of its vector and the query's."""
    snippet: str = ""
    """If it was asked for: a line of its text around a term, if the excerpt lacks that term."""


class Changes(NamedTuple):
    deleted_ids: list[str]
    documents: list[StoredDocument]
    next_after_revision: int
    """Keep it once the page is applied, to go on from the next time."""


class SimilarDocument(NamedTuple):
    document: StoredDocument
    similarity: float
    """Above 0 and up to 1."""


class Word(NamedTuple):
    word: str
    weight: float


class Measure(NamedTuple):
    """Of the documents that have a value. `low` and `high` bound the mean's 95% interval."""

    count: int  # type: ignore[assignment]
    mean: float | None
    impact: float
    """The overall mean without these documents, less that with them."""
    low: float | None
    high: float | None


class MeasureSummary(NamedTuple):
    """A measure over all the documents of an answer."""

    name: str
    is_share: bool
    """Whether it is a condition, which counts as 1 or 0."""
    count: int  # type: ignore[assignment]
    mean: float | None
    low: float | None
    high: float | None
    missing_count: int
    """The documents that lack the key."""
    unreadable_count: int
    """Those that are left out since their value is no number."""
    unreadable_values: list[str]


class MeasurePart(NamedTuple):
    """What one topic adds to the change in the overall mean."""

    topic_id: int
    label: str
    named: bool
    unsorted: bool
    before: Measure
    measure: Measure
    from_share: float
    """From having more or fewer of the documents."""
    from_mean: float
    """From having better or worse ones."""


class MeasureChange(NamedTuple):
    before: MeasureSummary
    change: float
    """The sum of `from_share` and `from_mean`, each of which is the sum over the parts."""
    score: float
    from_share: float
    from_mean: float
    parts: list[MeasurePart]


class Topic(NamedTuple):
    topic_id: int
    parent_id: int
    """0 for the root, whose own id is 1."""
    level: int
    document_count: int
    label: str
    words: list[Word]
    named: bool
    taught: bool = False
    """Whether a person made it."""
    locked: bool = False
    edited: bool = False
    """Whether a person merged, moved or split it."""
    measure: Measure | None = None
    unsorted_measure: Measure | None = None
    """That of the documents that are in none of its children."""
    line: str = ""
    """Its summary, or a typical title or sentence. From `topic`, and `tree(lines=True)`."""


class CategoryScore(NamedTuple):
    topic_id: int
    name: str
    tag_count: int
    placed_count: int
    precision: float | None
    recall: float | None
    too_few: bool


class Confusion(NamedTuple):
    """`placed_id` is 0 for documents that went outside the taught topics."""

    tag_id: int
    tag: str
    placed_id: int
    placed: str
    document_count: int
    examples: list[StoredDocument]


class Threshold(NamedTuple):
    """The share of documents that reach a probability, and the share of those that are right."""

    min_probability: float
    routed: float
    precision: float | None


class DoubtfulTag(NamedTuple):
    document: StoredDocument
    tag_id: int
    tag: str
    placed_id: int
    placed: str
    probability: float


class Evaluation(NamedTuple):
    """`threshold` is the lowest that reaches `precision`, or None."""

    revision: int
    tag_count: int
    examined_count: int
    accuracy: float | None
    margin: float
    too_few: bool
    precision: float
    threshold: Threshold | None
    thresholds: list[Threshold]
    categories: list[CategoryScore]
    confusions: list[Confusion]
    doubtful_count: int
    doubtful: list[DoubtfulTag]


class Candidate(NamedTuple):
    """One that is `held` was taught elsewhere, or a name or an edit holds it."""

    document: StoredDocument
    found: bool
    held: bool


class Candidates(NamedTuple):
    """`borderline` are from either side of the line: to accept or reject these helps most."""

    revision: int
    document_count: int
    held_count: int
    candidates: list[Candidate]
    borderline: list[Candidate]


class Split(NamedTuple):
    """The new leaf of a split."""

    topic_id: int
    document_count: int
    revision: int


class Theme(NamedTuple):
    theme_id: int
    share: float
    label: str
    words: list[Word]
    named: bool


class Event(NamedTuple):
    """A change of shape. Its subject is a topic or a theme, and the other id is 0."""

    revision: int
    kind: Literal["born", "split", "merged", "moved", "retired", "reset", "locked", "unlocked"]
    """A topic that is "born" is a new subject. One that is "split" is an old one cut finer."""
    topic_id: int
    theme_id: int
    other_id: int
    """The parent of one born or moved, the origin of a split, or the successor of one merged."""
    time: datetime
    label: str
    """The one that the subject had then."""
    by_person: bool = False
    """Whether a person's teaching or edit caused it, and not the learner."""


class Edit(NamedTuple):
    """One call by which a person changed the topics or the themes."""

    edit_id: int
    kind: Literal[
        "merge", "move", "split", "open", "lock", "unlock", "name", "create", "teach", "forget",
        "dismiss",
    ]  # fmt: skip
    description: str
    time: datetime
    author: str
    subject_ids: list[int]
    target_id: int
    """The survivor of a merge, a new parent, the new leaf of a split, or the topic taught to."""
    themes: bool
    """Whether the ids are those of themes."""
    document_count: int
    undo_time: datetime | None
    """None while it stands."""
    undo_author: str


class Undo(NamedTuple):
    edit: Edit
    kept_topic_ids: list[int]
    """Topics that it made and that stay, since documents have been sent with their names."""
    revision: int


class Suggestion(NamedTuple):
    """An edit that the learner would make if it might."""

    suggestion_id: str
    kind: Literal["merge", "split", "move", "create"]
    description: str
    evidence: str
    topic_id: int
    """The one to merge away, split or move. For a new topic, the nearest that there is."""
    other_id: int
    """The survivor of a merge, or the parent of what is moved or made."""
    document_count: int
    examples: list[StoredDocument]
    other_examples: list[StoredDocument]
    words: list[str]
    other_words: list[str]


class TopicDetails(NamedTuple):
    topic: Topic
    ancestors: list[Topic]
    children: list[Topic]
    typical_documents: list[StoredDocument]
    lineage: list[Event]
    revision: int
    edits: list[Edit]


class ThemeDetails(NamedTuple):
    theme: Theme
    typical_documents: list[StoredDocument]
    lineage: list[Event]
    revision: int
    edits: list[Edit]


class FavouredTheme(NamedTuple):
    theme_id: int
    label: str
    share: float
    overall_share: float


class Source(NamedTuple):
    source: str
    document_count: int
    themes: list[FavouredTheme]


class Passage(NamedTuple):
    """A signature, a form or the like, and how often it comes in the latest documents."""

    text: str
    recent_count: int


class WordUse(NamedTuple):
    """How many of a leaf's documents a search found, and what share of the leaf they are."""

    topic_id: int
    label: str
    document_count: int
    share: float
    unsorted: bool = False
    """Whether the topic has children, in none of which these documents are."""


class Period(NamedTuple):
    label: str
    start_time: datetime
    end_time: datetime
    document_count: int
    unfinished: bool
    covered_start_time: datetime | None = None
    """If the collection's documents begin well into the period: the time of the first."""
    covered_end_time: datetime | None = None
    """If they end well before it does: the time of the last."""
    measure: Measure | None = None


class CutOff(NamedTuple):
    """How many documents a search by meaning would find with this `min_similarity`."""

    min_similarity: float
    document_count: int


class SearchSummary(NamedTuple):
    document_count: int
    topics: list[WordUse]
    """Most documents first. Each document is in exactly one. The first 20 have labels."""
    interval: Interval
    periods: list[Period]
    count_outside_periods: int
    """Those before the last 366 periods, and a few whose dates lie far from all the others."""
    min_similarity: float
    """The cut-off of a search by meaning, or else 0."""
    cut_offs: list[CutOff]
    documents: list[StoredDocument]
    """The first few."""
    warnings: list[str]
    revision: int


class Trend(NamedTuple):
    """One topic or theme, with a count and a share for each period."""

    topic_id: int
    theme_id: int
    label: str
    named: bool
    counts: list[float]
    shares: list[float]
    expected_count: float
    score: float
    """Standard deviations by which the latest period exceeds the expected count."""
    unsorted: bool = False
    """Whether it counts only the documents that are in none of the topic's children."""
    measure: Measure | None = None
    """Over all the periods together."""
    measures: Sequence[Measure] = ()
    """For each period."""


class TrendRow(NamedTuple):
    topic_id: int
    theme_id: int
    label: str
    period: str
    start_time: datetime
    unfinished: bool
    document_count: float
    share: float


class TrendGroup(NamedTuple):
    """The trends within the documents that have one value of a breakdown."""

    value: str
    other: bool
    """Whether it has all the values but the commonest."""
    document_counts: list[int]
    trends: list[Trend]


class Trends(NamedTuple):
    interval: Interval
    periods: list[Period]
    trends: list[Trend]
    """The fastest rising first."""
    revision: int
    groups: list[TrendGroup]
    measure: MeasureSummary | None = None

    def rows(self) -> Iterator[TrendRow]:
        """One row for each topic or theme and period, as data frames and plots want them."""
        for trend in self.trends:
            for period, count, share in zip(self.periods, trend.counts, trend.shares, strict=True):
                when = period.label, period.start_time, period.unfinished
                yield TrendRow(trend.topic_id, trend.theme_id, trend.label, *when, count, share)


class ReportedTopic(NamedTuple):
    topic_id: int
    label: str
    named: bool
    branch: list[str]
    """The labels of the topics above it."""
    document_count: int
    share: float
    expected_count: float
    score: float
    counts: list[int]
    """For each of the report's periods."""
    group_counts: list[int]
    """For each of the report's groups."""
    words: list[str]
    examples: list[StoredDocument]
    """Only a topic that is new, rose or fell has these and `words`."""
    unsorted: bool = False
    """Whether it counts only the documents that are in none of the topic's children."""
    headline: str = ""
    """Of a finding: what its documents share."""
    measure: Measure | None = None
    word: str = ""
    """If set, the finding counts the documents that have it, of this topic and of any other."""


class ReportGroup(NamedTuple):
    value: str
    other: bool
    document_count: int


class Report(NamedTuple):
    periods: list[Period]
    """The last is summed up, and compared with the others."""
    new: list[ReportedTopic]
    rose: list[ReportedTopic]
    fell: list[ReportedTopic]
    topics: list[ReportedTopic]
    breakdown: str
    groups: list[ReportGroup]
    revision: int
    reasons: Sequence[ReportedTopic] = ()
    """The ten largest topics, of any level, that are about one matter."""
    measure: MeasureSummary | None = None
    measure_change: MeasureChange | None = None


class Cause(NamedTuple):
    """Some of a topic's documents, which changed in number unlike the others."""

    kind: Literal["topic", "word", "source", "metadata"]
    key: str
    value: str
    """The label, word, source or metadata value."""
    topic_id: int
    unsorted: bool
    document_count: int
    earlier_count: int
    expected_count: float
    part: float
    """How much of the change goes when they are left out, after those of the causes before."""
    score: float
    mix: bool
    """Whether the source or value has another share of the other topics too."""
    total_count: int
    """A source's or value's documents in any topic."""
    earlier_total_count: int
    examples: list[StoredDocument]
    also: list["Cause"]
    """Other causes that overlap with it. Their parts are not counted again."""


class Explanation(NamedTuple):
    topic_id: int
    label: str
    named: bool
    periods: list[Period]
    """The last is explained, and compared with the others."""
    counts: list[int]
    document_count: int
    expected_count: float
    score: float
    causes: list[Cause]
    other_count: int
    """The documents of the period that are in none of the causes."""
    unexplained: float
    """With the causes' parts, this adds up to `document_count` less `expected_count`."""
    shifts: list[Cause]
    """Changes of mix that are no cause, but concern a fifth or more of the topic."""
    examples: list[StoredDocument]
    """Of the topic as a whole, if its change is beyond chance and has no cause."""
    revision: int


class Alert(NamedTuple):
    """A topic has `document_count` of a run of arrivals, where `expected_count` would be usual."""

    kind: Literal["new", "spike"]
    topic_id: int
    label: str
    named: bool
    document_count: int
    arrival_count: int
    expected_count: float
    score: float
    start_time: datetime
    end_time: datetime
    words: list[str]
    examples: list[StoredDocument]
    branch: Sequence[str] = ()
    """The labels of the topics above it."""


class NextAlert(NamedTuple):
    alert: Alert | None
    cursor: str
    """Keep it once the alert is dealt with."""
    caught_up: bool
    revision: int


class Snapshot(NamedTuple):
    snapshot_id: str
    name: str
    revision: int
    create_time: datetime
    document_count: int
    size_bytes: int


class Restore(NamedTuple):
    """What restoring or loading a snapshot changed."""

    document_count: int
    dropped_count: int
    revived_count: int
    backup: Snapshot | None
    """The state that was replaced, if any."""
    revision: int


class Purge(NamedTuple):
    deleted_snapshot_count: int
    kept_snapshots: list[Snapshot]
    """Named snapshots, which may still hold deleted documents."""
    revision: int


class Settings(TypedDict, total=False):
    """How a collection learns: the keyword arguments of `create_collection`.

    Each one with a description is also an option of `topictree collection create`.
    """

    stop_words: list[str]
    keep_words: list[str]
    ignore_patterns: list[str]
    keep_passages: list[str]
    granularity: Annotated[float, "Scales the number of topics: 0.5 is coarser, 2 finer."]
    max_leaves: Annotated[int, "Caps the size of the tree. At first 300."]
    taught_only: Annotated[bool, "Put every document under a taught topic. Off by default."]
    retain_documents: Annotated[int, "Keep only this many of the latest; 0 for all."]
    retain_seconds: Annotated[int, "Keep a document this long after arrival; 0 for ever."]
    embed: Annotated[str, "Learn from meaning too: sentence, static, a hub name or a folder."]
    embed_fingerprint: str
    embed_prefix: Annotated[str, "What that encoder wants before each text, such as 'query: '."]
    dimensions: Annotated[int, "Take a vector of this many numbers with each document."]
    ignore_passages: Annotated[bool, "Leave out signatures, forms and the like. On by default."]
    depth: Annotated[
        int, "Levels with the root: 2 to 6. By default a tree is uneven, with up to 6."
    ]
    variable_depth: Annotated[bool, "Let a path end at any level. On, unless --depth is given."]
    language: Annotated[str, "Picks the stop lists, as de, en,de or none; by default en."]
    stem: Annotated[bool, "Count a word's forms as one. On by default, where there is a stemmer."]
    keep_numbers: Annotated[bool, "Count numbers of 3 to 6 digits, such as 403. Off by default."]
    keep_noise: Annotated[bool, "Count mentions, stack frames and redactions. Off by default."]
    keep_personal: Annotated[
        bool, "Do not mask card numbers, IBANs, e-mail addresses, phone numbers and secrets."
    ]
    tree: Annotated[bool, "Learn the tree. On by default."]
    themes: Annotated[bool, "Learn themes. On by default."]
    themes_by_source: Annotated[bool, "Give each source its own mix of the themes."]
    theme_alpha: Annotated[float, "Fix the documents' concentration, which is otherwise learned."]
    theme_gamma: Annotated[float, "Fix the top concentration, which is otherwise learned."]
    excerpt_length: Annotated[int, "Characters of each text that lists show, by default 200."]
    text_length: Annotated[int, "Characters of each text to keep, at first 100,000; 0 for none."]
    link_pattern: Annotated[str, "Links each document to its origin, as https://host/tickets/{id}."]
    preset: Annotated[Literal["stream", "paper"], "paper is the published models."]
    seed: Annotated[int, "Seeds the samplers."]


class Statistics(NamedTuple):
    document_count: int
    revision: int
    digest: str
    """A hash of the learned state. Only `stats` computes it."""
    topic_count: int
    leaf_count: int
    theme_count: int
    vocabulary_size: int
    memory_bytes: int
    oldest_watch_revision: int
    writer: bool
    problem: str
    """Why writes fail at present; empty when they work."""
    warnings: list[str]
    unsorted_count: int = 0
    """Documents whose path is the root alone."""


class Collection(NamedTuple):
    name: str
    settings: Settings
    statistics: Statistics
    create_time: datetime


class Carried(NamedTuple):
    """What became of a person's decision in a rebuild. The ids are a theme's for that kind."""

    kind: Literal["name", "teaching", "examples", "lock", "edit", "theme"]
    old_id: int
    label: str
    new_id: int
    """0 if it could not be placed."""
    overlap: float
    """Of the documents that are in the old or the new topic, the share that is in both."""
    problem: str


class Rebuild(NamedTuple):
    collection: Collection
    carried: list[Carried]
    missing_ids: list[str]
    """The old collection's documents that the new one lacks."""
    skipped_count: int
    """How many were given that the old collection does not hold."""
    refused: list[IngestResult]
    backup: "Snapshot | None" = None
    """The old collection, if the rebuilt one has taken its place."""


class Tree(list[Topic]):
    """The topics, parents first and siblings largest first. It draws itself in a notebook."""

    def __init__(
        self, topics: Iterable[Topic], revision: int, measure: MeasureSummary | None = None
    ) -> None:
        super().__init__(topics)
        self.measure = measure
        self.revision = revision

    def children(self, topic_id: int) -> list[Topic]:
        return [topic for topic in self if topic.parent_id == topic_id]

    def unsorted_count(self, topic_id: int = 1) -> int:
        """The documents that are in none of the children of a topic, by default the root."""
        whole = sum(topic.document_count for topic in self if topic.topic_id == topic_id)
        return whole - sum(child.document_count for child in self.children(topic_id))

    @property
    def leaves(self) -> list[Topic]:
        parents = {topic.parent_id for topic in self}
        return [topic for topic in self if topic.level and topic.topic_id not in parents]

    def outline(self) -> Iterator[tuple[str, Topic]]:
        """Each topic in reading order, after the lines that join it to its parent."""
        for root in self.children(0):
            yield "", root
            yield from self._outline_below(root, "")

    def _outline_below(self, parent: Topic, margin: str) -> Iterator[tuple[str, Topic]]:
        children = self.children(parent.topic_id)
        for child in children:
            joint, below = ("└─ ", "   ") if child is children[-1] else ("├─ ", "│  ")
            yield margin + joint, child
            yield from self._outline_below(child, margin + below)

    def __str__(self) -> str:
        return "\n".join(line for root in self.children(0) for line in self._lines(root, "", ""))

    def _rest(self, topic: Topic) -> tuple[str, int]:
        """The name and size of the row that makes a topic's children add up, if it needs one."""
        count = self.unsorted_count(topic.topic_id) if self.children(topic.topic_id) else 0
        return "in none of these" if topic.level else "unsorted", count

    def _lines(self, topic: Topic, joint: str, margin: str) -> Iterator[str]:
        yield f"{joint}{topic.label} ({topic.document_count:,})"
        children, (name, rest) = self.children(topic.topic_id), self._rest(topic)
        for child in children:
            joint, below = ("└─ ", "   ") if child is children[-1] and not rest else ("├─ ", "│  ")
            yield from self._lines(child, margin + joint, margin + below)
        if rest:
            yield f"{margin}└─ {name} ({rest:,})"

    def _repr_html_(self) -> str:
        return "".join(self._html(root) for root in self.children(0)) or "<p>No topics</p>"

    def _html(self, topic: Topic) -> str:
        words = escape(" ".join(word.word for word in topic.words))
        line = (
            f"<b>{escape(topic.label)}</b> #{topic.topic_id} · {topic.document_count:,} "
            f'<span style="opacity:.6">{words}</span>'
        )
        below = "".join(self._html(child) for child in self.children(topic.topic_id))
        if not below:
            return f"<div>{line}</div>"
        name, rest = self._rest(topic)
        below += f"<div><i>{name}</i> · {rest:,}</div>" if rest else ""
        return (
            f'<details open><summary style="display:list-item;cursor:pointer">{line}</summary>'
            f'<div style="margin-left:2em">{below}</div></details>'
        )
