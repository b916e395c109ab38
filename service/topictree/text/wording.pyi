from collections.abc import Container, Mapping, Sequence

def worded(
    words: Sequence[str],
    texts: Sequence[str],
    stop_words: Container[str],
    stemmed: bool,
    forms: Mapping[str, str] | None = None,
) -> str: ...
