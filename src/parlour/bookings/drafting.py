"""From a person's turn to a proposal: what they seem to want booked, changed or cancelled.

Nothing here touches a ledger. A misunderstanding can at worst be read back, and refused.
"""

from parlour.dialogue.acts import RELATIONS, Act, Intent, Notice, intents_of, notice
from parlour.dialogue.state import DialogueState, Proposal, Topic
from parlour.world.identity import find_row
from parlour.world.lexicon import fold
from parlour.world.world import World

from . import selection
from .details import faults
from .ledger import Booking

_QUESTIONS = {Intent.REQUEST, Intent.VERIFY, Intent.DESCRIBE, Intent.COUNT, Intent.SHOW}
_QUESTIONS |= {Intent.VALUES, Intent.AVERAGE, Intent.TOTAL, Intent.COMPARE, Intent.CHAT}
_SEARCHES = {*RELATIONS, Intent.LOWEST, Intent.HIGHEST, Intent.ANOTHER, Intent.REFER}


class Drafter:
    """Reads one turn. `draft` gives a proposal, or a notice of why there is none, or nothing."""

    def __init__(self, world: World, state: DialogueState, standing: list[Booking]) -> None:
        self.world = world
        self.state = state
        self.standing = standing
        self.acts = state.user_acts
        self.intents = intents_of(self.acts)
        self.domain = state.domain
        self.topic = state.topics.get(state.domain, Topic())
        spec = world.spec.domains.get(state.domain)
        self.key = spec.key if spec else ""
        self.detail_slots = spec.details if spec else []
        own = [act for act in self.acts if act.domain == self.domain]
        self.about_details = [act for act in own if act.slot in self.detail_slots]
        self.about_rows = [
            act
            for act in own
            if act.slot not in self.detail_slots
            and (act.intent in _SEARCHES or act.intent == Intent.UNKNOWN)
            and (act.slot or act.intent in (Intent.ANOTHER, Intent.REFER))
        ]
        # As the tracker holds them, which has resolved "the same day".
        told = {act.slot for act in self.about_details if act.intent == Intent.INFORM}
        self.given = {
            name: slot.value
            for name, slot in self.topic.slots.items()
            if name in told and slot.turn == state.turn and slot.value
        }
        unknown = [act for act in self.about_details if act.intent == Intent.UNKNOWN]
        self.given |= {act.slot: act.words for act in unknown}

    def draft(self) -> Proposal | Act | None:
        earlier = self.state.proposal
        if Intent.DENY in self.intents and not self._is_a_correction():
            is_called_off = (
                earlier or self.about_details or self.intents & {Intent.BOOK, Intent.CANCEL}
            )
            return notice(Notice.NOTHING_DONE) if is_called_off else None
        if earlier and earlier.kind == "change" and selection.is_choosing(self.state, self.acts):
            return self._chosen_change(earlier)
        if selection.is_about_bookings(self.state, self.acts):
            return self._cancellation()
        if not self.detail_slots:
            return notice(Notice.NOT_BOOKABLE, self.domain) if Intent.BOOK in self.intents else None
        if self.intents & _QUESTIONS and not self.intents & {Intent.BOOK, Intent.CHANGE}:
            return None
        is_under_way = earlier and earlier.kind != "cancel" and earlier.domain == self.domain
        if earlier and is_under_way and not self._is_a_new_order(earlier):
            return self._amended(earlier)
        own = [booking for booking in self.standing if booking.domain == self.domain]
        if own and self._is_a_change(own):
            return self._change(own)
        is_ordering = Intent.BOOK in self.intents or (self.given and self._is_about_a_row())
        if is_ordering or self._adds_a_row(own):
            return Proposal("book", self.domain, self._row(), self._remembered() | self.given)
        return None

    def _is_a_correction(self) -> bool:
        """As in "no, make it four", against "don't book it for four"."""
        says_what_instead = self.given or any(
            act.intent != Intent.EXCLUDE for act in self.about_rows
        )
        has_something = self.state.proposal or (self.standing and Intent.CHANGE in self.intents)
        return bool(says_what_instead and has_something and Intent.CANCEL not in self.intents)

    def _is_a_new_order(self, earlier: Proposal) -> bool:
        return earlier.kind == "change" and Intent.ALSO in self.intents

    def _is_about_a_row(self) -> bool:
        return self.topic.on_offer or bool(self.about_rows)

    def _adds_a_row(self, own: list[Booking]) -> bool:
        return bool(own and Intent.ALSO in self.intents and (self.given or self._is_pointing()))

    def _is_pointing(self) -> bool:
        return any(act.intent == Intent.REFER or act.slot == self.key for act in self.about_rows)

    def _row(self) -> int | None:
        """The row that the turn names or leaves alone in the search, or else the one on offer."""
        topic = self.topic
        if not topic.rows or intents_of(self.state.notices) & {Intent.NOTICE, Intent.CLARIFY}:
            return None
        is_pointed_at = any(act.intent == Intent.REFER for act in self.about_rows)
        is_singled_out = bool(self.about_rows) and (topic.count == 1 or topic.order is not None)
        return topic.rows[0] if topic.on_offer or is_pointed_at or is_singled_out else None

    def _remembered(self) -> dict[str, str]:
        """Details from earlier turns that could still be booked."""
        slots = self.topic.slots
        known = {name: slots[name].value for name in self.detail_slots if name in slots}
        refused = {act.slot for act in self.about_details if act.value == known.get(act.slot)}
        return {
            name: value
            for name, value in known.items()
            if value
            and name not in refused
            and not faults(self.world, self.domain, {name: value}, self.state.now)
        }

    def _amended(self, earlier: Proposal) -> Proposal | None:
        """The proposal under way, with what the turn adds to it."""
        goes_on = self.intents & {Intent.BOOK, Intent.AFFIRM, Intent.CHANGE}
        if not (goes_on or self.about_details or self._is_pointing() or self._narrows(earlier)):
            return None
        row = self._row() if self.about_rows or earlier.row is None else earlier.row
        refused = [act for act in self.about_details if act.intent == Intent.EXCLUDE]
        details = {
            name: value
            for name, value in earlier.details.items()
            if not any((act.slot, act.value) == (name, value) for act in refused)
        }
        return Proposal(earlier.kind, self.domain, row, details | self.given, earlier.targets)

    def _narrows(self, earlier: Proposal) -> bool:
        """Whether the turn searches for the row that an order still lacks."""
        return earlier.row is None and bool(self.about_rows) and self.topic.count > 0

    def _is_a_change(self, own: list[Booking]) -> bool:
        if Intent.ALSO in self.intents:
            return False
        if Intent.CHANGE in self.intents:
            return bool(self.given) or self._is_pointing() or not self.about_rows
        if Intent.CANCEL in self.intents:  # "cancel that, and book the other one"
            return True
        # New details for a row that is booked amend it, but to book it for another day adds.
        same_row = [booking for booking in own if self._is_on_offer(booking)]
        slots = self.world.spec.domains[self.domain].slots
        days = [name for name in self.given if slots[name].kind == "date" or name.endswith("day")]
        is_another_day = Intent.BOOK in self.intents and not any(
            all(booking.details.get(name) == self.given[name] for name in days)
            for booking in same_row
        )
        return bool(same_row and self.given and not is_another_day)

    def _is_on_offer(self, booking: Booking) -> bool:
        return bool(self.topic.rows) and self._row_of(booking) == self._row() is not None

    def _row_of(self, booking: Booking) -> int | None:
        """Its price or stock may have moved since it was booked."""
        slots = self.world.spec.domains[booking.domain].slots
        figures = [name for name, slot in slots.items() if slot.kind == "number"]
        return find_row(self.world, booking.domain, booking.row, figures)

    def _change(self, own: list[Booking]) -> Proposal | Act:
        names = [act for act in self.about_rows if act.slot == self.key]
        named = [b for b in own if any(selection.fits(act, b) for act in names)]
        mentioned = selection.by_mention(self.state, own)
        candidates = mentioned if mentioned is not None else self._likeliest(named or own)
        if not candidates:
            return notice(Notice.NO_SUCH_BOOKING)
        booked_names = {fold(booking.name) for booking in named}
        new_names = [
            a for a in names if a.intent != Intent.EXCLUDE and fold(a.value) not in booked_names
        ]
        is_new_row = bool(new_names) or (self._is_pointing() and not names and mentioned is None)
        if not (is_new_row or self.given):
            return notice(Notice.WHAT_CHANGE, self.domain)
        row = self._new_row(new_names) if is_new_row else None
        if is_new_row and row is None:
            return notice(Notice.WHICH_ROW, self.domain)
        change = Proposal("change", self.domain, row, self.given)
        return self._aimed_at(change, candidates[0]) if len(candidates) == 1 else change

    def _likeliest(self, candidates: list[Booking]) -> list[Booking]:
        """Of several, those that the turn would change and describes; or the one just made."""
        changed = [b for b in candidates if b.details | self.given != b.details] or candidates
        described = [b for b in changed if any(selection.fits(a, b) for a in self.about_details)]
        just_made = {act.value for act in self.state.system_acts if act.intent == Intent.BOOK}
        latest = [booking for booking in changed if booking.reference in just_made]
        return described or latest or changed

    def _new_row(self, names: list[Act]) -> int | None:
        """In "swap the Chai for the Tofu" both names match, and the new one is meant."""
        wanted = {fold(act.value) for act in names}
        rows = self.topic.rows
        named = (
            [row for row in rows if fold(self.world.row(self.domain, row)[self.key]) in wanted]
            if names
            else []
        )
        return named[0] if len(named) == 1 else self._row()

    def _aimed_at(self, change: Proposal, booking: Booking) -> Proposal | Act:
        row = self._row_of(booking) if change.row is None else change.row
        if row is None:
            return notice(Notice.ROW_GONE, booking.domain, words=booking.name)
        return Proposal(
            "change", booking.domain, row, booking.details | change.details, [booking.reference]
        )

    def _chosen_change(self, earlier: Proposal) -> Proposal | Act:
        own = [booking for booking in self.standing if booking.domain == earlier.domain]
        chosen = selection.by_mention(self.state, own) or selection.described(self.acts, own)
        if Intent.CANCEL in self.intents:
            return self._cancellation()
        if not chosen:
            return notice(Notice.NO_SUCH_BOOKING)
        return self._aimed_at(earlier, chosen[0]) if len(chosen) == 1 else earlier

    def _cancellation(self) -> Proposal | Act:
        earlier = self.state.proposal
        mentioned = selection.by_mention(self.state, self.standing)
        is_described = mentioned is not None or any(act.slot for act in self.acts)
        if earlier and earlier.kind == "book" and not is_described:
            return notice(Notice.NOTHING_DONE)  # "cancel that" is about the order under way
        if not self.standing:
            return notice(Notice.NOTHING_BOOKED)
        chosen = selection.described(self.acts, self.standing) if mentioned is None else mentioned
        if not chosen:
            return notice(Notice.NO_SUCH_BOOKING)
        names = {fold(act.value) for act in self.acts if act.intent == Intent.INFORM}
        is_each_named = len({fold(booking.name) for booking in chosen} & names) == len(chosen)
        is_clear = len(chosen) == 1 or mentioned is not None or is_each_named
        targets = [booking.reference for booking in chosen] if is_clear else []
        return Proposal("cancel", chosen[0].domain, targets=targets)
