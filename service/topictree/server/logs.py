"""The server's log, on standard error, as lines of text or of JSON."""

import json
import logging
from datetime import UTC, datetime

from aiohttp.http import HttpProcessingError


class _JsonFormatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        line = {
            "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
            "level": record.levelname.lower(),
            "logger": record.name,
            "message": record.getMessage(),
            **getattr(record, "fields", {}),
        }
        if record.exc_info:
            line["traceback"] = self.formatException(record.exc_info)
        return json.dumps(line)


def _is_safe(record: logging.LogRecord) -> bool:
    """aiohttp quotes a line that it cannot parse, which may be the one that holds a token."""
    return not (record.exc_info and isinstance(record.exc_info[1], HttpProcessingError))


def configure_logging(*, as_json: bool) -> None:
    handler = logging.StreamHandler()
    text = logging.Formatter("%(asctime)s %(levelname)s %(message)s", "%Y-%m-%d %H:%M:%S")
    handler.setFormatter(_JsonFormatter() if as_json else text)
    handler.addFilter(_is_safe)
    logging.basicConfig(handlers=[handler], force=True)
    logging.captureWarnings(True)
    logger = logging.getLogger("topictree")
    logger.handlers.clear()
    logger.setLevel(logging.INFO)
