"""Folders that hold a built-in encoder's own files, laid out as a user's model would be."""

import numpy as np

from topictree.encoders.encoder import find

TEXTS = [
    "My card was stolen yesterday",
    "Somebody took my wallet and the debit card in it",
    "The moon goes round the earth once a month. " * 29 + "And the sun?",
    "Größe: 12 € für 東京 😡😡 \N{SNOWMAN}x",
    "the marks <unk> and [UNK] and ▁this one",
]


def cosines(ours, theirs):
    lengths = np.linalg.norm(ours, axis=-1) * np.linalg.norm(theirs, axis=-1)
    return (ours * theirs).sum(-1) / lengths


def copy_of(name, folder):
    files = find(name)
    folder.mkdir(exist_ok=True)
    (folder / "tokenizer.json").symlink_to(files.tokenizer)
    if name == "static":
        (folder / "config.json").write_text('{"model_type": "model2vec"}')
    (folder / ("model.safetensors" if name == "static" else "model.onnx")).symlink_to(files.weights)
    return str(folder)
