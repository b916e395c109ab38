"""Finds an encoder's files: in a folder, in an installed package, or on the Hugging Face hub."""

import importlib.metadata
import json
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from urllib.parse import quote

from topictree.errors import FailedPreconditionError

BUILT_IN = ("sentence", "static")
CONTENTS = "tokenizer.json and an ONNX file (onnx/model.onnx or model.onnx) or a Model2Vec table"

Files = Callable[[str], Path | None]
"""Gives one of a model's files by its name, or None if it has none such."""

_SENTENCE = "Xenova/all-MiniLM-L6-v2", "751bff37182d3f1213fa05d7196b954e230abad9"
# New collections get the 8-bit file. Some stored ones have the other.
_SENTENCE_FILES = "tokenizer.json", "onnx/model_quantized.onnx", "onnx/model.onnx"
_STATIC_FILES = {
    "tokenizer.json": "wordllama/tokenizers/l2_supercat_tokenizer_config.json",
    "model.safetensors": "wordllama/weights/l2_supercat_256.safetensors",
}


def full_name(name: str) -> str:
    """The name as it is recorded, so that a folder is found again from anywhere."""
    folder = Path(name).expanduser()
    is_folder = name not in BUILT_IN and (name.startswith((".", "~")) or folder.is_dir())
    return str(folder.absolute()) if is_folder else name


def unusable(name: str, why: str) -> FailedPreconditionError:
    message = f"The encoder {name} cannot be loaded: {why}."
    return FailedPreconditionError("ENCODER_UNAVAILABLE", message)


def at_hand(name: str) -> Files:
    """Those that need no call. Of a model on the hub, they may be any part."""
    if name == "static":
        # Only the package's data is used: importing it would set up the program's logging.
        locate = importlib.metadata.distribution("wordllama").locate_file
        return {file: Path(str(locate(path))) for file, path in _STATIC_FILES.items()}.get
    if place := _place_on_hub(name):
        return partial(_cached, *place)
    if not (folder := Path(name)).is_dir():
        raise unusable(name, "there is no such folder")
    return lambda file: path if (path := folder / file).is_file() else None


def complete(name: str) -> Files:
    """All of them. What the hub's cache lacks is downloaded when asked for, with its progress."""
    if not (place := _place_on_hub(name)):
        return at_hand(name)
    from huggingface_hub import hf_hub_download, model_info

    repository, revision = place
    with _calling_hub(name, repository):
        commit, *listed = (
            (revision, *_SENTENCE_FILES) if name == "sentence" else _listing(repository, revision)
        )

    def get(file: str) -> Path | None:
        if file not in listed:
            return None
        if path := _cached(repository, commit, file):
            return path
        with _calling_hub(name, repository):
            model_info(repository, revision=commit)  # With no network, a download keeps trying.
            return Path(hf_hub_download(repository, file, revision=commit))

    return get


def forget_listing(name: str) -> None:
    """So that the hub is asked again: a model that cannot be run may yet get the files for it."""
    if place := _place_on_hub(name):
        with suppress(OSError):
            _kept_listing(*place).unlink()


def _place_on_hub(name: str) -> tuple[str, str] | None:
    if name == "sentence":
        return _SENTENCE
    if name == "static" or Path(name).is_absolute():
        return None
    repository, _, revision = name.partition("@")
    if "/" not in repository:
        raise unusable(name, "give sentence, static, a folder, or the hub's OWNER/MODEL")
    return repository, revision or "main"


def _cached(repository: str, revision: str, file: str) -> Path | None:
    from huggingface_hub import try_to_load_from_cache

    path = try_to_load_from_cache(repository, file, revision=revision)
    return Path(path) if isinstance(path, str) else None


def _cache_of(repository: str) -> Path:
    from huggingface_hub import constants

    return Path(constants.HF_HUB_CACHE, "models--" + repository.replace("/", "--"))


def _kept_listing(repository: str, revision: str) -> Path:
    return _cache_of(repository) / f"topictree-{quote(revision, safe='')}.json"


def _listing(repository: str, revision: str) -> list[str]:
    """A commit and then its files. It is kept with them: a cache cannot tell what it lacks."""
    from huggingface_hub import model_info

    kept = _kept_listing(repository, revision)
    with suppress(OSError, ValueError):
        return list(json.loads(kept.read_bytes()))
    model = model_info(repository, revision=revision)
    listing = [model.sha or revision, *(it.rfilename for it in model.siblings or ())]
    with suppress(OSError):
        kept.parent.mkdir(parents=True, exist_ok=True)
        kept.write_text(json.dumps(listing))
    return listing


@contextmanager
def _calling_hub(name: str, repository: str) -> Iterator[None]:
    from huggingface_hub import constants, errors

    try:
        yield
    except (errors.RepositoryNotFoundError, errors.RevisionNotFoundError) as error:
        raise unusable(name, "it is neither a folder nor a model on the hub") from error
    except Exception as error:  # Whichever HTTP library the hub's client uses has its own.
        cause = str(error).partition("\n")[0]
        raise unusable(
            name,
            f"it could not be downloaded ({cause}). Supply the folder {_cache_of(repository)} "
            "from a machine that has used this encoder. Or, for a new collection, put the files "
            f"of {constants.ENDPOINT}/{repository} in any folder, and name that as the encoder",
        ) from error
