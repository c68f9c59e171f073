"""Train a world's understanding, once: on lessons made up from it, and on its labelled turns."""

from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from parlour.arrays import Array
from parlour.corpora.cache import cached
from parlour.corpora.utterances import Labelled, read_utterances
from parlour.corpora.vocabulary import commonest
from parlour.errors import InputError
from parlour.learn.learner import set_weights, weights_of
from parlour.learn.settings import Descent
from parlour.learn.supervised import Supervised
from parlour.learn.trainer import cpu_threads
from parlour.nets.device import seeded
from parlour.runs.tensors import read_tensors, write_tensors
from parlour.sim.kernel import acts
from parlour.sim.kernel.acts import CHOICE, GENERAL, INFORM, NO_SLOT, REF
from parlour.world.codec import Codec, Coded
from parlour.world.world import World

from .clues import Clues, clues_of
from .glossary import Glossary
from .lessons import Lesson, Teacher, act
from .moves import Move
from .network import Coding
from .spotting import Context, Spotter
from .tokens import tokens_of
from .understanding import COURTESIES, CURRENT, Understanding, tidied

LESSONS, LESSONS_PER_SLOT, MAX_LESSONS = 12_000, 150, 30_000
EPOCHS, CORPUS_WEIGHT, BATCH, LEARNING_RATE = 4, 2, 64, 8e-3
# How often a word is hidden, as if it were unknown: most words, values, and signals.
FORGETTING, FORGETTING_VALUES, FORGETTING_SIGNALS = 0.2, 0.5, 0.03
MIN_REMARKS = 4  # turns of the corpus in which an act has no words to point at
MAX_LABELLED = 100_000


def understanding_of(world: World) -> Understanding:
    """It follows from the world alone, so it is kept in the cache and not in a run."""
    if world.understanding is None:
        world.understanding = _opened(world)
    return world.understanding


def _opened(world: World) -> Understanding:
    glossary = Glossary(world)

    def fill(folder: Path) -> None:
        with cpu_threads(1), seeded(0):
            taught = teach(glossary)
        facts = {"features": taught.features, "remarks": taught.remarks}
        write_tensors(folder / "weights.safetensors", weights_of(taught.network), facts)

    key = ("understanding", world.digest, [*map(len, world.tables.values())])
    file = cached(key, [*sorted(Path(__file__).parent.glob("*.*"))], fill) / "weights.safetensors"
    weights, facts = read_tensors(file)
    with seeded(0):
        understanding = Understanding(
            glossary, facts["features"], [*map(Coded._make, facts["remarks"])]
        )
    set_weights(understanding.network, weights, file)
    return understanding


def lessons_in(dialogue: list[Labelled], codec: Codec) -> Iterator[Lesson]:
    context = Context()
    for turn in dialogue:
        context = context.after(codec.encode_system(turn["after"], context.focus), context.focus)
        meant = [own for own in codec.encode_user(turn["acts"]) if own.intent in _OF_USERS]
        yield Lesson(turn["text"], context, meant)
        context = Context(
            next((own.domain for own in reversed(meant) if own.domain >= 0), context.focus)
        )


_OF_USERS = {*range(acts.RECOMMEND), *COURTESIES, acts.LOWEST, acts.HIGHEST, acts.SHOW}


class Worked(NamedTuple):
    """A lesson with its answers."""

    coding: Coding
    allowed: Array  # [readings, moves]
    right: Array  # likewise; a mention with none means nothing
    forgetting: Array  # of each token feature


def teach(glossary: Glossary) -> Understanding:
    teacher, world = Teacher(glossary), glossary.world
    count = min(MAX_LESSONS, LESSONS + LESSONS_PER_SLOT * len(glossary.terms))
    made_up, real = [*teacher.lessons(count)], [*_labelled(world, teacher.codec)][:MAX_LABELLED]
    lessons = [lesson._replace(acts=tidied(lesson.acts)) for lesson in made_up] + real
    # A word that the corpus has but twice may be a slip of the finger.
    spotter = Spotter(glossary, commonest((t for n in real for t in tokens_of(n.text)), 3))
    clues = [clues_of(spotter, lesson.text, lesson.context) for lesson in lessons]
    names = (
        name
        for own in clues
        for rows in (own.tokens, *own.readings)
        for row in rows
        for name in row
    )
    features = [
        name for name in commonest(names, 2) if name[0] != "=" or spotter.is_known(name[1:])
    ]

    understanding = Understanding(glossary, features, _remarks(glossary, Counter()))
    worked, unexplained = [], Counter[Coded]()
    for number, (lesson, own) in enumerate(zip(lessons, clues, strict=True)):
        right, explained = _right_moves(understanding, own, lesson.acts, teacher.codec)
        coding = understanding.coding(own)
        allowed = understanding.allowed(own) & ~_in_doubt(own, right, {*lesson.acts} - explained)
        worked.append(Worked(coding, allowed, right, _forgetting(own)))
        unexplained.update({*map(_as_remark, lesson.acts)} - explained if number >= count else ())
    remarks = _remarks(glossary, unexplained)
    said = np.array(
        [[r in meant for r in remarks] for meant in ({*map(_as_remark, n.acts)} for n in lessons)]
    )

    understanding = Understanding(glossary, features, remarks)
    order = np.concatenate([np.arange(count), *[np.arange(count, len(lessons))] * CORPUS_WEIGHT])

    def loss(rows: Array) -> Tensor:
        codings, allowed, right, forgetting = zip(
            *(worked[row] for row in order[rows]), strict=True
        )
        coding, hidden = Coding.together(codings), np.concatenate(forgetting)
        kept = coding.token_features * (learner.rng.random(len(hidden)) >= hidden)
        moves, whole = understanding.network(coding._replace(token_features=kept))
        of_remarks = torch.nn.functional.binary_cross_entropy_with_logits(
            whole, torch.from_numpy(said[order[rows]]).float(), reduction="sum"
        )
        return (of_remarks + _loss_of_moves(moves, coding.readings, allowed, right)) / len(rows)

    settings = Descent(EPOCHS * len(order) // BATCH, BATCH, LEARNING_RATE, l2=0.0)
    learner = Supervised.shuffling(understanding.network, loss, len(order), settings, 0)
    for _ in learner.train():
        pass
    return understanding


def _labelled(world: World, codec: Codec) -> Iterator[Lesson]:
    if file := world.spec.utterances:
        for number, dialogue in enumerate(read_utterances(world.folder / file), 1):
            try:
                yield from lessons_in(dialogue, codec)
            except InputError as error:
                raise InputError(f"{world.folder / file}, line {number}: {error}") from None


def _right_moves(
    understanding: Understanding, clues: Clues, meant: list[Coded], codec: Codec
) -> tuple[Array, set[Coded]]:
    """Each move that gives the turn's own acts and, of a slot's value, all of them."""
    allowed, wanted = understanding.allowed(clues), {*map(_roughly, meant)}
    right, slots, row = np.zeros_like(allowed), {own.slot for own in meant}, 0
    explained: dict[Coded, list[range]] = {}
    for mention in sorted(clues.mentions, key=lambda m: m.start - m.end):
        row = sum(len(m.readings) for m in clues.mentions[: clues.mentions.index(mention)])
        words, span = clues.words[mention.start : mention.end], range(mention.start, mention.end)
        for place, reading in enumerate(mention.readings, row):
            moves = np.flatnonzero(allowed[place]).tolist() if reading.slot in slots else []
            for move in moves:
                given = {*map(_roughly, understanding.acts_of(reading, Move(move), words, codec))}
                alike = {
                    own
                    for own in wanted
                    if own.slot == reading.slot and own.value in {a.value for a in given}
                }
                is_whole = given == alike or (
                    reading.source == "part" and bool(alike) and alike <= given
                )
                longer = (
                    other
                    for own in alike
                    for other in explained.get(own, ())
                    if len(other) > len(span)
                )
                if is_whole and not any(span.start in other for other in longer):
                    right[place, move] = True
                    for own in alike:
                        explained.setdefault(own, []).append(span)
    return right, {*explained}


def _in_doubt(clues: Clues, right: Array, unexplained: set[Coded]) -> Array:
    """Where a label gives a slot some other value than the words do, neither is learnt from."""
    slots = {own.slot for own in unexplained if own.value > acts.REFERENCE}
    readings = (reading for mention in clues.mentions for reading in mention.readings)
    doubts = np.array([r.slot in slots and r.source in ("value", "figure") for r in readings], bool)
    return doubts[:, None] & ~right


def _roughly(own: Coded) -> Coded:
    is_same = acts.SAME_AS <= own.value < acts.VENUE_OF
    return own._replace(value=acts.SAME) if is_same else own


def _as_remark(own: Coded) -> Coded:
    _, intent, _, slot, _ = own
    is_relative = intent in (acts.ANOTHER, acts.RESTART, acts.CANCEL) or slot == REF
    if is_relative or (slot == CHOICE and intent == INFORM):
        return act(intent, CURRENT, slot)
    return own


def _remarks(glossary: Glossary, unexplained: Counter[Coded]) -> list[Coded]:
    remarks = [act(intent, GENERAL) for intent in COURTESIES]
    remarks += [act(intent, CURRENT) for intent in (acts.ANOTHER, acts.RESTART, acts.CANCEL)]
    remarks += [act(acts.REQUEST, CURRENT, REF), act(INFORM, CURRENT, CHOICE)]
    remarks += [act(INFORM, domain, NO_SLOT) for domain in range(len(glossary.schema.domains))]
    often = (own for own, count in unexplained.items() if count >= MIN_REMARKS)
    return [
        *dict.fromkeys([*remarks, *(own for own in often if glossary.world.lexicon.has(own.value))])
    ]


def _forgetting(clues: Clues) -> Array:
    """A value's own word is often hidden, since most values are never met in training."""
    chances = []
    for features in clues.tokens:
        is_value = "is value" in features or "is part" in features or "is stranger" in features
        is_signal = any(name.startswith("signal") for name in features)
        own = FORGETTING_VALUES if is_value else FORGETTING_SIGNALS if is_signal else FORGETTING
        chances += [own * (name[0] == "=") for name in features]
    return np.array(chances, np.float32)


def _loss_of_moves(
    logits: Tensor, readings: Array, allowed: tuple[Array, ...], right: tuple[Array, ...]
) -> Tensor:
    """A softmax over each mention's moves and nothing. Any of the right ones will do."""
    odds, owners = (
        logits.clamp(-40, 40).exp(),
        torch.from_numpy(np.repeat(np.arange(len(readings)), readings)),
    )
    of_all, of_right = (
        odds.new_zeros(len(readings)).index_add(
            0, owners, (odds * torch.from_numpy(np.concatenate(m))).sum(1)
        )
        for m in (allowed, right)
    )
    return (of_all.log1p() - (of_right + (of_right == 0)).log()).sum()
