"""The objects in a photo, by a pretrained detector."""

from typing import Any

import torch
from PIL.Image import Image

from parlour.corpora.coco import Box

from .arithmetic import without_tf32
from .device import chosen_device
from .hub import load_pretrained, loading


class Detector:
    """A Hugging Face object detector, such as DETR."""

    def __init__(self, name: str) -> None:
        with loading(name) as transformers:
            self.processor = transformers.AutoImageProcessor.from_pretrained(
                name, trust_remote_code=False
            )
            config = transformers.AutoConfig.from_pretrained(name, trust_remote_code=False)
            options: dict[str, Any] = {"config": config}
            backbone = getattr(config, "backbone_config", None)
            if getattr(backbone, "backbone", "") == "resnet50":
                config.backbone_config = transformers.ResNetConfig(out_features=["stage4"])
                options["key_mapping"] = _resnet_names()
            network = load_pretrained(transformers.AutoModelForObjectDetection, name, **options)
        self.device = chosen_device()
        self.network = network.to(self.device, memory_format=torch.channels_last)

    @torch.inference_mode()
    def __call__(self, photo: Image, confidence: float) -> list[Box]:
        """Return the boxes above this confidence, the surest first, clipped to the photo."""
        pixels = self.processor(photo, return_tensors="pt", input_data_format="channels_last")
        with without_tf32(self.device):
            output = self.network(**pixels.to(self.device))
        (found,) = self.processor.post_process_object_detection(output, confidence)
        boxes = []
        for number, row in enumerate(found["scores"].argsort(descending=True), 1):
            left, top, right, bottom = found["boxes"][row].clamp(0, 1).tolist()
            width = right - left
            height = bottom - top
            area = round(width * photo.width * height * photo.height, 1)
            label = int(found["labels"][row])
            category = self.network.config.id2label[label]
            boxes.append(Box(category, left, top, width, height, number, label, area=area))
        return boxes


def _resnet_names() -> dict[str, str]:
    """Map timm's names for ResNet-50, which DETR's checkpoints use, to those of transformers."""
    stem = r"conv_encoder\.model\."
    names = {
        stem + r"conv1\.": "model.embedder.embedder.convolution.",
        stem + r"bn1\.": "model.embedder.embedder.normalization.",
    }
    parts = {r"downsample\.0": "shortcut.convolution", r"downsample\.1": "shortcut.normalization"}
    for layer in range(3):
        parts[f"conv{layer + 1}"] = f"layer.{layer}.convolution"
        parts[f"bn{layer + 1}"] = f"layer.{layer}.normalization"
    for stage in range(4):
        for old, new in parts.items():
            block = rf"{stem}layer{stage + 1}\.(\d+)\."
            names[block + old] = rf"model.encoder.stages.{stage}.layers.\1.{new}"
    return names
