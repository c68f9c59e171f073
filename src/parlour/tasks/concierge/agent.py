"""A trained agent, and live dialogues with it."""

import secrets
from pathlib import Path

import numpy as np

from parlour.compiled import Array
from parlour.errors import InputError
from parlour.learn.learner import greedy, new_network, set_weights
from parlour.nets.chooser import Chooser
from parlour.runs.folder import Run
from parlour.runs.tensors import read_tensors

from .batch import Batch
from .conversation import Conversation, Turn
from .policies import Policy
from .recipe import PolicyRecipe
from .sim import acts
from .stored import recipe_of, world_of
from .world.codec import Act, listed_acts
from .world.world import World

# A turn with nothing for the policy in it is answered by custom.
_COURTESIES = {acts.BYE: "bye", acts.THANK: "welcome", acts.GREET: "greet"}


def network_policy(network: Chooser, state_size: int) -> Policy:
    def act(batch: Batch) -> Array:
        live, actions = ~batch.over, np.zeros(batch.count, np.int64)
        actions[live] = greedy(network, batch.io.states[live, :state_size], batch.io.masks[live])
        return actions

    return Policy(act, state_size)


class Agent:
    def __init__(self, world: World, policy: Policy) -> None:
        self.world, self.policy = world, policy
        spoken = np.array([atom.domain for atom in world.atoms])
        elsewhere = (spoken >= 0) & (spoken != np.arange(len(world.spec.domains))[:, None])
        self.on_topic = ~(elsewhere @ world.parts.T)  # [domain, action]

    @classmethod
    def load(cls, run: Run, world_folder: Path | None = None) -> "Agent":
        recipe = recipe_of(run)
        if not isinstance(recipe, PolicyRecipe):
            raise InputError(f"{run.folder} is an expert, not a policy; use it as --expert of dqfd")
        run.require_weights()
        world, state_size = world_of(run, world_folder)
        network = new_network(state_size, world.parts, recipe.learning)
        set_weights(network, read_tensors(run.weights)[0], run.weights)
        return cls(world, network_policy(network, state_size))

    def start(self) -> "LiveDialogue":
        return LiveDialogue(self)


class LiveDialogue:
    def __init__(self, agent: Agent) -> None:
        self._agent = agent
        # The seed only makes this dialogue's references and supplied values its own.
        self._talk = Conversation(agent.world, agent.policy.state_size, secrets.randbits(63))
        self.done = False

    def act(self, turn: Turn) -> list[Act]:
        """The agent's reply to the user's acts. Acts that the world does not know are ignored."""
        self._talk.hear(turn)
        heard = listed_acts(self._talk.batch.dialogues.heard[0])
        self.done = acts.BYE in heard["intent"]
        batch = self._talk.batch
        if (heard["domain"] >= 0).any() and (focus := batch.dialogues.now["focus"][0]) >= 0:
            # People say things that no simulated user did; whatever the reply, it stays on topic.
            batch.io.masks[0] &= self._agent.on_topic[focus]
            return self._talk.play(self._agent.policy.act(batch)[0])
        custom = (reply for intent, reply in _COURTESIES.items() if intent in heard["intent"])
        reply = [[next(custom, "reqmore"), "general", "none", "none"]]
        self._talk.reply(reply)
        return reply
