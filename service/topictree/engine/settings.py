"""A collection's settings: their defaults, their checks, and the parts that they configure."""

import dataclasses
from collections.abc import Iterable

from google.protobuf.message import Message

import topictree_core
from topictree import v1
from topictree.engine.options import Limits
from topictree.errors import InvalidArgumentError
from topictree.text import Tokenizer
from topictree.text.cut import first_release_cut

MAX_EXCERPT_LENGTH = 2000
_CORE_DEFAULTS = dataclasses.asdict(topictree_core.Settings())
_CHANGEABLE = set(v1.Settings.DESCRIPTOR.fields_by_name).intersection(
    v1.UpdateCollectionRequest.DESCRIPTOR.fields_by_name
)


def core_settings(settings: v1.Settings) -> topictree_core.Settings:
    given = {field.name: value for field, value in settings.ListFields()}
    return topictree_core.Settings(**{name: given[name] for name in _CORE_DEFAULTS.keys() & given})


def make_tokenizer(settings: v1.Settings) -> Tokenizer:
    cut = first_release_cut(settings.language, settings.stem)
    cut.idle_stop_words.extend(settings.stop_words)
    return Tokenizer(stop_words=settings.stop_words, keep_noise=True, cut=cut)


def completed(given: v1.Settings, limits: Limits) -> v1.Settings:
    """The settings with every default written out, so that a later release cannot change them."""
    settings = v1.Settings(
        **_CORE_DEFAULTS,
        language="en",
        stem=False,
        excerpt_length=200,
        retain_documents=0,
        retain_seconds=0,
    )
    settings.MergeFrom(given)
    words = dict.fromkeys(word.strip() for word in settings.stop_words)
    settings.stop_words[:] = [word for word in words if word]
    try:
        _check(settings, limits)
    except ValueError as error:
        raise InvalidArgumentError("INVALID_SETTINGS", str(error)) from error
    return settings


def changed(present: v1.Settings, news: Message, stop_words: Iterable[str]) -> v1.Settings:
    """The settings with these stop words, and with whatever in `news` may be changed."""
    settings = v1.Settings()
    settings.CopyFrom(present)
    settings.stop_words[:] = stop_words
    for field, value in news.ListFields():
        if field.name in _CHANGEABLE:
            setattr(settings, field.name, value)
    return settings


def updated(
    present: v1.Settings, request: v1.UpdateCollectionRequest, limits: Limits
) -> v1.Settings:
    stop_words = [*present.stop_words, *request.add_stop_words]
    return completed(changed(present, request, stop_words), limits)


def _check(settings: v1.Settings, limits: Limits) -> None:
    core_settings(settings)
    if settings.excerpt_length > MAX_EXCERPT_LENGTH:
        raise ValueError(f"excerpt_length must be at most {MAX_EXCERPT_LENGTH}")
    if len(settings.stop_words) > limits.stop_words:
        raise ValueError(f"a collection can have at most {limits.stop_words} stop words")
    if any(len(word.encode()) > topictree_core.MAX_WORD_BYTES for word in settings.stop_words):
        raise ValueError(f"a stop word can have at most {topictree_core.MAX_WORD_BYTES} bytes")
    make_tokenizer(settings)
