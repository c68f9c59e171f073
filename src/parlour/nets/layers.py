"""Torch's own layers, adjusted for sequences."""

from typing import Any

import torch
from torch import Tensor, nn

from .arithmetic import autocast, has_onednn, without_tf32, working_dtype
from .device import CPU, device_of


class LSTM(nn.LSTM):
    """A batch-first LSTM that stays out of autocast except on a CPU that has bfloat16.

    Under autocast cuDNN may answer in float16, and oneDNN fails on any other CPU.
    """

    def __init__(self, inputs: int, width: int, layers: int = 1) -> None:
        super().__init__(inputs, width, layers, batch_first=True)

    def forward(self, steps: Any, state: Any = None) -> Any:
        device = device_of(self)
        if device == CPU and has_onednn(working_dtype()):
            return super().forward(steps, state)
        if state is not None:
            state = tuple(part.float() for part in state)
        with autocast(torch.float32), without_tf32(device):
            return super().forward(steps.float(), state)


class LockedDropout(nn.Dropout):
    """Dropout with one mask for all the steps of a sequence, which is far cheaper to draw."""

    # A process that has some rows of a batch draws the whole batch's masks, and takes its own.
    batch = 0
    rows = slice(None)

    def forward(self, steps: Tensor) -> Tensor:
        if not (self.training and self.p):
            return steps
        ones = steps.new_ones(self.batch or len(steps), 1, steps.shape[2])
        return steps * super().forward(ones)[self.rows]
