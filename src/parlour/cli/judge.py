"""parlour judge"""

from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from tyro.conf import Positional

from parlour.evaluation.summary import failure_section, rate_with_interval
from parlour.evaluation.tally import success_rate
from parlour.evaluation.transcripts import judge_file
from parlour.runs.report import Section
from parlour.sim.kernel.engine import ENV_VERSION
from parlour.world.importers.town import open_world

from .common.terminal import Json, answer, parse, working


@dataclass(frozen=True)
class Judge:
    """Judge saved dialogues with the code that pays the reward."""

    file: Positional[Path]
    """JSON Lines, or .gz of them, as `eval --save` writes."""
    world: Path | None = None
    """The world's folder; the built-in town if left out."""
    json: Json = False


def main(arguments: list[str]) -> None:
    args = parse(Judge, "judge", arguments)
    with working("Judging"):
        verdicts = judge_file(open_world(args.world), args.file)
    failures = Counter(str(verdict["reason"]) for verdict in verdicts if not verdict["success"])
    scores = success_rate(len(verdicts) - failures.total(), len(verdicts)) | {
        "failures": dict(failures.most_common()),
        "env_version": ENV_VERSION,
        "verdicts": verdicts,
    }
    answer(args.json, scores, lambda: _sections(scores))


def _sections(scores: dict[str, Any]) -> list[Section]:
    rows = [
        ("success", rate_with_interval(scores)),
        ("judged", f"{scores['n']:,} dialogues, environment version {ENV_VERSION}"),
    ]
    sections = [Section("Score by the strict judge", (), rows)]
    if scores["failures"]:
        sections.append(failure_section(scores["failures"]))
    return sections
