"""parlour resume"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from rich.progress import BarColumn, Progress, TextColumn, TimeRemainingColumn
from tyro.conf import Positional

from parlour.runs.folder import Run
from parlour.runs.report import Section

from .terminal import Json, answer, errors, parse

if TYPE_CHECKING:
    from parlour.tasks.concierge.train import Status


@dataclass(frozen=True)
class Resume:
    """Continue an interrupted run, to the very weights that it would have reached."""

    run: Positional[Path]
    """The run's folder."""
    json: Json = False


def main(arguments: list[str]) -> None:
    args = parse(Resume, "resume", arguments)
    train_and_show(Run(args.run), args.json)


def train_and_show(run: Run, as_json: bool) -> None:
    try:
        with _progress() as show:
            # Torch is imported only now, so that bad input is refused without waiting for it.
            from parlour.tasks.concierge.agent import Agent
            from parlour.tasks.concierge.summary import summarise
            from parlour.tasks.concierge.train import train

            result = train(run, show)
    except KeyboardInterrupt:
        raise KeyboardInterrupt(f"interrupted; `parlour resume {run.folder}` continues") from None

    def sections() -> list[Section]:
        agent = Agent.load(run)
        speed = f"{result['seconds']:.0f} s, {result['frames_per_second']:,.0f} frames a second"
        facts = [("trained in", speed), ("run", str(run.folder)), ("report", str(run.report))]
        return [*summarise(agent.world, agent.policy, result["eval"]), Section("Saved", (), facts)]

    answer(as_json, {"run": str(run.folder), **result}, sections)


@contextmanager
def _progress() -> Iterator[Callable[["Status"], None]]:
    """A live bar on a terminal; elsewhere a line for each tenth of the run."""
    columns = (BarColumn(bar_width=20), TextColumn("{task.description}"), TimeRemainingColumn())
    bar = Progress(*columns, console=errors, transient=True, disable=not errors.is_terminal)
    task, tenths = bar.add_task("starting", total=1), set[int]()

    def show(status: "Status") -> None:
        speed = f"{status.frames:,} frames, {status.frames_per_second:,.0f} a second"
        text = f"success {status.success:.3f}, {speed if status.frames else 'pre-training'}"
        bar.update(task, completed=status.share, description=text)
        if bar.disable and int(10 * status.share) not in tenths:
            tenths.add(int(10 * status.share))
            errors.print(f"{status.share:4.0%} {text}")

    with bar:
        yield show
