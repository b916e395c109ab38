import pytest

from topictree.readers import Problem, Reader, ReadOptions


@pytest.fixture
def save(tmp_path):
    def save(name, content):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return save


@pytest.fixture
def read(save):
    """Saves a file and gives its rows as (id, text), and its problems as (line, message)."""

    def read(name, content, **options):
        return [
            (item.line, item.message) if isinstance(item, Problem) else (item.id, item.text)
            for item in Reader(save(name, content), ReadOptions(**options))
        ]

    return read


@pytest.fixture
def rows(save):
    def rows(name, content, **options):
        return list(Reader(save(name, content), ReadOptions(**options)))

    return rows


@pytest.fixture
def notes(save):
    def notes(name, content, **options):
        list(reader := Reader(save(name, content), ReadOptions(**options)))
        return [(note.line, note.message) for note in reader.notes]

    return notes
