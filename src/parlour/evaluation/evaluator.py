"""Play the seeded goals against an agent from outside, and keep what went wrong."""

from collections import Counter
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property
from random import Random
from typing import Any

from parlour.errors import InputError
from parlour.nlg.speaker import Speaker, spoken
from parlour.nlu.glossary import Glossary
from parlour.sim.batch import Split, Stage
from parlour.sim.users import UserConfig
from parlour.world.codec import Act
from parlour.world.conversation import Conversation, verdict
from parlour.world.world import World

from .evaluate import Tally, require_sample_size
from .outside import Start, within
from .system_nlu import Listener
from .transcripts import Transcript, goal_of

TIMED_OUT, BROKE = "agent timed out", "agent raised an error"
HOPELESS = 16  # if so many dialogues break first, before any reply, the agent is not there
MAX_TEXT = 10_000  # characters of a reply that are read


class Evaluator:
    def __init__(
        self, world: World, start: Start, users: UserConfig, seed: int, split: Split, seconds: float
    ) -> None:
        self.world, self.start, self.users = world, start, users
        self.seed, self.split, self.seconds = seed, split, seconds
        self.listener = Listener(self.glossary) if users.text else None

    @cached_property
    def glossary(self) -> Glossary:
        return Glossary(self.world)

    def run(self, n: int, at_once: int, keep: Callable[[Transcript], object]) -> dict[str, Any]:
        """Dialogues are counted and kept in their own order, however many are played at once."""
        require_sample_size(n)
        tally, broken, has_replied = Tally(self.world), Counter[str](), False
        with ThreadPoolExecutor(at_once) as pool:
            for first in range(0, n, block := max(HOPELESS, 8 * at_once)):
                for talk, transcript, reward in pool.map(
                    self._play, range(first, min(n, first + block))
                ):
                    tally.add(talk.batch, reward)
                    keep(transcript)
                    has_replied |= transcript["turns"][0]["system"] is not None
                    if "error" in transcript["verdict"]:
                        broken[transcript["verdict"]["reason"]] += 1
                    if not has_replied and broken[BROKE] == min(n, HOPELESS):
                        pool.shutdown(cancel_futures=True)
                        raise InputError(
                            f"the agent never replies: {transcript['verdict']['error']}"
                        )
        return tally.scores(self.seed, self.split, self.users, broken)

    def _play(self, number: int) -> tuple[Conversation, Transcript, float]:
        talk, turns, reward = Conversation(self.world), list[dict[str, Any]](), 0.0
        speaker = (
            Speaker(self.glossary, Random(), self.split == "test") if self.users.text else None
        )
        heard, dialogue, fault = (
            talk.meet_user(self.seed, number, self.users, self.split),
            None,
            None,
        )
        while True:
            said = talk.codec.decode(talk.batch.dialogues.said[0])
            turn: dict[str, Any] = {"user": said, "heard": heard, "system": None}
            turns.append(turn)
            if speaker:
                turn["user_text"] = spoken(speaker, talk.batch, 0)[0]
            if talk.over:
                break
            talk.batch.run(Stage.TRACK)
            try:
                dialogue = within(self.seconds, self.start) if dialogue is None else dialogue
                talk.reply(self._reply(dialogue, turn, talk))
            except Exception as error:  # whatever another's code raises
                fault = {"reason": BROKE, "error": repr(error)[:500]}
                if isinstance(error, TimeoutError):
                    fault = {"reason": TIMED_OUT, "error": f"no reply in {self.seconds:g} s"}
                break
            reward += talk.batch.io.rewards[0]
            turn["system"] = talk.codec.decode(talk.batch.dialogues.reply[0])
            heard = talk.user_responds()
            reward += talk.batch.io.rewards[0]
        if fault:
            talk.abandon()
        outcome = verdict(self.world, talk.batch, 0) | (fault or {})
        transcript = {"id": number, "goal": goal_of(talk.codec, talk.batch, 0), "turns": turns}
        return talk, transcript | {"references": talk.codec.references, "verdict": outcome}, reward

    def _reply(self, dialogue: Any, turn: dict[str, Any], talk: Conversation) -> list[Act]:
        method, given = ("say", turn["user_text"]) if self.listener else ("act", turn["heard"])
        if not hasattr(dialogue, method):
            hint = "leave out --text" if self.listener else "give --text if it has say()"
            raise TypeError(f"a dialogue needs the method {method}(); {hint}")
        reply = within(self.seconds, getattr(dialogue, method), given[:])
        if not isinstance(reply, dict):
            reply = {"text" if isinstance(reply, str) else "acts": reply}
        if isinstance(text := reply.get("text"), str):
            turn["system_text"] = text = text[:MAX_TEXT]
            if self.listener and not reply.get("acts"):
                return self.listener(text, talk)
        return reply["acts"]
