"""VGG (Simonyan and Zisserman 2015), run straight from a checkpoint in timm's layout."""

import json
from collections.abc import Callable
from pathlib import Path

import numpy as np
import torch
from PIL.Image import Image, Resampling
from safetensors.torch import load_file
from torch.nn import functional

from parlour.arrays import Array

from .device import chosen_device
from .hub import file_of


def is_vgg(model: str) -> bool:
    return _config(model).get("architecture") in ("vgg11", "vgg13", "vgg16", "vgg19")


def _config(model: str) -> dict:
    return json.loads(Path(file_of(model, "config.json")).read_bytes())


def fc8(model: str) -> Callable[[Image], Array]:
    """The 1,000 scores before the softmax, of the whole photo squeezed into a square."""
    device, usage = chosen_device(), _config(model)["pretrained_cfg"]
    stored = load_file(file_of(model, "model.safetensors"))
    weights = {name: weight.to(device) for name, weight in stored.items()}
    places = sorted({int(name.split(".")[1]) for name in weights if name.startswith("features.")})
    mean, deviation = torch.tensor(usage["mean"]), torch.tensor(usage["std"])

    def of(layer: str) -> tuple[torch.Tensor, torch.Tensor]:
        return weights[f"{layer}.weight"], weights[f"{layer}.bias"]

    @torch.inference_mode()
    def features(photo: Image) -> Array:
        square = photo.resize(usage["input_size"][1:], Resampling.BILINEAR)
        pixels = (torch.from_numpy(np.array(square)) / 255 - mean) / deviation
        x = pixels[None].permute(0, 3, 1, 2).to(device)
        for place in places:
            x = functional.conv2d(x, *of(f"features.{place}"), padding=1).relu_()
            if place + 2 not in places:  # else the next convolution follows its ReLU at once
                x = functional.max_pool2d(x, 2)
        for layer in ("pre_logits.fc1", "pre_logits.fc2"):
            weight, bias = of(layer)
            x = functional.linear(x.flatten(), weight.flatten(1), bias).relu_()
        return functional.linear(x, *of("head.fc")).numpy(force=True)

    return features
