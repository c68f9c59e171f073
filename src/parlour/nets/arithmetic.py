"""Which precision, and which matrix product, is fastest on this machine."""

import ctypes
import os
import platform
from collections.abc import Callable
from typing import Literal

import torch
from torch import Tensor, nn

from .device import CPU, chosen_device

# oneDNN keeps buffers for each shape that it has met, and length buckets have thousands of shapes.
os.environ.setdefault("LRU_CACHE_CAPACITY", "64")
os.environ.setdefault("ONEDNN_PRIMITIVE_CACHE_CAPACITY", "256")

Precision = Literal["auto", "bf16", "fp32"]
Linear = Callable[[Tensor], Tensor]


def dtype_of(precision: Precision) -> torch.dtype:
    if precision == "auto":
        precision = "bf16" if _has_bfloat16(chosen_device()) else "fp32"
    return torch.bfloat16 if precision == "bf16" else torch.float32


def _has_bfloat16(device: torch.device) -> bool:
    if device == CPU:
        return torch.cpu._is_avx512_bf16_supported()
    return torch.cuda.is_bf16_supported(including_emulation=False)


def autocast(dtype: torch.dtype) -> torch.autocast:
    return torch.autocast(chosen_device().type, torch.bfloat16, enabled=dtype == torch.bfloat16)


def working_dtype() -> torch.dtype:
    return torch.bfloat16 if torch.is_autocast_enabled(chosen_device().type) else torch.float32


def tanh(values: Tensor) -> Tensor:
    """Without gradients. On many float32s a CPU's sigmoid is several times as fast as its tanh."""
    if values.dtype == torch.float32 and values.numel() > 4_096:
        return (values + values).sigmoid_().mul_(2).sub_(1)
    return values.contiguous().tanh()


def keep_freed_memory() -> None:
    """Else glibc returns an update's buffers to the system, and the next pays to have them back."""
    if platform.libc_ver()[0] == "glibc":
        trim_threshold, mmap_threshold = -1, -3
        ctypes.CDLL(None).mallopt(trim_threshold, 2**30)
        ctypes.CDLL(None).mallopt(mmap_threshold, 2**27)


def frozen_linear(weight: Tensor, bias: Tensor | None, dtype: torch.dtype) -> Linear:
    """A linear layer that will not change, without gradients.

    With its weights laid out once for oneDNN, a product of few rows is up to four times as fast.
    """
    weight = weight.detach().to(dtype).contiguous()
    bias = None if bias is None else bias.detach().to(dtype)
    if weight.device != CPU or not _has_onednn(dtype):
        return lambda rows: nn.functional.linear(rows, weight, bias)
    packed = torch.ops.mkldnn._reorder_linear_weight(weight, 64)
    product = torch.ops.mkldnn._linear_pointwise.default
    return lambda rows: product(rows, packed, bias, "none", [], "")


def shrinking_linear(weight: Tensor, bias: Tensor | None, dtype: torch.dtype) -> Linear:
    """A frozen one for a batch that loses rows at every step.

    oneDNN compiles a kernel for each number of rows, which costs more than a few spare rows do.
    """
    linear = frozen_linear(weight, bias, dtype)
    if weight.device != CPU:
        return linear

    def product(rows: Tensor) -> Tensor:
        flat = rows.flatten(0, -2)
        spare = -len(flat) % (8 if len(flat) < 64 else 32)
        whole = nn.functional.pad(flat, (0, 0, 0, spare)) if spare else flat
        return linear(whole)[: len(flat)].unflatten(0, rows.shape[:-1])

    return product


def _has_onednn(dtype: torch.dtype) -> bool:
    return torch.backends.mkldnn.is_available() and (
        dtype == torch.float32 or torch.ops.mkldnn._is_mkldnn_bf16_supported()
    )
