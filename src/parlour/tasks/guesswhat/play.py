"""The game as a decision process over words, played in many scenes at once.

An action is a word. The mark ends a question, which the oracle answers; the stop word ends the
dialogue, as does the last question allowed. Then the guesser picks an object.
"""

from collections.abc import Callable
from typing import NamedTuple

import torch
from torch import Tensor

from parlour.arrays import Array
from parlour.decode.choosing import Streams
from parlour.decode.settings import Decoding

from .models.batches import DialogueBatch, SceneBatch
from .models.decoding import QuestionDecoder
from .models.guesser import BeliefGuesser, Guesser
from .models.oracle import Oracle
from .models.questioner import Questioner

Answering = Callable[[DialogueBatch], Tensor]  # an answer to each question of one turn


class PlayedBatch(NamedTuple):
    """Finished games, with the guesser's belief after each answer."""

    dialogues: DialogueBatch
    beliefs: Tensor  # [games, 1 + turns, objects]

    @property
    def guesses(self) -> Tensor:
        """The object that was picked in each game."""
        return self.beliefs[:, -1].argmax(1)


class Match:
    """The questioner's and guesser's side of some games. The answers come from outside."""

    def __init__(
        self,
        questioner: Questioner,
        guesser: Guesser,
        board: SceneBatch,
        turns: int,
        decoding: Decoding,
    ) -> None:
        self.guesser = guesser
        self.board = board
        self.decoding = decoding
        self.asking = QuestionDecoder(questioner, board)
        self.dialogues = DialogueBatch.blank(
            len(board.games), turns, decoding.most_tokens, board.device
        )
        self.playing = torch.ones_like(board.games, dtype=torch.bool)
        self.turn = 0
        self.logits = None  # the guesser's so far, over any boxes that the questioner sees
        if questioner.sees_boxes:
            self.sight = questioner.sight(board)
            self.seen = guesser.knowledge(self.sight)
            self.logits = guesser(self.sight, self.seen, self.dialogues.turn(0))[:, 0]

    def ask(self, streams: Callable[[Array, int], Streams]) -> DialogueBatch | None:
        """The next turn's questions, or None once all games are over."""
        dialogues = self.dialogues
        games = self.playing.nonzero()[:, 0].numpy(force=True)
        if self.turn == dialogues.answers.shape[1]:
            return None
        belief = None if self.logits is None else self.logits.softmax(1)
        questions = self.asking.ask(self.playing, belief, self.decoding, streams(games, self.turn))
        dialogues.write(games, self.turn, questions, [*map(self.board.lexicon.text, questions)])
        self.playing = dialogues.asked[:, self.turn]
        return dialogues.turn(self.turn) if self.playing.any() else None

    def hear(self, answers: Tensor) -> None:
        """Take an answer for each game that asked a question."""
        dialogues = self.dialogues
        dialogues.answers[self.playing, self.turn] = answers
        turn = dialogues.turn(self.turn)
        self.turn = self.turn + 1
        if self.turn == dialogues.answers.shape[1]:
            dialogues.stopped[self.playing] = False
            return
        self.asking.hear(turn)
        if self.logits is not None and isinstance(self.guesser, BeliefGuesser):
            self.logits = self.logits + self.guesser.evidence(self.seen, turn)[:, 0]
        elif self.logits is not None:
            self.logits = self.guesser(self.sight, self.seen, dialogues)[:, -1]

    def outcome(self) -> PlayedBatch:
        """The games as they stand."""
        return PlayedBatch(self.dialogues, self.guesser.beliefs(self.board, self.dialogues))


@torch.no_grad()
def play(
    match: Match, answering: Answering, streams: Callable[[Array, int], Streams]
) -> PlayedBatch:
    """Play a match to its end."""
    while turn := match.ask(streams):
        match.hear(answering(turn))
    return match.outcome()


def answers_of(oracle: Oracle, board: SceneBatch, targets: Tensor) -> Answering:
    """The oracle's likeliest answers, about these targets."""
    knowledge = oracle.knowledge(board, targets)
    return lambda turn: oracle(knowledge, turn).argmax(1)
