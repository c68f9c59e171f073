"""parlour study"""

import os
from dataclasses import dataclass
from itertools import count
from pathlib import Path

from tyro.conf import Positional

from parlour.errors import InputError, require_within
from parlour.files import read_toml
from parlour.runs import compare, study
from parlour.runs.folder import Run

from .compare import Compare, publish
from .terminal import Device, Json, log, parse

CORES = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


@dataclass(frozen=True)
class Study:
    """Run recipes x settings x seeds, then compare them. Run it again to go on where it stopped."""

    file: Positional[Path]
    """The study, in TOML."""
    out: Path | None = None
    """The folder for its runs and tables; runs/NAME if left out."""
    data: Path = Path(os.environ.get("PARLOUR_DATA", "data"))
    """What {data} stands for in the file; PARLOUR_DATA sets the default."""
    jobs: int = CORES
    """Runs at a time."""
    device: Device = ""
    json: Json = False


def main(arguments: list[str]) -> None:
    args = parse(Study, "study", arguments)
    require_within(args, 1, 1024, "jobs")
    described = read_toml(args.file, study.Study)
    out, data = (args.out or Path("runs", args.file.stem)).resolve(), args.data.resolve()
    source = Path(described.world.replace("{data}", str(data)))
    world = (
        None if not described.world else source.resolve() if _is_world(source) else out / "world"
    )
    try:
        jobs = study.plan(described, out, data, world)
    except InputError as error:
        raise InputError(f"{args.file}: {error}") from None
    if world and not _is_world(world):
        study.call("world", "new", str(source), "--out", str(world))

    numbers = count(1)

    def tell(job: study.Job, outcome: str) -> None:
        log(f"[{next(numbers)}/{len(jobs)}] {job.label}, seed {job.seed}: {outcome}")

    failures = study.execute(jobs, args.jobs, tell)
    finished: dict[str, list[Run]] = {}
    for job in jobs:
        if job not in failures:
            finished.setdefault(job.label, []).append(Run(job.folder))
    rows = [row for label, runs in finished.items() for row in compare.rows_of(label, runs)]
    plot = out / "curves.png" if any(row.histories for row in rows) else None
    failed = [{"label": j.label, "seed": j.seed, "cause": cause} for j, cause in failures.items()]
    publish(rows, Compare([], plot, out / "table.md", out / "table.csv", args.json), failed=failed)
    log(f"The tables and curves are in {out}")
    if failures:
        raise InputError(f"{len(failures)} of {len(jobs)} runs failed, and are not in the tables")


def _is_world(folder: Path) -> bool:
    return (folder / "world.toml").exists()
