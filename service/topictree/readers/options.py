"""What a user can say about a file."""

from dataclasses import dataclass
from pathlib import Path

_ROW_FORMATS = "jsonl", "json", "csv", "tsv", "text", "ldac", "uci", "parquet", "excel"
FORMATS = (*_ROW_FORMATS, "mbox", "eml", "whatsapp")
DATE_ORDERS = ("dmy", "mdy", "ymd")
SAME_ID = ("refuse", "join", "replace")


@dataclass(frozen=True, kw_only=True)
class ReadOptions:
    """Each field is the command-line option of that name, or of the name given beside it.

    A field that is named must exist. One left at None is read under its usual name if the file
    has it, and one set to "" is not read.
    """

    format: str | None = None
    id_field: str | None = None  # --id
    same_id: str = "refuse"
    text_fields: tuple[str, ...] = ()  # --text
    time_field: str | None = None  # --time
    clock_field: str | None = None  # A second --time; one of the two has the time of day
    source_field: str | None = None  # --source
    vector_field: str | None = None  # --vector; never read unless it is named
    teach_fields: tuple[str, ...] = ()  # --teach; one for each level
    teach_separator: str = ""  # What parts the levels within one field
    metadata_fields: tuple[str, ...] = ()  # --metadata; "*" is every field not otherwise used
    delimiter: str | None = None
    quote: str = '"'
    columns: tuple[str, ...] = ()
    encoding: str = "utf-8"
    date_order: str | None = None
    date_language: str | None = None
    time_zone: str = "UTC"
    vocabulary: Path | None = None
    sheet: str | None = None
    rows: str | None = None
