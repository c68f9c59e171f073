"""A dialogue with a person, in acts or in words."""

import secrets
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from parlour.bookings.desk import Desk, Order, Refused
from parlour.nlg.replies import Replier
from parlour.nlu.spotting import Context
from parlour.nlu.understanding import as_an_opening
from parlour.sim.batch import Stage
from parlour.sim.kernel import acts
from parlour.sim.kernel.acts import NO_SLOT, NONE, REF, UNKNOWN
from parlour.sim.kernel.layout import SHORTLIST
from parlour.world.codec import Act, Coded, coded_acts, write_acts
from parlour.world.conversation import Conversation, Turn

if TYPE_CHECKING:
    from .agent import Agent

# A turn with nothing for the policy in it is answered by custom.
_COURTESIES = {acts.BYE: "bye", acts.THANK: "welcome", acts.GREET: "greet"}


@dataclass(frozen=True)
class Reply:
    text: str
    acts: list[Act]
    understood: list[Act]
    tracked: list[Act]  # the same, after any constraints that it replaces were dropped


class LiveDialogue:
    def __init__(self, agent: "Agent", desk: Desk, careful: bool) -> None:
        self._agent, self.desk, self._careful = agent, desk, careful
        # The seed only makes this dialogue's references and supplied values its own.
        self._talk = Conversation(agent.world, agent.policy.state_size, secrets.randbits(63))
        self._dialogues, self._context = self._talk.batch.dialogues, Context()
        self.done = False

    def act(self, turn: Turn) -> list[Act]:
        """The agent's reply to the user's acts. Acts that the world does not know are ignored."""
        return self.respond(turn).acts

    def say(self, text: str) -> str:
        """The agent's words in reply to the user's."""
        return self.respond(text).text

    def respond(self, turn: str | Turn) -> Reply:
        codec = self._talk.codec
        if isinstance(turn, str):
            (understood,) = self._agent.understanding([(turn, self._context)], codec)
            tracked = self._hear_loosely(as_an_opening(understood, self._context))
        else:
            self._talk.hear_coded(tracked := (understood := codec.encode_user(turn)))
        intents, replier = [act.intent for act in tracked], Replier(self._talk)
        self.done = acts.BYE in intents
        remarks = [
            self._cancel(act.domain)
            for act in tracked
            if act.intent == acts.CANCEL and act.domain >= 0
        ]
        others = [
            act
            for act in tracked
            if act.domain >= 0 and act.intent not in (acts.CANCEL, acts.RESTART)
        ]
        if acts.RESTART in intents and self._careful:
            remarks.append("Let's start over." + f" {replier.help()}" * (not others))
        if self._focus >= 0 and (
            others if self._careful else any(act.domain >= 0 for act in tracked)
        ):
            reply, text = self._play()
        else:
            custom = (reply for intent, reply in _COURTESIES.items() if intent in intents)
            self._talk.reply(reply := [[next(custom, "reqmore"), "general", "none", "none"]])
            text = "" if remarks else replier.reply()
            text = text if tracked else f"Sorry, I didn't understand that. {replier.help()}"
        self._look_back(is_repeated=not tracked)
        text = " ".join(filter(None, [*remarks, text]))
        return Reply(text, reply, codec.spell(understood), codec.spell(tracked))

    def relive(self, tracked: Turn, reply: Turn) -> None:
        """Take an earlier turn again, as it went then. Nothing is booked or cancelled."""
        self._talk.hear(tracked)
        self._talk.reply(reply)
        self._look_back(is_repeated=not tracked)

    def matches(self) -> dict[str, Any]:
        """The first few rows that meet the constraints so far, the one on offer first."""
        world, domain = self._agent.world, self._focus
        if domain not in world.tables:
            return {"count": 0, "rows": []}
        topic, name = self._dialogues.topics[0, domain], world.schema.domain_names[domain]
        rows = [
            world.row(name, row) for row in topic["shortlist"][: min(SHORTLIST, topic["count"])]
        ]
        return {
            "domain": name,
            "key": world.spec.domains[name].key,
            "count": int(topic["count"]),
            "rows": rows,
        }

    @property
    def _focus(self) -> int:
        return int(self._dialogues.now["focus"][0])

    def _look_back(self, is_repeated: bool) -> None:
        """A question stands after a turn that was not understood."""
        if not is_repeated:
            reply = coded_acts(self._dialogues.reply[0])
            self._context = self._context.after(reply, self._focus)

    def _hear_loosely(self, turn: list[Coded]) -> list[Coded]:
        """People move between a search and a named row without saying that the last is over."""
        before, schema = [array.copy() for array in self._dialogues[:-2]], self._agent.world.schema
        self._talk.hear_coded(turn)
        domain, topic = self._focus, self._dialogues.topics[0, self._focus]
        if domain < 0 or not schema.domains[domain].key:
            return turn
        key, intents = (
            schema.slots[domain][schema.domains[domain].key],
            {act.intent for act in turn},
        )
        name = int(self._dialogues.values["heard"][0, key])
        wants_several = bool(intents & {acts.SHOW, acts.LOWEST, acts.HIGHEST})
        if name <= UNKNOWN or topic["count"] > wants_several:
            return turn
        if any(act.intent == acts.INFORM and act.slot == key for act in turn):
            turn = [Coded(NONE, acts.RESTART, domain), *turn]
        else:
            shunned = Coded(name, acts.EXCLUDE, domain, key)
            turn = [shunned if act.intent == acts.ANOTHER else act for act in turn]
            turn = [Coded(NONE, acts.CLEAR, domain, key), *turn]
        for array, saved in zip(self._dialogues, before, strict=False):
            array[...] = saved
        self._talk.hear_coded(turn)
        return turn

    def _play(self) -> tuple[list[Act], str]:
        talk, batch, domain = self._talk, self._talk.batch, self._focus
        # People say things that no simulated user did; whatever the reply, it stays on topic.
        batch.io.masks[0] &= self._agent.on_topic[domain]
        if self._careful:
            fitting = batch.io.masks[0] & self._agent.fitting(self._dialogues, domain)
            batch.io.masks[0] = fitting if fitting.any() else batch.io.masks[0] & self._agent.idles
        batch.choose(self._agent.policy.act(batch))
        batch.run(Stage.FILL)
        reply, reference, reason = coded_acts(self._dialogues.reply[0]), "", ""
        if booked := [
            act
            for act in reply
            if act.intent in (acts.BOOK, acts.OFFER_BOOKED) and act.slot == REF and act.value
        ]:
            try:
                reference = self.desk.book(
                    self._order(booked[0].domain), talk.codec.text(REF, booked[0].value)
                )
            except Refused as refusal:
                kept = [act for act in reply if act.intent not in (acts.BOOK, acts.OFFER_BOOKED)]
                atom = int(talk.world.compiled.atom_of[acts.NO_BOOK, domain, NO_SLOT])
                write_acts(
                    self._dialogues.reply[0], [*kept, Coded(NONE, acts.NO_BOOK, domain, atom=atom)]
                )
                reason = str(refusal)
        batch.run(Stage.DELIVER)
        spelt = talk.codec.decode(self._dialogues.reply[0])
        if reference and talk.world.spec.references == "opaque":
            spelt = [[*act[:3], reference] if act[2] == "Ref" else act for act in spelt]
        return spelt, f"{reason} {Replier(talk).reply(reference)}".strip()

    def _order(self, domain: int) -> Order:
        world, details = self._agent.world, {}
        name, about = world.schema.domain_names[domain], world.schema.domains[domain]
        for detail in about.details:
            slot, spec = world.schema.slots[domain][detail], about.slots[detail]
            value = int(self._dialogues.values["heard"][0, slot])
            details[detail] = self._talk.codec.text(slot, value)
            listed = [world.lexicon.encode(spec, text) for text in spec.values]
            if self._careful and not _is_like(value, listed):
                raise Refused(f"The {spec.words} cannot be {details[detail]}.")
        row = world.row(name, self._dialogues.topics["shortlist"][0, domain, 0])
        return Order(name, row.get(about.key, ""), row, details)

    def _cancel(self, domain: int) -> str:
        reference = self.desk.cancel(self._agent.world.schema.domain_names[domain])
        return f"Your booking {reference} is cancelled." if reference else "Nothing is booked."


def _is_like(value: int, listed: list[int]) -> bool:
    """Listed text is all that there is. Listed figures are examples, of counts if they are such."""

    def is_count(code: int) -> bool:
        return code > acts.NUMBER and (code - acts.NUMBER) % acts.NUMBER_SCALE == 0

    if not listed or listed[0] < acts.TIME:
        return not listed or value in listed
    return is_count(value) if all(map(is_count, listed)) else value >= acts.TIME
