"""The settings of a rebuilt collection, and what they leave usable of the old one."""

from typing import Any, NamedTuple

from topictree import v1
from topictree.errors import FailedPreconditionError
from topictree.v1.options_pb2 import changes_encoded_text, needs_texts


def _settings_with(option: Any) -> list[str]:
    return [it.name for it in v1.Settings.DESCRIPTOR.fields if it.GetOptions().Extensions[option]]


_OF_TEXT, _OF_ENCODED_TEXT = _settings_with(needs_texts), _settings_with(changes_encoded_text)
# The first release, which has no such settings, counted all of a text.
_AS_FIRST_RELEASE = {"keep_noise": True, "keep_numbers": False, "ignore_passages": False}


class Plan(NamedTuple):
    settings: v1.Settings
    """With no defaults filled in."""
    needs_texts: bool
    """Whether the stored counts are of no use."""
    encodes_other_text: bool


def texts_needed(why: str) -> FailedPreconditionError:
    return FailedPreconditionError("TEXTS_NEEDED", f"give the documents again: {why}")


def _fields(settings: v1.Settings) -> dict[str, Any]:
    return {it.name: value[:] if it.is_repeated else value for it, value in settings.ListFields()}


def plan(old: v1.Settings, chosen: v1.Settings, has_documents: bool) -> Plan:
    """The old settings with those chosen. Lists are added to."""
    before = _fields(old) if has_documents else _AS_FIRST_RELEASE | _fields(old)
    changes = {
        name: [*getattr(old, name), *value] if isinstance(value, list) else value
        for name, value in _fields(chosen).items()
        if value != before.get(name)
    }
    if chosen.HasField("ignore_passages") and not chosen.ignore_passages:
        changes["ignore_passages"] = False  # It may have been on when the documents came.
    if chosen.embed and (has_documents or old.text_length):
        changes["embed"] = chosen.embed  # Under the same name, it is taken as it is today.
    needy = [name for name in _OF_TEXT if changes.get(name) not in (None, "")]
    if old.embed_prefix and changes.get("embed_prefix") == "":
        needy.append("embed_prefix")
    if not has_documents:
        if changes.get("keep_personal"):
            raise texts_needed("keep_personal needs them as they were before masking")
        if changes.get("dimensions") and not changes.get("embed"):
            raise texts_needed("other dimensions need their vectors")
        if needy and not old.text_length:
            raise texts_needed(f"their texts are not kept, and a change of {needy[0]} needs them")
    if changes.keys() & {"embed", "dimensions"}:
        for name in "embed", "embed_fingerprint", "dimensions":
            before.pop(name, None)
        if changes.get("embed") != old.embed:
            before.pop("embed_prefix", None)
    if "language" in changes and before.get("stem") and not chosen.stem:
        del before["stem"]  # The new language may have no stemmer.
    return Plan(
        v1.Settings(**before | changes),
        needs_texts=has_documents or bool(needy),
        encodes_other_text=bool(changes.keys() & _OF_ENCODED_TEXT or old.keep_passages),
    )
