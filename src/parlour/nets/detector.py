"""The objects in a photo, by a pretrained detector."""

from typing import Any

import torch
from PIL.Image import Image

from parlour.corpora.coco import Box
from parlour.errors import InputError

from .device import chosen_device, device_of
from .hub import WEIGHTS, loading

# DETR's checkpoints name their ResNet as timm does; transformers has the same network.
_STEM, _BLOCK = r"conv_encoder\.model\.", r"conv_encoder\.model\.layer{}\.(\d+)\."
_RENAMED = {
    _STEM + r"conv1\.": "model.embedder.embedder.convolution.",
    _STEM + r"bn1\.": "model.embedder.embedder.normalization.",
}
for _stage in range(4):
    _parts = {r"downsample\.0": "shortcut.convolution", r"downsample\.1": "shortcut.normalization"}
    _parts |= {f"conv{n + 1}": f"layer.{n}.convolution" for n in range(3)}
    _parts |= {f"bn{n + 1}": f"layer.{n}.normalization" for n in range(3)}
    for _old, _new in _parts.items():
        _RENAMED[_BLOCK.format(_stage + 1) + _old] = (
            rf"model.encoder.stages.{_stage}.layers.\1.{_new}"
        )


class Detector:
    def __init__(self, name: str) -> None:
        with loading(name) as transformers:
            self.prepare = transformers.AutoImageProcessor.from_pretrained(
                name, trust_remote_code=False
            )
            config = transformers.AutoConfig.from_pretrained(name, trust_remote_code=False)
            options: dict[str, Any] = {"config": config, "output_loading_info": True, **WEIGHTS}
            if getattr(getattr(config, "backbone_config", None), "backbone", "") == "resnet50":
                config.backbone_config = transformers.ResNetConfig(out_features=["stage4"])
                options["key_mapping"] = _RENAMED
            build = transformers.AutoModelForObjectDetection
            self.network, found = build.from_pretrained(name, dtype=torch.float32, **options)
        if missing := sorted(found["missing_keys"]):
            raise InputError(f"the model {name!r} is no detector that fits: it lacks {missing[0]}")
        self.network.eval().to(chosen_device(), memory_format=torch.channels_last)

    @torch.inference_mode()
    def __call__(self, photo: Image, confidence: float) -> list[Box]:
        """The surest first, cut to the photo."""
        pixels = self.prepare(photo, return_tensors="pt", input_data_format="channels_last")
        output = self.network(**pixels.to(device_of(self.network)))
        (found,) = self.prepare.post_process_object_detection(output, confidence)
        boxes = []
        for number, row in enumerate(found["scores"].argsort(descending=True), 1):
            left, top, right, bottom = found["boxes"][row].clamp(0, 1).tolist()
            label, size = int(found["labels"][row]), (right - left, bottom - top)
            area = size[0] * photo.width * size[1] * photo.height
            name = self.network.config.id2label[label]
            boxes.append(Box(name, left, top, *size, number, label, area=round(area, 1)))
        return boxes
