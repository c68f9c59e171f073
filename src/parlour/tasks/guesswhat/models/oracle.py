"""The oracle: an MLP over the question and what it may see of the target."""

import torch
from torch import Tensor, nn

from parlour.corpora.guesswhat import ANSWERS
from parlour.tasks.guesswhat.recipe import OracleSettings

from .batches import DialogueBatch, GameLexicon, SceneBatch
from .encoders import QuestionEncoder, mlp


class Oracle(nn.Module):
    """Answers a question about the target with yes, no or n/a."""

    def __init__(self, lexicon: GameLexicon, s: OracleSettings) -> None:
        super().__init__()
        sizes = {"category": s.width, "spatial": 8, "surroundings": lexicon.surroundings_size}
        sizes |= {"image": lexicon.image_size, "crop": lexicon.image_size}
        self.seen = [name for name in sizes if name in s.inputs]
        self.question = QuestionEncoder(lexicon, s, s.encoder) if "question" in s.inputs else None
        if "category" in s.inputs:
            self.category = nn.Embedding(lexicon.categories, s.width)
        of_target = sum(sizes[name] for name in self.seen)
        self.has_product = s.product and bool(self.question and self.seen)
        if self.has_product:
            self.of_target = mlp(of_target, s.width, s.width)
            self.of_question = nn.Linear(s.width, s.width)
            of_target = 2 * s.width
        self.layers = mlp(of_target + (s.width if self.question else 0), s.width, len(ANSWERS))

    def knowledge(self, board: SceneBatch, targets: Tensor) -> Tensor:
        """What it makes of each game's target, whatever it will be asked."""
        at = board.games, targets
        seen = {
            "category": lambda: 0.2 * self.category(board.categories[at]),
            "spatial": lambda: board.places[at],
            "surroundings": lambda: board.surroundings[at],
            "image": lambda: 0.2 * board.image,
            "crop": lambda: 0.2 * board.looks((1 + targets).tolist()),
        }
        nothing = board.places.new_empty(len(targets), 0)
        known = torch.cat([nothing, *(seen[name]() for name in self.seen)], 1)
        return self.of_target(known) if self.has_product else known

    def forward(self, knowledge: Tensor, dialogues: DialogueBatch) -> Tensor:
        """Logits of the answer to each question that was asked. It remembers no earlier one."""
        parts = [knowledge.index_select(0, dialogues.asked.nonzero()[:, 0])]
        if self.question:
            parts.append(self.question(dialogues))
        if self.has_product:
            parts.append(parts[0] * self.of_question(parts[1]))
        return self.layers(torch.cat(parts, 1)).float()

    def loss(self, board: SceneBatch, dialogues: DialogueBatch, targets: Tensor) -> Tensor:
        """Cross-entropy of the recorded answers."""
        logits = self(self.knowledge(board, targets), dialogues)
        return nn.functional.cross_entropy(logits, dialogues.answers[dialogues.asked])
