"""Fixed features of a photo, or of a scene's boxes."""

from collections.abc import Callable, Sequence

import numpy as np
import torch
from PIL.Image import Image, Resampling

from parlour.arrays import Array
from parlour.corpora.coco import Box

from . import vgg
from .device import chosen_device
from .hub import WEIGHTS, loading

PIXELS = "pixels"
THUMBNAIL = 18
BOX_FEATURES = 6  # for each category


def photo_features(model: str) -> Callable[[Image], Array]:
    """A pretrained network's pooled output after its own preprocessing, VGG's fc8, or a thumbnail.

    One photo at a time, so that no photo's features depend on which others are with it.
    """
    if model == PIXELS:
        size = (THUMBNAIL, THUMBNAIL)
        return lambda photo: 1 - np.asarray(photo.resize(size, Resampling.BOX)).flatten() / 255
    if vgg.is_vgg(model):
        return vgg.fc8(model)
    with loading(model) as transformers:
        prepare = transformers.AutoImageProcessor.from_pretrained(model, trust_remote_code=False)
        network = transformers.AutoModel.from_pretrained(model, dtype=torch.float32, **WEIGHTS)
    network = network.eval().to(device := chosen_device(), memory_format=torch.channels_last)

    @torch.inference_mode()
    def features(photo: Image) -> Array:
        pixels = prepare(photo, return_tensors="pt", input_data_format="channels_last")
        output = network(pixels["pixel_values"].to(device, memory_format=torch.channels_last))
        is_map = output.last_hidden_state.dim() == 4  # else a transformer's tokens
        vector = output.pooler_output if is_map else output.last_hidden_state[:, 0]
        return vector.flatten().numpy(force=True)

    return features


def box_features(boxes: Sequence[Box], categories: Sequence[str]) -> Array:
    """For each category: whether it is there, how many, and the size and centre of the largest."""
    features = np.zeros((len(categories), BOX_FEATURES), np.float32)
    for category in {box.category for box in boxes}.intersection(categories):
        alike = [box for box in boxes if box.category == category]
        box = max(alike, key=lambda box: box.width * box.height)
        centre = (box.left + box.width / 2 - 0.5, box.top + box.height / 2 - 0.5)
        size = (box.width, box.height)
        features[categories.index(category)] = (1, np.log(len(alike)), *size, *centre)
    return features.flatten()
