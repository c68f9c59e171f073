"""Guessers. Each gives logits over a game's objects at the start and after every answer."""

import torch
from torch import Tensor, nn

from parlour.corpora.guesswhat import ANSWERS
from parlour.tasks.guesswhat.recipe import GuesserSettings

from .batches import DialogueBatch, GameLexicon, SceneBatch
from .encoders import FlatEncoder, HierarchicalEncoder, ObjectEncoder, QuestionEncoder, spread


class Guesser(nn.Module):
    """The paper's: the dot product of the dialogue's state with each object."""

    def __init__(self, lexicon: GameLexicon, s: GuesserSettings) -> None:
        super().__init__()
        self.objects = ObjectEncoder(lexicon, s.width, s.surroundings, s.width)
        self.image = nn.Linear(lexicon.image_size, s.width) if s.image else None
        self.reader = self._reader(lexicon, s)

    def _reader(self, lexicon: GameLexicon, s: GuesserSettings) -> nn.Module:
        is_flat = s.architecture == "lstm"
        return FlatEncoder(lexicon, s) if is_flat else HierarchicalEncoder(lexicon, s, s.encoder)

    def knowledge(self, board: SceneBatch) -> Tensor:
        """What it makes of each object, whatever will be said."""
        return self.objects(board).relu()

    def forward(self, board: SceneBatch, objects: Tensor, dialogues: DialogueBatch) -> Tensor:
        """[games, 1 + turns, objects]. The last is the guess, however short the game."""
        states = self.reader(dialogues)
        if self.image:
            states = states + 0.2 * self.image(board.image).tanh()[:, None]
        return _of_present(board, (states @ objects.mT).float())

    def beliefs(self, board: SceneBatch, dialogues: DialogueBatch) -> Tensor:
        """The probability of each object, at the start and after every answer."""
        return self(board, self.knowledge(board), dialogues).softmax(2)

    def loss(self, board: SceneBatch, dialogues: DialogueBatch, targets: Tensor) -> Tensor:
        """Cross-entropy of the final guess."""
        return nn.functional.cross_entropy(
            self(board, self.knowledge(board), dialogues)[:, -1], targets
        )


class BeliefGuesser(Guesser):
    """Bayes's rule: each answer weighs each object by how likely it would have been to draw it."""

    def __init__(self, lexicon: GameLexicon, s: GuesserSettings) -> None:
        super().__init__(lexicon, s)
        self.answers = nn.Linear(s.width, len(ANSWERS) * s.width)

    def _reader(self, lexicon: GameLexicon, s: GuesserSettings) -> nn.Module:
        return QuestionEncoder(lexicon, s, s.encoder)

    def knowledge(self, board: SceneBatch) -> Tensor:
        objects = self.objects(board)
        return objects + 0.2 * self.image(board.image).tanh()[:, None] if self.image else objects

    def evidence(self, objects: Tensor, dialogues: DialogueBatch) -> Tensor:
        """[games, turns, objects]: the log-probability of the answer, were that the target."""
        asked = dialogues.asked
        wanted = self.answers(self.reader(dialogues)).unflatten(1, (len(ANSWERS), -1))
        logits = (spread(wanted, asked).flatten(1, 2) @ objects.mT).unflatten(1, (-1, len(ANSWERS)))
        given = nn.functional.one_hot(dialogues.answers.clamp(0), len(ANSWERS)) * asked[..., None]
        return (logits.float().log_softmax(2) * given[..., None]).sum(2)

    def forward(self, board: SceneBatch, objects: Tensor, dialogues: DialogueBatch) -> Tensor:
        evidence = nn.functional.pad(self.evidence(objects, dialogues), (0, 0, 1, 0))
        return _of_present(board, evidence.cumsum(1))

    def loss(self, board: SceneBatch, dialogues: DialogueBatch, targets: Tensor) -> Tensor:
        """Cross-entropy of the final guess, and of the answers given the target."""
        evidence = self.evidence(self.knowledge(board), dialogues).sum(1, keepdim=True)
        guessing = nn.functional.cross_entropy(_of_present(board, evidence)[:, 0], targets)
        return guessing - evidence[board.games, 0, targets].mean()


def _of_present(board: SceneBatch, logits: Tensor) -> Tensor:
    return logits.masked_fill(~board.present[:, None], -torch.inf)


def new_guesser(lexicon: GameLexicon, s: GuesserSettings) -> Guesser:
    """An untrained guesser of the settings' architecture."""
    return (BeliefGuesser if s.architecture == "belief" else Guesser)(lexicon, s)
