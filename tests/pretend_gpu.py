"""A CUDA device that is really the CPU, but refuses what a GPU would, and counts the waits for it.

It shows that tensors are where they should be. It says nothing of CUDA's kernels or their speed.
"""

from contextlib import contextmanager

import numpy as np
import pytest
import torch
from torch import Tensor
from torch.overrides import TorchFunctionMode
from torch.utils._pytree import tree_leaves

GPU, CPU = torch.device("cuda", 0), torch.device("cpu")
READS = {"item", "tolist", "numpy", "__bool__", "__int__", "__index__", "__float__", "equal"}
SIZED_BY_VALUES = {"nonzero", "unique", "bincount", "masked_select"}
MAY_MIX = {"copy_", "_has_compatible_shallow_copy_type", "_pack_padded_sequence", "__set__"}
MAY_MIX |= {"lstm", "_pad_packed_sequence"}  # a packed sequence's sizes stay on the host


def is_there(tensor):
    with torch._C.DisableTorchFunction():
        return getattr(tensor.untyped_storage(), "is_there", False)


def put_there(tensor):
    with torch._C.DisableTorchFunction():
        tensor.untyped_storage().is_there = True
    return tensor


def tensors_in(*values):
    return [leaf for leaf in tree_leaves(values) if isinstance(leaf, Tensor)]


class PretendGpu(TorchFunctionMode):
    waits = work = 0

    def __torch_function__(self, function, types, args=(), kwargs=None):
        name, kwargs = function.__name__, dict(kwargs or {})
        given = tensors_in(args, kwargs)
        there = any(map(is_there, given))
        if name == "__get__":
            return self.attribute(function, args[0], there)
        if name in ("to", "cpu"):
            return self.moved(name, *args, **kwargs)
        if name == "_parse_to":
            return function(*args, **kwargs)
        if there:
            self.check(name, args, kwargs, given)
        if (device := kwargs.get("device")) is not None:
            there = torch.device(device).type == "cuda"
            kwargs["device"] = CPU if there else device
        result = function(*args, **kwargs)
        if there and name == "numpy":
            return result.copy()
        made = tensors_in(result)[: 1 if "pack" in name else None]
        for tensor in made if there and name != "copy_" else ():
            put_there(tensor)
        return result

    def attribute(self, function, tensor, there):
        name, value = function.__self__.__name__, function(tensor)
        if there and name == "device":
            return GPU
        return put_there(value) if there and isinstance(value, Tensor) else value

    def moved(self, name, tensor, *args, copy=False, **kwargs):
        if name == "cpu":
            args = (CPU,)
        elif args and isinstance(args[0], Tensor):
            args = (GPU if is_there(args[0]) else CPU, args[0].dtype)
        device, dtype, _, layout = torch._C._nn._parse_to(*args, **kwargs)
        there = is_there(tensor) if device is None else device.type == "cuda"
        self.waits += is_there(tensor) and not there
        options = {"memory_format": layout} if layout else {}
        result = tensor.to(dtype or tensor.dtype, copy=copy or there != is_there(tensor), **options)
        return put_there(result) if there else result

    def check(self, name, args, kwargs, given):
        self.work += 1
        if name == "__array__" or (name == "numpy" and not kwargs.get("force")):
            raise TypeError("can't convert a CUDA tensor to NumPy")
        if name in ("__getitem__", "__setitem__"):  # an index may be on the host
            if not is_there(args[0]):
                raise RuntimeError("a CPU tensor meets a CUDA index or value")
            self.waits += any(index.dtype == torch.bool for index in tensors_in(args[1]))
            given = tensors_in(args[2:])
        self.waits += name in READS | SIZED_BY_VALUES
        if name not in MAY_MIX and any(t.dim() and not is_there(t) for t in given):
            raise RuntimeError(f"{name}: expected all tensors to be on the same device")
        if name not in ("__getitem__", "__setitem__", "new_tensor", "tensor") and any(
            isinstance(argument, np.ndarray) for argument in args
        ):
            raise TypeError(f"{name}: a CUDA tensor meets a NumPy array")


@contextmanager
def pretend_gpu(device="auto"):
    autocast, is_enabled = torch.autocast.__init__, torch.is_autocast_enabled
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PARLOUR_DEVICE", device)
        patch.setattr(torch.cuda, "is_available", lambda: True)
        patch.setattr(torch.cuda, "device_count", lambda: 1)
        patch.setattr(torch.cuda, "get_arch_list", lambda: ["sm_75", "sm_80", "compute_90"])
        patch.setattr(torch.cuda, "get_device_capability", lambda device=None: (8, 6))
        patch.setattr(torch.cuda, "is_current_stream_capturing", lambda: False)
        patch.setattr(torch.cuda, "_lazy_init", lambda: None)
        patch.setattr(
            torch.autocast,
            "__init__",
            lambda self, device_type, *a, **k: autocast(self, "cpu", *a, **k),
        )
        patch.setattr(torch, "is_autocast_enabled", lambda *_: is_enabled("cpu"))
        with PretendGpu() as gpu:
            yield gpu
