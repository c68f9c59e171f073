"""Our weights on disk: differences from the pretrained encoder, and the parts that are all ours."""

import re
from collections.abc import Mapping
from pathlib import Path

import numpy as np

from parlour.arrays import Array

from .encoder import PretrainedEncoder

STEPS_PER_DEVIATION = 5  # how finely a large matrix's difference is rounded
_STEP = ":step"
_IN_LAYER = {
    "query": "attention.self.query",
    "key": "attention.self.key",
    "value": "attention.self.value",
    "merge": "attention.output.dense",
    "first_norm": "attention.output.LayerNorm",
    "expand": "intermediate.dense",
    "contract": "output.dense",
    "second_norm": "output.LayerNorm",
}
_EMBEDDINGS = {
    "positions": "embeddings.position_embeddings.weight",
    "segments": "embeddings.token_type_embeddings.weight",
    "norm.weight": "embeddings.LayerNorm.weight",
    "norm.bias": "embeddings.LayerNorm.bias",
}


def pretrained(encoder: PretrainedEncoder, name: str) -> Array | None:
    """The encoder's own value of one of the network's parameters, if it has one."""
    if name in _EMBEDDINGS:
        return encoder.tensor(_EMBEDDINGS[name])
    if match := re.fullmatch(r"layers\.(\d+)\.(\w+)\.(\w+)", name):
        return encoder.tensor(f"encoder.layer.{match[1]}.{_IN_LAYER[match[2]]}.{match[3]}").T
    return None


def save_weights(
    path: Path, encoder: PretrainedEncoder, parameters: Mapping[str, Array], exact: bool = False
) -> None:
    """Store what training changed, in about five bits a number or, if `exact`, in sixteen."""
    stored: dict[str, Array] = {}
    for name, value in parameters.items():
        base = pretrained(encoder, name)
        change = value if base is None else value - base
        if exact or base is None or change.ndim == 1:
            stored[name] = change.astype(np.float16)
            continue
        spread = np.sqrt(np.square(change).mean(axis=-1, keepdims=True))
        step = np.maximum(spread / STEPS_PER_DEVIATION, 1e-9)
        stored[name] = np.round(change / step).clip(-127, 127).astype(np.int8)
        stored[name + _STEP] = step
    np.savez_compressed(path, allow_pickle=False, **stored)


def load_weights(path: Path, encoder: PretrainedEncoder) -> dict[str, Array]:
    """The network's whole parameters, by name."""
    parameters = {}
    with np.load(path, allow_pickle=False) as stored:
        for name in stored.files:
            if not name.endswith(_STEP):
                change = stored[name].astype(np.float32) * stored.get(name + _STEP, 1)
                base = pretrained(encoder, name)
                parameters[name] = np.ascontiguousarray(change if base is None else base + change)
    return parameters
