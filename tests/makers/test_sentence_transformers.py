"""Our vectors beside those of sentence-transformers, which needs PyTorch: `make makers-test`."""

import numpy as np
import pytest
import torch
from sentence_transformers import SentenceTransformer
from sentence_transformers.sentence_transformer import modules
from tokenizers import Tokenizer

from tests.support.encoders import TEXTS, cosines
from topictree import encoders
from topictree.errors import FailedPreconditionError

MINI_LM = "sentence-transformers/all-MiniLM-L6-v2"
MULTILINGUAL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
SAME = 0.99999


class TokenVectors(torch.nn.Module):
    def __init__(self, model):
        super().__init__()
        self.network = model[0].auto_model

    def forward(self, input_ids, attention_mask):
        return self.network(input_ids=input_ids, attention_mask=attention_mask).last_hidden_state


def export(model, folder):
    """With its weights in a file of their own."""
    (folder / "onnx").mkdir(parents=True)
    ids, length = torch.ones((1, 9), dtype=torch.long), {1: torch.export.Dim.DYNAMIC}
    torch.onnx.export(
        TokenVectors(model).eval(),
        (ids, ids.clone()),
        folder / "onnx/model.onnx",
        dynamic_shapes=(length, length),
        external_data=True,
    )
    assert (folder / "onnx/model.onnx.data").is_file()


def load(name):
    model = SentenceTransformer(name, device="cpu")
    model.max_seq_length = 128
    return model


@pytest.fixture(scope="module")
def mini_lm():
    return load(MINI_LM)


@pytest.fixture(scope="module")
def saved(mini_lm, tmp_path_factory):
    """Makes a model of MiniLM and these modules, and gives it with its folder."""
    export(mini_lm, exported := tmp_path_factory.mktemp("exported"))

    def save(*after, **options):
        model = SentenceTransformer(modules=[mini_lm[0], *after], device="cpu", **options)
        model.save(str(folder := tmp_path_factory.mktemp("model")), create_model_card=False)
        (folder / "model.safetensors").unlink()
        (folder / "onnx").mkdir()
        for file in (exported / "onnx").iterdir():  # As the hub's cache has them.
            (folder / "onnx" / file.name).symlink_to(file)
        return model, str(folder)

    torch.manual_seed(0)
    return save


def agreement(model, name, **options):
    ours = encoders.load(name).encode(TEXTS, prefix=options.get("prompt", ""))
    return cosines(ours, model.encode(TEXTS, **options)).min()


def test_the_built_in_encoder_is_mini_lm_in_eight_bits(mini_lm):
    assert agreement(mini_lm, "sentence") > 0.97


@pytest.mark.parametrize(
    "mode", [*modules.Pooling.POOLING_MODES, ("cls", "mean", "mean_sqrt_len_tokens")]
)
@pytest.mark.parametrize("include_prompt", [True, False])
def test_each_pooling_with_and_without_a_prefix(saved, mode, include_prompt):
    model, folder = saved(modules.Pooling(384, mode, include_prompt=include_prompt))
    assert agreement(model, folder) > SAME
    assert agreement(model, folder, prompt="query: ") > SAME


def test_dense_layers(saved):
    linear = modules.Dense(96, 32, bias=False, activation_function=torch.nn.Identity())
    after = modules.Normalize(), modules.Dense(384, 96), linear, modules.Normalize()
    assert agreement(*saved(modules.Pooling(384), *after)) > SAME


def test_a_default_prompt(saved):
    prompts = {"prompts": {"topic": "Name the topic: "}, "default_prompt_name": "topic"}
    assert agreement(*saved(modules.Pooling(384), **prompts)) > SAME


@pytest.mark.parametrize(
    "module",
    [
        modules.LayerNorm(384),
        modules.Dense(384, 384, use_residual=True),
        modules.Dense(384, 8, activation_function=torch.nn.GELU()),
    ],
)
def test_other_modules_are_refused(saved, module):
    with pytest.raises(FailedPreconditionError, match="cannot run its module 2_"):
        encoders.load(saved(modules.Pooling(384), module)[1])


def test_a_static_embedding(mini_lm, tmp_path):
    tokenizer = Tokenizer.from_str(mini_lm.tokenizer.backend_tokenizer.to_str())
    tokenizer.no_truncation()
    rows = np.random.default_rng(0).normal(size=(tokenizer.get_vocab_size(), 16))
    model = SentenceTransformer(modules=[modules.StaticEmbedding(tokenizer, rows)], device="cpu")
    model.save(str(tmp_path), create_model_card=False)
    assert agreement(model, str(tmp_path)) > SAME


def test_the_multilingual_model_of_the_docs(tmp_path):
    model = load(MULTILINGUAL)
    model.save(str(tmp_path), create_model_card=False)
    export(model, tmp_path)
    assert agreement(model, str(tmp_path)) > SAME
    texts = ["My parcel is late", "Mein Paket ist verspätet", "Mon mot de passe est refusé"]
    english, german, other = encoders.load(str(tmp_path)).encode(texts)
    assert cosines(english, german) > cosines(german, other) + 0.3
