"""VGG (Simonyan and Zisserman 2015), run straight from a checkpoint in timm's layout."""

import json
from collections.abc import Callable
from typing import Any

import numpy as np
import torch
from PIL.Image import Image, Resampling
from safetensors.torch import load_file
from torch import Tensor
from torch.nn import functional

from parlour.arrays import Array

from .arithmetic import without_tf32
from .device import chosen_device
from .hub import file_of, loading

ARCHITECTURES = ("vgg11", "vgg13", "vgg16", "vgg19")


def is_vgg(model: str) -> bool:
    """Tell whether a model is one of timm's VGGs without batch normalisation."""
    with loading(model):
        return _config(model).get("architecture") in ARCHITECTURES


def _config(model: str) -> dict[str, Any]:
    return json.loads(file_of(model, "config.json").read_bytes())


def fc8(model: str) -> Callable[[Image], Array]:
    """Return a function from a photo, squeezed into a square, to the 1,000 logits of ImageNet."""
    device = chosen_device()
    with loading(model):
        preprocessing = _config(model)["pretrained_cfg"]
        stored = load_file(file_of(model, "model.safetensors"))
    weights = {name: weight.to(device) for name, weight in stored.items()}
    mean = torch.tensor(preprocessing["mean"])
    deviation = torch.tensor(preprocessing["std"])

    @torch.inference_mode()
    def features(photo: Image) -> Array:
        square = photo.resize(preprocessing["input_size"][1:], Resampling.BILINEAR)
        pixels = (torch.from_numpy(np.array(square)) / 255 - mean) / deviation
        with without_tf32(device):
            logits = _forward(weights, pixels[None].permute(0, 3, 1, 2).to(device))
        return logits.numpy(force=True)

    return features


def _forward(weights: dict[str, Tensor], x: Tensor) -> Tensor:
    def layer(name: str) -> tuple[Tensor, Tensor]:
        return weights[f"{name}.weight"], weights[f"{name}.bias"]

    convolutions = {int(name.split(".")[1]) for name in weights if name.startswith("features.")}
    for index in sorted(convolutions):
        x = functional.conv2d(x, *layer(f"features.{index}"), padding=1).relu_()
        if index + 2 not in convolutions:  # else the next convolution follows its ReLU at once
            x = functional.max_pool2d(x, 2)
    for name in ("pre_logits.fc1", "pre_logits.fc2"):
        weight, bias = layer(name)
        x = functional.linear(x.flatten(), weight.flatten(1), bias).relu_()
    return functional.linear(x, *layer("head.fc"))
