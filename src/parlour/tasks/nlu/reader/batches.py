"""Labelled replies as batches, and the loss on them."""

from collections.abc import Sequence
from functools import cache
from random import Random

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from parlour.arrays import Array
from parlour.nlu.encoder import PretrainedEncoder, unit_length
from parlour.nlu.replies.features import PAIRS, EncodedSentence, SentenceEncoder
from parlour.nlu.replies.labels import Move, Role, SlotMove
from parlour.nlu.replies.table import IndexedTable

from ..loss import stacked
from .example import LabelledReply, Span
from .network import IMPOSSIBLE, ReaderNetwork

WORD_DROPOUT = 0.04
VALUE_DROPOUT = 0.2  # so that a value is known by its place, and not by heart
UNMATCHED = 0.06  # the share of sentences read as if the table lacked their values
_COMMON_WORDS = slice(2_200, 20_000)  # of BERT's vocabulary
_NOBODY = -1
_MATCHED = [PAIRS.index(name) for name in ("cell", "in cells", "word of a cell")]

Arrays = dict[str, Array]


class ReplyLoss:
    """Encodes each reply when it is first drawn, and keeps it."""

    def __init__(self, network: ReaderNetwork, encoder: PretrainedEncoder) -> None:
        self.network = network
        self.encoder = encoder
        self._common_words = np.array([*map(unit_length, encoder.word_vectors[_COMMON_WORDS])])
        self._encoders: dict[int, SentenceEncoder] = {}
        self._encoded = cache(self._encode)

    def inputs(self, reply: LabelledReply) -> list[Arrays]:
        """The network's inputs for each sentence."""
        encode = self._encoder_of(reply)
        return [encode.inputs(sentence, reply.asked) for sentence, _ in self._encoded(reply)]

    def __call__(self, replies: Sequence[LabelledReply], seed: int) -> Tensor:
        """The negative log likelihood of their labels. `seed` fixes all that is dropped."""
        rng = np.random.default_rng(seed)
        torch.manual_seed(seed)
        rows = [own for reply in replies for _, own in self._encoded(reply)]
        inputs = [own for reply in replies for own in self.inputs(reply)]
        for own, targets in zip(inputs, rows, strict=True):
            self._vary(own, targets["owners"] != _NOBODY, rng)
        logits = self.network(**stacked(inputs))

        tokens = stacked(rows)
        owners = tokens["owners"] % logits.owners.shape[-1]
        loss = functional.cross_entropy(logits.owners.transpose(1, 2), owners, reduction="none")
        roles = logits.roles.log_softmax(-1) + IMPOSSIBLE * (1 - tokens["roles"])
        loss = loss * tokens["owner weights"] - roles.logsumexp(-1) * tokens["role weights"]
        total = loss.sum()

        # A reply makes a move if any of its sentences does.
        sizes = [len(reply.sentences) for reply in replies]
        whole = stacked([self._reply_targets(reply) for reply in replies])
        for name, own in (("moves", logits.moves), ("slot moves", logits.slot_moves)):
            pooled = torch.segment_reduce(own, "max", lengths=torch.tensor(sizes))
            total = total + functional.binary_cross_entropy_with_logits(
                pooled, whole[name], whole[f"{name} weights"], reduction="sum"
            )
        return total / len(replies)

    def _vary(self, inputs: Arrays, is_value: Array, rng: np.random.Generator) -> None:
        """Swap some words for any others, and sometimes forget that the table has the values."""
        is_swapped = rng.random(len(is_value)) < np.where(is_value, VALUE_DROPOUT, WORD_DROPOUT)
        others = rng.integers(len(self._common_words), size=is_swapped.sum())
        inputs["words"][is_swapped] = self._common_words[others]
        if rng.random() < UNMATCHED:
            inputs["pairs"][..., _MATCHED] = 0

    def _encoder_of(self, reply: LabelledReply) -> SentenceEncoder:
        if id(reply.domain) not in self._encoders:
            table = IndexedTable(reply.domain)
            self._encoders[id(reply.domain)] = SentenceEncoder(table, self.encoder)
        return self._encoders[id(reply.domain)]

    def _encode(self, reply: LabelledReply) -> list[tuple[EncodedSentence, Arrays]]:
        encode = self._encoder_of(reply)
        encoded = []
        for number, text in enumerate(reply.sentences):
            sentence = encode(text, reply.now)
            spans = [span for span in reply.spans if span.sentence == number]
            targets = _token_targets(encode.table, sentence, spans, reply.is_partial)
            encoded.append((sentence, targets))
        return encoded

    def _reply_targets(self, reply: LabelledReply) -> Arrays:
        table = self._encoder_of(reply).table
        slot_moves = np.zeros((len(table.slots), len(SlotMove)), np.float32)
        slot_weights = np.full_like(slot_moves, 2)
        if reply.is_partial:
            slot_weights[:, SlotMove.HOLDS :] = 0
        for slot, move in reply.slot_moves:
            if slot in table.numbers:
                slot_moves[table.numbers[slot], move] = 1
                slot_weights[table.numbers[slot], move] = 3
        is_known = [move in reply.moves or move not in reply.unlabelled for move in Move]
        return {
            "moves": np.array([move in reply.moves for move in Move], np.float32),
            "moves weights": 2 * np.array(is_known, np.float32),
            "slot moves": slot_moves,
            "slot moves weights": slot_weights,
        }


def _token_targets(
    table: IndexedTable, sentence: EncodedSentence, spans: Sequence[Span], is_partial: bool
) -> Arrays:
    size = len(sentence.tokens)
    owners = np.full(size, _NOBODY)
    owner_weights = np.full(size, 0.3 if is_partial else 1, np.float32)
    roles = np.zeros((size, len(Role)), np.float32)
    role_weights = np.zeros(size, np.float32)
    for match in sentence.matches if is_partial else ():
        owner_weights[sentence.tokens_in(match.start, match.end)] = 0
    for span in spans:
        slot = table.numbers[span.slot]
        tokens = sentence.tokens_in(span.start, span.end)
        inner = [m for m in sentence.matches if m.slot == slot and span.start <= m.start < span.end]
        if is_partial and inner:  # MultiWOZ's "west part of town"
            owner_weights[tokens] = 0
            tokens = sentence.tokens_in(inner[0].start, inner[0].end)
        share = max(1, tokens.stop - tokens.start) ** -0.5
        owners[tokens] = slot
        owner_weights[tokens] = share
        roles[tokens, list(span.roles)] = 1
        role_weights[tokens] = share**2 * 1.5
    weights = {"owner weights": owner_weights, "role weights": role_weights}
    return {"owners": owners, "roles": roles, **weights}


def draw_batches(
    sources: Sequence[tuple[Sequence[LabelledReply], float]], count: int, size: int, rng: Random
) -> list[list[LabelledReply]]:
    """Batches of replies of about one length, from sources that each have a share."""
    weights = [share for _, share in sources]
    drawn = [rng.choice(source) for source, _ in rng.choices(sources, weights, k=count * size)]
    drawn.sort(key=lambda reply: max(map(len, reply.sentences)) * rng.uniform(0.85, 1.15))
    batches = [drawn[start : start + size] for start in range(0, len(drawn), size)]
    rng.shuffle(batches)
    return batches
