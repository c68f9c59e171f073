"""An agent: a world and a policy, ready for live dialogues."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from parlour.arrays import Array
from parlour.bookings.desk import Desk
from parlour.errors import InputError
from parlour.learn.learner import greedy, new_network, set_weights
from parlour.nets.policy_network import PolicyNetwork
from parlour.runs.folder import Run
from parlour.runs.tensors import read_tensors
from parlour.sim.batch import Batch
from parlour.sim.kernel import acts
from parlour.sim.kernel.state import DialogueArrays
from parlour.tasks.concierge.recipe import PolicyRecipe
from parlour.tasks.concierge.stored import recipe_of, world_of
from parlour.world.codec import listed_acts
from parlour.world.vocabulary import Atom
from parlour.world.world import World

from .live import LiveDialogue
from .policies import Policy

if TYPE_CHECKING:
    from parlour.nlu.understanding import Understanding


def network_policy(network: PolicyNetwork, state_size: int) -> Policy:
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

        def having(chosen: Callable[[Atom], bool]) -> Array:
            return world.parts @ np.array([*map(chosen, world.atoms)])

        self._books = having(
            lambda a: a.intent in (acts.BOOK, acts.OFFER_BOOKED) and a.slot_label == "Ref"
        )
        self._refuses = having(lambda atom: atom.intent == acts.NO_OFFER)
        # Only the desk refuses a booking, and only the user ends a dialogue.
        self._ends = having(lambda atom: atom.intent in (acts.NO_BOOK, acts.BYE))
        self.idles = ~having(lambda atom: atom.domain != acts.GENERAL)

    @classmethod
    def load(
        cls, run: Run, world_folder: Path | None = None, most_rows: int | None = None
    ) -> "Agent":
        recipe = recipe_of(run)
        if not isinstance(recipe, PolicyRecipe):
            raise InputError(f"{run.folder} is an expert, not a policy; use it as --expert of dqfd")
        run.require_weights()
        world, state_size = world_of(run, world_folder, most_rows)
        network = new_network(state_size, world.parts, recipe.learning)
        set_weights(network, read_tensors(run.weights)[0], run.weights)
        return cls(world, network_policy(network, state_size))

    @property
    def understanding(self) -> "Understanding":
        """The first use in a world takes some seconds, to learn."""
        from parlour.nlu.teaching import understanding_of

        return understanding_of(self.world)

    def fitting(self, dialogues: DialogueArrays, domain: int) -> Array:
        """The actions that do not lie, book what was not asked for, or pass over a question."""
        topic, slots = dialogues.topics[0, domain], self.world.schema.slots[domain]
        details = [slots[name] for name in self.world.schema.domains[domain].details]
        is_ordered = (
            topic["to_book"] and (dialogues.values["heard"][0, details] > acts.UNKNOWN).all()
        )
        is_waiting = dialogues.flags["open"][0, [*slots.values()]].any() or not topic["count"]
        barred = self._ends | (self._refuses & (topic["count"] > 0)) | (self.idles & is_waiting)
        heard = listed_acts(dialogues.heard[0])
        if is_ordered and topic["count"] and (heard["slot"] == acts.REF).any():
            barred |= ~self._books  # "book it", when all is known
        return ~(barred | (self._books & (not is_ordered)))

    def start(self, desk: Desk | None = None, careful: bool = True) -> LiveDialogue:
        """Unless `careful`, the policy may also play what is not `fitting`."""
        return LiveDialogue(self, desk or Desk(), careful)
