"""Folders that hold a built-in encoder's own files, laid out as a user's model would be."""

from topictree.encoders.files import find


def copy_of(name, folder):
    files = find(name)
    folder.mkdir(exist_ok=True)
    (folder / "tokenizer.json").symlink_to(files.tokenizer)
    if name == "static":
        (folder / "config.json").write_text('{"model_type": "model2vec"}')
    (folder / ("model.safetensors" if name == "static" else "model.onnx")).symlink_to(files.weights)
    return str(folder)
