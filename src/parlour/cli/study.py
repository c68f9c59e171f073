"""parlour study"""

import os
import sys
from contextlib import redirect_stdout
from dataclasses import dataclass
from itertools import count
from pathlib import Path

from tyro.conf import Positional

from parlour.errors import InputError, require_within
from parlour.files import read_toml
from parlour.runs import compare
from parlour.runs.folder import Run
from parlour.study import plan
from parlour.study.jobs import call, execute, work_here

from .common.terminal import Device, Json, log, parse
from .compare import Compare, publish

CORES = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


@dataclass(frozen=True)
class RunStudy:
    """Run recipes x settings x seeds, then compare them. Run it again to go on where it stopped."""

    file: Positional[Path]
    """The study, in TOML."""
    out: Path | None = None
    """The folder for its runs and tables; runs/NAME if left out."""
    data: Path = Path(os.environ.get("PARLOUR_DATA", "data"))
    """What {data} stands for in the file; PARLOUR_DATA sets the default."""
    jobs: int | None = None
    """Runs at a time; one for each core, here or in the cluster, if left out."""
    ray: str = ""
    """Run them on this Ray cluster: HOST:PORT or auto on one of its nodes, else ray://HOST:PORT."""
    gpus: float = 0.0
    """How much of a GPU each run asks the cluster for."""
    device: Device = ""
    json: Json = False


def main(arguments: list[str]) -> None:
    args = parse(RunStudy, "study", arguments)
    if args.jobs is not None:
        require_within(args, 1, 1024, "jobs")
    require_within(args, 0, 1, "gpus")
    described = read_toml(args.file, plan.Study)
    out = (args.out or Path("runs", args.file.stem)).resolve()
    data = args.data.resolve()
    source = Path(described.world.replace("{data}", str(data)))
    world = None
    if described.world:
        world = source.resolve() if _is_world(source) else out / "world"
    try:
        jobs = plan.plan(described, out, data, world)
    except InputError as error:
        raise InputError(f"{args.file}: {error}") from None
    if world and not _is_world(world):
        call("world", "new", str(source), "--out", str(world))

    numbers = count(1)

    def tell(job: plan.Job, outcome: str) -> None:
        log(f"[{next(numbers)}/{len(jobs)}] {job.label}, seed {job.seed}: {outcome}")

    if args.ray:
        with redirect_stdout(sys.stderr):  # where Ray then prints its news of lost workers
            from parlour.study.cluster import connected

            with connected(args.ray, args.gpus) as cluster:
                failures = execute(jobs, cluster.work, args.jobs or cluster.cores, tell)
    else:
        failures = execute(jobs, work_here, args.jobs or CORES, tell)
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
