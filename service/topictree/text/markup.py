"""Takes HTML, Jira's markup and terminal colours out of a text, and makes its excerpt.

Every pattern here takes linear time: a repetition never gives characters back, and it stops at
the character that could begin the next match.
"""

import html
import re
from collections import defaultdict
from collections.abc import Sequence

from topictree.text.lines import one_line

# Groups repeat as (?>(...)*), since early releases of Python 3.11 get (...)*+ wrong.
_UNSHOWN = r"""(?P<hidden>
    (script|style)(?=[\s>]) (?>(?:[^<]++|<(?!/?\2))*) </\2\s*+>
  | !-- (?>(?:[^<-]++|<(?!!--)|-(?!->))*) --> )"""
_TAG = re.compile(
    rf"""<(?: {_UNSHOWN}
      | (?:!doctype|\?xml) [^<>]*+ >
      | /?(?P<name>[a-z][a-z0-9:-]*+) (?: \s*+/? | \s[^<>=]*+=[^<>]*+ ) >  # Not "if a<b and c>d".
    )""",
    re.VERBOSE | re.IGNORECASE,
)
# In what is known to be HTML, whatever starts like a tag is one.
_ANY_TAG = re.compile(
    rf"""<(?: {_UNSHOWN} | [!?][^>]*+>?
      | (?P<end>/?)(?P<name>[a-z][^\s/>]*+)
        (?P<rest>(?>(?:=\s*+(?:"[^"]*+"|'[^']*+')|[^>])*)) >? )""",
    re.VERBOSE | re.IGNORECASE,
)
_HIDES = re.compile(
    r"""(?i)(?<![\w-])(?:display\s*+:\s*+none|visibility\s*+:\s*+hidden)|\shidden(?=[=/]|$|\s\w+=)"""
)
_LINES = re.compile(r"br|p|div|li|d[dt]|tr|table|h[1-6r]|blockquote|pre")
_PAGE = re.compile(r"<(?:!doctype html|html|body)[\s>]", re.IGNORECASE)
_CLOSING = re.compile(r"</([a-z][a-z0-9:-]*+)", re.IGNORECASE)
_OFTEN_UNCLOSED = "br hr wbr p li dd dt td th tr html body"
_ELEMENTS = frozenset(
    f"""{_OFTEN_UNCLOSED} a abbr acronym address area article aside audio b base bdi bdo big
    blockquote button canvas caption center cite code col colgroup del details dfn div dl em embed
    fieldset figcaption figure font footer form h1 h2 h3 h4 h5 h6 head header i iframe img input ins
    kbd label legend link main map mark meta nav nobr noscript object ol optgroup option picture pre
    q s samp script section select small source span strike strong style sub summary sup svg table
    tbody textarea tfoot thead time title tt u ul var video o:p""".split()
)
_BLOCKS = frozenset(["br", "hr", "p", "div", "li", "tr", "blockquote", "h1", "h2", "h3", "h4"])
_JIRA = re.compile(r"\{(?:code|noformat|quote|panel|color)(?::[^{}\n]*+)?\}")
_JIRA_FILE = re.compile(
    r"!(?=\S)[^!|\n]{1,200}+"
    r"(?:\|(?:thumbnail|\w++=)[^!\n]{0,200}+|(?i:(?<=\.png|\.jpg|jpeg|\.gif|\.svg)))!"
)
# Only with the semicolon: a browser would also read the "&not" in "this&nothing".
_ENTITY = re.compile(r"&#?\w{1,31};")
_ESCAPED = re.compile(r"&lt;(?:/[a-z][a-z0-9]*+|br ?/?|p)&gt;|&amp;#?\w{1,31};", re.IGNORECASE)
_TERMINAL_COLOUR = re.compile(r"\x1b\[[0-9;]*+m")

_HALF_A_TAG = re.compile(r"<[^<>]*+$")
_EXCERPT_WINDOW = 20_000
_GAP = " … "


def strip_markup(text: str, gap: str = " ", unescapes: bool = True) -> str:
    """Keeps angle brackets that are not HTML, as in "<Delete>", "List<T>" and "centre a <div>".

    Outside a whole page, `gap` takes the place of a script, a style sheet or a comment.
    With `unescapes`, a text that has no tags may be HTML that was escaped as a whole, and
    Jira's images go.
    """
    if "<" in text and _TAG.search(text):
        text = _strip_html(text, gap)
    elif unescapes and "&" in text and _ESCAPED.search(text):
        text = _strip_html(_decode(text), gap)
    if unescapes and "!" in text:
        text = _JIRA_FILE.sub(" ", text)
    if "{" in text:
        text = _JIRA.sub(" ", text)
    return _decode(text)


def readable(text: str) -> str:
    """Without markup, and without the gaps that it leaves. Lines stay."""
    if (stripped := strip_markup(text, _GAP)) == text:
        return text
    lines = (re.sub(r"(?<=\S) {2,}", " ", line.rstrip()) for line in stripped.split("\n"))
    return re.sub(r"\n{3,}", "\n\n", "\n".join(lines)).strip()


def page_text(page: str) -> str:
    """What is known to be HTML, in the lines that it shows."""
    page, pieces, end = page.replace("\n", " "), [], 0
    # For each open element that is hidden, where it starts. One left open hides nothing.
    opened: defaultdict[str, list[int | None]] = defaultdict(list)
    for tag in _ANY_TAG.finditer(page):
        pieces.append(page[end : tag.start()])
        name, end = (tag["name"] or "").lower(), tag.end()
        if name and not tag["end"]:
            hides = name in ("title", "style") or (name != "body" and _HIDES.search(tag["rest"]))
            opened[name].append(len(pieces) if hides else None)
        elif opened[name] and (start := opened[name].pop()) is not None:
            del pieces[start:]
        pieces.append("\n" if _LINES.fullmatch(name) else " " * (name in ("td", "th")))
    lines = "".join(map(html.unescape, [*pieces, page[end:]])).split("\n")
    return "\n".join(" ".join(line.split()) for line in lines if line.strip())


def strip_all_tags(text: str) -> str:
    """As the first release did, which took anything in the shape of a tag for HTML."""
    return _decode(_TAG.sub(" ", text) if "<" in text else text)


def excerpt(text: str, length: int) -> str:
    """The start of a text on one line, without markup, in at most `length` characters."""
    if length <= 0:
        return ""
    window = length + _EXCERPT_WINDOW
    start = strip_markup(text[:window], _GAP)
    if len(text) > window:  # Its end may be half a tag.
        start = _HALF_A_TAG.sub("", start) + " …"
    return one_line(start, length)


def excerpts(text: str, lengths: Sequence[int], unescapes: bool) -> tuple[list[str], str | None]:
    """One of each length, and what `strip_markup` gives, if making them has shown that."""
    if len(text) > _EXCERPT_WINDOW:
        return [excerpt(text, length) for length in lengths], None
    shown = strip_markup(text, _GAP, unescapes)
    return [one_line(shown, length) for length in lengths], None if _GAP in shown else shown


def excerpt_without_any_tags(text: str, length: int) -> str:
    return one_line(strip_all_tags(text[: length + _EXCERPT_WINDOW]), length) if length > 0 else ""


def _strip_html(text: str, gap: str) -> str:
    if "<" not in (plain := text.replace("<p>", "\n").replace("</p>", "\n")):
        return plain
    is_page = bool(_PAGE.search(text))
    closed = {name.lower() for name in _CLOSING.findall(text)}.union(_OFTEN_UNCLOSED.split())

    def replacement(tag: re.Match[str]) -> str:
        name = tag["name"]
        if not name:
            return gap if tag["hidden"] and not is_page else " "
        lower, is_bare = name.lower(), len(tag[0]) == len(name) + 2
        if is_page:  # Mail programs fill a page with elements of their own.
            is_html = not is_bare or lower in closed or lower in _ELEMENTS
        else:
            is_html = lower in _ELEMENTS and (not is_bare or lower in closed)
        return ("\n" if lower in _BLOCKS else " ") if is_html else tag[0]

    return _TAG.sub(replacement, text)


def _decode(text: str) -> str:
    if "&" in text:
        text = _ENTITY.sub(lambda entity: html.unescape(entity[0]), text)
    if "\x1b" in text:
        text = _TERMINAL_COLOUR.sub("", text)
    return text
