"""A frozen Llama as a stepper, with one key-value cache for all of an input's beams.

Every token that a beam is fed takes the next slot of the cache, and each beam knows which slots
are its own past. To reorder the beams is to reorder that knowledge: no key is copied.
"""

from collections.abc import Sequence
from itertools import takewhile
from typing import Any

import torch
from torch import Tensor

from parlour.arrays import Array
from parlour.nets.llama import FrozenLlama

from .causal import left_padded
from .stepper import by_beam, of_inputs

SPARE_STEPS = 16  # that the cache makes room for at a time


class CausalLlama:
    """Does what a `CausalModel` does, for a Llama on a CPU."""

    def __init__(self, model: Any, ends: tuple[int, ...]) -> None:
        self.llama = FrozenLlama(model)
        self.ends = ends

    def start(self, prompts: Sequence[Array]) -> "LlamaStepper":
        """Return a stepper that has read these prompts."""
        return LlamaStepper(self.llama, prompts, self.ends)

    def log_probs(self, tokens: Tensor, count: int) -> Tensor:
        """Return the log-probabilities of what follows each of the last `count` tokens."""
        length = len(tokens)
        visible = torch.ones(1, length, length, dtype=torch.bool).tril()
        states = self.llama.read(tokens[None], visible, self.llama.empty_cache(1, length))
        return self.llama.log_probs(states[0, -count:])


class LlamaStepper:
    """Reads once what all prompts begin with, such as a chat template's system message."""

    def __init__(self, llama: FrozenLlama, prompts: Sequence[Array], ends: tuple[int, ...]) -> None:
        self.llama = llama
        self.ends = ends
        self.first = torch.tensor([prompt[-1] for prompt in prompts])
        self.cache = llama.empty_cache(1, 0)
        self.past = torch.zeros(1, 1, 0, dtype=torch.bool)  # [inputs, beams, slots in use]
        if len(prompts) > 1 and (shared := _shared_length([prompt[:-1] for prompt in prompts])):
            self._read([prompts[0][:shared]])
            prompts = [prompt[shared:] for prompt in prompts]
        self.after_first: Tensor | None = llama.log_probs(self._read(prompts)[:, -1:])

    def _read(self, texts: Sequence[Array]) -> Tensor:
        """Give each text an input of its own, which goes on from what has been read."""
        tokens, is_real = left_padded(texts)
        self.cache = self.cache.expand(len(texts), -1, -1, -1, -1)
        self.past = self.past.expand(len(texts), -1, -1)
        self._make_room(tokens.shape[1])
        itself = torch.eye(tokens.shape[1], dtype=torch.bool)
        earlier = torch.ones_like(itself).tril() & is_real[:, None]
        visible = torch.cat([self.past.expand(-1, len(itself), -1), earlier | itself], 2)
        states = self._forward(tokens, visible)
        self.past = visible[:, -1:]
        return states

    def step(self, tokens: Tensor) -> Tensor:
        """Feed a token to each beam. The first was fed already, with its prompt."""
        if self.after_first is not None:
            log_probs = self.after_first
            self.after_first = None
            return log_probs
        inputs, beams = tokens.shape
        if self.past.shape[2] + beams > self.cache.shape[3]:
            self._make_room(beams)
        itself = torch.eye(beams, dtype=torch.bool).expand(inputs, -1, -1)
        self.past = torch.cat([self.past, itself], 2)
        return self.llama.log_probs(self._forward(tokens, self.past))

    def _forward(self, tokens: Tensor, visible: Tensor) -> Tensor:
        return self.llama.read(tokens, visible, self.cache[:, :, :, : visible.shape[2]])

    def _make_room(self, needed: int) -> None:
        """Forget the slots that no beam looks back on, and make room for so many and more."""
        is_used = self.past.any(1)
        kept = int(is_used.sum(1).max())
        slots = is_used.argsort(dim=1, descending=True, stable=True)[:, :kept]
        beams = self.past.shape[1]
        self.past = self.past.gather(2, slots[:, None].expand(-1, beams, -1))
        cache = self.llama.empty_cache(len(slots), kept + needed + SPARE_STEPS * beams)
        for row, own_slots in enumerate(slots):
            cache[row, :, :, :kept] = self.cache[row].index_select(2, own_slots)
        self.cache = cache

    def reorder(self, inputs: Tensor, beams: Tensor) -> None:
        """Make each beam's past follow it."""
        self.cache = of_inputs(self.cache, inputs)
        self.past = by_beam(inputs, beams, self.past.shape[1])(self.past)


def _shared_length(texts: Sequence[Array]) -> int:
    """Count the tokens that all texts begin with."""
    return sum(1 for _ in takewhile(lambda same: len(set(same)) == 1, zip(*texts, strict=False)))
