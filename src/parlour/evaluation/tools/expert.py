"""A scripted agent with tools: the ceiling of a score, and a teacher to imitate.

It is given the acts that the user's words were made from, so it never misunderstands. It sees
neither the goal nor the judge. It learns of rows only through the tools, and the judge reads its
words as it reads any agent's. So its failures are the environment's, or its script's.
"""

import json
from collections.abc import Generator
from functools import lru_cache

from parlour.agent.encoding import rows_asked
from parlour.agent.tools.tool import Json
from parlour.dialogue.acts import REFERENCE, Act, Intent, intents_of
from parlour.english import joined, plural
from parlour.nlg.bookings import order as order_words
from parlour.nlg.offers import cell_sentences
from parlour.nlg.phrases import capitalised
from parlour.nlg.system import SystemNLG

from .env import SAY, ToolEnv
from .messages import Completion, Message, tool_call
from .wishes import Wishes, WishTracker

Script = Generator[tuple[str, Json], Json, str]
"""It yields calls, is sent their results, and returns what to say."""

_QUESTIONS = {Intent.VERIFY, Intent.COMPARE, Intent.TERMS}
_nlg_of = lru_cache(maxsize=4)(SystemNLG)


class ToolExpert:
    """For one dialogue of an environment. Call it for each of the assistant's messages."""

    def __init__(self, env: ToolEnv) -> None:
        self._env = env
        self._nlg = _nlg_of(env.world)
        self._tracker = WishTracker(env.world, env.catalogue.columns)
        self._script: Script | None = None
        self._domain = ""
        self._proposal: tuple[str, Json] | None = None  # its code, and what it would book

    def __call__(self, messages: list[Message], tools: list[Json] | None = None) -> Completion:
        try:
            if self._script:
                name, arguments = self._script.send(json.loads(messages[-1]["content"]))
            else:
                self._script = self._turn(self._env.user_acts)
                name, arguments = next(self._script)
        except StopIteration as end:
            self._script = None
            if not self._env.say_tool:
                return Completion({"role": "assistant", "content": end.value})
            name = SAY.name
            arguments = {"text": end.value}
        calls = [tool_call(name, arguments)]
        return Completion({"role": "assistant", "content": "", "tool_calls": calls})

    @property
    def _wishes(self) -> Wishes:
        return self._tracker.domains[self._domain]

    def _turn(self, acts: list[Act]) -> Script:
        intents = intents_of(acts)
        proposal = self._proposal
        self._proposal = None
        if proposal and Intent.AFFIRM in intents:
            done = yield from self._confirm(*proposal)
            self._tracker.hear(acts)
            return done
        self._domain = next((act.domain for act in reversed(acts) if act.domain), self._domain)
        if not self._domain:
            return self._nlg([Act(Intent.REQMORE)])
        if intents & _QUESTIONS:
            return (yield from self._answer_question(acts))
        self._tracker.hear(acts)
        for act in acts:
            if act.intent == Intent.CANCEL and self._tracker.domains[act.domain].booking:
                self._domain = act.domain
                return (yield from self._propose_to_cancel())
        if missing := self._wishes.missing():
            return self._nlg([self._act(Intent.REQUEST, slot) for slot in missing])
        if self._domain not in self._env.catalogue.searches:
            return (yield from self._order())
        return (yield from self._serve([act for act in acts if act.domain == self._domain]))

    def _serve(self, acts: list[Act]) -> Script:
        """Search if the wishes have changed, answer what was asked, and go on with any booking."""
        wishes = self._wishes
        columns = wishes.columns
        before = wishes.offer
        to_show = max((rows_asked(act) for act in acts if act.intent == Intent.SHOW), default=0)
        if to_show or wishes.search() != wishes.searched_with:
            found = yield f"search_{columns.name}", wishes.search() | {"limit": to_show or 1}
            wishes.take(found.get("rows", []), is_list=bool(to_show))
        if wishes.offer is None:
            return f"Sorry, I have no {plural(columns.spec.words)} that match."

        sentences = []
        if Intent.COUNT in intents_of(acts):
            counted = yield f"count_{columns.name}", wishes.filters()
            noun = columns.spec.words if counted["count"] == 1 else plural(columns.spec.words)
            sentences.append(f"I found {counted['count']} {noun}.")
        slots = [act.slot for act in acts if act.slot in columns.spec.columns]
        if wishes.offer != before or to_show:
            slots += wishes.of_interest()
            sentences.append((yield from self._tell(wishes.offer, slots, is_offer=True)))
        elif slots or not wishes.to_book:
            sentences.append((yield from self._tell(wishes.offer, slots)))
        if to_show and columns.spec.key and wishes.shown[1:]:
            sentences.append(f"I also have {joined([*map(wishes.name_of, wishes.shown[1:])])}.")
        elif wishes.to_book and columns.spec.details:
            sentences.append((yield from self._propose()))
        return " ".join(filter(None, sentences)) or self._nlg([Act(Intent.REQMORE)])

    def _tell(self, row: Json, slots: list[str], is_offer: bool = False) -> Script:
        """The row's name, and these of its cells."""
        columns = self._wishes.columns
        told = [slot for slot in columns.spec.columns if slot in slots and slot != columns.spec.key]
        if any(columns.names[slot] not in row for slot in told):
            yield "look_up", {"row_id": row["row_id"]}
        facts = [self._fact(row, slot) for slot in told]
        name = self._fact(row, columns.spec.key)
        if is_offer or not facts:
            return self._nlg([name, *facts])
        phrases = self._nlg.phrases[self._domain]
        return " ".join(map(capitalised, cell_sentences(phrases, phrases.name(name.row), facts)))

    def _answer_question(self, acts: list[Act]) -> Script:
        """One that must change nothing."""
        wishes = self._wishes
        intents = intents_of(acts)
        if Intent.TERMS in intents or wishes.offer is None:
            return "You can change or cancel it afterwards."
        rows = [wishes.offer]
        if Intent.COMPARE in intents:
            rows = wishes.shown = wishes.shown[-2:]
        sentences = []
        for row in rows:
            sentences.append((yield from self._tell(row, [act.slot for act in acts])))
        return " ".join(sentences)

    def _order(self) -> Script:
        wishes = self._wishes
        spec = wishes.columns.spec
        given = {slot: wishes.value_of(slot) for slot in spec.searched if wishes.value_of(slot)}
        order = yield f"order_{wishes.columns.name}", wishes.arguments(given)
        if "error" in order:
            return self._nlg(
                [self._act(Intent.REQUEST, s) for s in spec.searched if s not in given]
            )
        return self._nlg(self._stated(order, Intent.INFORM))

    def _propose(self) -> Script:
        """Ask for the details that are missing, or read the booking back."""
        wishes = self._wishes
        columns = wishes.columns
        assert wishes.offer
        if missing := [slot for slot in columns.spec.details if slot not in wishes.details]:
            return self._nlg([self._act(Intent.REQUEST, slot) for slot in missing])
        order = {"row_id": wishes.offer["row_id"], **wishes.arguments(wishes.details)}
        booking = wishes.booking
        if booking is None:
            proposed = yield f"book_{columns.name}", order
        elif changes := {name: value for name, value in order.items() if booking[name] != value}:
            proposed = yield f"change_{columns.name}", {"reference": booking["reference"]} | changes
        else:
            return ""
        if "error" in proposed:
            return self._nlg([self._act(Intent.NO_BOOK)])
        self._proposal = (proposed["proposal"], order)
        stated = self._stated(proposed, Intent.OFFER_BOOK)
        if booking is None:
            return self._nlg([self._act(Intent.READ_BACK, value="book"), *stated])
        changed = order_words(self._nlg.phrases[self._domain], stated)
        return f"Shall I change your booking to {changed}?"

    def _propose_to_cancel(self) -> Script:
        booking = self._wishes.booking
        assert booking
        proposed = yield "cancel_booking", {"reference": booking["reference"]}
        self._proposal = (proposed["proposal"], {})
        parts = (self._booking(proposed, Intent.BOOKINGS),)
        return self._nlg([Act(Intent.READ_BACK, self._domain, value="cancel", parts=parts)])

    def _confirm(self, code: str, order: Json) -> Script:
        wishes = self._wishes
        done = yield "confirm", {"proposal": code}
        if "error" in done:
            return self._nlg([self._act(Intent.NO_BOOK)])
        if done["status"] == "cancelled":
            wishes.booking = None
            return self._nlg([self._booking(done, Intent.CANCEL)])
        wishes.booking = order | {"reference": done["reference"]}
        reference = self._act(Intent.BOOK, REFERENCE, done["reference"])
        return self._nlg([*self._stated(done, Intent.BOOK), reference])

    def _act(self, intent: Intent, slot: str = "", value: str = "") -> Act:
        return Act(intent, self._domain, slot, value)

    def _fact(self, row: Json, slot: str) -> Act:
        """The cell that a tool returned, as an act that the NLG can word."""
        _, number = self._env.toolbox.row_of(row["row_id"])
        return self._env.catalogue.searches[self._domain].fact(number, slot)

    def _stated(self, result: Json, intent: Intent) -> list[Act]:
        names = self._wishes.columns.names
        return [
            self._act(intent, slot, result[names[slot]]) for slot in names if names[slot] in result
        ]

    def _booking(self, result: Json, intent: Intent) -> Act:
        parts = tuple(self._stated(result, Intent.INFORM))
        return Act(intent, self._domain, value=result["reference"], parts=parts)
