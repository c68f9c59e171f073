"""Where networks run. PARLOUR_DEVICE chooses, and each command's --device sets that."""

import os
import re
from collections.abc import Iterator
from contextlib import contextmanager

import torch
from torch import Tensor, nn

from parlour.arrays import Array
from parlour.errors import InputError

CPU = torch.device("cpu")


def chosen_device(is_small: bool = False) -> torch.device:
    """A small network between steps of the simulator takes a GPU only when told to."""
    name = os.environ.get("PARLOUR_DEVICE") or "auto"
    if name == "auto":
        return torch.device("cuda") if not is_small and torch.cuda.is_available() else CPU
    if name == "cpu":
        return CPU
    if not (number := re.fullmatch(r"cuda(?::(0|[1-9]\d?))?", name)):
        raise InputError(f"--device must be auto, cpu, cuda or cuda:N, not {name!r}")
    if int(number[1] or 0) >= (count := torch.cuda.device_count()):
        raise InputError(f"--device {name}: PyTorch {torch.__version__} finds {count} CUDA devices")
    return torch.device(name)


def device_of(network: nn.Module) -> torch.device:
    return next(network.parameters()).device


def sent(array: Array, device: torch.device) -> Tensor:
    """Without waiting for the device's queue. On the CPU it shares the array's memory."""
    tensor = torch.from_numpy(array)
    return tensor if device == CPU else tensor.to(device, non_blocking=True)


@contextmanager
def seeded(seed: int) -> Iterator[None]:
    """Networks are built on the CPU under this, so a seed gives the same weights on any device."""
    with torch.random.fork_rng(devices=[]):
        torch.manual_seed(seed)
        yield
