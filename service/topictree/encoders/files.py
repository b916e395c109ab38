"""Finds an encoder's files: in a folder, in an installed package, or on the Hugging Face hub."""

import hashlib
import importlib.metadata
import json
from collections.abc import Callable, Collection
from dataclasses import dataclass
from pathlib import Path

from topictree.errors import FailedPreconditionError

BUILT_IN = ("sentence", "static")

_SENTENCE_REPOSITORY = "Xenova/all-MiniLM-L6-v2"
_SENTENCE_COMMIT = "751bff37182d3f1213fa05d7196b954e230abad9"
_CONFIG = "config.json"
_TOKENIZER = "tokenizer.json"
_POOLING = "1_Pooling/config.json"
_TABLE = "model.safetensors"
_NETWORKS = ("onnx/model_quantized.onnx", "model_quantized.onnx", "onnx/model.onnx", "model.onnx")
_USED = (_CONFIG, _POOLING, _TOKENIZER, _TABLE, *_NETWORKS)
_CONTENTS = "tokenizer.json and an ONNX file (onnx/model.onnx or model.onnx) or a Model2Vec table"


@dataclass(frozen=True)
class Files:
    tokenizer: Path
    weights: Path
    """An ONNX network, or a table of token vectors."""
    first_token: bool = False
    """Whether the network sums a text up in its first token, and not in the mean of all."""

    def fingerprint(self) -> str:
        digest = hashlib.sha256(bytes([self.first_token]))
        for path in self.tokenizer, self.weights:
            with path.open("rb") as file:
                digest.update(hashlib.file_digest(file, "sha256").digest())
        return digest.hexdigest()[:32]


def full_name(name: str) -> str:
    """The name as it is recorded, so that a folder is found again from anywhere."""
    folder = Path(name).expanduser()
    is_folder = name not in BUILT_IN and (name.startswith((".", "~")) or folder.is_dir())
    return str(folder.absolute()) if is_folder else name


def find(name: str) -> Files:
    if name == "static":
        # Only the package's data is used: importing it would set up the program's logging.
        package = Path(str(importlib.metadata.distribution("wordllama").locate_file("wordllama")))
        return Files(
            package / "tokenizers/l2_supercat_tokenizer_config.json",
            package / "weights/l2_supercat_256.safetensors",
        )
    if name == "sentence":
        return _from_hub(name, _SENTENCE_REPOSITORY, _SENTENCE_COMMIT)
    if not (folder := Path(name)).is_absolute():
        repository, _, revision = name.partition("@")
        if "/" not in repository:
            raise unusable(name, "give sentence, static, a folder, or the hub's OWNER/MODEL")
        return _from_hub(name, repository, revision or "main")
    if not folder.is_dir():
        raise unusable(name, "there is no such folder")
    return _choose(name, [it for it in _USED if (folder / it).is_file()], folder.joinpath)


def unusable(name: str, why: str) -> FailedPreconditionError:
    message = f"The encoder {name} cannot be loaded: {why}."
    return FailedPreconditionError("ENCODER_UNAVAILABLE", message)


def _choose(name: str, offered: Collection[str], get: Callable[[str], Path]) -> Files:
    """Gets the weights last, so that a cache which has them has the rest too."""

    def setting(file: str, key: str) -> object:
        return json.loads(get(file).read_bytes()).get(key) if file in offered else None

    is_table = setting(_CONFIG, "model_type") == "model2vec"
    weights = [it for it in ([_TABLE] if is_table else _NETWORKS) if it in offered]
    if not weights or _TOKENIZER not in offered:
        raise unusable(name, f"it needs {_CONTENTS}")
    first_token = bool(setting(_POOLING, "pooling_mode_cls_token"))
    return Files(get(_TOKENIZER), get(weights[0]), first_token)


def _from_hub(name: str, repository: str, revision: str) -> Files:
    """Calls out only if the hub's cache lacks the model. The hub's client shows the progress."""
    from huggingface_hub import constants, errors, hf_hub_download, model_info
    from huggingface_hub import try_to_load_from_cache as cached

    here = {
        it: path for it in _USED if isinstance(path := cached(repository, it, None, revision), str)
    }
    try:
        return _choose(name, here, lambda it: Path(here[it]))
    except FailedPreconditionError:
        try:
            return _choose(
                name,
                [it.rfilename for it in model_info(repository, revision=revision).siblings or ()],
                lambda it: Path(hf_hub_download(repository, it, revision=revision)),
            )
        except (errors.RepositoryNotFoundError, errors.RevisionNotFoundError) as error:
            raise unusable(name, "it is neither a folder nor a model on the hub") from error
        except FailedPreconditionError:
            raise
        except Exception as error:  # Whichever HTTP library the hub's client uses has its own.
            cause = str(error).partition("\n")[0]
            cache = Path(constants.HF_HUB_CACHE, "models--" + repository.replace("/", "--"))
            raise unusable(
                name,
                f"it could not be downloaded ({cause}). Supply the folder "
                f"{cache} from a machine that has used this encoder. Or, for a new collection, "
                f"put {_CONTENTS} from {constants.ENDPOINT}/{repository} in any folder, and "
                "name that as the encoder",
            ) from error
