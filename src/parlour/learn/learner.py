"""What every learner has: Adam, a random stream, and a way to save them."""

import math
from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from parlour.compiled import Array
from parlour.errors import InputError
from parlour.nets.chooser import Chooser

from .settings import Descent, Learning


@dataclass
class Progress:
    frames: int = 0  # played by the agent
    shown: int = 0  # played by an expert, or read from a corpus
    updates: int = 0
    rounds: int = 0
    loss: float = 0.0  # of the last update
    share: float = 0.0  # of the whole run


def new_network(state_size: int, parts: Array, settings: Learning, seed: int = 0) -> Chooser:
    factors = torch.from_numpy(parts).float() if settings.head == "factored" else None
    with torch.random.fork_rng(devices=[]):
        torch.manual_seed(seed)
        return Chooser(state_size, settings.hidden, len(parts), factors)


def greedy(network: Chooser, states: Array, legal: Array) -> Array:
    return network.best(torch.from_numpy(states).float(), torch.from_numpy(legal)).numpy()


def draw(rng: np.random.Generator, weights: Array) -> Array:
    """One column of each row, in proportion to its weight."""
    totals = np.cumsum(weights, axis=1, dtype=np.float64)
    return (totals > rng.random((len(totals), 1)) * totals[:, -1:]).argmax(axis=1)


def weights_of(network: nn.Module) -> dict[str, Array]:
    return {name: part.numpy().copy() for name, part in network.state_dict().items()}


def set_weights(network: nn.Module, weights: dict[str, Array], place: object) -> None:
    try:
        network.load_state_dict({name: torch.from_numpy(part) for name, part in weights.items()})
    except RuntimeError:
        raise InputError(f"{place} does not fit the run's settings") from None


class Learner(ABC):
    def __init__(self, network: nn.Module, settings: Descent, seed: int) -> None:
        self.progress, self.rng = Progress(), np.random.default_rng(seed)
        self.trained = {name: p for name, p in network.named_parameters() if p.requires_grad}
        parameters = list(self.trained.values())
        self.optimiser = torch.optim.Adam(parameters, weight_decay=settings.l2, fused=True)
        for parameter in parameters:  # Adam makes these at its first step; `restore` needs them now
            moments = {name: torch.zeros_like(parameter) for name in ("exp_avg", "exp_avg_sq")}
            self.optimiser.state[parameter] = {"step": torch.zeros(()), **moments}

    @abstractmethod
    def train(self) -> Iterator[Progress]:
        """Yield after each round, where `snapshot` catches all there is to continue from."""

    def descend(self, loss: Tensor, rate: float, clip: float = 0.0) -> None:
        self.progress.loss = loss.item()
        if not math.isfinite(self.progress.loss):
            raise InputError("training diverged; lower --learning-rate")
        self.optimiser.param_groups[0]["lr"] = rate
        self.optimiser.zero_grad()
        loss.backward()
        if clip:
            torch.nn.utils.clip_grad_norm_(self.trained.values(), clip, foreach=True)
        self.optimiser.step()
        self.progress.updates += 1

    def arrays(self) -> dict[str, Array]:
        """All arrays that change, sharing the learner's memory."""
        arrays = {}
        for name, parameter in self.trained.items():
            for kind, tensor in {"weights": parameter, **self.optimiser.state[parameter]}.items():
                arrays[f"{kind}.{name}"] = tensor.detach().numpy()
        return arrays

    def snapshot(self) -> tuple[dict[str, Array], dict[str, Any]]:
        values = {"progress": asdict(self.progress), "rng": self.rng.bit_generator.state}
        return self.arrays(), values

    def restore(self, arrays: dict[str, Array], values: dict[str, Any]) -> None:
        for name, array in self.arrays().items():
            array[...] = arrays[name]
        self.progress = Progress(**values["progress"])
        self.rng.bit_generator.state = values["rng"]
