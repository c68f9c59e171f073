"""The questioner: an LSTM that writes questions, told at every word what it sees."""

from typing import NamedTuple

import torch
from torch import Tensor, nn

from parlour.corpora.guesswhat import ANSWERS
from parlour.corpora.vocabulary import START, UNKNOWN
from parlour.nets.arithmetic import autocast
from parlour.nets.recurrence import WordReader
from parlour.tasks.guesswhat.recipe import QuestionerSettings

from .batches import DialogueBatch, GameLexicon, SceneBatch
from .encoders import HierarchicalEncoder, ObjectEncoder, mlp, opens_turn
from .words import FIRST_ANSWER, QUESTION_MARK, STOP

NEVER = -1e4  # added to a logit; finite, so that an entropy is too
TRAITS = 32
SHARPNESS = 4.0
FLOOR = 1e-3


class QuestionContext(NamedTuple):
    """What holds for a whole question."""

    gates: Tensor
    hints: Tensor | None  # [questions, 2, words]: log of the belief that a word fits, and does not


class ChosenWords(NamedTuple):
    """A row for each word that the questioner chose, one game after another."""

    states: Tensor
    logits: Tensor
    words: Tensor
    games: Tensor
    turns: Tensor  # answers heard by then
    are_first: Tensor  # of their question


class CandidateEncoder(nn.Module):
    """Learns which objects each word fits, and sums those and other traits over the belief."""

    def __init__(self, lexicon: GameLexicon, width: int) -> None:
        super().__init__()
        self.words = len(lexicon.vocabulary)
        self.learnt = ObjectEncoder(lexicon, width, True, self.words + TRAITS)
        traits = TRAITS + lexicon.categories + lexicon.surroundings_size - 2
        self.layers = mlp(2 * traits + 2, width, 4 * width)

    def traits(self, board: SceneBatch) -> Tensor:
        """[games, objects, traits]: how well each word fits an object, and what else it is."""
        learnt = (SHARPNESS * self.learnt(board)).float().sigmoid()
        named = nn.functional.one_hot(board.categories, board.lexicon.categories)
        return torch.cat([learnt, named, board.surroundings[..., :-2]], 2)

    def forward(self, traits: Tensor, beliefs: Tensor, wanted: Tensor) -> QuestionContext:
        with autocast(torch.float32):  # a share near 1 would round to it
            shares = (
                (beliefs @ traits).flatten(0, 1).index_select(0, wanted.flatten().nonzero()[:, 0])
            )
        fits, shares = shares.tensor_split([self.words], 1)
        evenness = (4 * shares * (1 - shares) + FLOOR).sqrt()
        beliefs = beliefs[wanted]
        doubt = torch.stack([beliefs.amax(1), torch.special.entr(beliefs).sum(1)], 1)
        hints = (torch.stack([fits, 1 - fits], 1) + FLOOR).log()
        return QuestionContext(self.layers(torch.cat([shares, evenness, doubt], 1)), hints)


def hinted(outputs: Tensor, hints: Tensor | None) -> Tensor:
    """Logits, [questions, beams, words]. The last two outputs say how far to heed each hint.

    Heeding both favours the words that part the likely objects most evenly.
    """
    if hints is None:
        return outputs.float()
    logits, heed = outputs.float().tensor_split([-2], 2)
    return logits.addcmul(1 + heed[..., :1], hints[:, :1]).addcmul(heed[..., 1:], hints[:, 1:])


class Questioner(nn.Module):
    """Writes each question word by word, or stops the dialogue."""

    bans: Tensor

    def __init__(self, lexicon: GameLexicon, s: QuestionerSettings) -> None:
        super().__init__()
        words = len(lexicon.vocabulary)
        gates = 4 * s.width
        self.sees = s.sees
        self.sees_boxes = s.sees_boxes
        self.width = s.width
        self.words = WordReader(words, s.embedding, s.width)
        hints = 2 if s.sees_boxes else 0
        self.output = nn.Linear(s.width, words + hints)
        self.history = HierarchicalEncoder(lexicon, s) if s.architecture == "hred" else None
        if self.history:
            self.from_history = nn.Linear(s.width, gates, bias=False)
        if s.sees == "image":
            self.from_image = nn.Sequential(
                nn.Linear(lexicon.image_size, s.embedding),
                nn.Linear(s.embedding, gates, bias=False),
            )
        if s.sees_boxes:
            self.candidates = CandidateEncoder(lexicon, s.width)
        bans = torch.zeros(2, words)  # within a question, and for its first word
        bans[:, [START, UNKNOWN, *range(FIRST_ANSWER, FIRST_ANSWER + len(ANSWERS))]] = NEVER
        bans[0, STOP] = bans[1, QUESTION_MARK] = NEVER
        self.register_buffer("bans", bans, persistent=False)

    def sight(self, board: SceneBatch) -> SceneBatch:
        """The scenes with the boxes that it sees. Its beliefs are over these."""
        return board.detected if self.sees == "detections" else board

    def knowledge(self, board: SceneBatch) -> Tensor:
        """What it makes of each scene, whatever will be said."""
        if self.sees_boxes:
            return self.candidates.traits(self.sight(board))
        if self.sees == "image":
            return self.from_image(0.3 * board.image)
        return board.places.new_zeros(len(board.games), 4 * self.width)

    def context(
        self, knowledge: Tensor, beliefs: Tensor | None, history: Tensor | None, wanted: Tensor
    ) -> QuestionContext:
        """For each wanted one of [games, turns]."""
        if self.sees_boxes:
            gates, hints = self.candidates(knowledge, beliefs, wanted)
        else:
            gates = knowledge.index_select(0, wanted.nonzero()[:, 0])
            hints = None
        return QuestionContext(
            gates if history is None else gates + self.from_history(history[wanted]), hints
        )

    def forward(
        self, board: SceneBatch, dialogues: DialogueBatch, beliefs: Tensor | None
    ) -> ChosenWords:
        tokens, lengths = dialogues.in_one_line()
        opens = opens_turn(tokens)
        ends = lengths.cumsum(0) - 1
        turn_of = opens.cumsum(0) - 1  # counted on through all games
        history = self.history(dialogues) if self.history else None
        opened = nn.functional.pad(dialogues.asked, (1, 0), value=True)
        gates, hints = self.context(self.knowledge(board), beliefs, history, opened)
        states = self.words(
            tokens, turn_of.bincount() if self.history else lengths, (gates, turn_of)
        )

        following = tokens.roll(-1).index_fill_(0, ends, STOP)
        chose = ~opens_turn(following)  # the oracle chooses the answers
        chose[ends] = dialogues.stopped
        places = chose.nonzero()[:, 0]
        games, turns = opened.nonzero()[turn_of[places]].T
        states = states.index_select(0, places)
        hints = None if hints is None else hints.index_select(0, turn_of[places])
        logits = hinted(self.output(states)[:, None], hints)[:, 0]
        return ChosenWords(states, logits, following[places], games, turns, opens[places])

    def policy(self, choices: ChosenWords) -> Tensor:
        """Log-probabilities of the words that play allows."""
        return (choices.logits + self.bans.index_select(0, choices.are_first.long())).log_softmax(1)

    def loss(self, board: SceneBatch, dialogues: DialogueBatch, beliefs: Tensor | None) -> Tensor:
        """Cross-entropy of the recorded words."""
        choices = self(board, dialogues, beliefs)
        return nn.functional.cross_entropy(choices.logits, choices.words)
