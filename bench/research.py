"""The speed of the interfaces for researchers, and the expert's score in the corpora's worlds.

    python bench/research.py DATA

Speeds are by CPU time, on one core, in the built-in town.
"""

import time
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from stable_baselines3.common.vec_env import DummyVecEnv, VecEnv
from timing import flags, heading, report

import parlour
from parlour.evaluation.env import ConciergeEnv
from parlour.evaluation.sb3 import ConciergeVecEnv
from parlour.world.importers import write_world
from parlour.world.importers.town import open_world

TERSE = f"{Path(__file__).parents[1]}/examples/own_user.py:Terse"
CORPORA = {
    "SGD": "language/sgd/train.tar.xz",
    "CamRest676": "unified/camrest/data.zip",
    "KVRET": "unified/kvret/data.zip",
}
PLAYERS = {
    "Expert, cooperative users": ("rule", "cooperative"),
    "Expert, realistic users": ("rule", "realistic"),
    "Oracle, realistic users": ("oracle", "realistic"),
}
FRAMES = 100_000
DIALOGUES = 5_000


def per_second(job: Callable[[], float]) -> str:
    """The job returns how many turns it played. Its first call only warms up."""
    job()
    started = time.process_time()
    turns = job()
    return f"{turns / (time.process_time() - started):,.0f}"


def stepping(env: VecEnv, frames: int) -> Callable[[], float]:
    """The expert plays, so that dialogues have their usual length."""
    steps = frames // env.num_envs

    def job() -> float:
        env.seed(0)
        env.reset()
        for _ in range(steps):
            env.step(np.array(env.env_method("expert_action")))
        return steps * env.num_envs

    return job


def scoring(source: object, n: int, **settings: object) -> Callable[[], float]:
    return lambda: n * parlour.evaluate(source, n=n, **settings)["turns"]


def first_allowed(state: np.ndarray, mask: np.ndarray) -> np.integer:
    return mask.argmax()


def first_allowed_in_each(states: np.ndarray, masks: np.ndarray) -> np.ndarray:
    return masks.argmax(axis=1)


def speeds() -> None:
    town = open_world(None)
    singles = DummyVecEnv([lambda: ConciergeEnv(town)] * 64)
    jobs = {
        "`DummyVecEnv` of 64 single environments": stepping(singles, FRAMES // 10),
        "`ConciergeVecEnv(64)`": stepping(ConciergeVecEnv(64, world=town), FRAMES),
        "`ConciergeVecEnv(1024)`": stepping(ConciergeVecEnv(1024, world=town), FRAMES),
        "A function, one state at a time": scoring(first_allowed, DIALOGUES, world=town),
        "A batched function": scoring(first_allowed_in_each, DIALOGUES, world=town, batched=True),
        "The expert, with a Python user": scoring("rule", DIALOGUES // 5, users=TERSE),
    }
    heading("Interface", "Turns a second")
    for name, job in jobs.items():
        report(name, per_second(job))


def success(scores: dict) -> str:
    return "{:.3f} ({:.3f} to {:.3f})".format(scores["success"], *scores["success_ci95"])


def worlds(data: Path) -> None:
    heading("Corpus", "Domains", "Rows", "Import", *PLAYERS)
    for name, path in CORPORA.items():
        with TemporaryDirectory() as scratch:
            started = time.process_time()
            write_world([data / path], Path(scratch), paper_state=False)
            seconds = time.process_time() - started
            domains = parlour.World(Path(scratch)).describe()["domains"]
            rows = sum(domain["rows"] for domain in domains.values())
            scores = [
                parlour.evaluate(policy, world=scratch, users=users, n=DIALOGUES)
                for policy, users in PLAYERS.values()
            ]
            report(name, len(domains), f"{rows:,}", f"{seconds:.1f} s", *map(success, scores))


if __name__ == "__main__":
    folder = flags(__doc__).data
    speeds()
    worlds(folder)
