"""A file's columns, and what each of them is for."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path

from topictree.readers import Problem, Reader, ReadError, ReadOptions, Row, limits
from topictree.readers.fields import CONTENT, LIKELY_TEXT, likely_texts, plain_name
from topictree.readers.rows import LOOK_AHEAD_ROWS

Roles = dict[str, list[str]]
"""The columns that give each part of a document: text, id, time, source, metadata and teach."""
Columns = dict[str, list[str]]
"""Each one's cells in the first rows."""

SAMPLED_ROWS = 200
_NEARLY_ALL = 0.98  # An export may have a row twice.
_LIKELY_TIME = re.compile("created|opened|date|time")
_LIKELY_ID = re.compile(r"(?i:(\b|_)(id|key|number|no\.?|nr\.?)|#|^(ticket|case))$|[a-z]I[Dd]$")
# In a small file, these too differ from row to row.
_ID_OF_ANOTHER = re.compile(
    "account|agent|assignee|author|client|contact|customer|order|organi[sz]ation|owner|parent"
    "|phone|product|reporter|requester|sender|user"
)


@dataclass(frozen=True)
class Choices:
    """What a person has chosen, for this file or for an earlier one."""

    roles: Roles
    seen: Sequence[str] = ()
    """The columns that they had to choose from."""
    is_ordered: bool = False
    """Whether they have put the levels of their categories in order."""


def with_roles(options: ReadOptions, roles: Roles) -> ReadOptions:
    texts, times = roles.get("text", []), roles.get("time", [])
    if not texts:
        raise ReadError("choose the column that holds the text")
    for role in "id", "source":
        if len(roles.get(role, [])) > 1:
            raise ReadError(f"only one column can be the {role}")
    if len(times) > 2:
        raise ReadError("the time is one column, or two: a date and a time of day")
    return replace(
        options,
        # Naming a field would make a table of a plain text.
        text_fields=() if len(texts) == 1 and texts[0] in CONTENT else tuple(texts),
        id_field="".join(roles.get("id", [])),
        time_field="".join(times[:1]),
        clock_field="".join(times[1:]),
        source_field="".join(roles.get("source", [])),
        teach_fields=tuple(roles.get("teach", [])),
        metadata_fields=tuple(roles.get("metadata", [])),
    )


def first_rows(reader: Reader, count: int = SAMPLED_ROWS) -> tuple[list[Row], list[Problem]]:
    items = list(limits.first(reader, count))
    problems = [item for item in items if isinstance(item, Problem)]
    return [item for item in items if isinstance(item, Row)], problems


def content(row: Row) -> str:
    return row.text or " ".join(row.tokens or row.counts or ())


def columns_of(path: Path, options: ReadOptions) -> Columns:
    """One must be read as the text, and the rest are metadata."""
    bare = replace(options, id_field="", time_field="", source_field="", metadata_fields=("*",))

    def read(text: str, names: list[str]) -> tuple[list[Row], list[Problem]]:
        others = tuple(name for name in names if name != text)
        named = replace(bare, text_fields=(text,), metadata_fields=others)
        return first_rows(Reader(path, named), LOOK_AHEAD_ROWS)

    try:
        rows, problems = first_rows(reader := Reader(path, bare), LOOK_AHEAD_ROWS)
        text, names = reader.layout.get("text", "").partition(", ")[0], reader.fields
    except ReadError as error:
        if not (names := list(error.fields)):
            raise
        text = next(filter(lambda name: LIKELY_TEXT.search(name.lower()), names), names[0])
        try:
            rows, problems = read(text, names)
        except ReadError:  # The names of a JSON file may be those of several arrays.
            names = [it for it in names if it.partition(".")[0] == text.partition(".")[0]]
            rows, problems = read(text, names)
    if not rows:
        raise ReadError(
            f"line {problems[0].line}: {problems[0].message}"
            if problems
            else "the file has no rows"
        )
    cells = [{**row.metadata, text: content(row)} for row in rows]
    names = [*names, *(name for row in cells for name in row)]
    return {name: [row.get(name, "") for row in cells] for name in dict.fromkeys(names) if name}


def roles_for(path: Path, options: ReadOptions, columns: Columns, choices: Choices) -> Roles:
    """The choices that fit this file. Only a column that nobody has seen gets a suggestion."""
    present = _present_names(choices, list(columns))
    roles = {
        role: [present[name] for name in names if name in present]
        for role, names in choices.roles.items()
    }
    unseen = {name: cells for name, cells in columns.items() if name not in present.values()}

    def called(*names: str) -> list[str]:
        return [name for name in unseen if plain_name(name) in names][:1]

    def is_time(names: list[str]) -> bool:
        trial = {"text": roles["text"], "time": names}
        try:
            rows, problems = first_rows(Reader(path, with_roles(options, trial)))
        except ReadError:
            return True  # Its dates can be read in two ways, and the user will be asked which.
        return len(problems) < sum(row.time is not None for row in rows)

    def times() -> list[str]:
        likely = [[name] for name in unseen if _LIKELY_TIME.search(name.lower())]
        usual = [called("date") + called("time"), called("time")] if called("time") else []
        return next(filter(is_time, usual + likely), called("time"))

    suggestions = {
        "text": lambda: called(*CONTENT) or _prose(unseen),
        "id": lambda: called("id") or [name for name in unseen if _is_id(name, unseen[name])][:1],
        "source": lambda: called("source"),
        "time": times,
    }
    for role, suggest in suggestions.items():
        roles[role] = roles.get(role) or suggest()
        unseen = {name: cells for name, cells in unseen.items() if name not in roles[role]}
    if not choices.is_ordered and (levels := roles.get("teach")):
        roles["teach"] = sorted(
            levels, key=lambda name: sum(is_within(columns[name], columns[it]) for it in levels)
        )
    return roles


def is_within(finer: list[str], coarser: list[str]) -> bool:
    """Whether one column divides the categories of another."""
    pairs = Counter(pair for pair in zip(finer, coarser, strict=True) if all(pair))
    usual: dict[str, int] = {}
    for (part, _), count in pairs.items():
        usual[part] = max(usual.get(part, 0), count)
    # "Other" and its like are parts of several.
    return len(usual) > len({it for _, it in pairs}) and sum(usual.values()) > 0.8 * pairs.total()


def _present_names(choices: Choices, names: list[str]) -> dict[str, str]:
    """What the columns that were seen are called now: another encoding changes some letters."""

    def in_ascii(name: str) -> bytes:
        return name.encode("ascii", "ignore")

    present = {plain_name(name): name for name in names}
    earlier = [*choices.seen, *(name for chosen in choices.roles.values() for name in chosen)]
    respelled = zip(choices.seen, names, strict=False) if len(choices.seen) == len(names) else ()
    return {
        **{old: new for old, new in respelled if in_ascii(old) == in_ascii(new)},
        **{it: present[plain_name(it)] for it in earlier if plain_name(it) in present},
        **{it: it for it in earlier if it in names},
    }


def _prose(columns: Columns) -> list[str]:
    rows = (dict(zip(columns, cells, strict=True)) for cells in zip(*columns.values(), strict=True))
    by_length = sorted(columns, key=lambda name: -sum(map(len, columns[name])))
    return likely_texts(islice(rows, SAMPLED_ROWS)) or by_length[:1]


def is_name_of_an_id(name: str) -> bool:
    """That of the row itself, and not of its customer or its order."""
    return bool(_LIKELY_ID.search(name.strip())) and not _ID_OF_ANOTHER.search(name.lower())


def _is_id(name: str, cells: list[str]) -> bool:
    return is_name_of_an_id(name) and len(set(cells) - {""}) >= _NEARLY_ALL * len(cells)
