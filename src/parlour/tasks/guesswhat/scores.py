"""Counting: right answers and guesses in recorded games, and what happens in self-play."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

import torch
from torch import Tensor

from parlour.arrays import Array
from parlour.corpora.guesswhat import Game
from parlour.decode.choosing import Streams
from parlour.decode.settings import Decoding
from parlour.runs.intervals import wilson
from parlour.tasks.guesswhat.script.meaning import Truth
from parlour.tasks.guesswhat.script.players import SCRIPTED, ScriptedOracle
from parlour.tasks.guesswhat.script.topics import TOPICS, topic_of

from .models.batches import DialogueBatch, GameExample, GameLexicon, SceneBatch
from .models.questioner import Questioner
from .play import Answering, Match, answers_of, play
from .players import Players

BATCH = 256
MAX_BEAMS = 1_536


@dataclass(frozen=True)
class PlayedGame:
    """One game of self-play."""

    game: Game  # as it was played
    beliefs: Array  # [1 + turns, objects]
    has_repeat: bool

    @property
    def is_won(self) -> bool:
        """Whether the guesser picked the target."""
        return self.game.status == "success"


def successful(samples: Sequence[GameExample]) -> list[GameExample]:
    """The official filter, for whatever learns from recorded games or is scored on them."""
    return [sample for sample in samples if sample.game.status == "success" and sample.game.turns]


def batch_of(
    samples: Sequence[GameExample], lexicon: GameLexicon
) -> tuple[SceneBatch, DialogueBatch, Tensor]:
    """The games' scenes, dialogues and targets."""
    dialogues = DialogueBatch.of([sample.game.turns for sample in samples], lexicon)
    board = SceneBatch([sample.view for sample in samples], lexicon)
    return board, dialogues, board.each([sample.game.target for sample in samples])


@torch.no_grad()
def beliefs_for(
    questioner: Questioner, players: Players, board: SceneBatch, dialogues: DialogueBatch
) -> Tensor | None:
    """The belief after each answer in the boxes that the questioner sees, if it sees any."""
    if not questioner.sees_boxes:
        return None
    return players["guesser"].beliefs(questioner.sight(board), dialogues)


@torch.no_grad()
def _counted(
    players: Players, samples: Sequence[GameExample], count: Callable[..., tuple[Tensor, Tensor]]
) -> Array:
    """For each game, the sum and number of the values that `count` gives, each with its game."""
    totals = []
    for start in range(0, len(samples), BATCH):
        board, dialogues, targets = batch_of(samples[start : start + BATCH], players.lexicon)
        values, games = count(board, dialogues, targets)
        pairs = torch.stack([values.double(), torch.ones_like(values, dtype=torch.double)], 1)
        totals.append(pairs.new_zeros(len(targets), 2).index_add_(0, games, pairs))
    return torch.cat(totals).numpy(force=True)


def right_answers(players: Players, part: str, samples: Sequence[GameExample]) -> Array:
    """For each game, the oracle's right answers and the number of questions."""

    def count(
        board: SceneBatch, dialogues: DialogueBatch, targets: Tensor
    ) -> tuple[Tensor, Tensor]:
        asked = dialogues.asked
        answers = answers_of(players[part], board, targets)(dialogues)
        return answers == dialogues.answers[asked], asked.nonzero()[:, 0]

    return _counted(players, samples, count)


def right_guesses(players: Players, part: str, samples: Sequence[GameExample]) -> Array:
    """For each game, whether the guess is right, and 1."""

    def count(
        board: SceneBatch, dialogues: DialogueBatch, targets: Tensor
    ) -> tuple[Tensor, Tensor]:
        logits = players[part](board, players[part].knowledge(board), dialogues)
        return logits[:, -1].argmax(1) == targets, board.games

    return _counted(players, samples, count)


def word_losses(players: Players, part: str, samples: Sequence[GameExample]) -> Array:
    """For each game, the questioner's summed loss and the number of words."""

    def count(
        board: SceneBatch, dialogues: DialogueBatch, targets: Tensor
    ) -> tuple[Tensor, Tensor]:
        questioner = players[part]
        chose = questioner(board, dialogues, beliefs_for(questioner, players, board, dialogues))
        losses = torch.nn.functional.cross_entropy(chose.logits, chose.words, reduction="none")
        return losses, chose.games

    return _counted(players, samples, count)


@torch.no_grad()
def self_play(
    players: Players,
    part: str,
    samples: Sequence[GameExample],
    decoding: Decoding,
    oracle: str = "oracle",
    seed: int = 0,
) -> Iterator[PlayedGame]:
    """Each game is played for its own target, with a random stream of its own."""
    size = min(BATCH, max(1, MAX_BEAMS // decoding.rows))
    turns = players.recipe.questions
    script = ScriptedOracle(players.lexicon.kinds) if oracle == SCRIPTED else None
    for start in range(0, len(samples), size):
        some = samples[start : start + size]
        board = SceneBatch([sample.view for sample in some], players.lexicon)
        targets = board.each([sample.game.target for sample in some])
        answering = (
            _by_script(script, some) if script else answers_of(players[oracle], board, targets)
        )

        def streams(games: Array, turn: int, first: int = start) -> Streams:
            keys = ((first + games) * turns + turn).tolist()
            return Streams(seed, keys if decoding.decoder == "sample" else [])

        match = Match(players[part], players["guesser"], board, turns, decoding)
        played = play(match, answering, streams)
        wins = (played.guesses == targets).tolist()
        all_beliefs = played.beliefs.numpy(force=True)
        repeats = played.dialogues.repeats().any(1).tolist()
        for row, (game, _) in enumerate(some):
            said = played.dialogues.turns_of(row)
            status = "success" if wins[row] else "failure"
            beliefs = all_beliefs[row, : 1 + len(said), : len(game.objects)]
            yield PlayedGame(
                replace(game, turns=said, status=status, players="model"), beliefs, repeats[row]
            )


def _by_script(script: ScriptedOracle, samples: Sequence[GameExample]) -> Answering:
    truths = [(Truth(sample.game.objects), sample.game.target) for sample in samples]
    return lambda turn: turn.answers.new_tensor(
        [script.answer(text, *truths[row]) for row, text in enumerate(turn.texts[:, 0]) if text]
    )


def summary_of(outcomes: Sequence[PlayedGame]) -> dict[str, Any]:
    """The success of some games, and how their questions went."""
    wins = sum(outcome.is_won for outcome in outcomes)
    n = len(outcomes)
    questions = [question for outcome in outcomes for question, _ in outcome.game.turns]
    return {
        "n": n,
        "success": wins / n,
        "success_ci95": [*wilson(wins, n)],
        "questions": len(questions) / n,
        "repeat_share": sum(outcome.has_repeat for outcome in outcomes) / n,
        "vocabulary_used": len({w for text in {*questions} for w in text.rstrip("?").split()}),
    }


def topics_of(games: Sequence[Game], lexicon: GameLexicon) -> dict[str, float]:
    """The share of the games' questions that each topic has."""
    texts = Counter(text for game in games for text, _ in game.turns)
    counts = Counter[str]()
    for text, count in texts.items():
        counts[topic_of(text, tuple(lexicon.kinds.items()))] += count
    return {topic: counts[topic] / max(1, counts.total()) for topic in TOPICS}
