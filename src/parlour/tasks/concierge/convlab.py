"""Parlour agents inside ConvLab-2, scored by its own user and its own evaluator."""

import importlib
import random
import sys
import warnings
from collections import defaultdict
from collections.abc import Callable
from contextlib import redirect_stdout
from pathlib import Path
from statistics import fmean
from types import SimpleNamespace
from typing import Any

import numpy as np

from parlour.agent.pipeline import Agent
from parlour.errors import InputError, needs_extra
from parlour.runs.intervals import wilson
from parlour.world.codec import WireAct

MAX_TURNS = 40  # ConvLab's user leaves after 20


class ConvLabAgent:
    """Stands where ConvLab-2's `BiSession` expects its system agent, with Parlour's own tracker."""

    name = "sys"

    def __init__(self, agent: Agent) -> None:
        if agent.world.spec.references != "row":
            raise InputError(f"ConvLab-2 plays MultiWOZ, not the world {agent.world.spec.name}")
        self.agent = agent
        self.init_session()

    def init_session(self) -> None:
        self.dialogue = self.agent.start(careful=False)  # its user books with details unsaid

    def response(self, observation: list[WireAct]) -> list[WireAct]:
        return self.dialogue.act(observation)


def import_convlab(checkout: Path) -> SimpleNamespace:
    if not (checkout / "convlab2" / "dialog_agent").is_dir():
        raise InputError(f"{checkout} is not a ConvLab-2 checkout: it has no convlab2/dialog_agent")
    sys.path.append(str(checkout.resolve()))
    names = {
        "agents": "dialog_agent",
        "evaluator": "evaluator.multiwoz_eval",
        "policy": "policy.rule.multiwoz",
        "tracker": "dst.rule.multiwoz",
        "user": "policy.rule.multiwoz.policy_agenda_multiwoz",
    }
    with needs_extra("convlab"), warnings.catch_warnings(action="ignore"):
        modules: Any = {key: importlib.import_module(f"convlab2.{n}") for key, n in names.items()}

    def sample(population: Any, count: int) -> list[Any]:
        """Its user samples from a dict's keys, which Python did just like this before 3.11."""
        return random.sample(list(population), count)

    modules["user"].random = SimpleNamespace(**vars(random) | {"sample": sample})
    return SimpleNamespace(**modules)


def score_in_convlab(
    checkout: Path,
    agent: Agent | None,
    n: int,
    seed: int,
    progress: Callable[[float, str], object] = lambda share, text: None,
) -> dict[str, Any]:
    """Given no agent, score ConvLab's rule policy. A seed gives every agent the same goals."""
    with redirect_stdout(sys.stderr):  # it prints
        ours = agent and ConvLabAgent(agent)
        convlab = import_convlab(checkout)
        pipeline, rule = convlab.agents.PipelineAgent, convlab.policy.RulePolicy
        system = ours or pipeline(
            None, convlab.tracker.RuleDST(), rule(character="sys"), None, "sys"
        )
        user = pipeline(None, None, rule(character="usr"), None, "user")
        evaluator = convlab.evaluator.MultiWozEvaluator()
        session = convlab.agents.BiSession(system, user, None, evaluator)
        played = []
        by_domain: dict[str, list[bool]] = defaultdict(list)
        for number in range(n):
            own_seed = int(np.random.SeedSequence([seed, number]).generate_state(1)[0])
            random.seed(own_seed)
            np.random.seed(own_seed)
            played.append(_play(session, evaluator, user))
            for domain in evaluator.goal:
                by_domain[domain].append(bool(evaluator.domain_success(domain)))
            progress((number + 1) / n, f"{number + 1:,} dialogues inside ConvLab-2")

    scores: dict[str, Any] = {}
    for key in played[0]:
        defined = [dialogue[key] for dialogue in played if dialogue[key] is not None]
        scores[key] = fmean(defined) if defined else None
    scores |= _rate([dialogue["success"] for dialogue in played])
    scores["by_domain"] = {domain: _rate(by_domain[domain]) for domain in sorted(by_domain)}
    return scores | {"seed": seed, "judge": "ConvLab-2"}


def _rate(successes: list[bool]) -> dict[str, Any]:
    n = len(successes)
    return {"n": n, "success": fmean(successes), "success_ci95": list(wilson(sum(successes), n))}


def _play(session: Any, evaluator: Any, user: Any) -> dict[str, Any]:
    session.init_session()
    reply, over, turns = [], False, 0  # type: ignore[var-annotated]
    while not over and turns < MAX_TURNS:
        reply, _, over, _ = session.next_turn(reply)
        turns += 1
    precision, recall, f1 = evaluator.inform_F1()
    return {
        "success": bool(evaluator.task_success()),
        "complete": bool(user.policy.policy.goal.task_complete()),
        "inform_precision": precision,
        "inform_recall": recall,
        "inform_f1": f1,
        "book_rate": evaluator.book_rate(),
        "turns": turns,
    }
