"""A run's networks, each built and loaded when it is first needed."""

from typing import Any

from torch import nn

from parlour.errors import InputError
from parlour.learn.learner import set_weights
from parlour.nets.device import seeded
from parlour.runs.folder import LEXICON, Run
from parlour.runs.tensors import read_tensors

from .board import Lexicon
from .guesser import new_guesser
from .oracle import Oracle
from .questioner import Questioner
from .recipe import GuessWhat

WITNESS = "witness"  # a second oracle, which the questioner never practises with
PARTS = ("oracle", "guesser", "questioner", WITNESS, "reinforce")


class Players:
    def __init__(self, run: Run) -> None:
        self.run = run
        self.recipe = run.recipe(GuessWhat)
        self.lexicon = Lexicon(read_tensors(run.folder / LEXICON)[1])
        self.networks: dict[str, nn.Module] = {}

    def has(self, *parts: str) -> bool:
        return all(part in self.networks or self.run.stage(part).result for part in parts)

    def require(self, *parts: str) -> None:
        for part in parts:
            if not self.has(part):
                unfinished = f"try `parlour resume {self.run.folder}`"
                cure = (
                    f"train one with --start {self.run.folder}" if self.run.result else unfinished
                )
                raise InputError(f"{self.run.folder} has no {part}; {cure}")

    @property
    def best_questioner(self) -> str:
        return "reinforce" if self.has("reinforce") else "questioner"

    def open(self, part: str) -> Any:
        if part not in self.networks:
            self.require(part)
            self.networks[part] = self.loaded(part)
        return self.networks[part]

    __getitem__ = open

    def loaded(self, part: str) -> nn.Module:
        network, weights = self.untrained(part), self.run.stage(part).weights
        set_weights(network, read_tensors(weights)[0], weights)
        return network.eval()

    def settings(self, part: str) -> Any:
        return getattr(self.recipe, "oracle" if part == WITNESS else part)

    def seed(self, part: str) -> int:
        return (self.recipe.seed * len(PARTS) + PARTS.index(part)) % 2**63

    def untrained(self, part: str) -> nn.Module:
        part = "questioner" if part == "reinforce" else part
        build: Any = {"guesser": new_guesser, "questioner": Questioner}.get(part, Oracle)
        with seeded(self.seed(part)):
            return build(self.lexicon, self.settings(part)).to(self.lexicon.device)
