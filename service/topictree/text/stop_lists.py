"""The built-in stop lists, by two-letter language code. A collection stores a copy of its own.

The Snowball project's lists hold function words only, so they are used where there is one. The
other languages take the lists of stopwords-iso, less the words that name a subject.
"""

import stopwordsiso

from topictree.text import english, list_amendments

NO_LANGUAGE = "none"
_WIDELY_USED = "en", "es", "pt", "fr", "de", "it", "nl", "ru", "id", "ar", "pl", "sv"
_SNOWBALL = {
    "da": "DANISH",
    "de": "GERMAN",
    "es": "SPANISH",
    "fr": "FRENCH",
    "it": "ITALIAN",
    "nl": "DUTCH",
    "no": "NORWEGIAN",
    "pt": "PORTUGUESE",
    "ru": "RUSSIAN",
    "sv": "SWEDISH",
    "tr": "TURKISH",
}


def language_codes(language: str) -> list[str]:
    """The codes in a setting such as "en,de". Raises ValueError for one that has no list."""
    if language == NO_LANGUAGE:
        return []
    codes = list(dict.fromkeys(code.strip().lower() for code in language.split(",")))
    for code in codes:
        if code != "en" and code not in stopwordsiso.langs():
            known = ", ".join(sorted(stopwordsiso.langs()))
            raise ValueError(
                f"there is no stop list for the language {code!r}; use one of {known}, several "
                f"with commas between them, or {NO_LANGUAGE} alone"
            )
    return codes


def codes_by_use() -> list[str]:
    """Of close languages that fit a text equally well, the more widely used is the likelier."""
    return list(dict.fromkeys([*_WIDELY_USED, *sorted(stopwordsiso.langs())]))


def function_words(code: str) -> frozenset[str]:
    if code in _SNOWBALL:
        from bm25s import stopwords  # It is slow to import, and only a new collection needs it.

        listed = frozenset(getattr(stopwords, f"STOPWORDS_{_SNOWBALL[code]}"))
    elif code == "ms":  # Its own list is the commonest words of the business news.
        listed = function_words("id")
    else:
        listed = broad_list(code)
    missing, subjects = list_amendments.MISSING, list_amendments.SUBJECTS
    return listed.union(missing.get(code, "").split()).difference(subjects.get(code, "").split())


def broad_list(code: str) -> frozenset[str]:
    """What the first release used."""
    return english.STOP_WORDS if code == "en" else frozenset(stopwordsiso.stopwords(code))
