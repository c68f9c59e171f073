"""Data-parallel training under torchrun. Without torchrun, there is one process.

Every process draws the same batch and learns from its own rows of it, so the number of processes
changes the weights only by rounding. The main process alone validates and writes.
"""

import atexit
import os
import sys
import time
from collections.abc import Callable
from datetime import timedelta
from functools import cache
from typing import Any

import torch
from torch import Tensor, nn

from parlour.errors import InputError, needs_extra
from parlour.nets.device import CPU, chosen_device

TIMEOUT = timedelta(days=7)  # the others wait while the main process prepares a corpus


def world_size() -> int:
    """Return how many processes there are, on all machines."""
    return int(os.environ.get("WORLD_SIZE", 1)) if "LOCAL_RANK" in os.environ else 1


def is_main_process() -> bool:
    """Tell whether this is the process of rank 0."""
    return world_size() == 1 or _accelerator().is_main_process


def run_on_main_process(job: Callable[[], object]) -> None:
    """Run a job in the main process while the others wait. If it fails, they exit in silence."""
    failures = torch.ones(1)
    try:
        if is_main_process():
            job()
        failures -= 1
    finally:
        if world_size() > 1:
            failures = _accelerator().reduce(failures.to(_accelerator().device), "sum")
    if failures.item():
        sys.exit()


def shard(tokens: Tensor) -> tuple[slice, float]:
    """Given the tokens in each row of a batch, return this rank's rows and their share of those."""
    rank = _accelerator().process_index if world_size() > 1 else 0
    if rank >= len(tokens):  # it must still take part in the reduction
        return slice(1), 0.0
    rows = slice(rank, None, world_size())
    return rows, int(tokens[rows].sum()) / int(tokens.sum())


def all_reduced(network: nn.Module, loss: Callable[[int], Tensor]) -> Callable[[int], Tensor]:
    """Wrap a loss so that its value, and its gradient, are summed over all processes."""
    if world_size() == 1:
        return loss
    shared = _accelerator().prepare_model(_Loss(network, loss))

    def total(update: int) -> Tensor:
        own = shared(update) * world_size()  # gradients are averaged
        return own + (_accelerator().reduce(own.detach(), "mean") - own.detach())

    return total


class _Loss(nn.Module):
    """A loss as a module, since DistributedDataParallel wraps only those."""

    def __init__(self, network: nn.Module, loss: Callable[[int], Tensor]) -> None:
        super().__init__()
        self.network = network
        self.loss = loss

    def forward(self, update: int) -> Tensor:
        return self.loss(update)


@cache
def _accelerator() -> Any:
    with needs_extra("parallel"):
        from accelerate import Accelerator, InitProcessGroupKwargs
    device = chosen_device()
    on_cpu = device == CPU
    if not on_cpu:
        _require_own_gpu(device)
    group = InitProcessGroupKwargs("gloo" if on_cpu else "nccl", timeout=TIMEOUT)
    accelerator = Accelerator(cpu=on_cpu, mixed_precision="no", kwargs_handlers=[group])
    atexit.register(accelerator.end_training)
    # Gloo's threads need the GIL to drop their last tensors, and abort if Python is ending by then.
    atexit.register(time.sleep, 0.5)
    return accelerator


def _require_own_gpu(device: torch.device) -> None:
    """Accelerate gives local rank N the GPU cuda:N, and NCCL fails if two ranks share one."""
    processes = int(os.environ.get("LOCAL_WORLD_SIZE", 1))
    gpus = torch.cuda.device_count()
    if processes > gpus:
        raise InputError(
            f"torchrun started {processes} processes on a machine with {gpus} GPU(s), and each "
            f"needs its own; use --nproc-per-node {gpus}, or --device cpu"
        )
    if device.index or (device.index == 0 and processes > 1):
        raise InputError(
            f"--device {device}: under torchrun each process takes the GPU of its rank; "
            "use --device cuda, and choose the GPUs with CUDA_VISIBLE_DEVICES"
        )
