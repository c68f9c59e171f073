"""A run's networks, each built and loaded when it is first needed."""

from typing import Any

from torch import nn

from parlour.errors import InputError
from parlour.learn.learner import set_weights
from parlour.nets.device import seeded
from parlour.runs.folder import LEXICON, Run
from parlour.runs.tensors import read_tensors

from .models.batches import GameLexicon
from .models.guesser import new_guesser
from .models.oracle import Oracle
from .models.questioner import Questioner
from .recipe import GuessWhat

WITNESS = "witness"  # a second oracle, which the questioner is never trained against
PARTS = ("oracle", "guesser", "questioner", WITNESS, "reinforce")


class Players:
    """A run's networks by the name of their stage: `players["oracle"]`."""

    def __init__(self, run: Run) -> None:
        self.run = run
        self.recipe = run.recipe(GuessWhat)
        self.lexicon = GameLexicon(read_tensors(run.folder / LEXICON)[1])
        self.networks: dict[str, nn.Module] = {}

    def has(self, *parts: str) -> bool:
        """Whether all these stages are trained, or being trained."""
        return all(part in self.networks or self.run.stage(part).result for part in parts)

    def require(self, *parts: str) -> None:
        """Refuse a run that lacks one of these stages, and say how to get it."""
        for part in parts:
            if not self.has(part):
                unfinished = f"try `parlour resume {self.run.folder}`"
                cure = (
                    f"train one with --start {self.run.folder}" if self.run.result else unfinished
                )
                raise InputError(f"{self.run.folder} has no {part}; {cure}")

    @property
    def best_questioner(self) -> str:
        """The one that self-play tuned, if there is one."""
        return "reinforce" if self.has("reinforce") else "questioner"

    def open(self, part: str) -> Any:
        """A stage's network, loaded once."""
        if part not in self.networks:
            self.require(part)
            self.networks[part] = self.loaded(part)
        return self.networks[part]

    __getitem__ = open

    def loaded(self, part: str) -> nn.Module:
        """A new copy of a stage's network, with its best weights."""
        network = self.untrained(part)
        weights = self.run.stage(part).weights
        set_weights(network, read_tensors(weights)[0], weights)
        return network.eval()

    def settings(self, part: str) -> Any:
        """The stage's own group of settings."""
        return getattr(self.recipe, "oracle" if part == WITNESS else part)

    def seed(self, part: str) -> int:
        """Each stage has its own, so that it trains alike alone or among the others."""
        return (self.recipe.seed * len(PARTS) + PARTS.index(part)) % 2**63

    def untrained(self, part: str) -> nn.Module:
        """A stage's network, with seeded weights."""
        part = "questioner" if part == "reinforce" else part
        build: Any = {"guesser": new_guesser, "questioner": Questioner}.get(part, Oracle)
        with seeded(self.seed(part)):
            return build(self.lexicon, self.settings(part)).to(self.lexicon.device)
