"""The episodes that REINFORCE learns from (Strub et al. 2017)."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import nn

from parlour.decode.choosing import OneStream
from parlour.learn.rl.reinforce import Episodes
from parlour.nets.arithmetic import autocast, dtype_of
from parlour.nets.device import to_device

from .models.batches import GameExample, SceneBatch
from .models.encoders import mlp
from .play import Match, answers_of, play
from .players import Players
from .scores import beliefs_for

BASELINE_UNITS = 100


class SelfPlayer(nn.Module):
    """The questioner and its baseline, which alone learn."""

    def __init__(self, players: Players, training: Sequence[GameExample]) -> None:
        super().__init__()
        self.players = players
        self.questioner = players["reinforce"]
        self.views = [*{id(sample.view): sample.view for sample in training}.values()]
        texts = {text for sample in training for text, _ in sample.game.turns}
        self.known = {players.lexicon.text(players.lexicon.tokens(text)) for text in texts}
        self.baseline = mlp(self.questioner.width + 2, BASELINE_UNITS, 1).to(players.lexicon.device)

    def episodes(self, rng: np.random.Generator) -> Episodes:
        """Play a batch of games by sampling, and return each word's policy and reward."""
        players = self.players
        recipe = self.players.recipe
        questioner = self.questioner
        s = recipe.reinforce
        stream = OneStream(rng)
        views = [self.views[row] for row in rng.integers(len(self.views), size=s.batch)]
        board = SceneBatch(views, players.lexicon)
        targets = to_device(rng.integers([len(view.objects) for view in views]), board.device)
        dtype = dtype_of(recipe.precision)
        with torch.no_grad(), autocast(dtype):
            match = Match(
                questioner, players["guesser"], board, recipe.questions, recipe.decoding("sample")
            )
            played = play(match, answers_of(players["oracle"], board, targets), lambda *_: stream)

        with autocast(dtype):
            beliefs = beliefs_for(questioner, players, board, played.dialogues)
            chose = questioner(board, played.dialogues, beliefs)
            log_policy = questioner.policy(chose)
        seen = board.places.new_zeros(len(chose.words), 2)
        if questioner.sees_boxes:
            # A baseline may know the target, as that does not hang on the word being chosen.
            on_target = played.beliefs[chose.games, chose.turns, targets[chose.games]]
            seen = torch.stack([4 * on_target, on_target.clamp(1e-3).log()], 1)
        baselines = self.baseline(torch.cat([chose.states.detach().float(), seen], 1))[:, 0]

        asked = played.dialogues.asked
        repeats = played.dialogues.repeats()
        is_known = np.vectorize(self.known.__contains__)(played.dialogues.texts)
        novel = asked & ~to_device(is_known, board.device)
        costs = s.question_cost * asked + s.repeat_cost * repeats + s.novelty_cost * novel
        costs = nn.functional.pad(costs, (0, 1))
        ends_turn = chose.are_first.roll(-1)
        lengths = chose.games.bincount()
        rewards = -costs[chose.games, chose.turns] * ends_turn
        rewards[lengths.cumsum(0) - 1] += played.guesses == targets
        on_host = rewards.numpy(force=True), lengths.numpy(force=True)
        return Episodes(log_policy, chose.words, baselines, *on_host)
