"""Classifiers over text. Each gives logits for a batch of examples, and the loss to train by."""

from collections.abc import Callable, Sequence

import torch
from torch import Tensor, nn
from torch.nn.functional import binary_cross_entropy_with_logits, normalize, softplus

from .text import TextEncoder

Texts = Sequence[str]
Scorer = Callable[[Texts], Tensor]  # utterances -> logits, [utterance, reply or label]


class Classifier(nn.Module):
    """Scores how well a reply, or a label of it, follows an utterance."""

    def __init__(self, encoder: TextEncoder) -> None:
        super().__init__()
        self.encoder = encoder

    def loss(self, utterances: Texts, replies: Texts, labels: Tensor) -> Tensor:
        """Return the mean binary cross-entropy."""
        return binary_cross_entropy_with_logits(self(utterances, replies), labels)

    def against(self, replies: Texts) -> Scorer:
        """Return a function that scores utterances against all these replies, at one pass each."""
        raise NotImplementedError


class CrossEncoder(Classifier):
    """Reads an utterance and a reply together, so every pair costs a pass."""

    def __init__(self, encoder: TextEncoder) -> None:
        super().__init__(encoder)
        width = encoder.width
        self.head = nn.Sequential(nn.Linear(width, width), nn.Tanh(), nn.Linear(width, 1))

    def forward(self, utterances: Texts, replies: Texts) -> Tensor:
        pairs = list(zip(utterances, replies, strict=True))
        return self.head(self.encoder(pairs, "first"))[:, 0]


class BiEncoder(Classifier):
    """Reads them apart and compares vectors, so a text costs one pass however it is paired."""

    SCALE = 10.0
    PIVOT = 0.2  # a pretrained encoder's cosine for unrelated texts is below the pivot

    def __init__(self, encoder: TextEncoder) -> None:
        super().__init__(encoder)
        # "Which day?" is answered by "Monday", not by itself, so replies get a map of their own.
        self.as_reply = nn.Linear(encoder.width, encoder.width)
        nn.init.eye_(self.as_reply.weight)
        nn.init.zeros_(self.as_reply.bias)

    def _embed(self, texts: Texts, replies: bool) -> Tensor:
        distinct = {text: row for row, text in enumerate(dict.fromkeys(texts))}
        vectors = self.encoder(list(distinct), "mean")[[distinct[text] for text in texts]]
        return normalize(self.as_reply(vectors) if replies else vectors)

    def _logits(self, utterances: Texts, replies: Tensor) -> Tensor:
        return self.SCALE * (self._embed(utterances, replies=False) @ replies.T - self.PIVOT)

    def forward(self, utterances: Texts, replies: Texts) -> Tensor:
        return self._logits(utterances, self._embed(replies, replies=True)).diagonal()

    def loss(self, utterances: Texts, replies: Texts, labels: Tensor) -> Tensor:
        """Given only true pairs, use the batch's other replies as negatives, at equal weight."""
        if len(labels) == 1 or not labels.all():
            return super().loss(utterances, replies, labels)
        logits = self._logits(utterances, self._embed(replies, replies=True))
        others = ~torch.eye(len(labels), dtype=torch.bool, device=labels.device)
        return (softplus(-logits.diagonal()).mean() + softplus(logits[others]).mean()) / 2

    def against(self, replies: Texts) -> Scorer:
        embedded = self._embed(replies, replies=True)
        return lambda said: self._logits(said, embedded)


class Tagger(Classifier):
    """Predicts several labels of the reply from the utterance alone."""

    def __init__(self, encoder: TextEncoder, labels: int) -> None:
        super().__init__(encoder)
        self.head = nn.Linear(encoder.width, labels)

    def forward(self, utterances: Texts, replies: Texts = ()) -> Tensor:
        return self.head(self.encoder(utterances, "mean"))

    def against(self, replies: Texts) -> Scorer:
        return self
