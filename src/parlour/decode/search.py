"""What a decoder is given besides its stepper, and every decoder behind one call."""

from collections.abc import Callable, Iterator, Sequence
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
    stride = 1 if stepper.first.device == CPU else GPU_STRIDE
    decoder = resolve_name(DECODERS[settings.decoder].function)
    return decoder(stepper, Search(np.asarray(limits), settings, streams, start_rivals, stride))


def like_lengths(lengths: Sequence[int], most_inputs: int, most_places: int) -> Iterator[Array]:
    """The numbers of all inputs, in batches that need little padding."""
    order = np.argsort(lengths, kind="stable")[::-1]
    while len(order):
        size = max(1, min(most_inputs, most_places // max(1, lengths[order[0]])))
        yield order[:size]
        order = order[size:]
