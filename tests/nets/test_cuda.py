"""What is asked of CUDA, checked against mocks of it."""

import pytest
import torch
from pretend_gpu import GPU, pretend_gpu

from parlour import InputError
from parlour.nets.arithmetic import autocast, dtype_of
from parlour.nets.device import chosen_device, seeded
from parlour.nets.encoders import FrameEncoder
from parlour.nets.layers import LSTM

BUILD = ["sm_75", "sm_80", "sm_86", "sm_90a", "sm_120"]


@pytest.fixture
def gpus(monkeypatch):
    def install(*capabilities, build=BUILD, device="auto"):
        monkeypatch.setenv("PARLOUR_DEVICE", device)
        monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
        monkeypatch.setattr(torch.cuda, "device_count", lambda: len(capabilities))
        monkeypatch.setattr(torch.cuda, "get_arch_list", lambda: build)
        monkeypatch.setattr(
            torch.cuda, "get_device_capability", lambda gpu: capabilities[gpu.index or 0]
        )

    return install


@pytest.mark.parametrize(
    ("capability", "build", "taken"),
    [
        ((6, 1), BUILD, "cpu"),
        ((7, 0), BUILD, "cpu"),
        ((7, 5), BUILD, "cuda"),
        ((8, 9), BUILD, "cuda"),
        ((12, 1), BUILD, "cuda"),
        ((13, 0), BUILD, "cpu"),
        ((13, 0), [*BUILD, "compute_120"], "cuda"),
        ((9, 0), ["gfx90a"], "cuda"),
    ],
)
def test_auto_takes_only_a_gpu_that_the_build_has_kernels_for(gpus, capability, build, taken):
    gpus(capability, build=build)
    assert chosen_device().type == taken


def test_a_named_gpu_without_kernels_is_refused(gpus):
    gpus((8, 6), (6, 1), device="cuda:1")
    with pytest.raises(InputError, match=r"no kernels for compute capability 6\.1"):
        chosen_device()


@pytest.mark.parametrize(("device", "dtype"), [("cuda", torch.float32), ("cuda:1", torch.bfloat16)])
def test_precision_follows_the_chosen_gpu(gpus, device, dtype):
    gpus((7, 5), (8, 6), device=device)
    assert dtype_of("auto") == dtype


def test_building_a_network_leaves_the_callers_generators_alone(monkeypatch):
    reseeded = []
    monkeypatch.setattr(torch.cuda, "manual_seed_all", reseeded.append)
    before = torch.get_rng_state()
    with seeded(7):
        drawn = torch.rand(3)
    assert torch.equal(drawn, torch.rand(3, generator=torch.Generator().manual_seed(7)))
    assert torch.equal(torch.get_rng_state(), before)
    assert not reseeded


def test_cudnn_decodes_in_true_float32_and_keeps_the_callers_setting(monkeypatch):
    allowed = []

    def watch(layer, steps, *_):
        allowed.append(torch.backends.cudnn.allow_tf32)
        return steps

    monkeypatch.setattr(torch.nn.LSTM, "forward", watch)
    monkeypatch.setattr(torch.nn.Conv1d, "forward", watch)
    with pretend_gpu("cuda"), torch.no_grad():
        steps = torch.ones(1, 3, 2, device=GPU)
        LSTM(2, 2).to(GPU)(steps)
        FrameEncoder(2, 2, 1).to(GPU)(steps, torch.tensor([3], device=GPU))
    assert allowed == [False, False]
    assert torch.backends.cudnn.allow_tf32


def test_an_lstm_learns_in_bfloat16_on_any_cpu():
    lstm = LSTM(4, 4)
    with autocast(torch.bfloat16):
        outputs, _ = lstm(torch.ones(2, 3, 4))
    outputs.float().sum().backward()
    assert lstm.weight_hh_l0.grad.abs().sum() > 0


def test_a_layer_that_ran_in_inference_mode_still_learns_in_the_same_autocast():
    layer = torch.nn.Linear(2, 2)
    with autocast(torch.bfloat16):
        with torch.inference_mode():
            layer(torch.ones(1, 2))
        loss = layer(torch.ones(1, 2, requires_grad=True)).sum()
    loss.backward()
    assert layer.weight.grad.tolist() == [[1, 1], [1, 1]]


@pytest.mark.parametrize(
    "error",
    [
        torch.OutOfMemoryError("CUDA out of memory. Tried to allocate 2.00 GiB. GPU 0 has 8 GiB"),
        RuntimeError("CUDA error: CUBLAS_STATUS_ALLOC_FAILED when calling `cublasCreate(handle)`"),
        RuntimeError("DefaultCPUAllocator: can't allocate memory: you tried to allocate 9 bytes"),
        MemoryError(),
    ],
)
def test_running_out_of_memory_is_one_line(parlour_, monkeypatch, error):
    def fail(arguments):
        raise error

    monkeypatch.setattr("parlour.cli.data.main", fail)
    (line,) = parlour_.refuses("data").splitlines()
    assert line.startswith("parlour: out of memory")
