"""A Hugging Face causal model as a stepper, with its key-value cache."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import torch
from torch import Tensor

from parlour.arrays import Array

from .stepper import Stepper, by_beam

TOLERANCE = 0.05  # in log-probability; rounding in float32 gives far less


class CausalModel:
    """Any causal model, run by the library's own code."""

    def __init__(self, model: Any, ends: tuple[int, ...]) -> None:
        self.model = model
        self.ends = ends

    def start(self, prompts: Sequence[Array]) -> "CausalStepper":
        """Return a stepper that has read these prompts."""
        return CausalStepper(self.model, prompts, self.ends)

    def log_probs(self, tokens: Tensor, count: int) -> Tensor:
        """Return the log-probabilities of what follows each of the last `count` tokens."""
        tokens = tokens[None].to(self.model.device)
        output = self.model(input_ids=tokens, use_cache=False, logits_to_keep=count)
        return output.logits[0, -count:].log_softmax(-1)


class CausalStepper:
    """Reads each prompt once, however many beams it will have. Prompts are padded on the left."""

    def __init__(self, model: Any, prompts: Sequence[Array], ends: tuple[int, ...]) -> None:
        self.model = model
        self.ends = ends
        self.cache: Any = None
        tokens, is_real = left_padded(prompts)
        self.mask = is_real[:, None].long().to(model.device)
        tokens = tokens[:, None].to(model.device)
        self.first = tokens[:, 0, -1]
        self.after_first: Tensor | None = self._forward(tokens)

    def step(self, tokens: Tensor) -> Tensor:
        """Feed a token to each beam. The first was fed already, with its prompt."""
        if self.after_first is not None:
            log_probs = self.after_first
            self.after_first = None
            return log_probs
        self.mask = torch.nn.functional.pad(self.mask, (0, 1), value=1)
        return self._forward(tokens[..., None])

    def _forward(self, tokens: Tensor) -> Tensor:
        mask = self.mask.flatten(0, 1)
        output = self.model(
            input_ids=tokens.flatten(0, 1),
            attention_mask=mask,
            position_ids=(mask.cumsum(1) - 1).clamp(min=0)[:, -tokens.shape[2] :],
            cache=self.cache,
            use_cache=True,
            logits_to_keep=1,
        )
        self.cache = output.get("cache")
        if not hasattr(self.cache, "reorder_cache"):  # as with RWKV, or an encoder such as BERT
            raise ValueError(f"{type(self.model).__name__} keeps no key-value cache")
        log_probs = output.logits[:, -1].log_softmax(-1, dtype=torch.float32)
        return log_probs.unflatten(0, tokens.shape[:2])

    def reorder(self, inputs: Tensor, beams: Tensor) -> None:
        """Make the mask and the cache follow the beams."""
        count, width = self.mask.shape[:2]
        reordered = by_beam(inputs, beams, width)
        self.mask = reordered(self.mask)
        is_unchanged = width == 1 and beams.shape == (count, 1)
        if not is_unchanged:
            rows = torch.arange(count * width, device=inputs.device).view(count, width)
            self.cache.reorder_cache(reordered(rows).flatten())


def left_padded(prompts: Sequence[Array]) -> tuple[Tensor, Tensor]:
    """Return the prompts as one tensor, and which of its tokens are not padding."""
    lengths = torch.tensor([len(prompt) for prompt in prompts])
    longest = int(lengths.max())
    is_real = torch.arange(longest) >= longest - lengths[:, None]
    tokens = torch.zeros_like(is_real, dtype=torch.long)
    tokens[is_real] = torch.cat([torch.as_tensor(prompt) for prompt in prompts])
    return tokens, is_real


def steps_agree(start: Callable[[Sequence[Array]], Stepper], text: Array, wanted: Tensor) -> bool:
    """Tell whether a padded, reordered step gives the log-probabilities wanted after a text.

    Some architectures ignore the positions or the cache that they are given, and say nothing.
    """
    stepper = start([text[:-1], np.tile(text, 2)])
    stepper.step(stepper.first[:, None])
    beams = stepper.first.new_zeros(1, 2)
    stepper.reorder(beams[:, 0], beams)
    stepped = stepper.step(torch.full_like(beams, int(text[-1])))[0, 1]
    return torch.allclose(stepped, wanted, atol=TOLERANCE)
