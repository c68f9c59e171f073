"""Scheduled sampling: choose what to feed without gradients, then learn in one fused pass.

No gradient passes through the choice, so this equals a loop that chooses as it learns, except
that the choice is made without dropout.
"""

from collections.abc import Callable
from typing import Protocol

import numpy as np
import torch
from torch import Tensor

from parlour.arrays import Array
from parlour.decode.choosing import STARTS, best, gumbel
from parlour.decode.recurrent import FrozenDecoder, RecurrentStepper
from parlour.nets.arithmetic import autocast, working_dtype
from parlour.nets.decoder import EncoderDecoder
from parlour.nets.device import device_of, to_device
from parlour.nets.layers import LockedDropout

from .batches import PADDING, SequenceBatch
from .schedule import Schedule


class FeedableDecoder(Protocol):
    """A recurrent decoder that can be fed without paying for its output."""

    def feed(self, tokens: Tensor) -> None: ...

    def logits(self, inputs: Tensor) -> Tensor: ...


def mix(
    start: Callable[[], FeedableDecoder],
    truth: Tensor,
    replaced: Array,
    noise_starts: Tensor | None,
) -> Tensor:
    """The true tokens, with the model's own at the places `replaced`: drawn, or else its best."""
    steps, rows = replaced.T.nonzero()
    if not len(steps):
        return truth
    fed = truth.T[..., None].clone(memory_format=torch.contiguous_format)
    with torch.inference_mode():
        rollout = start()
        # The rows to replace after each step. The first token is never among them.
        for step, own in enumerate(
            to_device(rows, fed.device).split(np.bincount(steps).tolist())[1:]
        ):
            rollout.feed(fed[step])
            if len(own):
                logits = rollout.logits(own)
                if noise_starts is not None:
                    logits = gumbel(noise_starts[own, step, None], logits.shape[2]).add_(logits)
                fed[step + 1].index_copy_(0, own, best(logits, 1)[1][..., 0])
    return fed[..., 0].T


def sequence_loss(
    network: EncoderDecoder,
    batch: SequenceBatch,
    schedule: Schedule,
    epsilon: float,
    rng: np.random.Generator,
    rows: slice = slice(None),
) -> Tensor:
    """Cross-entropy per token. The targets stay true, whatever is fed.

    The loss is of these `rows`, but chance is drawn for all, and so is the same in any cut.
    """
    shape = batch.fed.shape
    device = device_of(network)
    decoder = network.decoder
    replaced = ((rng.random(shape) >= epsilon) & (batch.targets != PADDING).numpy())[rows]
    replaced[:, 0] = False
    for layer in network.modules():
        if isinstance(layer, LockedDropout):
            layer.batch = shape[0]
            layer.rows = rows
    batch = batch.to(device, rows)
    encoded = network.encoder(*batch.sources)
    if schedule.schedule == "uniform":
        any_token = to_device(rng.integers(decoder.output.out_features, size=shape)[rows], device)
        fed = torch.where(to_device(replaced, device), any_token, batch.fed)
    else:
        dtype = working_dtype()
        starts = to_device(rng.integers(STARTS, size=shape)[rows], device)

        def start() -> FeedableDecoder:
            frozen = FrozenDecoder(decoder, dtype, batch.fed.numel())
            return RecurrentStepper(frozen, encoded, batch.fed[:, 0])

        with autocast(torch.float32):  # off, as all is in one type already
            fed = mix(
                start, batch.fed, replaced, starts if schedule.own_token == "sampled" else None
            )
    logits = decoder(encoded, fed).flatten(0, 1)
    return torch.nn.functional.cross_entropy(logits, batch.targets.flatten(), ignore_index=PADDING)
