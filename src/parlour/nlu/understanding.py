"""A user's words as acts: spot what they may stand for, and let a small network choose."""

from collections.abc import Sequence

import numpy as np
import torch

from parlour.arrays import Array
from parlour.errors import InputError
from parlour.sim.kernel import acts
from parlour.sim.kernel.acts import GENERAL, INFORM, NO_SLOT, NONE
from parlour.world.codec import Codec, Coded

from .clues import Clues, clues_of
from .glossary import Glossary, Reading
from .moves import Move, acts_of, moves_of
from .network import Coding, Network, bags
from .spotting import Context, Spotter

MAX_CHARACTERS = 2_000
DISSENT = 0.03  # the weight of a domain that no other mention is of
CURRENT = -9  # stands in a remark for whichever domain is being spoken of


class Understanding:
    def __init__(self, glossary: Glossary, features: list[str], remarks: list[Coded]) -> None:
        """`remarks` are the acts that a turn can have as a whole, with no words to point at."""
        self.glossary, self.features, self.remarks = glossary, features, remarks
        self.numbers = {name: number for number, name in enumerate(features, 1)}
        self.spotter = Spotter(glossary, [name[1:] for name in features if name[0] == "="])
        self.network = Network(1 + len(features), len(remarks))
        self._allowed: dict[tuple[str, int], Array] = {}

    def coding(self, clues: Clues) -> Coding:
        spans = np.array([(m.start + 1, m.end) for m in clues.mentions], np.int64).reshape(-1, 2)
        return Coding(
            np.array([len(clues.tokens)]),
            *bags(clues.tokens, self.numbers),
            np.array([len(clues.mentions)]),
            spans,
            np.array([*map(len, clues.readings)], np.int64),
            *bags([reading for own in clues.readings for reading in own], self.numbers),
        )

    def allowed(self, clues: Clues) -> Array:
        """[readings, moves]"""
        rows = []
        for source, _, slot, _ in (reading for m in clues.mentions for reading in m.readings):
            if (source, slot) not in self._allowed:
                moves = moves_of(source, self.glossary.terms[slot] if slot >= 0 else None)
                self._allowed[source, slot] = np.isin(np.arange(len(Move)), moves)
            rows.append(self._allowed[source, slot])
        return np.array(rows, bool).reshape(-1, len(Move))

    def acts_of(self, reading: Reading, move: Move, words: list[str], codec: Codec) -> list[Coded]:
        if reading.source == "stranger":
            spec = self.glossary.terms[reading.slot].field.spec
            reading = reading._replace(values=(codec.lexicon.encode(spec, " ".join(words)),))
        return acts_of(self.glossary, reading, move)

    @torch.inference_mode()
    def __call__(self, turns: Sequence[tuple[str, Context]], codec: Codec) -> list[list[Coded]]:
        """The codec learns any value that the world lacks."""
        if any(len(text) > MAX_CHARACTERS for text, _ in turns):
            raise InputError(f"a message has at most {MAX_CHARACTERS:,} characters")
        clues = [clues_of(self.spotter, text, context) for text, context in turns]
        moves, remarks = self.network(Coding.together([*map(self.coding, clues)]))
        counts = np.cumsum([sum(map(len, own.readings)) for own in clues])
        return [
            self._with_remarks(self._chosen(own, logits, codec), said, own, context)
            for own, logits, said, (_, context) in zip(
                clues, np.split(moves.numpy(), counts), remarks.numpy(), turns, strict=False
            )
        ]

    def _chosen(self, clues: Clues, logits: Array, codec: Codec) -> list[Coded]:
        """Of mentions that share a word, the surest."""
        odds = np.exp(logits.clip(max=60)) * self.allowed(clues)
        parts = np.split(odds, np.cumsum([len(mention.readings) for mention in clues.mentions]))
        meant = [(m, own) for m, own in zip(clues.mentions, parts, strict=False) if own.sum() > 1]
        # A turn is seldom about two domains, so each mention has a say in the others'.
        domains, count = (
            [[r.domain for r in m.readings] for m, _ in meant],
            len(self.glossary.comparable),
        )
        votes = [
            np.bincount(d, own.sum(1) / own.sum(), count)
            for d, (_, own) in zip(domains, meant, strict=True)
        ]
        found = []
        for (mention, own), of_rows, vote in zip(meant, domains, votes, strict=True):
            row = (own.sum(1) * (DISSENT + sum(votes) - vote)[of_rows]).argmax()
            found.append(
                (own.sum() * 4 ** (mention.end - mention.start), mention, row, own[row].argmax())
            )
        taken, chosen = set[int](), []
        for _, mention, row, move in sorted(found, key=lambda one: -one[0]):
            if taken.isdisjoint(span := range(mention.start, mention.end)):
                taken.update(span)
                words = clues.words[mention.start : mention.end]
                chosen.append(
                    (mention.start, self.acts_of(mention.readings[row], Move(move), words, codec))
                )
        return [*dict.fromkeys(act for _, own in sorted(chosen) for act in own)]

    def _with_remarks(
        self, turn: list[Coded], logits: Array, clues: Clues, context: Context
    ) -> list[Coded]:
        domains = [act.domain for act in turn] or clues.domains[:1] or [context.focus]
        current = 0 if len(self.glossary.schema.domains) == 1 else domains[0]
        slots, before, after = {act.slot for act in turn}, list[Coded](), list[Coded]()
        for number in sorted(np.flatnonzero(logits > 0), key=lambda number: -logits[number]):
            value, intent, domain, slot, _ = self.remarks[number]
            domain = current if domain == CURRENT else domain
            is_idle = domain == GENERAL and intent not in (acts.RESTART, *COURTESIES)
            is_stray = slot >= 0 and bool(turn) and domain not in domains  # the words say otherwise
            if not (is_idle or is_stray) and (slot == NO_SLOT or slot not in slots):
                slots.add(slot)
                (before if intent == acts.RESTART else after).append(
                    Coded(value, intent, domain, slot)
                )
        return tidied(before + turn + after)


COURTESIES = (acts.BYE, acts.THANK, acts.GREET)


def tidied(turn: list[Coded]) -> list[Coded]:
    """As corpora label turns: a bare domain, or a courtesy, counts only where nothing else does."""
    told = {
        act.domain
        for act in turn
        if act.slot != NO_SLOT or act.intent in (acts.ANOTHER, acts.CANCEL)
    }
    turn = [
        act
        for act in turn
        if not (act.intent == INFORM and act.slot == NO_SLOT and act.domain in told)
    ]
    return [act for act in turn if act.intent not in COURTESIES] or sorted(
        turn, key=lambda a: a.intent
    )[:1]


def as_an_opening(turn: list[Coded], context: Context) -> list[Coded]:
    """Simulated users announce a domain as they take it up, so a policy expects that."""
    domains = [
        act.domain
        for act in turn
        if act.domain >= 0 and act.intent not in (acts.CANCEL, acts.RESTART)
    ]
    opening = Coded(NONE, INFORM, domains[-1]) if domains else None
    if opening is None or opening in turn or opening.domain == context.focus:
        return turn
    restarts = [act for act in turn if act.intent == acts.RESTART]
    return [*restarts, opening, *(act for act in turn if act not in restarts)]
