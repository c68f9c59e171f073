"""Time ConvLab-2 from a checkout, on the jobs that `concierge.py` times Parlour on."""

import logging
import random
import time
from pathlib import Path
from types import SimpleNamespace

from parlour.tasks.concierge.convlab import import_convlab, score_in_convlab


def _environment(checkout: Path):
    convlab = import_convlab(checkout)
    from convlab2.dialog_agent.env import Environment
    from convlab2.policy.vector.vector_multiwoz import MultiWozVector

    user = convlab.agents.PipelineAgent(
        None, None, convlab.policy.RulePolicy(character="usr"), None, "user"
    )
    data = checkout.resolve() / "data/multiwoz"
    vector = MultiWozVector(str(data / "sys_da_voc.txt"), str(data / "usr_da_voc.txt"))
    expert = convlab.policy.RulePolicy(character="sys")
    return Environment(None, user, None, convlab.tracker.RuleDST()), vector, expert


def steps_a_second(checkout: Path, steps: int = 1000) -> float:
    """Steps with a state vector, resets included; the expert's own time is left out."""
    env, vector, expert = _environment(checkout)
    random.seed(0)
    spent, over, state = 0.0, True, None
    for _ in range(steps):
        started = time.perf_counter()
        if over:
            state = env.reset()
            expert.init_session()
        paused = time.perf_counter()
        action = expert.predict(state)
        started += time.perf_counter() - paused
        state, _, over = env.step(action)
        vector.state_vectorize(state)
        spent += time.perf_counter() - started
    return steps / spent


def rule_policy(checkout: Path, n: int) -> tuple[float, dict]:
    started = time.perf_counter()
    scores = score_in_convlab(checkout, None, n, seed=0)
    return time.perf_counter() - started, scores


def query_seconds(checkout: Path, queries: list[tuple[str, dict]]) -> float:
    import_convlab(checkout)
    from convlab2.util.multiwoz.dbquery import Database

    database, started = Database(), time.perf_counter()
    for domain, constraints in queries:
        database.query(domain, constraints.items())
    return (time.perf_counter() - started) / len(queries)


def dqfd_frames_a_second(checkout: Path) -> float | None:
    """One round of MSc-Project's DQfD at a full replay, if its files lie over the checkout's.

    Its sampler is called in this process, which spares it a process start in each round. It imports
    boto3, so install that.
    """
    env, vector, expert = _environment(checkout)
    if not (checkout / "convlab2/policy/dqn/RE").is_dir():
        return None
    from convlab2.policy.dqn.RE import train

    def sample(env, policy, frames, is_expert, vector, table, processes):
        results = []
        queue, event = SimpleNamespace(put=results.append), SimpleNamespace(wait=lambda: None)
        train.sampler(0, queue, event, env, policy, vector, table, frames, is_expert)
        return results[0][1]

    train.sample = sample
    policy, table = train.DQfD(True), train.generate_necessary_file(str(checkout.resolve()))[1]
    logging.disable()
    replay = sample(env, expert, 200, True, vector, table, 1)
    played = sample(env, policy, 200, False, vector, table, 1).memory
    replay.expert_demo = (replay.expert_demo * 200)[:30_000]
    replay.memory = (played * 500)[:70_000]
    started = time.perf_counter()
    train.train_update(replay, env, policy, vector, table, 1000, 1, 1)
    return 1000 / (time.perf_counter() - started)
