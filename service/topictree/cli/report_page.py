"""A report as one HTML file, with no script. It is built as elements, so text stays text."""

from collections.abc import Sequence
from xml.etree.ElementTree import Element, SubElement, tostring

from topictree import results
from topictree.cli import drawing, measures, report_wording
from topictree.cli.report_wording import Scope
from topictree.cli.terminal import UNSAFE

_STYLE = """
:root { color-scheme: light dark; font: 15px/1.45 system-ui, sans-serif;
  --line: #8884; --quiet: light-dark(#5a6472, #9da7b4); --mark: light-dark(#1f62c4, #7db1fa) }
body { max-width: 72rem; margin: 2rem auto; padding: 0 1rem; print-color-adjust: exact }
h1, h3, p, blockquote { margin: 0; overflow-wrap: anywhere }
h1 { font-size: 1.5rem } h2 { font-size: 1.15rem; margin: 2rem 0 .6rem } h3 { font-size: 1rem }
.lead { font-size: 1.1rem; margin-top: .4rem }
small, .quiet, thead { color: var(--quiet); font-weight: normal }
.New { --mark: light-dark(#1a7f4b, #6fd39c) } .Rose { --mark: light-dark(#b4500f, #f5a66b) }
article { border: 1px solid var(--line); border-left: 4px solid var(--mark); border-radius: 6px;
  padding: .7rem 1rem; margin-bottom: .6rem; break-inside: avoid }
blockquote { margin-top: .45rem; padding-left: .7rem; border-left: 2px solid var(--line) }
.bars { display: inline-flex; align-items: end; gap: 2px; height: 1.1rem }
article .bars { float: right; height: 3rem; margin-left: 1rem }
.bars i { width: 7px; min-height: 1px; background: #8887 } article .bars i { width: 14px }
.bars i:last-child { background: var(--mark) }
.wide { overflow-x: auto; margin-bottom: 1rem }
table { border-collapse: collapse; width: 100%; font-size: 14px; font-variant: tabular-nums }
td, th { padding: .25rem .5rem; border-bottom: 1px solid var(--line); text-align: right }
th { font-weight: inherit } thead th { max-width: 7rem; overflow-wrap: break-word }
tr :first-child { text-align: left } tbody th { min-width: 11rem; overflow-wrap: anywhere }
tbody small { display: block } tr.New, tr.Rose, tr.Fell { font-weight: 600 }
"""
_NOTE = f"{report_wording.NOTE} The bars show its share of each period."


def _add(parent: Element, tag: str, text: str = "", kind: str = "", **attributes: str) -> Element:
    element = SubElement(parent, tag, attributes | ({"class": kind} if kind else {}))
    element.text = UNSAFE.sub(" ", text)
    return element


def report_page(report: results.Report, scope: Scope) -> str:
    page, title = Element("html", lang="en"), report_wording.title(report, scope)
    head, body = _add(page, "head"), _add(page, "body")
    _add(head, "meta", charset="utf-8")
    _add(head, "meta", name="viewport", content="width=device-width, initial-scale=1")
    policy = "default-src 'none'; style-src 'unsafe-inline'"
    _add(head, "meta", content=policy).set("http-equiv", "Content-Security-Policy")
    _add(head, "title", title)
    _add(head, "style", _STYLE)
    _add(body, "h1", title)
    for sentence in report_wording.summary(report, scope):
        _add(body, "p", sentence, "lead")
    if parts := measures.parts_table(report):
        _parts(body, *parts)
    if report.reasons:
        _add(body, "h2", report_wording.REASONS)
        others = report_wording.OTHERS, *report_wording.rest(report, report.reasons)
        _table(
            body, report, report.reasons, [], others if report_wording.has_others(report) else ()
        )
    if findings := report_wording.findings(report):
        _add(body, "h2", report_wording.FINDINGS)
    for kind, topic in findings:
        _finding(_add(body, "article", kind=kind), report, kind, topic, scope)
    if report.topics:
        key = report.breakdown.removeprefix("metadata.")
        _add(body, "h2", f"All topics by {key}" if key else "All topics")
        sizes = (f"{it.document_count:,}" for it in report.groups)
        totals = report_wording.ALL, *report_wording.rest(report, []), *sizes
        _table(body, report, report.topics, report.groups, totals)
    if report_wording.is_compared(report):
        _add(body, "p", _NOTE, "quiet")
    for note in measures.impact_note(report.measure):
        _add(body, "p", note, "quiet")
    return f"<!doctype html>\n{tostring(page, encoding='unicode', method='html')}\n"


def _parts(body: Element, title: str, headings: list[str], rows: list[list[str]]) -> None:
    _add(body, "h2", title)
    table = _add(_add(body, "div", kind="wide"), "table")
    top, lines = _add(_add(table, "thead"), "tr"), _add(table, "tbody")
    for heading in headings:
        _add(top, "th", heading, scope="col")
    for name, *figures in rows:
        _add(_add(row := _add(lines, "tr"), "th", scope="row"), "bdi", name)
        for figure in figures:
            _add(row, "td", figure)


def _name(parent: Element, topic: results.ReportedTopic) -> None:
    _add(parent, "bdi", topic.label).tail = " "
    _add(parent, "small", " in ".join([f"#{topic.topic_id}", *topic.branch[:1]]))


def _finding(
    card: Element, report: results.Report, kind: str, topic: results.ReportedTopic, scope: Scope
) -> None:
    _bars(card, report, topic)
    _add(_add(card, "h3", f"{kind}: "), "bdi", topic.headline)
    _add(card, "p", report_wording.size(topic))
    path = " › ".join([*topic.branch, topic.label])
    _add(card, "p", f"{report_wording.place(topic)}: {path}", "quiet")
    if topic.words:
        _add(card, "p", f"Words: {', '.join(topic.words)}", "quiet")
    for example in topic.examples:
        quote = _add(card, "blockquote")
        _add(quote, "bdi", example.excerpt).tail = " "
        day = str(scope.local(example.time).date()) if example.time else ""
        _add(quote, "small", " · ".join(filter(None, (example.id, example.source, day))))


def _bars(parent: Element, report: results.Report, topic: results.ReportedTopic) -> None:
    pairs = list(zip(report.periods, topic.counts, strict=True))
    shares = [count / max(period.document_count, 1) for period, count in pairs]
    words = [f"{period.label}: {count:,} of {period.document_count:,}" for period, count in pairs]
    bars = _add(parent, "span", kind="bars", role="img")
    bars.set("aria-label", "; ".join(words))
    for share, title in zip(shares, words, strict=True):
        _add(bars, "i", title=title, style=f"height:{share / max(shares):.0%}")


def _table(
    body: Element,
    report: results.Report,
    topics: Sequence[results.ReportedTopic],
    groups: Sequence[results.ReportGroup],
    last_row: Sequence[str],
) -> None:
    table = _add(_add(body, "div", kind="wide"), "table")
    top = _add(_add(table, "thead"), "tr")
    trend = ["Trend"] if report_wording.is_compared(report) else []
    headings = report_wording.headings(report)
    for heading in "Topic", *trend, *headings, *map(drawing.group_name, groups):
        _add(top, "th", heading, scope="col")
    rows = _add(table, "tbody")
    findings = report_wording.findings(report)
    kinds = {(it.topic_id, it.unsorted): kind for kind, it in findings if not it.word}
    largest = max(max(topic.group_counts, default=0) for topic in topics)
    for topic in topics:
        row = _add(rows, "tr", kind=kinds.get((topic.topic_id, topic.unsorted), ""))
        _name(_add(row, "th", scope="row"), topic)
        if trend:
            _bars(_add(row, "td"), report, topic)
        for figure in report_wording.figures(report, topic):
            _add(row, "td", figure)
        for count in topic.group_counts[: len(groups)]:
            shade = f"background:rgb(70 130 220/{0.5 * count / max(largest, 1):.0%})"
            _add(row, "td", f"{count:,}" if count else "·", style=shade)
    if not last_row:
        return
    total = _add(_add(table, "tfoot"), "tr")
    _add(total, "th", last_row[0], scope="row")
    for cell in *[""] * len(trend), *last_row[1:]:
        _add(total, "td", cell)
