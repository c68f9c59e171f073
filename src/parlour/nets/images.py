"""Fixed features of a photo, or of a scene's boxes."""

from collections.abc import Callable, Sequence

import numpy as np
import torch
from PIL import Image

from parlour.arrays import Array
from parlour.corpora.coco import Box

from . import vgg
from .arithmetic import without_tf32
from .device import chosen_device
from .hub import load_pretrained, loading

PIXELS = "pixels"  # the name of the model that only shrinks a photo
THUMBNAIL = 18  # its side
BOX_FEATURES = 6  # for each category
CLASS_TOKENS = ("cls_token", "class_embedding")  # what transformers calls that weight


def photo_features(model: str) -> Callable[[Image.Image], Array]:
    """Return a function from a photo to a pretrained network's vector, VGG's fc8, or a thumbnail.

    It takes one photo at a time, so that no photo's features depend on which others are with it.
    """
    if model == PIXELS:
        return _thumbnail
    if vgg.is_vgg(model):
        return vgg.fc8(model)
    encoder = ImageEncoder(model)
    with loading(model, "cannot encode a photo"):
        encoder(Image.new("RGB", (64, 64)))
    return encoder


def _thumbnail(photo: Image.Image) -> Array:
    small = photo.resize((THUMBNAIL, THUMBNAIL), Image.Resampling.BOX)
    return 1 - np.asarray(small).flatten() / 255


class ImageEncoder:
    """A pretrained network after its own preprocessing. Of a model like CLIP, the image half."""

    def __init__(self, name: str) -> None:
        with loading(name) as transformers:
            self.processor = transformers.AutoImageProcessor.from_pretrained(
                name, trust_remote_code=False
            )
            network = load_pretrained(transformers.AutoModel, name)
        network = getattr(network, "vision_model", network)
        self.device = chosen_device()
        self.network = network.to(self.device, memory_format=torch.channels_last)
        self.has_class_token = any(key.endswith(CLASS_TOKENS) for key in network.state_dict())

    @torch.inference_mode()
    def __call__(self, photo: Image.Image) -> Array:
        """Return the class token's state, or else what the network pools from the whole photo."""
        inputs = self.processor(photo, return_tensors="pt", input_data_format="channels_last")
        pixels = inputs["pixel_values"].to(self.device, memory_format=torch.channels_last)
        with without_tf32(self.device):
            output = self.network(pixel_values=pixels)
        states = output.last_hidden_state[0]
        if self.has_class_token and states.dim() == 2:
            vector = states[0]
        elif output.get("pooler_output") is not None:
            vector = output.pooler_output
        elif states.dim() == 2:  # [patches, width]
            vector = states.mean(0)
        else:  # [channels, height, width]
            vector = states.mean((1, 2))
        return vector.flatten().numpy(force=True)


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
