"""The planted stream with a time, a source and metadata for each document."""

from datetime import UTC, datetime, timedelta

from tests.support.text import SUBJECTS, planted

START = datetime(2024, 3, 1, tzinfo=UTC)
STREAM = planted(600)
DOCUMENTS = [
    {
        "id": item.id,
        "text": item.text,
        "time": START + timedelta(hours=number),
        "source": item.area,
        "metadata": {"shift": "night" if number % 3 else "day"},
    }
    for number, item in enumerate(STREAM)
]
SKY, BREAD = (" ".join(SUBJECTS[subject]) for subject in ("astronomy", "baking"))
