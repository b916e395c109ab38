"""What particular programs put into their exports besides the data."""

import re
from collections.abc import Sequence
from typing import Any

# Excel shows these in the language of its user, and saves them to CSV as shown.
_SPREADSHEET_ERROR = re.compile(
    r"#(?:N/[ABD]|NV|Н/Д|GETTING_DATA|[¡¿]?(?:DIV/0|NULL?O?|NUM|REF|VALUE|NAME|SPILL|CALC|VALOR|"
    r"VALEUR|VALORE|WAARDE|WERT|BEZUG|RIF|VERW|ZAHL|NOM|NOME|NOMBRE|NAAM|ЗНАЧ|ССЫЛКА|ИМЯ|ДЕЛ/0)[!?])"
)
_JIRA_COMMENT_START = re.compile(
    r"\d+([./-])[^/\s]{1,12}\1\d+ \d\d?:\d\d[^;\n]{0,9};[^;\n]{0,128};"
)
_QUALTRICS_IMPORT_ID = re.compile(r"""\{["']ImportId["']:""")
_QUALTRICS_ZONE = re.compile(r'"timeZone": ?"([\w/+-]+)"')
_SURVEY_SUBHEADINGS = ("Response ID", "ResponseID", "Open-Ended Response")


def is_spreadsheet_error(cell: str) -> bool:
    """Such as #N/A, which stands where a formula found no value."""
    return cell.startswith("#") and bool(_SPREADSHEET_ERROR.fullmatch(cell))


def without_jira_byline(comment: str) -> str:
    """A comment in Jira's CSV is "time;author;text"."""
    byline = _JIRA_COMMENT_START.match(comment)
    return comment[byline.end() :] if byline else comment


def is_rich_text(value: Any) -> bool:
    """Atlassian's document format, or Telegram's list of plain and styled pieces."""
    if isinstance(value, list):
        return any(isinstance(it, dict) and it.keys() >= {"type", "text"} for it in value)
    return isinstance(value, dict) and value.get("type") == "doc"


def rich_text(node: Any) -> str:
    if not isinstance(node, dict):
        return "".join(map(rich_text, node)) if isinstance(node, list) else str(node or "")
    ends_line = node.get("type") in ("paragraph", "heading", "codeBlock", "hardBreak")
    return rich_text([node.get("text"), node.get("content")]) + "\n" * ends_line


def survey_header_rows(below: Sequence[Sequence[Any]]) -> int:
    """How many of the two rows under a header belong to it.

    Qualtrics puts the questions' wording there and then, except in a workbook, their import ids.
    SurveyMonkey puts the kinds of answer.
    """
    for count, cells in enumerate(below, 1):
        if any(_QUALTRICS_IMPORT_ID.match(str(cell)) for cell in cells):
            return count
    return int(any(cell in _SURVEY_SUBHEADINGS for cells in below[:1] for cell in cells))


def survey_time_zone(header_rows: Sequence[Sequence[Any]]) -> str | None:
    """Qualtrics writes local times, and names their zone beside the import ids."""
    zone = _QUALTRICS_ZONE.search(" ".join(str(cell) for cells in header_rows for cell in cells))
    return zone[1] if zone else None
