"""Which precision, and which matrix product, is fastest on this machine."""

import ctypes
import os
import platform
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Literal

import torch
from torch import Tensor, nn

from .device import CPU, chosen_device

# oneDNN keeps buffers for each shape that it has met, and length buckets have thousands of shapes.
os.environ.setdefault("LRU_CACHE_CAPACITY", "64")
os.environ.setdefault("ONEDNN_PRIMITIVE_CACHE_CAPACITY", "256")

M_TRIM_THRESHOLD = -1  # the options of glibc's mallopt
M_MMAP_THRESHOLD = -3
HALF_UNDERFLOW = 2**-25  # the most that float16 loses of a bfloat16, which it does near 0
FEW_ROWS = 12  # with more, a product's time goes on arithmetic and not on reading the weights

Precision = Literal["auto", "bf16", "fp32"]
Linear = Callable[[Tensor], Tensor]


def dtype_of(precision: Precision) -> torch.dtype:
    """Return a precision's dtype. `auto` is bfloat16 where the device computes in it natively."""
    if precision == "auto":
        precision = "bf16" if _has_bfloat16(chosen_device()) else "fp32"
    return torch.bfloat16 if precision == "bf16" else torch.float32


def _has_bfloat16(device: torch.device) -> bool:
    if device == CPU:
        return torch.cpu._is_avx512_bf16_supported()
    # From Ampere on. torch.cuda.is_bf16_supported can only ask about the current GPU.
    return torch.cuda.get_device_capability(device) >= (8, 0)


def autocast(dtype: torch.dtype) -> torch.autocast:
    """Compute in bfloat16, or with float32 turn an outer autocast off."""
    return torch.autocast(
        chosen_device().type,
        torch.bfloat16,
        enabled=dtype == torch.bfloat16,
        # Before 2.11, torch would reuse a weight cast in inference mode when it needs gradients.
        cache_enabled=False,
    )


def working_dtype() -> torch.dtype:
    """Return the dtype that autocast gives to matrix products here."""
    return torch.bfloat16 if torch.is_autocast_enabled(chosen_device().type) else torch.float32


@contextmanager
def without_tf32(device: torch.device) -> Iterator[None]:
    """Keep cuDNN's convolutions and LSTMs in true float32, except while training.

    By default cuDNN rounds their inputs to TF32, which has the 10-bit mantissa of float16.
    """
    if device == CPU or torch.is_grad_enabled():
        yield
        return
    was_allowed = torch.backends.cudnn.allow_tf32
    torch.backends.cudnn.allow_tf32 = False
    try:
        yield
    finally:
        torch.backends.cudnn.allow_tf32 = was_allowed


def tanh(values: Tensor) -> Tensor:
    """Compute tanh without gradients. On many float32s, a CPU is far faster by way of sigmoid."""
    if values.dtype == torch.float32 and values.numel() > 4_096:
        return (values + values).sigmoid_().mul_(2).sub_(1)
    return values.contiguous().tanh()


def keep_freed_memory() -> None:
    """Stop glibc from returning an update's buffers to the system, as the next needs them again."""
    if platform.libc_ver()[0] == "glibc":
        libc = ctypes.CDLL(None)
        libc.mallopt(M_TRIM_THRESHOLD, 2**30)
        libc.mallopt(M_MMAP_THRESHOLD, 2**27)


def frozen_linear(weight: Tensor, bias: Tensor | None, dtype: torch.dtype) -> Linear:
    """Return a linear layer whose weights will not change, without gradients.

    With its weights laid out once for oneDNN, a product of few rows is up to four times as fast.
    """
    weight = weight.detach().to(dtype).contiguous()
    bias = None if bias is None else bias.detach().to(dtype)
    if weight.device != CPU or not has_onednn(dtype):
        return lambda rows: nn.functional.linear(rows, weight, bias)
    packed = torch.ops.mkldnn._reorder_linear_weight(weight, 64)
    product = torch.ops.mkldnn._linear_pointwise.default
    return lambda rows: product(rows, packed, bias, "none", [], "")


def large_linear(weight: Tensor, bias: Tensor | None) -> Linear:
    """Return a frozen float32 layer of a model that is too large for the processor's cache.

    A product of few rows waits for the weights to come from memory. Most models are published in
    16 bits, so they can be read in half the time and still be multiplied in float32.
    """
    linear = frozen_linear(weight, bias, torch.float32)
    sample = weight[::64]
    fits_16_bits = torch.allclose(sample.half().float(), sample, rtol=0, atol=HALF_UNDERFLOW)
    if not (fits_16_bits and "fbgemm" in torch.backends.quantized.supported_engines):
        return linear
    halved = torch.ops.quantized.linear_prepack_fp16(weight, bias)
    product = torch.ops.quantized.linear_dynamic_fp16.default
    most_numbers = FEW_ROWS * weight.shape[1]
    return lambda rows: product(rows, halved) if rows.numel() <= most_numbers else linear(rows)


def shrinking_linear(weight: Tensor, bias: Tensor | None, dtype: torch.dtype) -> Linear:
    """Return a frozen linear layer for a batch that loses rows at every step.

    oneDNN compiles a kernel for each number of rows, which costs more than a few spare rows do.
    """
    linear = frozen_linear(weight, bias, dtype)
    if weight.device != CPU:
        return linear

    def product(rows: Tensor) -> Tensor:
        flat = rows.flatten(0, -2)
        multiple = 8 if len(flat) < 64 else 32
        spare = -len(flat) % multiple
        padded = nn.functional.pad(flat, (0, 0, 0, spare)) if spare else flat
        return linear(padded)[: len(flat)].unflatten(0, rows.shape[:-1])

    return product


def has_onednn(dtype: torch.dtype) -> bool:
    """Tell whether oneDNN has kernels of this dtype for this CPU."""
    return torch.backends.mkldnn.is_available() and (
        dtype == torch.float32 or torch.ops.mkldnn._is_mkldnn_bf16_supported()
    )
