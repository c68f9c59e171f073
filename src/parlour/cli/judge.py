"""parlour judge"""

from collections import Counter
from dataclasses import dataclass
from pathlib import Path

from tyro.conf import Positional

from parlour.evaluation.summary import failure_section, interval
from parlour.evaluation.transcripts import judge_file
from parlour.runs.intervals import wilson
from parlour.runs.report import Section
from parlour.sim.kernel.engine import ENV_VERSION
from parlour.world.importers.town import open_world

from .terminal import Json, answer, parse, working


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
    n, successes = len(verdicts), len(verdicts) - failures.total()
    bounds, reasons = list(wilson(successes, n)), dict(failures.most_common())
    result = {"n": n, "success": successes / n, "success_ci95": bounds, "failures": reasons}
    rows = [
        ("success", f"{successes / n:.4f} (95% interval {interval(bounds)})"),
        ("judged", f"{n:,} dialogues, environment version {ENV_VERSION}"),
    ]
    sections = [Section("Score by the strict judge", (), rows), failure_section(reasons)]
    result |= {"env_version": ENV_VERSION, "verdicts": verdicts}
    answer(args.json, result, lambda: sections if failures else sections[:1])
