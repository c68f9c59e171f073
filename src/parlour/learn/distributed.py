"""The processes that torchrun started to train one model. Without torchrun, a team of one.

Every process works out the same batch and learns from its own rows of it, so the number of
processes changes the weights only by rounding. The leader alone validates and writes.
"""

import atexit
import os
import sys
from collections.abc import Callable
from datetime import timedelta
from functools import cache
from typing import Any

import torch
from torch import Tensor, nn

from parlour.errors import needs_extra
from parlour.nets.device import CPU, chosen_device

PATIENCE = timedelta(days=7)  # the others wait while the leader prepares a corpus


def size() -> int:
    return int(os.environ.get("WORLD_SIZE", 1)) if "LOCAL_RANK" in os.environ else 1


def leads() -> bool:
    return size() == 1 or _accelerator().is_main_process


def lead(job: Callable[[], object]) -> None:
    """The leader does it while the others wait. If it fails, they leave the telling to it."""
    failures = torch.ones(1)
    try:
        if leads():
            job()
        failures -= 1
    finally:
        if size() > 1:
            failures = _accelerator().reduce(failures.to(_accelerator().device), "sum")
    if failures.item():
        sys.exit()


def own_rows(tokens: Tensor) -> tuple[slice, float]:
    """This process's rows of a batch whose rows have so many tokens, and their share of those."""
    rank = _accelerator().process_index if size() > 1 else 0
    if rank >= len(tokens):  # it must still take part
        return slice(1), 0.0
    rows = slice(rank, None, size())
    return rows, int(tokens[rows].sum()) / int(tokens.sum())


def summed(network: nn.Module, loss: Callable[[int], Tensor]) -> Callable[[int], Tensor]:
    """Each process's loss, and its gradient, become the sum over the team."""
    if size() == 1:
        return loss
    shared = _accelerator().prepare_model(_Loss(network, loss))

    def total(update: int) -> Tensor:
        own = shared(update) * size()  # gradients are averaged
        return own + (_accelerator().reduce(own.detach(), "mean") - own.detach())

    return total


class _Loss(nn.Module):
    def __init__(self, network: nn.Module, loss: Callable[[int], Tensor]) -> None:
        super().__init__()
        self.network, self.loss = network, loss

    def forward(self, update: int) -> Tensor:
        return self.loss(update)


@cache
def _accelerator() -> Any:
    with needs_extra("parallel"):
        from accelerate import Accelerator, InitProcessGroupKwargs
    on_cpu = chosen_device() == CPU
    group = InitProcessGroupKwargs("gloo" if on_cpu else "nccl", timeout=PATIENCE)
    accelerator = Accelerator(cpu=on_cpu, mixed_precision="no", kwargs_handlers=[group])
    atexit.register(accelerator.end_training)
    return accelerator
