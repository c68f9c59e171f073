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
    """Return the device that the user chose, or else the best that works.

    A small network that runs between steps of the simulator takes a GPU only when told to.
    """
    name = os.environ.get("PARLOUR_DEVICE") or "auto"
    if name == "cpu":
        return CPU
    if name == "auto":
        gpu = torch.device("cuda")
        return gpu if not is_small and torch.cuda.is_available() and _has_kernels(gpu) else CPU
    if not re.fullmatch(r"cuda(:(0|[1-9]\d?))?", name):
        raise InputError(f"--device must be auto, cpu, cuda or cuda:N, not {name!r}")
    gpu = torch.device(name)
    complaint = f"--device {name}: PyTorch {torch.__version__}"
    if (gpu.index or 0) >= torch.cuda.device_count():
        raise InputError(f"{complaint} finds {torch.cuda.device_count()} CUDA devices")
    if not _has_kernels(gpu):
        major, minor = torch.cuda.get_device_capability(gpu)
        raise InputError(
            f"{complaint} has no kernels for compute capability {major}.{minor}; "
            "install a build that has, or use --device cpu"
        )
    return gpu


def _has_kernels(gpu: torch.device) -> bool:
    """CUDA counts as available even on a GPU that this build of PyTorch cannot run on."""
    targets = re.findall(r"(sm|compute)_(\d+)(\d)", " ".join(torch.cuda.get_arch_list()))
    if not targets:  # ROCm names its targets otherwise
        return True
    capability = torch.cuda.get_device_capability(gpu)
    for kind, major, minor in targets:
        # Machine code (sm) runs within its major version. PTX (compute) runs on any later GPU.
        is_portable = kind == "compute" or int(major) == capability[0]
        if is_portable and (int(major), int(minor)) <= capability:
            return True
    return False


def device_of(network: nn.Module) -> torch.device:
    """Return the device that a network's weights are on."""
    return next(network.parameters()).device


def to_device(array: Array, device: torch.device) -> Tensor:
    """Copy an array to a device without waiting for it. On the CPU, the memory is shared."""
    tensor = torch.from_numpy(array)
    return tensor if device == CPU else tensor.to(device, non_blocking=True)


@contextmanager
def seeded(seed: int) -> Iterator[None]:
    """Seed the CPU's generator for a while, and leave the caller's generators as they were.

    Networks are built on the CPU under this, so a seed gives the same weights on any device.
    """
    with torch.random.fork_rng(devices=[]):
        torch.default_generator.manual_seed(seed)  # torch.manual_seed would reseed every GPU too
        yield
