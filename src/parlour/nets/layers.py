"""Torch's own layers, adjusted for sequences."""

from typing import Any

import torch
from torch import Tensor, nn

from .arithmetic import autocast
from .device import CPU


class LSTM(nn.LSTM):
    """On a GPU it stays out of autocast, under which cuDNN may answer in float16."""

    def __init__(self, inputs: int, width: int, layers: int = 1) -> None:
        super().__init__(inputs, width, layers, batch_first=True)

    def forward(self, steps: Any, state: Any = None) -> Any:
        if self.weight_hh_l0.device == CPU:
            return super().forward(steps, state)
        with autocast(torch.float32):
            return super().forward(steps.float(), state and tuple(s.float() for s in state))


class SteadyDropout(nn.Dropout):
    """One mask for all the steps of a sequence, which is far cheaper to draw."""

    # A process that has some rows of a batch draws the whole batch's masks, and takes its own.
    batch, rows = 0, slice(None)

    def forward(self, steps: Tensor) -> Tensor:
        if not (self.training and self.p):
            return steps
        ones = steps.new_ones(self.batch or len(steps), 1, steps.shape[2])
        return steps * super().forward(ones)[self.rows]
