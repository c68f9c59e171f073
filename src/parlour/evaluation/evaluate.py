"""Play a policy against a batch of simulated users: the fast way, which training also takes."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from parlour.agent.policies import Policy
from parlour.errors import InputError
from parlour.sim.batch import NEXT_DIALOGUE, TURN, Split, Stage
from parlour.sim.users import UserConfig
from parlour.world.world import World

from .tally import Tally
from .transcripts import Recorder, Transcript
from .users import batch_of

BATCH_SIZE = 1024
MAX_DIALOGUES = 100_000_000


def require_sample_size(n: int) -> None:
    if not 1 <= n <= MAX_DIALOGUES:
        raise InputError(f"-n must be between 1 and {MAX_DIALOGUES:,}, not {n}")


def evaluate(
    world: World,
    policy: Policy,
    n: int,
    seed: int = 0,
    users: UserConfig = UserConfig(),
    split: Split = "test",
    keep: Callable[[Transcript], object] | None = None,
) -> dict[str, Any]:
    """Score dialogues 0 to n - 1 of a seed; `keep` gets each one's transcript."""
    require_sample_size(n)
    policy = policy.suited_to(users)
    if policy.hears_all:
        users = replace(users, mishearing=0.0, noise=0.0)
    tally = Tally(world)
    for first in range(0, n, BATCH_SIZE):
        count = min(BATCH_SIZE, n - first)
        batch = batch_of(world, count, policy.state_size, users, split, bool(policy.plays_moves))
        batch.seed(seed, split, users, first)
        batch.run(NEXT_DIALOGUE | Stage.OBSERVE)
        recorder = Recorder(world, batch) if keep else None
        reward = 0.0
        while not batch.over.all():
            batch.choose(policy.act(batch))
            stages = TURN | Stage.OBSERVE
            if policy.edit:
                batch.run(Stage.FILL)
                policy.edit(batch)
                stages -= Stage.FILL
            reward += batch.run(stages).rewards.sum()
            if recorder:
                recorder.note_turn()
        tally.add(batch, reward)
        if keep and recorder:
            for transcript in recorder.transcripts():
                keep(transcript)
    return tally.scores(seed, split, users)
