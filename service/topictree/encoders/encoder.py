"""An encoder, loaded and ready for any number of threads."""

from collections.abc import Iterator, Sequence
from contextlib import suppress

import numpy as np
from numpy.typing import NDArray

from topictree.encoders import files, recipes
from topictree.encoders.recipes import Recipe
from topictree.errors import FailedPreconditionError, TopicTreeError
from topictree.text import excerpt


class Encoder:
    def __init__(self, name: str, recipe: Recipe, is_outdated: bool = False) -> None:
        from topictree.encoders.network import Network
        from topictree.encoders.table import Table

        self.name = name
        self.fingerprint = recipe.fingerprint
        """Differs if the files or the way to run them do, wherever they came from."""
        self.is_outdated = is_outdated
        """Whether it leaves out a part of the model, as an earlier release did."""
        self._prefix = recipe.prefix
        self._model = Network(recipe) if recipe.weights.suffix == ".onnx" else Table(recipe)
        self.dimensions = self._model(["a"], "", 1).shape[1]
        self.reads_little = self._model.reads_little
        """Whether a greeting can be all that it sees of a text."""

    def encode(
        self, texts: Sequence[str], threads: int | None = None, prefix: str = ""
    ) -> NDArray[np.float64]:
        """One row for each text, of no particular length. A blank text gets zeros.

        `prefix` takes the place of the model's own. By default, all cores are used.
        """
        starts = [excerpt(text, self._model.characters) for text in texts]
        vectors = np.zeros((len(texts), self.dimensions))
        if rows := [row for row, start in enumerate(starts) if start]:
            starts = [starts[row] for row in rows]
            vectors[rows] = self._model(starts, prefix or self._prefix, threads or 0)
        return vectors


def load(name: str, fingerprint: str = "") -> Encoder:
    """Reads it, after a download if need be. A hub name may end in @ and a revision.

    With a collection's fingerprint, it is the very one that made that collection's vectors.
    """
    name = files.full_name(name)
    try:
        return _as_recorded(name, fingerprint) if fingerprint else Encoder(name, find(name))
    except ImportError as error:
        advice = 'it needs an extra: run pip install ".[embed]" in the clone of topictree'
        raise files.unusable(name, advice) from error
    except TopicTreeError:
        raise
    except Exception as error:  # ONNX Runtime's and safetensors' errors have no narrower base.
        raise files.unusable(name, str(error).rstrip(".")) from error


def find(name: str) -> Recipe:
    """What a new collection gets."""
    model = files.complete(name)
    for weights in recipes.weights_in(model):
        return recipes.recipe(model, weights)
    is_unexported = model("config.json") and model("tokenizer.json")
    files.forget_listing(name)
    if is_unexported:
        raise ValueError(
            "it has no ONNX file, and PyTorch's weights cannot be run. Name a copy of it that has"
            f" one, or a folder made by `optimum-cli export onnx --model {name} FOLDER`"
        )
    raise ValueError(f"it needs {files.CONTENTS}")


def _as_recorded(name: str, fingerprint: str) -> Encoder:
    for weights, recipe in _candidates(name):
        if recipe.fingerprint == fingerprint:
            return Encoder(name, recipe, recipe.is_bare and _has_more(name, weights, fingerprint))
    raise FailedPreconditionError(
        "ENCODER_CHANGED",
        f"the files of the encoder {name} have the fingerprint {find(name).fingerprint}, but the"
        f" collection's vectors come from {fingerprint}: put the original files back, or rebuild"
        " the collection with --embed",
    )


def _candidates(name: str) -> Iterator[tuple[str, Recipe]]:
    """Those at hand come first, so that a stored collection needs no call."""
    for source in files.at_hand, files.complete:
        model = source(name)
        for weights in recipes.weights_in(model):
            with suppress(ValueError):
                yield from ((weights, it) for it in recipes.bare_recipes(model, weights))
                yield weights, recipes.recipe(model, weights)


def _has_more(name: str, weights: str, fingerprint: str) -> bool:
    try:
        return recipes.recipe(files.complete(name), weights).fingerprint != fingerprint
    except ValueError:  # A new collection would refuse it.
        return True
    except FailedPreconditionError:  # Only the hub could tell.
        return False
