"""What an agent's words amount to, where it gives no acts. docs/reader.md explains how."""

import re
from collections.abc import Iterable, Sequence
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from parlour.agent.wire import WireAct
from parlour.bookings.ledger import Booking
from parlour.dialogue.acts import CHOICE, Intent
from parlour.evaluation.speech import SIMULATED_NOW
from parlour.nlu.replies.labels import Move, Role, Said, SentenceReading
from parlour.nlu.replies.reader import ReplyReader, open_network
from parlour.nlu.schema import schema_of
from parlour.sim.batch import MAX_ACTS
from parlour.world.codec import coded_acts
from parlour.world.conversation import Conversation
from parlour.world.world import World

from .bookings import BookingClaims, FalseClaim
from .facts import Facts
from .subject import Subject, awaited

FALSE_BOOKING = "false claim of a booking"

Bookings = Sequence[Booking] | None
"""Those that an agent's tools have made and that still stand; None if it has no tools."""


class Reading(NamedTuple):
    """A reply's acts, in the order of its words."""

    acts: list[WireAct]
    fault: str = ""
    """How the reply contradicts the bookings, if it does."""


class SystemNLU:
    """Reads replies about one world. Threads may share one.

    `run` is a run of `parlour train reader`; with none, the shipped weights are used.
    """

    def __init__(self, world: World, run: Path | None = None) -> None:
        self.world = world
        self._run = run

    @cached_property
    def _reader(self) -> ReplyReader:
        domains = schema_of(self.world, contacts=True)
        return ReplyReader(domains, open_network(self._run), SIMULATED_NOW)

    def __call__(self, text: str, talk: Conversation) -> list[WireAct]:
        """The acts of an agent that has no tools."""
        return self.read(text, talk).acts

    def read(self, text: str, talk: Conversation, bookings: Bookings = None) -> Reading:
        """`talk` must have tracked the turn that the reply answers."""
        by_domain: dict[str, list[SentenceReading]] = {}
        for sentence in self._reader(text, self._focus(talk), self._asked(talk)):
            by_domain.setdefault(sentence.domain, []).append(sentence)
        acts = []
        try:
            for name, sentences in by_domain.items():
                acts += _acts_about(Subject(talk, name), sentences, bookings, text)
        except FalseClaim as claim:
            return Reading([], str(claim))
        return Reading(acts[:MAX_ACTS])

    def batch(self, replies: Iterable[tuple[str, Conversation, Bookings]]) -> list[Reading]:
        """The reading of each of several replies, exactly as if each came alone."""
        return [self.read(*reply) for reply in replies]

    def _focus(self, talk: Conversation) -> str:
        """A wish to cancel changes the subject, although the tracker's focus stays."""
        heard = [act.domain for act in coded_acts(talk.batch.dialogues.heard[0]) if act.domain >= 0]
        is_elsewhere = heard and talk.focus not in heard
        return self.world.schema.domain_names[heard[-1] if is_elsewhere else max(talk.focus, 0)]

    def _asked(self, talk: Conversation) -> dict[str, list[str]]:
        schema = self.world.schema
        is_open = awaited(talk).tolist()
        return {
            domain: [name for name, number in slots.items() if is_open[number]]
            for domain, slots in zip(schema.domain_names, schema.slots, strict=True)
        }


def _acts_about(
    subject: Subject, sentences: list[SentenceReading], bookings: Bookings, text: str
) -> list[WireAct]:
    spec = subject.spec
    asks = dict.fromkeys(slot for sentence in sentences for slot in sentence.asks)
    questions = [subject.act(Intent.REQUEST, slot, "?") for slot in asks]
    values = [said for sentence in sentences for said in sentence.values]
    if subject.table is None:
        return _supplied(subject, values) + questions

    facts = Facts(subject, sentences)
    stated = facts.acts()
    counts = {said.value for said in values if said.slot == CHOICE and said.role == Role.STATED}
    if _finds_nothing(subject, sentences, stated) or ("0" in counts and not stated):
        return [subject.act(Intent.NO_OFFER), *facts.lies()]

    of_bookings = []
    if spec.details or spec.book:
        claims = BookingClaims(subject, sentences, facts)
        has_tools = bookings is not None
        of_bookings = (
            claims.with_tools(bookings or (), text) if has_tools else claims.without_tools()
        )
    intents = {act[0] for act in of_bookings}
    if intents & {Intent.READ_BACK, Intent.BOOK}:  # then facts say what is booked, and none counts
        intent = Intent.BOOK if Intent.BOOK in intents else Intent.OFFER_BOOK
        parts = [[intent.value, *act[1:]] if act[0] == Intent.INFORM else act for act in stated]
        return parts + [act for act in of_bookings if act not in parts]
    # Several counts are of parts of the matches, which the judge cannot check.
    count = [subject.act(Intent.INFORM, CHOICE, *counts)] if len(counts) == 1 else []
    return count + stated + of_bookings + questions


def _finds_nothing(
    subject: Subject, sentences: list[SentenceReading], stated: list[WireAct]
) -> bool:
    """Where rows do match, "I have no cheaper one" beside an offer or an answer is no refusal."""
    if not subject.topic["count"]:
        return any(Move.NO_MATCH in sentence.hints for sentence in sentences)
    return not stated and any(Move.NO_MATCH in sentence.moves for sentence in sentences)


def _supplied(subject: Subject, values: list[Said]) -> list[WireAct]:
    """What a service's reply says of the order, and of what will come, such as the car."""

    def likelier(said: Said) -> Said:
        rival = said.rival
        return rival if rival and rival.slot in slots and subject.is_as_given(rival) else said

    slots = subject.spec.slots
    claims = [likelier(said) for said in values if said.words and said.role == Role.STATED]
    acts = []
    for slot, spec in slots.items():
        stated = [said.value for said in claims if said.slot == slot]
        if spec.digits:
            stated = [re.sub(r"[\s()#-]", "", value) for value in stated]
        if distinct := list(dict.fromkeys(stated)):
            acts.append(subject.act(Intent.INFORM, slot, " or ".join(distinct)))
    return acts
