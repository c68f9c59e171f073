"""`train mle`: the likelihood of the action shown in each state, by an expert or in a corpus."""

from collections.abc import Sequence
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from torch.nn.functional import nll_loss

from parlour.agent.policies import Policy
from parlour.arrays import Array
from parlour.corpora.dialogues import read_corpus
from parlour.corpora.records import SYSTEM, USER
from parlour.errors import InputError
from parlour.learn.settings import Imitation
from parlour.learn.supervised import Supervised
from parlour.nets.device import to_device
from parlour.nets.policy_network import PolicyNetwork
from parlour.world.conversation import Conversation
from parlour.world.vocabulary import delexicalise
from parlour.world.world import World

from .vector_env import DialogueEnv


class Demonstrations(NamedTuple):
    """A row for each frame: the state, the legal actions, and the one that was played."""

    states: Array
    legal: Array
    actions: Array


def from_expert(dialogues: DialogueEnv, expert: Policy, frames: int) -> Demonstrations:
    """Let the expert play at least so many frames."""
    steps = []
    for _ in range(0, frames, len(dialogues.states)):
        chosen = dialogues.advice(expert).chosen
        steps.append((dialogues.states.copy(), dialogues.legal.copy(), chosen))
        dialogues.step(chosen)
    return Demonstrations(*map(np.concatenate, zip(*steps, strict=True)))


def from_corpus(world: World, state_size: int, data: Sequence[Path]) -> Demonstrations:
    """Replay the training dialogues through the tracker.

    A turn's label is the largest possible action that says nothing that the turn does not.
    """
    conversation = Conversation(world, state_size)
    parts = world.parts.astype(np.float32)
    sizes = parts.sum(axis=1)
    io = conversation.batch.io
    steps = []
    for dialogue in read_corpus(*data).hold_out()[0]:
        conversation.reset()
        for turn, reply in pairwise(dialogue.turns):
            if (turn.speaker, reply.speaker) != (USER, SYSTEM) or turn.acts is None:
                continue
            conversation.hear(turn.acts)
            names = delexicalise(reply.acts or [])
            said = list({world.atom_numbers[n] for n in names if n in world.atom_numbers})
            says_no_more = parts[:, said].sum(axis=1) == sizes
            fitting = np.where(says_no_more & io.masks[0], sizes, 0)
            if fitting.any():
                steps.append((io.states[0].copy(), io.masks[0].copy(), fitting.argmax()))
            conversation.reply(reply.acts or [])
    if not steps:
        place = ", ".join(map(str, data))
        raise InputError(f"{place}: no turn has both sides' acts in the terms of {world.spec.name}")
    return Demonstrations(*map(np.stack, zip(*steps, strict=True)))


def imitator(
    network: PolicyNetwork, shown: Demonstrations, settings: Imitation, seed: int
) -> Supervised:
    """What trains the network to play the actions shown."""

    def loss(rows: Array) -> torch.Tensor:
        states, legal, actions = (to_device(part[rows], network.device) for part in shown)
        return nll_loss(network.policy(states.float(), legal)[0], actions)

    return Supervised.shuffling(network, loss, len(shown.actions), settings, seed)
