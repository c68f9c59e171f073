"""parlour resume"""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from tyro.conf import Positional

from parlour.recipes import recipe_of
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


def train_and_show(run: Run, as_json: bool) -> None:
    try:
        with progress_bar() as progress:
            from parlour.learn.session import Watcher, train

            watcher = Watcher(progress, lambda section: show(section, errors))
            result = train(run, recipe_of(run), watcher)
    except KeyboardInterrupt:
        raise KeyboardInterrupt(f"interrupted; `parlour resume {run.folder}` continues") from None
    answer(as_json, {"run": str(run.folder), **result}, lambda: _sections(run, result))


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
    from parlour.tasks.concierge import summary
    from parlour.tasks.concierge.agent import Agent

    if "accuracy" in result["eval"]:
        sections = summary.summarise_classifier(result["eval"])
    else:
        agent = Agent.load(run, None, recipe_of(run).most_rows)
        sections = summary.summarise(agent.world, agent.policy, result["eval"])
    if "expert" in result:
        sections.append(summary.expert_section(result["expert"]))
    return sections
