"""A collection's settings: their defaults, their checks, and the parts that they configure."""

import dataclasses
import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from google.protobuf.message import Message

import topictree_core
from topictree import v1
from topictree.engine.options import Limits
from topictree.errors import InvalidArgumentError
from topictree.passages import words_of
from topictree.text import Tokenizer
from topictree.text.cut import new_cut
from topictree.v1.stored_cut_pb2 import Cut
from topictree.v1.stored_pb2 import LogEntry, LoggedUpdate

MAX_EXCERPT_LENGTH = 2000
MAX_TEXT_LENGTH = 500_000  # So that any document fits in a page.
_LINK_PATTERN = re.compile(r"(?=.{,2000}\Z)https?://[^\s/?#{}\\]+[/?#][^\s{]*\{id\}[^\s{]*")
LISTS = "stop_words", "keep_words", "ignore_patterns", "keep_passages"
_MOST_KEPT_PASSAGES, _LONGEST_KEPT_PASSAGE = 100, 1000
_CORE_DEFAULTS = dataclasses.asdict(topictree_core.Settings())
_LONGEST_UPLOAD_CHOICES = 16_384
_CHANGEABLE = {"upload_choices"} | set(v1.Settings.DESCRIPTOR.fields_by_name).intersection(
    v1.UpdateCollectionRequest.DESCRIPTOR.fields_by_name
)


def core_settings(settings: v1.Settings) -> topictree_core.Settings:
    given = {field.name: value for field, value in settings.ListFields()}
    return topictree_core.Settings(**{name: given[name] for name in _CORE_DEFAULTS.keys() & given})


def make_tokenizer(settings: v1.Settings, cut: Cut) -> Tokenizer:
    return Tokenizer(
        stop_words=settings.stop_words,
        keep_words=settings.keep_words,
        ignore_patterns=settings.ignore_patterns,
        keep_numbers=settings.keep_numbers,
        # The first release, which has no such setting, took no noise out.
        keep_noise=settings.keep_noise or not settings.HasField("keep_noise"),
        cut=cut,
    )


def creation(given: v1.Settings, limits: Limits) -> LogEntry:
    """A first entry. Every default is written out, so that a later release cannot change it."""
    settings = v1.Settings(
        **_CORE_DEFAULTS,
        language="en",
        keep_numbers=False,
        keep_noise=False,
        keep_personal=False,
        excerpt_length=200,
        ignore_passages=True,
        retain_documents=0,
        retain_seconds=0,
    )
    if given.preset != "paper" and not given.HasField("depth"):
        settings.variable_depth = given.variable_depth or not given.HasField("variable_depth")
        settings.depth = topictree_core.MAX_DEPTH if settings.variable_depth else settings.depth
    settings.MergeFrom(given)
    if settings.excerpt_length and not settings.HasField("text_length"):
        settings.text_length = 100_000
    settings.stop_words[:] = _tidy(settings.stop_words)
    settings.keep_words[:] = _tidy(settings.keep_words)
    settings.keep_passages[:] = _tidy(settings.keep_passages)
    settings.ignore_patterns[:] = dict.fromkeys(filter(None, settings.ignore_patterns))
    with _as_invalid_settings():
        _check(settings, limits)
        cut = new_cut(settings.language, given.stem if given.HasField("stem") else None)
        settings.stem = bool(cut.stemmer_version)
        _check_lists(settings, cut)
    return LogEntry(create=settings, cut=cut)


def changed(present: v1.Settings, news: Message) -> v1.Settings:
    """The settings with whatever in `news` may be changed: a request, or all of the new ones."""
    settings = v1.Settings()
    settings.CopyFrom(present)
    for field, value in news.ListFields():
        if field.name in _CHANGEABLE:
            setattr(settings, field.name, value)
    if settings.depth > present.depth:
        settings.variable_depth = True
    if isinstance(news, v1.Settings):
        for name in LISTS:
            getattr(settings, name)[:] = getattr(news, name)
    return settings


def changes_lists(request: v1.UpdateCollectionRequest) -> bool:
    words = request.add_stop_words or request.add_keep_words
    return bool(words or request.add_ignore_patterns or request.remove_ignore_patterns)


def update(
    present: v1.Settings,
    request: v1.UpdateCollectionRequest,
    tokenizer: Tokenizer | None,
    limits: Limits,
) -> LoggedUpdate:
    """Only a request that changes the lists needs the present tokeniser."""
    settings = changed(present, request)
    with _as_invalid_settings():
        _edit_kept_passages(settings, request)
        if tokenizer:
            _edit_lists(settings, request, tokenizer)
        _check(settings, limits)
        core_settings(present).check_change(core_settings(settings))
        if not tokenizer:
            return LoggedUpdate(settings=settings)
        after = _check_lists(settings, tokenizer.cut)
    return LoggedUpdate(
        settings=settings, removed_words=after.words_to_remove(request.add_stop_words)
    )


def with_upload_choices(present: v1.Settings, choices: str, limits: Limits) -> LoggedUpdate:
    update = LoggedUpdate(settings=present)
    update.settings.upload_choices = choices
    with _as_invalid_settings():
        _check(update.settings, limits)
    return update


def _edit_lists(
    settings: v1.Settings, request: v1.UpdateCollectionRequest, tokenizer: Tokenizer
) -> None:
    """A word that is put on one list of words leaves the other."""
    stop, keep = _tidy(request.add_stop_words), _tidy(request.add_keep_words)

    def without(words: Iterable[str], others: Iterable[str]) -> list[str]:
        unwanted = set(map(tokenizer.fold, others))
        return [word for word in words if tokenizer.fold(word) not in unwanted]

    settings.stop_words[:] = _tidy([*without(settings.stop_words, keep), *stop])
    settings.keep_words[:] = _tidy([*without(settings.keep_words, stop), *keep])
    for pattern in request.remove_ignore_patterns:
        if pattern not in settings.ignore_patterns:
            raise ValueError(f"the pattern {pattern[:80]!r} is not being ignored")
    patterns = dict.fromkeys([*settings.ignore_patterns, *request.add_ignore_patterns])
    gone = {"", *request.remove_ignore_patterns}
    settings.ignore_patterns[:] = [pattern for pattern in patterns if pattern not in gone]


def _edit_kept_passages(settings: v1.Settings, request: v1.UpdateCollectionRequest) -> None:
    gone = _tidy(request.remove_keep_passages)
    for phrase in gone:
        if phrase not in settings.keep_passages:
            raise ValueError(f"{phrase[:80]!r} is not among the passages to keep")
    phrases = _tidy([*settings.keep_passages, *request.add_keep_passages])
    settings.keep_passages[:] = [phrase for phrase in phrases if phrase not in gone]


def _tidy(words: Iterable[str]) -> list[str]:
    return list(dict.fromkeys(filter(None, map(str.strip, words))))


@contextmanager
def _as_invalid_settings() -> Iterator[None]:
    try:
        yield
    except ValueError as error:
        raise InvalidArgumentError("INVALID_SETTINGS", str(error)) from error


def _check(settings: v1.Settings, limits: Limits) -> None:
    core_settings(settings)
    if settings.excerpt_length > MAX_EXCERPT_LENGTH:
        raise ValueError(f"excerpt_length must be at most {MAX_EXCERPT_LENGTH}")
    check_text_settings(settings)
    if len(settings.upload_choices) > _LONGEST_UPLOAD_CHOICES:
        raise ValueError(
            f"an upload's choices can have at most {_LONGEST_UPLOAD_CHOICES} characters"
        )
    if len(settings.keep_passages) > _MOST_KEPT_PASSAGES:
        raise ValueError(f"a collection can have at most {_MOST_KEPT_PASSAGES} passages to keep")
    if not all(len(it) <= _LONGEST_KEPT_PASSAGE and words_of(it) for it in settings.keep_passages):
        raise ValueError(
            f"a passage to keep needs a word, and at most {_LONGEST_KEPT_PASSAGE} characters"
        )
    for kind, words in ("stop word", settings.stop_words), ("kept word", settings.keep_words):
        if len(words) > limits.stop_words:
            raise ValueError(f"a collection can have at most {limits.stop_words} {kind}s")
        if any(len(word.encode()) > topictree_core.MAX_WORD_BYTES for word in words):
            raise ValueError(f"a {kind} can have at most {topictree_core.MAX_WORD_BYTES} bytes")


def check_text_settings(settings: v1.Settings) -> None:
    if settings.text_length > MAX_TEXT_LENGTH:
        raise ValueError(f"text_length must be at most {MAX_TEXT_LENGTH}")
    if settings.link_pattern and not _LINK_PATTERN.fullmatch(settings.link_pattern):
        raise ValueError("link_pattern must be an address like https://example.com/tickets/{id}")


def _check_lists(settings: v1.Settings, cut: Cut) -> Tokenizer:
    tokenizer = make_tokenizer(settings, cut)
    stopped = set(map(tokenizer.fold, settings.stop_words))
    for word in settings.keep_words:
        if tokenizer.fold(word) in stopped:
            raise ValueError(f"{word!r} cannot be both a stop word and a word to keep")
    return tokenizer
