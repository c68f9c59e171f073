"""A text classifier acting as an expert. It reads the user's last turn and nothing else."""

import numpy as np
import torch

from parlour.agent.policies import any_of
from parlour.arrays import Array
from parlour.nets.matchers import Classifier, Tagger
from parlour.sim.batch import Batch
from parlour.world.schema import INTENT_NAMES
from parlour.world.world import World

from .examples import kinds_of
from .wording import word_actions, word_user_turn

MANY = 5  # of the best actions are allowed
FEW = 3  # or only these, where the best has a clear lead
CLEAR_LEAD = 0.15

UserTurn = tuple[tuple[int, int, int], ...]  # (intent, domain, slot), sorted


class ActingExpert:
    """Allows the actions whose wording the classifier finds to suit the user's turn."""

    def __init__(self, world: World, model: Classifier) -> None:
        self.world = world
        self.model = model
        self.replies = word_actions(world)
        atom_kinds = [kinds_of([INTENT_NAMES[atom.intent]]) for atom in world.atoms]
        self._kinds = world.parts @ np.array(atom_kinds)  # [action, kind]
        self.policy = any_of(self._allow)
        self.refresh()

    @torch.no_grad()
    def refresh(self) -> None:
        """Call whenever the model has changed."""
        self._score = self.model.against(self.replies)
        self._cache: dict[UserTurn, Array] = {}

    def turns(self, batch: Batch) -> list[UserTurn]:
        """What was last heard in each dialogue, without its values."""
        heard = batch.dialogues.heard
        sizes = heard["value"][:, 0]
        rows = heard[["intent", "domain", "slot"]][:, 1 : 1 + sizes.max()].tolist()
        return [tuple(sorted(row[:size])) for row, size in zip(rows, sizes.tolist(), strict=True)]

    def _probabilities(self, batch: Batch) -> Array:
        turns = self.turns(batch)
        if new := [turn for turn in dict.fromkeys(turns) if turn not in self._cache]:
            with torch.no_grad():
                logits = self._score([word_user_turn(self.world, turn) for turn in new])
            self._cache.update(zip(new, logits.sigmoid().numpy(force=True), strict=True))
        return np.stack([self._cache[turn] for turn in turns])

    def _allow(self, batch: Batch) -> Array:
        probabilities = self._probabilities(batch)
        legal = batch.io.masks
        if isinstance(self.model, Tagger):
            likely = probabilities >= np.minimum(0.5, probabilities.max(axis=1, keepdims=True))
            allowed = legal & ~(~likely @ self._kinds.T)
            return np.where(allowed.any(axis=1, keepdims=True), allowed, legal)
        scores = torch.from_numpy(np.where(legal, probabilities, -1))
        top, best = (part.numpy() for part in scores.topk(min(MANY, legal.shape[1])))
        count = np.where(top[:, :1] - top[:, -1:] > CLEAR_LEAD, FEW, MANY)
        allowed = np.zeros_like(legal)
        np.put_along_axis(allowed, best, np.arange(best.shape[1]) < count, axis=1)
        return allowed & legal
