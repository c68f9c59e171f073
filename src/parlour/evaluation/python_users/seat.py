"""One Python user at one row of a batch: its goal and its turns go into the kernel's arrays."""

from random import Random
from typing import Protocol

from pydantic import ValidationError

from parlour.agent.encoding import decode, encode_user
from parlour.dialogue.acts import CHOICE, REFERENCE, Act, Intent
from parlour.errors import InputError, first_problem, unknown
from parlour.plugins import call_own, object_named
from parlour.sim.batch import Batch, Split
from parlour.sim.kernel.acts import KIND, STRANGE, VENUE_OF
from parlour.sim.kernel.cooperative import TURN_LIMIT
from parlour.sim.users import UserConfig
from parlour.world.codec import Codec, coded_acts, write_acts
from parlour.world.conversation import Conversation
from parlour.world.goal_codec import Goal, write_goal
from parlour.world.world import World


class User(Protocol):
    """One dialogue's user. Its class is called with the world, a goal and a seeded `Random`."""

    goal: Goal
    """What the judge holds the dialogue to: the goal that the user was dealt, or its own."""

    def respond(self, reply: list[Act]) -> list[Act]:
        """The user's turn after the agent's reply, which is empty at first. A bye ends it."""


class UserFactory:
    """Makes the user of each dialogue of a seed, with the goal that the compiled user has there."""

    def __init__(self, world: World, seed: int, split: Split, users: UserConfig) -> None:
        self.world = world
        self.seed = seed
        self.split = split
        self.users = users
        self._make = object_named(users.users)
        self._compiled_user = Conversation(world)

    def __call__(self, number: int) -> User:
        talk = self._compiled_user
        talk.meet_user(self.seed, number, self.users, self.split)
        rng = Random(int(talk.batch.dialogues.now["key"][0]))
        user = call_own(self._make, self.world, _whole_goal(talk), rng)
        if not (hasattr(user, "goal") and hasattr(user, "respond")):
            raise InputError(f"{self.users.users} needs a goal and a method respond(reply)")
        return user


def _whole_goal(talk: Conversation) -> Goal:
    """With a ride's places spelt out, as "the hotel"."""
    schema = talk.world.schema
    goal = talk.goal
    wants = talk.batch.dialogues.values["want"][0].tolist()
    for name, domain in goal.domains.items():
        for slot, place in schema.slots[schema.domain_names.index(name)].items():
            if wants[place] // KIND == VENUE_OF // KIND:
                domain.info[slot] = talk.codec.text(place, wants[place])
    return goal


class Seat:
    """Taking it, at a row that has just been wiped, writes the user's goal and first turn."""

    def __init__(self, user: User, codec: Codec, batch: Batch, row: int) -> None:
        self._user = user
        self._name = type(user).__name__
        self._codec = codec
        self._write_goal(batch, row)
        self._speak(batch, row, [])

    def respond(self, batch: Batch, row: int) -> bool:
        """Write the user's answer to the row's reply, and return whether the dialogue ends."""
        reply = coded_acts(batch.dialogues.reply[row])
        turn = self._speak(batch, row, [decode(self._codec, act, from_row=True) for act in reply])
        now = batch.dialogues.now[row]
        now["complete"] = any(act.intent == Intent.BYE for act in turn)
        return bool(now["complete"] or now["turns"] >= TURN_LIMIT)

    def _write_goal(self, batch: Batch, row: int) -> None:
        codec = self._codec
        try:
            write_goal(codec, batch.dialogues, row, Goal.model_validate(self._user.goal))
        except ValidationError as error:
            raise InputError(f"{self._name}.goal: {first_problem(error)}") from None
        except InputError as error:
            raise InputError(f"{self._name}.goal: {error}") from None
        for slot, want in enumerate(batch.dialogues.values["want"][row].tolist()):
            if not codec.world.lexicon.has(want):
                value = codec.text(slot, want)
                raise InputError(f"{self._name}.goal: the world has no value {value!r}")

    def _speak(self, batch: Batch, row: int, reply: list[Act]) -> list[Act]:
        world = self._codec.world
        turn = call_own(self._user.respond, reply)
        if problem := _problem_with(world, turn):
            raise InputError(f"{self._name}.respond: {problem}")
        # A value that no table has is strange, since transcripts outlive the codec.
        coded = [
            act if world.lexicon.has(act.value) else act._replace(value=STRANGE)
            for act in encode_user(self._codec, turn)
        ]
        write_acts(batch.dialogues.said[row], coded)
        write_acts(batch.dialogues.heard[row], coded)
        return turn


def _problem_with(world: World, turn: object) -> str:
    """Empty if the turn is a list of acts that the world has words for."""
    if not isinstance(turn, list) or not all(isinstance(act, Act) for act in turn):
        return f"expected a list of Act, not {turn!r:.60}"
    domains = world.spec.domains
    for act in turn:
        if act.domain and act.domain not in domains:
            return unknown("domain", act.domain, domains)
        slots = domains[act.domain].slots if act.domain else {}
        if act.slot not in ("", CHOICE, REFERENCE, *slots):
            return unknown(f"{act.domain or 'general'} slot", act.slot, slots)
        if not isinstance(act.value, str):
            return f"a value is text, not {act.value!r:.60}"
    return ""
