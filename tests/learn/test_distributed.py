import json
import os
import socket
import subprocess
import sys

import numpy as np
import pytest
import torch
from pretend_gpu import pretend_gpu

from parlour import InputError
from parlour.learn import distributed
from parlour.runs.folder import Run
from parlour.runs.tensors import read_tensors

FLAGS = ["--steps", 25, "--width", 16, "--batch", 7, "--dropout", 0.3, "--precision", "fp32"]
FLAGS += ["--schedule", "linear", "--last-epsilon", 0.5, "--threads", 1, "--validations", 1]
FLAGS += ["--validation-examples", 8, "--test-examples", 8]


def torchrun(*words):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    line = [sys.executable, "-m", "torch.distributed.run", "--nproc-per-node", 2]
    line += ["--master-addr", "127.0.0.1", "--master-port", port, "-m", "parlour", *words]
    loopback = {"GLOO_SOCKET_IFNAME": socket.if_nameindex()[0][1]}
    return subprocess.run(
        [*map(str, line)], capture_output=True, text=True, env=os.environ | loopback, timeout=600
    )


def test_two_processes_match_one_at_the_same_total_batch(parlour_, tmp_path):
    alone = parlour_("train", "parse", *FLAGS, "--out", tmp_path / "one")
    done = torchrun("train", "parse", *FLAGS, "--out", tmp_path / "two", "--json")
    assert done.returncode == 0, done.stderr
    assert json.loads(done.stdout)["eval"]["f1"] == pytest.approx(alone["eval"]["f1"])
    one, two = Run(tmp_path / "one"), Run(tmp_path / "two")
    assert two.read_metrics()[0]["loss"] == pytest.approx(one.read_metrics()[0]["loss"], rel=1e-5)
    ones, twos = read_tensors(one.weights)[0], read_tensors(two.weights)[0]
    assert max(np.abs(ones[name] - twos[name]).max() for name in ones) < 1e-4

    again = torchrun("train", "parse", *FLAGS, "--out", tmp_path / "two")
    assert again.returncode and again.stderr.count("already holds a run") == 1
    assert "[rank1]" not in again.stderr


@pytest.mark.parametrize("rows", [1, 2, 7])
def test_the_shares_of_a_batch_add_up_even_with_too_few_rows(monkeypatch, rows):
    monkeypatch.setattr(distributed, "world_size", lambda: 3)
    tokens, taken = torch.arange(1, 1 + rows), torch.zeros(rows)
    for rank in range(3):
        monkeypatch.setattr(
            distributed, "_accelerator", lambda r=rank: type("", (), {"process_index": r})
        )
        own, share = distributed.shard(tokens)
        taken[own] += share / tokens[own].sum()
    assert taken.tolist() == pytest.approx([1 / int(tokens.sum())] * rows)


def test_a_recipe_that_cannot_be_spread_says_so(parlour_, monkeypatch, tmp_path):
    monkeypatch.setattr(distributed, "world_size", lambda: 2)
    assert "run dqn without it" in parlour_.refuses("train", "dqn", "--out", tmp_path / "run")
    assert not (tmp_path / "run").exists()


@pytest.mark.parametrize(
    ("processes", "device", "cure"),
    [
        (3, "auto", "--nproc-per-node 2"),
        (2, "cuda:0", "CUDA_VISIBLE_DEVICES"),
        (1, "cuda:1", "CUDA_VISIBLE_DEVICES"),
    ],
)
def test_each_process_must_have_the_gpu_of_its_rank(monkeypatch, processes, device, cure):
    for name, value in {"WORLD_SIZE": 6, "LOCAL_WORLD_SIZE": processes, "LOCAL_RANK": 0}.items():
        monkeypatch.setenv(name, str(value))
    with pretend_gpu(device), monkeypatch.context() as patch:
        patch.setattr(torch.cuda, "device_count", lambda: 2)
        with pytest.raises(InputError, match=cure):
            distributed.is_main_process()
