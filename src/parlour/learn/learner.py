"""What every learner has: Adam, a random stream, and a way to save them."""

import math
from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.optim.adam import adam

from parlour.arrays import Array
from parlour.errors import InputError
from parlour.nets.device import chosen_device, seeded, to_device
from parlour.nets.policy_network import PolicyNetwork

from .settings import Descent, Learning


@dataclass
class Progress:
    """How far a learner has come. Checkpoints keep it."""

    frames: int = 0  # played by the agent
    shown: int = 0  # played by an expert, or read from a corpus
    updates: int = 0
    rounds: int = 0
    loss: float = 0.0  # of the last update
    share: float = 0.0  # of the whole run
    tokens: int = 0  # learnt from
    seconds: float = 0.0  # spent on the frames or tokens, without validation and pre-training

    def per_second(self, count: int) -> float:
        """The speed at which so many frames or tokens went by."""
        return count / self.seconds if self.seconds else 0.0


def new_network(state_size: int, parts: Array, settings: Learning, seed: int = 0) -> PolicyNetwork:
    """A policy network with seeded weights. `parts` says which acts each action is made of."""
    factors = torch.from_numpy(parts).float() if settings.head == "factored" else None
    with seeded(seed):
        network = PolicyNetwork(state_size, settings.hidden, len(parts), factors)
    return network.to(chosen_device(is_small=True))


def greedy(network: PolicyNetwork, states: Array, legal: Array) -> Array:
    """The legal action that the network scores highest in each state."""
    with torch.inference_mode():
        scores = network(to_device(states, network.device).float())[1]
    return legal_argmax(scores.numpy(force=True), legal)


def legal_argmax(scores: Array, legal: Array) -> Array:
    """The column of each row's highest score, among the legal ones."""
    return np.where(legal, scores, -np.inf).argmax(axis=1)


def draw(rng: np.random.Generator, weights: Array) -> Array:
    """One column of each row, in proportion to its weight."""
    totals = np.cumsum(weights, axis=1, dtype=np.float64)
    return (totals > rng.random((len(totals), 1)) * totals[:, -1:]).argmax(axis=1)


def weights_of(network: nn.Module) -> dict[str, Array]:
    """A copy of the network's weights, on the CPU."""
    return {name: part.numpy(force=True).copy() for name, part in network.state_dict().items()}


def set_weights(network: nn.Module, weights: dict[str, Array], place: object) -> None:
    """Load weights into the network. If they do not fit it, the complaint names `place`."""
    try:
        network.load_state_dict({name: torch.from_numpy(part) for name, part in weights.items()})
    except RuntimeError:
        raise InputError(f"{place} does not fit the run's settings") from None


class Learner(ABC):
    """Updates a network with Adam, and can be saved and restored between its rounds."""

    def __init__(self, network: nn.Module, settings: Descent, seed: int) -> None:
        self.progress = Progress()
        self.rng = np.random.default_rng(seed)
        self.trained = {name: p for name, p in network.named_parameters() if p.requires_grad}
        self.l2 = settings.l2
        parameters = self.trained.values()
        self.adam = {
            "step": [parameter.new_zeros(()) for parameter in parameters],
            "exp_avg": [torch.zeros_like(parameter) for parameter in parameters],
            "exp_avg_sq": [torch.zeros_like(parameter) for parameter in parameters],
        }

    @abstractmethod
    def train(self) -> Iterator[Progress]:
        """Yield after each round, where `snapshot` catches all there is to continue from."""

    def optimise(self, loss: Tensor, rate: float, clip: float = 0.0) -> None:
        """Take one step of Adam, with the gradient's norm clipped to `clip` unless that is 0."""
        self.progress.loss = loss.item()
        self._require_finite(self.progress.loss)
        parameters: list[Any] = list(self.trained.values())
        for parameter in parameters:
            parameter.grad = None
        loss.backward()
        if clip:
            norm = nn.utils.get_total_norm([part.grad for part in parameters], foreach=True)
            self._require_finite(norm.item())
            if norm > 0.99 * clip:  # else it would only multiply each by 1
                nn.utils.clip_grads_with_norm_(parameters, clip, norm, foreach=True)
        # The function, because on a small network the class costs as much again as the step.
        with torch.no_grad():
            adam(
                parameters, [parameter.grad for parameter in parameters],
                self.adam["exp_avg"], self.adam["exp_avg_sq"], [], self.adam["step"],
                fused=True, amsgrad=False, maximize=False,
                lr=rate, weight_decay=self.l2, beta1=0.9, beta2=0.999, eps=1e-8,
            )  # fmt: skip
        self.progress.updates += 1

    def _require_finite(self, value: float) -> None:
        if not math.isfinite(value):
            raise InputError(
                f"training diverged at update {self.progress.updates + 1:,}; the run keeps its "
                "last checkpoint and best weights; train again with a lower --learning-rate"
            )

    def state(self) -> dict[str, Tensor | Array]:
        """Every tensor and array that training changes, sharing the learner's memory."""
        parts: dict[str, Any] = {"weights": self.trained.values(), **self.adam}
        return {
            f"{kind}.{name}": tensor.detach()
            for kind, tensors in parts.items()
            for name, tensor in zip(self.trained, tensors, strict=True)
        }

    def snapshot(self) -> tuple[dict[str, Array], dict[str, Any]]:
        """The arrays and the JSON values that `restore` needs."""
        arrays = {
            name: part.numpy(force=True) if isinstance(part, Tensor) else part
            for name, part in self.state().items()
        }
        return arrays, {"progress": asdict(self.progress), "rng": self.rng.bit_generator.state}

    def restore(self, arrays: dict[str, Array], values: dict[str, Any]) -> None:
        """Go back to a snapshot. One that does not fit raises KeyError or ValueError."""
        for name, part in self.state().items():
            if arrays[name].shape != part.shape:
                raise ValueError(f"{name} has the shape {arrays[name].shape}")
            if isinstance(part, Tensor):
                part.copy_(torch.from_numpy(arrays[name]))
            else:
                part[...] = arrays[name]
        self.progress = Progress(**values["progress"])
        self.rng.bit_generator.state = values["rng"]
