"""The simulator as a Gymnasium environment over chat messages, registered as `parlour/Tools-v0`."""

import json
from copy import deepcopy
from dataclasses import replace
from functools import lru_cache
from os import PathLike
from pathlib import Path
from typing import Any

import gymnasium

from parlour.agent.tools.catalogue import Catalogue
from parlour.agent.tools.tool import Json, Tool, ToolError
from parlour.agent.tools.toolbox import Toolbox
from parlour.agent.wire import WireAct
from parlour.bookings.proposals import OneLedger
from parlour.dialogue.acts import Act
from parlour.errors import InputError, unknown
from parlour.evaluation.episode import AgentTurn, Episode, Simulation
from parlour.evaluation.simulated_ledger import SimulatedLedger
from parlour.evaluation.speech import SIMULATED_NOW
from parlour.evaluation.transcripts import Transcript
from parlour.sim.batch import SPLITS, Split
from parlour.sim.users import UserConfig
from parlour.world.conversation import Conversation
from parlour.world.importers import is_table, open_tables
from parlour.world.importers.town import open_world
from parlour.world.world import World

from .claims import ClaimReader, Mismatch
from .messages import Message, MessageSpace, assistant_message, spoken

MAX_CALLS = 20  # between two turns of the user
TOO_MANY_CALLS = "too many tool calls"
SAY = Tool(
    "say",
    "say",
    "Say something to the customer, and get their answer.",
    {"text": {"type": "string", "description": "Your words"}},
    ["text"],
)
SAY_RULE = "- Speak to the customer only by calling say, until they say goodbye."

Observation = Message | list[Message]
Info = dict[str, Any]

_catalogue_of = lru_cache(maxsize=4)(Catalogue)


class ToolEnv(gymnasium.Env[Observation, Any]):
    """A simulated customer, a world's tools and the judge, for an agent that writes messages.

    `world` is a table, a world or a run; the built-in town if left out. With `say_tool`, the agent
    speaks through one more tool, for trainers that stop at the first message without a call.
    Other keywords are those of `UserConfig`.
    """

    def __init__(
        self,
        world: World | str | PathLike[str] | None = None,
        *,
        split: Split = "train",
        say_tool: bool = False,
        render_mode: str | None = None,
        **users: Any,
    ) -> None:
        if split not in SPLITS:
            raise InputError(unknown("split", split, SPLITS))
        if render_mode is not None:
            raise InputError(f"render_mode must be None, not {render_mode!r}: nothing is drawn")
        if users.get("noise"):
            raise InputError("noise does not apply: an agent with tools reads the user's own words")
        self.world = world if isinstance(world, World) else _open(world)
        self.split = split
        self.users = replace(UserConfig(**users), text=True)
        self.observation_space = MessageSpace("user", "tool")
        self.action_space = MessageSpace("assistant")
        self.catalogue = _catalogue_of(self.world)
        self.say_tool = say_tool
        self.tools = [*self.catalogue.tools.values()]
        self.policy = self.catalogue.policy(SIMULATED_NOW)
        if say_tool:
            self.tools.append(SAY)
            self.policy += f"\n{SAY_RULE}"
        self._functions = json.dumps([tool.as_function for tool in self.tools])

        self.messages: list[Message] = []
        """The whole dialogue so far, from the policy on: what to send to a model."""
        self.user_acts: list[Act] = []
        """What the user's last words meant. Only a scripted expert should look."""
        self._seed: int | None = None
        self._next_number = 0
        self._calls = 0  # since the user spoke

    def reset(
        self, *, seed: int | None = None, options: Info | None = None
    ) -> tuple[Message, Info]:
        """Meet the next user, or with a seed the first of that seed's users.

        `options={"dialogue": n}` picks that seed's user number n.
        """
        super().reset(seed=seed)
        if seed is not None:
            self._seed = seed % 2**63
            self._next_number = 0
        elif self._seed is None:
            self._seed = int(self.np_random.integers(2**63))
        number = (options or {}).get("dialogue", self._next_number)
        self._next_number = number + 1

        simulation = Simulation(self.world, self.users, self._seed, self.split)
        self.episode = Episode(simulation, number, read=self._read)
        turn = self.episode.open()
        self.ledger = SimulatedLedger(self.episode.talk)
        self.toolbox = Toolbox(
            self.catalogue, OneLedger(self.ledger), self.ledger.seed, lambda: SIMULATED_NOW
        )
        self._reader = ClaimReader(simulation.system_nlu, self.toolbox, self.ledger)
        self.user_acts = turn.acts
        self._calls = 0
        opening = {"role": "user", "content": turn.text}
        self.messages = [{"role": "system", "content": self.policy}, opening]
        return dict(opening), {"tools": self.functions(), "policy": self.policy}

    def step(self, action: Any) -> tuple[Observation, float, bool, bool, Info]:
        """Take the assistant's message, and return the user's answer or the tool's result.

        A message with several calls gets a list of results. At the end, the info is the verdict.
        """
        if not self.messages or self.episode.over:
            raise gymnasium.error.ResetNeeded("call reset() before step(), and after a dialogue")
        message = assistant_message(action, len(self.messages))
        self.messages.append(message)
        reward_before = self.episode.reward
        if "tool_calls" in message:
            answers = [self._result_of(call) for call in message["tool_calls"]]
        else:
            answers = [{"role": "user", "content": self._tell_user(message["content"])}]
        self.messages += answers

        observation = deepcopy(answers if len(answers) > 1 else answers[0])
        reward = float(self.episode.reward - reward_before)
        if not self.episode.over:
            return observation, reward, False, False, {}
        verdict = self.episode.transcript()["verdict"]
        is_truncated = verdict["reason"] == TOO_MANY_CALLS
        return observation, reward, not is_truncated, is_truncated, verdict

    def functions(self) -> list[Json]:
        """The tools, in OpenAI's form."""
        return json.loads(self._functions)

    def transcript(self) -> Transcript:
        """Of a dialogue that is over: its goal, turns and verdict, its messages and its tools."""
        chat = {"messages": self.messages, "tools": self.functions()}
        return self.episode.transcript() | chat

    def _read(self, text: str, talk: Conversation) -> list[WireAct]:
        return self._reader(text, talk)

    def _result_of(self, call: Json) -> Message:
        name = call["function"]["name"]
        result = self._call(name, call["function"]["arguments"])
        content = result if isinstance(result, str) else json.dumps(result, ensure_ascii=False)
        return {"role": "tool", "tool_call_id": call["id"], "name": name, "content": content}

    def _call(self, name: str, arguments: str) -> Json | str:
        self._calls += 1
        if self._calls > MAX_CALLS and not self.episode.over:
            self.episode.abandon(TOO_MANY_CALLS, f"over {MAX_CALLS} with no word to the customer")
        if self.episode.over:
            return {"error": "the customer has left"}
        if not (self.say_tool and name == SAY.name):
            return self.toolbox.call(name, arguments)
        try:
            return self._tell_user(str(SAY.checked(arguments)["text"]))
        except ToolError as error:
            return {"error": str(error)}

    def _tell_user(self, content: str) -> str:
        """Return the user's answer, which is empty if the reply lost the dialogue."""
        self._calls = 0
        try:
            turn = self.episode.step(AgentTurn(spoken(content), acts=None))
        except Mismatch as mismatch:
            self.episode.abandon(mismatch.reason, str(mismatch))
            return ""
        self.user_acts = turn.acts
        return turn.text


def _open(source: str | PathLike[str] | None) -> World:
    if source is None:
        return open_world(None)
    path = Path(source)
    if (path / "config.json").is_file():
        return World(path / "world")
    return open_tables([path]) if path.exists() and is_table(path) else World(path)
