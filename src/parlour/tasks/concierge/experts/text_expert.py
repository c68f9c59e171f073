"""A text classifier acting as an expert. It reads the user's last turn and nothing else."""

from dataclasses import replace
from functools import cache, partial

import numpy as np
import torch

from parlour.agent.masks import candid_actions
from parlour.agent.policies import any_of
from parlour.arrays import Array
from parlour.nets.matchers import Classifier, CrossEncoder, Tagger
from parlour.sim.batch import Batch
from parlour.world.world import World

from .examples import kinds_of
from .shortlist import Shortlist
from .wording import spell_actions, spell_moves, word_replies, word_user_turn

MANY = 5  # of the best actions are allowed
FEW = 3  # or only these, where the best has a clear lead
CLEAR_LEAD = 0.15

UserTurn = tuple[tuple[int, int, int], ...]  # (intent, domain, slot), sorted


class ActingExpert:
    """Allows the actions whose wording the classifier finds to suit the user's turn."""

    def __init__(self, world: World, model: Classifier, plays_moves: bool = False) -> None:
        self.world = world
        self.model = model
        turns = spell_moves(world) if plays_moves else spell_actions(world)
        self.replies = word_replies(world, turns)
        self._kinds = np.array([kinds_of([act[0] for act in turn]) for turn in turns], bool)
        self._worded = cache(partial(word_user_turn, world))
        self.candidates = candid_actions(world)
        self.policy = replace(any_of(self._allow), plays_moves=plays_moves)
        self.refresh()

    def reply_numbers(self, batch: Batch) -> Array:
        """[dialogue, action]: its place in `replies`. A move is worded for the current domain."""
        actions = np.arange(batch.io.masks.shape[1])
        domains = np.maximum(batch.dialogues.now["focus"], 0) if batch.plays_moves else 0
        return np.broadcast_to(
            np.reshape(domains, (-1, 1)) * len(actions) + actions, batch.io.masks.shape
        )

    @torch.no_grad()
    def refresh(self) -> None:
        """Call whenever the model has changed."""
        self._cache: dict[UserTurn, Array] = {}
        if isinstance(self.model, CrossEncoder):
            self._shortlist = Shortlist(self.model, self.replies)
        else:
            self._score = self.model.against(self.replies)

    def turns(self, batch: Batch) -> list[UserTurn]:
        """What was last heard in each dialogue, without its values."""
        heard = batch.dialogues.heard
        sizes = heard["value"][:, 0]
        rows = heard[["intent", "domain", "slot"]][:, 1 : 1 + sizes.max()].tolist()
        return [tuple(sorted(row[:size])) for row, size in zip(rows, sizes.tolist(), strict=True)]

    def _probabilities(self, batch: Batch, legal: Array) -> Array:
        turns = self.turns(batch)
        if isinstance(self.model, CrossEncoder):
            is_possible = np.zeros((len(turns), len(self.replies)), bool)
            np.put_along_axis(is_possible, self.reply_numbers(batch), legal, axis=1)
            return self._shortlist.probabilities([*map(self._worded, turns)], is_possible)
        if new := [turn for turn in dict.fromkeys(turns) if turn not in self._cache]:
            with torch.no_grad():
                logits = self._score([*map(self._worded, new)])
            self._cache.update(zip(new, logits.sigmoid().numpy(force=True), strict=True))
        return np.stack([self._cache[turn] for turn in turns])

    def _allow(self, batch: Batch) -> Array:
        legal = self.candidates(batch)
        probabilities = self._probabilities(batch, legal)
        replies = self.reply_numbers(batch)
        if isinstance(self.model, Tagger):
            likely = probabilities >= np.minimum(0.5, probabilities.max(axis=1, keepdims=True))
            allowed = legal & ~np.take_along_axis(~likely @ self._kinds.T, replies, axis=1)
            return np.where(allowed.any(axis=1, keepdims=True), allowed, legal)
        probabilities = np.take_along_axis(probabilities, replies, axis=1)
        scores = torch.from_numpy(np.where(legal, probabilities, -1))
        top, best = (part.numpy() for part in scores.topk(min(MANY, legal.shape[1])))
        count = np.where(top[:, :1] - top[:, -1:] > CLEAR_LEAD, FEW, MANY)
        allowed = np.zeros_like(legal)
        np.put_along_axis(allowed, best, np.arange(best.shape[1]) < count, axis=1)
        return allowed & legal
