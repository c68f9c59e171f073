"""The parts that the three players are built from: encoders of questions, dialogues and objects."""

from functools import cache
from itertools import pairwise

import torch
from torch import Tensor, nn

from parlour.corpora.guesswhat import ANSWERS
from parlour.corpora.vocabulary import START
from parlour.learn.sequences.batches import PADDING
from parlour.nets.device import chosen_device
from parlour.nets.recurrence import Recurrence, WordReader, lstm_cell
from parlour.nets.text import SentenceVectors
from parlour.tasks.guesswhat.recipe import NetworkSettings

from .batches import DialogueBatch, GameLexicon, SceneBatch
from .words import FIRST_ANSWER

LSTM = "lstm"
SENTENCE_DROPOUT = 0.03  # so that no few numbers decide, which other wordings may lack


def sentence_vectors(name: str) -> SentenceVectors:
    """The frozen sentence encoder, which all the players share."""
    return _opened(name, chosen_device())


@cache
def _opened(name: str, device: torch.device) -> SentenceVectors:
    return SentenceVectors(name)


def mlp(*sizes: int) -> nn.Sequential:
    """With a ReLU after every layer but the last."""
    layers = [m for a, b in pairwise(sizes) for m in (nn.Linear(a, b), nn.ReLU())]
    return nn.Sequential(*layers[:-1])


def spread(rows: Tensor, where: Tensor) -> Tensor:
    """Undo `tensor[where]`, with zeros elsewhere."""
    places = where.flatten().nonzero()[:, 0]
    whole = rows.new_zeros(where.numel(), *rows.shape[1:]).index_copy(0, places, rows)
    return whole.unflatten(0, where.shape)


def opens_turn(tokens: Tensor) -> Tensor:
    """Which tokens a question follows: the start, and the answers."""
    return (tokens == START) | ((tokens >= FIRST_ANSWER) & (tokens < FIRST_ANSWER + len(ANSWERS)))


def after_each_turn(states: Tensor, asked: Tensor) -> Tensor:
    """[games, 1 + turns, width], from each game's states in a row. Its last fills the padding."""
    counts = 1 + asked.sum(1, keepdim=True)
    turns = torch.arange(1 + asked.shape[1], device=asked.device).minimum(counts - 1)
    return nn.functional.embedding(counts.cumsum(0) - counts + turns, states)


class QuestionEncoder(nn.Module):
    """A vector for each question that was asked."""

    def __init__(self, lexicon: GameLexicon, s: NetworkSettings, encoder: str) -> None:
        super().__init__()
        self.sentences = None if encoder == LSTM else sentence_vectors(encoder)
        if self.sentences:
            self.layer = mlp(self.sentences.width, s.width, s.width)
        else:
            self.words = WordReader(len(lexicon.vocabulary), s.embedding, s.width)

    def forward(self, dialogues: DialogueBatch) -> Tensor:
        asked = dialogues.asked
        if self.sentences:
            vectors = self.sentences([*map(plain, dialogues.texts[asked.numpy(force=True)])])
            if self.training:
                vectors *= (torch.rand_like(vectors) > SENTENCE_DROPOUT) / (1 - SENTENCE_DROPOUT)
            return self.layer(vectors).relu()
        questions = dialogues.questions[asked]
        lengths = (questions != PADDING).sum(1)
        states = self.words(questions[questions != PADDING], lengths)
        return states.index_select(0, lengths.cumsum(0) - 1)


def plain(question: str) -> str:
    """A question in lower case, with one mark at its end."""
    return question.lower().rstrip("? ") + "?"


class FlatEncoder(nn.Module):
    """One LSTM over a whole dialogue."""

    def __init__(self, lexicon: GameLexicon, s: NetworkSettings) -> None:
        super().__init__()
        self.words = WordReader(len(lexicon.vocabulary), s.embedding, s.width)

    def forward(self, dialogues: DialogueBatch) -> Tensor:
        tokens, lengths = dialogues.in_one_line()
        return after_each_turn(self.words(tokens, lengths)[opens_turn(tokens)], dialogues.asked)


class HierarchicalEncoder(nn.Module):
    """HRED's encoder: each question is read alone, and an LSTM reads them with their answers."""

    def __init__(self, lexicon: GameLexicon, s: NetworkSettings, encoder: str = LSTM) -> None:
        super().__init__()
        self.questions = QuestionEncoder(lexicon, s, encoder)
        self.turns = Recurrence(s.width)
        self.answers = nn.Embedding(len(ANSWERS), 2 * s.width)
        self.from_turn = nn.Linear(s.width, 4 * s.width)

    def _gates(self, dialogues: DialogueBatch) -> Tensor:
        scale, shift = self.answers(dialogues.answers[dialogues.asked]).chunk(2, 1)
        return self.from_turn(self.questions(dialogues) * scale + 0.1 * shift)

    def forward(self, dialogues: DialogueBatch) -> Tensor:
        asked = dialogues.asked
        gates = self._gates(dialogues)
        own_rows = torch.arange(len(gates), device=gates.device)[:, None]
        states = self.turns(gates, own_rows, asked.sum(1))
        opened = nn.functional.pad(asked, (1, 0), value=True)
        return after_each_turn(spread(states, nn.functional.pad(asked, (1, 0))[opened]), asked)

    def hear(self, turn: DialogueBatch, hidden: Tensor, cell: Tensor) -> tuple[Tensor, Tensor]:
        """One turn further. The state of a game that is over is of no use."""
        gates = spread(self._gates(turn), turn.asked[:, 0])
        return lstm_cell(gates + self.turns.from_before(hidden), cell)


class ObjectEncoder(nn.Module):
    """One MLP, shared by all objects, over category and place."""

    def __init__(self, lexicon: GameLexicon, width: int, surroundings: bool, outputs: int) -> None:
        super().__init__()
        self.surroundings = surroundings
        self.category = nn.Embedding(lexicon.categories, width // 2)
        inputs = width // 2 + 8
        if surroundings:
            inputs += lexicon.surroundings_size
        self.layers = mlp(inputs, width, outputs)

    def forward(self, board: SceneBatch) -> Tensor:
        parts = [board.places, board.surroundings] if self.surroundings else [board.places]
        present = board.present
        inputs = [
            0.3 * self.category(board.categories[present]),
            *(part[present] for part in parts),
        ]
        return spread(self.layers(torch.cat(inputs, 1)), present)
