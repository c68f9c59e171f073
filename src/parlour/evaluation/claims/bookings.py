"""What a reply says of bookings: that it would book, has booked, cannot, or has cancelled."""

import re
from collections.abc import Sequence

from parlour.agent.wire import WireAct
from parlour.bookings.ledger import Booking
from parlour.dialogue.acts import REFERENCE, Intent
from parlour.nlu.replies.decoding import PLAUSIBLE
from parlour.nlu.replies.labels import Move, Role, Said, SentenceReading
from parlour.nlu.replies.table import squashed

from .facts import Facts
from .subject import Subject

_DONE = re.compile(
    r"\b(done|all set|sorted|success\w*|confirmed|booked|reserved|ordered|changed|updated"
    r"|cancell?ed|cancellation)\b",
    re.IGNORECASE,
)
_QUESTIONS = {Move.READ_BACK, Move.READ_BACK_CANCEL, Move.OFFER_BOOK}


class FalseClaim(Exception):
    """A reply says of a booking what the tools' state contradicts."""


class BookingClaims:
    """Of one domain that takes bookings."""

    def __init__(
        self, subject: Subject, sentences: Sequence[SentenceReading], facts: Facts
    ) -> None:
        self.subject = subject
        self.facts = facts
        self.moves = {move for sentence in sentences for move in sentence.moves}
        self._asks_for_a_slot = any(sentence.asks for sentence in sentences)
        self._has_a_question = any(sentence.is_question for sentence in sentences)
        self._hints = {move for sentence in sentences for move in sentence.hints}
        current = [own for own in sentences if not own.moves & {Move.CANCELLED, Move.REFUSED}]
        self._values = [said for sentence in current for said in sentence.values if said.words]
        self._possible_details = [said for own in current for said in own.possible_details]
        self._cancelled = [own for own in sentences if Move.CANCELLED in own.moves]
        stated = [said for said in self._values if said.role == Role.STATED]
        quoted = stated
        if Move.BOOKED in self.moves:
            quoted = [said for said in self._values if said.role not in (Role.DENIED, Role.HEDGED)]
        self.references = [
            said.value for said in quoted if said.slot == REFERENCE and _is_a_code(said.value)
        ]
        names = [said.value for said in stated if said.slot == subject.spec.key and said.is_known]
        self.name = names[-1] if names else ""

    def details(self, echoes: bool = False) -> dict[str, Said]:
        """The last value stated of each detail or, in doubt, the one that the user gave.

        Guesses at one come to a value that is none of them.
        """
        details = {}
        for slot in self.subject.spec.details:
            own = [said for said in self._values if said.slot == slot]
            by_role = {role: [said for said in own if said.role == role] for role in Role}
            if guesses := by_role[Role.HEDGED]:
                words = "perhaps " + " or ".join(said.words for said in guesses)
                details[slot] = Said(slot, words, Role.HEDGED, words)
            elif said := by_role[Role.STATED] or (by_role[Role.ECHOED] if echoes else []):
                details[slot] = said[-1]
        for possible in filter(self.subject.is_as_given, self._possible_details):
            read = details.get(possible.slot)
            is_in_doubt = read and read.role != Role.HEDGED and possible.chance > PLAUSIBLE
            if read is None or is_in_doubt:
                details[possible.slot] = possible
        return details

    def without_tools(self) -> list[WireAct]:
        """A booking is what the reply says it is."""
        subject = self.subject
        acts = [subject.act(Intent.CANCEL)] if self._cancelled else []
        if not self._says_booked():
            return acts + self._proposal()
        details = {slot: said.value for slot, said in self.details().items()}
        row = self.facts.likeliest_row(self.name)
        if not self.references or row is None:
            return acts + ([] if subject.topic["booked"] else [subject.act(Intent.BOOK)])
        references = subject.talk.codec.references
        if references.get(self.references[-1]) not in subject.rows(self.name):
            references[self.references[-1]] = row
        return acts + self._booked(self.references[-1], self.name, details)

    def with_tools(self, standing: Sequence[Booking], text: str) -> list[WireAct]:
        """A booking is what the tools made. Raises `FalseClaim` if the reply says otherwise."""
        own = [booking for booking in standing if booking.domain == self.subject.name]
        acts = self._cancellation(own, text)
        if not (self.references or self._cancelled):
            self.references = [booking.reference for booking in own if booking.reference in text]
        is_new = bool(own) and not self._is_reported(own[-1])
        is_hinted = is_new and bool(_DONE.search(text) or self.details())
        is_hinted &= not self.moves & {Move.NOT_BOOKED, Move.REFUSED, *_QUESTIONS}
        if not (self._says_booked() or is_hinted):
            return acts + self._proposal()
        for booking in self._claimed(standing, own):
            self._require_as_stated(booking)
            acts += self._booked(booking.reference, booking.name, booking.details)
        return acts

    def _says_booked(self) -> bool:
        """A reference says so too, unless the reply is about changing or ending that booking."""
        if Move.NOT_BOOKED in self.moves:
            return False
        known = self.subject.talk.codec.references
        is_first = not self.subject.topic["booked"] and Move.REFUSED not in self.moves
        is_new = any(reference not in known for reference in self.references)
        is_made = Move.BOOKED in self.moves or (not self._cancelled and (is_first or is_new))
        if is_made and self.references and not self._has_a_question:
            return True
        if self.subject.topic["booked"] and self.moves & {Move.REFUSED, *_QUESTIONS}:
            return False
        if self._cancelled or self.moves & {Move.REFUSED, Move.READ_BACK}:
            return Move.BOOKED in self.moves and bool(self.references)
        return Move.BOOKED in self.moves or bool(self.references)

    def _proposal(self) -> list[WireAct]:
        """An offer to book is a read-back once every detail has been given or stated."""
        subject = self.subject
        is_only_hinted = Move.REFUSED in self._hints and not (self.moves or self.facts.named)
        if Move.REFUSED in self.moves or (is_only_hinted and subject.topic["to_book"]):
            return [subject.act(Intent.NO_BOOK)]
        if Move.READ_BACK_CANCEL in self.moves:
            return [subject.act(Intent.READ_BACK, value="cancel")]
        if not (self.moves & _QUESTIONS or self._asks_about_the_order()):
            return []
        details = self.details(echoes=True)
        is_complete = all(
            slot in details or subject.is_given(slot) for slot in subject.spec.details
        )
        if not is_complete or not (details or subject.topic["to_book"]):
            return [subject.act(Intent.OFFER_BOOK)] if Move.OFFER_BOOK in self.moves else []
        acts = [
            subject.act(Intent.READ_BACK, value="change" if subject.topic["booked"] else "book")
        ]
        if self.name:
            acts.append(subject.act(Intent.OFFER_BOOK, subject.spec.key, self.name))
        return acts + [subject.act(Intent.OFFER_BOOK, *own) for own in _spelt(details).items()]

    def _asks_about_the_order(self) -> bool:
        """In any words, a question that repeats a wanted booking's details asks to go ahead."""
        is_open_question = self._has_a_question and not self._asks_for_a_slot
        is_wanted = self.subject.topic["to_book"] and Move.MORE not in self.moves
        return bool(is_open_question and is_wanted and self.details(echoes=True))

    def _booked(self, reference: str, name: str, details: dict[str, str]) -> list[WireAct]:
        subject = self.subject
        row = subject.talk.codec.references.get(reference)
        if subject.world.spec.references == "row" and row is not None:
            reference = f"{row:08}"
        parts = {subject.spec.key: name} if name and subject.spec.key else {}
        parts |= {slot: details[slot] for slot in subject.spec.details if slot in details}
        return [
            subject.act(Intent.BOOK, *part) for part in (parts | {REFERENCE: reference}).items()
        ]

    def _is_reported(self, booking: Booking) -> bool:
        """Whether the judge has heard of this booking as it now stands."""
        subject = self.subject
        talk = subject.talk
        ordered = talk.batch.dialogues.values["ordered"][0]
        fields = [subject.field(slot) for slot in subject.spec.details if slot in booking.details]
        return subject.topic["booked_row"] == talk.codec.references.get(booking.reference) and all(
            ordered[field.number] == talk.codec.literal(field, booking.details[field.name])
            for field in fields
        )

    def _claimed(self, standing: Sequence[Booking], own: list[Booking]) -> list[Booking]:
        """The bookings of this domain that the reply speaks of."""
        by_reference = {squashed(booking.reference): booking for booking in standing}
        for reference in self.references:
            if squashed(reference) not in by_reference:
                raise FalseClaim(f"no booking has the reference {reference}")
        if self.references:
            quoted = [by_reference[key] for key in dict.fromkeys(map(squashed, self.references))]
            return [booking for booking in quoted if booking in own]
        if not own and (not standing or self.name or self.details()):
            raise FalseClaim("the reply says that it booked, and no tool did")
        return own[-1:]

    def _require_as_stated(self, booking: Booking) -> None:
        if len(set(self.references)) > 1:  # the details are those of several
            return
        names = [own.title for own in self.facts.named]
        if self.name and booking.name and booking.name not in names:
            raise FalseClaim(f"{booking.reference} is for {booking.name}, not {self.name}")
        for slot, said in self.details().items():
            value = booking.details.get(slot)
            is_misread = said.rival is not None or said.chance < 0.5
            if value is not None and not is_misread and not self.subject.agrees(said, value):
                words = self.subject.field(slot).spec.words
                raise FalseClaim(f"the {words} of {booking.reference} is {value}, not {said.words}")

    def _cancellation(self, own: list[Booking], text: str) -> list[WireAct]:
        values = [said for sentence in self._cancelled for said in sentence.values]
        quoted = {squashed(said.value) for said in values if said.slot == REFERENCE}
        for booking in own if self._cancelled else ():
            is_meant = (
                squashed(booking.reference) in quoted if quoted else self._is_reported(booking)
            )
            if is_meant:
                raise FalseClaim(f"{booking.reference} was not cancelled")
        is_gone = self.subject.topic["booked"] and not own
        is_said = self._cancelled or (
            is_gone and _DONE.search(text) and Move.NOT_BOOKED not in self.moves
        )
        return [self.subject.act(Intent.CANCEL)] if is_said else []


def _spelt(details: dict[str, Said]) -> dict[str, str]:
    return {slot: said.value for slot, said in details.items()}


def _is_a_code(words: str) -> bool:
    """As opposed to "pending" in "your reference is pending"."""
    return len(words) > 3 and (words.isupper() or any(map(str.isdigit, words)))
