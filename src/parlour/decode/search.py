"""What a decoder is given besides its stepper, and every decoder behind one call."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pkgutil import resolve_name

import numpy as np
import torch

from parlour.arrays import Array
from parlour.nets.device import CPU

from .choosing import Streams
from .settings import DECODERS, Decoding
from .stepper import Hypothesis, Stepper

GPU_STRIDE = 8

Found = list[list[Hypothesis]]  # each input's, best first


@dataclass(frozen=True)
class Search:
    """One call's limits, settings and randomness."""

    limits: Array  # each input's most tokens, the end included
    settings: Decoding
    streams: Streams
    start_rivals: Callable[[], Stepper] | None
    stride: int  # steps between looks at what was said, each of which makes a GPU wait


@torch.inference_mode()
def search(
    stepper: Stepper,
    limits: Sequence[int],
    settings: Decoding,
    streams: Streams,
    start_rivals: Callable[[], Stepper] | None = None,
) -> Found:
    """Decode a stepper's inputs with the decoder that the settings name."""
    stride = 1 if stepper.first.device == CPU else GPU_STRIDE
    decoder = resolve_name(DECODERS[settings.decoder].entry_point)
    return decoder(stepper, Search(np.asarray(limits), settings, streams, start_rivals, stride))
