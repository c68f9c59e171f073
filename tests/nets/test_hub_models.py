"""Pretrained models of many kinds, as tiny random ones in folders."""

import json
import os
from unittest.mock import Mock

import pytest
import torch
import transformers
from helpers import tiny_encoder
from huggingface_hub import errors as hub_errors
from PIL import Image
from safetensors.torch import load_file, save_file

from parlour import InputError
from parlour.nets import hub
from parlour.nets.images import photo_features
from parlour.nets.text import TextEncoder

TINY = {"hidden_size": 16, "intermediate_size": 16, "num_hidden_layers": 1}
TINY |= {"num_attention_heads": 2}
VISION = TINY | {"image_size": 32, "patch_size": 8}
PHOTO = Image.radial_gradient("L").convert("RGB")
TEXTS = ["a red wine", "a wine", "a very very red wine"]


def saved(folder, model):
    model.save_pretrained(folder)
    processor = {"image_processor_type": "ViTImageProcessor", "size": {"height": 32, "width": 32}}
    (folder / "preprocessor_config.json").write_text(json.dumps(processor))
    return str(folder)


def pixels(name):
    return transformers.AutoImageProcessor.from_pretrained(name)(PHOTO, return_tensors="pt")


@torch.no_grad()
def test_a_network_with_no_class_token_is_pooled_over_the_whole_photo(tmp_path):
    sizes = {"image_size": 32, "embed_dim": 8, "depths": [1], "num_heads": [2], "window_size": 4}
    swin = transformers.SwinModel(transformers.SwinConfig(**sizes)).eval()
    name = saved(tmp_path, swin)
    patches = swin(**pixels(name)).last_hidden_state[0]
    assert photo_features(name)(PHOTO) == pytest.approx(patches.mean(0).numpy(), abs=1e-5)


@torch.no_grad()
def test_a_class_token_is_used_even_where_the_checkpoint_has_no_pooler(tmp_path):
    classifier = transformers.ViTForImageClassification(transformers.ViTConfig(**VISION)).eval()
    name = saved(tmp_path, classifier)
    first = classifier.vit(**pixels(name)).last_hidden_state[0, 0]
    assert photo_features(name)(PHOTO) == pytest.approx(first.numpy(), abs=1e-5)


@torch.no_grad()
def test_clip_gives_its_image_half_and_is_refused_for_text(tmp_path):
    tiny_encoder(tmp_path, TEXTS)  # for its tokenizer
    config = transformers.CLIPConfig(text_config=TINY, vision_config=VISION, projection_dim=8)
    clip = transformers.CLIPModel(config).eval()
    name = saved(tmp_path, clip)
    first = clip.vision_model(**pixels(name)).last_hidden_state[0, 0]
    assert photo_features(name)(PHOTO) == pytest.approx(first.numpy(), abs=1e-5)
    with pytest.raises(InputError, match="cannot encode text"):
        TextEncoder.open(name, 16)


@pytest.mark.parametrize("kind", ["T5EncoderModel", "T5ForConditionalGeneration"])
@torch.no_grad()
def test_t5_gives_its_encoder(tmp_path, monkeypatch, kind):
    monkeypatch.setattr("parlour.nets.text.dtype_of", lambda precision: torch.float32)
    tiny_encoder(tmp_path, TEXTS)
    config = transformers.T5Config(vocab_size=16, d_model=16, d_ff=16, num_layers=1, num_heads=2)
    t5 = getattr(transformers, kind)(config).eval()
    encoder = TextEncoder.open(saved(tmp_path, t5), 16)
    for text, vector in zip(TEXTS, encoder(TEXTS, "mean"), strict=True):
        tokens = encoder.tokenizer(text, return_tensors="pt")["input_ids"]
        alone = t5.encoder(tokens).last_hidden_state[0].mean(0)
        assert torch.allclose(vector, alone, atol=1e-5)


def cut_short(folder):
    weights = folder / "model.safetensors"
    weights.write_bytes(weights.read_bytes()[:-100])


def drop_a_weight(folder):
    weights = load_file(folder / "model.safetensors")
    del weights["embeddings.LayerNorm.bias"]
    save_file(weights, folder / "model.safetensors")


def widen_the_config(folder):
    config = json.loads((folder / "config.json").read_text())
    (folder / "config.json").write_text(json.dumps(config | {"intermediate_size": 100}))


def pickle_the_weights(folder):
    torch.save(load_file(folder / "model.safetensors"), folder / "pytorch_model.bin")
    (folder / "model.safetensors").unlink()


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (cut_short, "cannot be had"),
        (drop_a_weight, "its weights lack embeddings.LayerNorm.bias"),
        (widen_the_config, "has another shape than its config gives"),
        (pickle_the_weights, "model.safetensors"),
    ],
)
def test_weights_that_are_not_whole_are_refused(tmp_path, damage, cause):
    damage(tiny_encoder(tmp_path, TEXTS))
    with pytest.raises(InputError, match=cause):
        TextEncoder.open(str(tmp_path), 16)


@pytest.mark.parametrize(
    ("config", "cause"),
    [
        ('{"architecture": "resnet18", "pretrained_cfg": {}, "num_classes": 2}', "timm"),
        ('{"architecture": "vgg16", "pretrained_cfg": {}}', "cannot be had"),
        ('{"architecture": ', "cannot be had"),
        (None, "config.json"),
    ],
)
def test_a_folder_that_is_no_image_model_gets_one_message(tmp_path, config, cause):
    (tmp_path / "model.safetensors").write_bytes(b"cut")
    if config:
        (tmp_path / "config.json").write_text(config)
    with pytest.raises(InputError, match=cause):
        photo_features(str(tmp_path))


def test_a_model_without_safetensors_is_never_sent_for_conversion(tmp_path, monkeypatch):
    config = transformers.AutoConfig.from_pretrained(tiny_encoder(tmp_path, TEXTS))
    conversions = []
    monkeypatch.delenv(hub.NO_CONVERSION, raising=False)
    monkeypatch.setattr("transformers.modeling_utils.cached_file", lambda *_, **__: None)
    monkeypatch.setattr(
        "transformers.modeling_utils.auto_conversion", lambda name, **_: conversions.append(name)
    )
    # A hub name takes this path. Every look at the hub is replaced by one that finds nothing.
    resolve = transformers.modeling_utils._get_resolved_checkpoint_files
    monkeypatch.setattr(
        "transformers.modeling_utils._get_resolved_checkpoint_files",
        lambda **options: resolve(**options | {"pretrained_model_name_or_path": "owner/model"}),
    )
    with pytest.raises(InputError, match="safetensors"), hub.loading("owner/model"):
        hub.load_pretrained(transformers.BertModel, str(tmp_path), config=config)
    assert not conversions
    assert hub.NO_CONVERSION not in os.environ


def refusal(kind, status):
    return kind("raw text", response=Mock(status_code=status, headers={}))


@pytest.mark.parametrize(
    ("error", "cure"),
    [
        (refusal(hub_errors.RepositoryNotFoundError, 404), "no folder or public model"),
        (refusal(hub_errors.GatedRepoError, 403), "accept its terms"),
        (refusal(hub_errors.HfHubHTTPError, 503), "the hub answered 503; try again"),
        (hub_errors.LocalEntryNotFoundError("raw text"), "go online"),
        (hub_errors.HTTPError("raw text"), "go online"),
    ],
)
def test_a_failed_download_says_what_to_do(error, cure):
    with pytest.raises(InputError, match=cure) as failure, hub.loading("some/model"):
        raise OSError("raw text") from error  # as transformers does
    assert "raw text" not in str(failure.value)
