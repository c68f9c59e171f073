"""parlour resume"""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from tyro.conf import Positional

from parlour.errors import InputError, malformed, worded
from parlour.recipes import SEQUENCES, recipe_of
from parlour.runs import measures
from parlour.runs.folder import Run
from parlour.runs.report import Section

from .terminal import Device, Json, answer, errors, parse, progress_bar, show


@dataclass(frozen=True)
class Resume:
    """Continue an interrupted run, to the very weights that it would have reached."""

    run: Positional[Path]
    """The run's folder."""
    device: Device = ""
    json: Json = False


def main(arguments: list[str]) -> None:
    args = parse(Resume, "resume", arguments)
    train_and_show(Run(args.run), args.json)


def require_alone(recipe: str) -> None:
    """Unless it is a recipe that several processes can train together."""
    from parlour.learn import distributed as team

    if team.size() > 1 and recipe not in SEQUENCES:
        raise InputError(f"torchrun spreads {', '.join(SEQUENCES)}; run {recipe} without it")


def train_and_show(run: Run, as_json: bool) -> None:
    from parlour.learn import checkpointer as session
    from parlour.learn import distributed as team

    recipe, cure = recipe_of(run), f"`parlour resume {run.folder}` continues"
    require_alone(run.config["recipe"])
    if not team.leads():
        from parlour.learn.sequence_training import follow

        return follow(run, recipe)
    try:
        with progress_bar() as progress:
            callback = session.Callback(progress, lambda section: show(section, errors))
            result = session.train(run, recipe, callback)
    except KeyboardInterrupt:
        raise KeyboardInterrupt(f"interrupted; {cure}") from None
    except OSError as error:
        raise InputError(f"{worded(error)}; once that is mended, {cure}") from None
    with malformed(f"{run.folder / 'result.json'} was altered"):
        return answer(as_json, {"run": str(run.folder), **result}, lambda: _sections(run, result))


def _sections(run: Run, result: dict[str, Any]) -> list[Section]:
    if "samples" in result:
        sections = measures.summarise(result["eval"], result["samples"][:3])
    else:
        sections = _concierge_sections(run, result)
    speed = f"{result['seconds']:.0f} s"
    for unit in ("frames", "tokens", "games"):
        if rate := result.get(f"{unit}_per_second"):
            speed += f", {rate:,.0f} {unit} a second"
    facts = [("trained in", speed), ("run", str(run.folder)), ("report", str(run.report))]
    return [*sections, Section("Saved", (), facts)]


def _concierge_sections(run: Run, result: dict[str, Any]) -> list[Section]:
    from parlour.agent.agent import Agent
    from parlour.evaluation import summary

    if "accuracy" in result["eval"]:
        sections = summary.summarise_classifier(result["eval"])
    else:
        agent = Agent.load(run, None, recipe_of(run).most_rows)
        sections = summary.summarise(agent.world, agent.policy, result["eval"])
    if "expert" in result:
        sections.append(summary.expert_section(result["expert"]))
    return sections
