"""Run a study's jobs in the order that they need, each by a `parlour` process of its own."""

import json
import os
import subprocess
import sys
from collections.abc import Callable
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from pathlib import Path
from typing import Any

from parlour.errors import InputError
from parlour.files import read_text, write_text
from parlour.runs.folder import Run

from .plan import Job

Work = Callable[[Job], None]  # leaves the job's finished run in its folder


def execute(
    jobs: list[Job], work: Work, workers: int, tell: Callable[[Job, str], object]
) -> dict[Job, str]:
    """Run every job whose inputs can be had, and return why each of the others failed."""
    waiting = list(jobs)
    running = dict[Future[str], Job]()
    failures = dict[Job, str]()
    done: set[Path] = set()
    pool = ThreadPoolExecutor(workers)
    try:
        while waiting or running:
            for job in list(waiting):
                if lost := [other for other in failures if other.folder in job.needs]:
                    failures[job] = f"it needs {lost[0].label}, which failed"
                    tell(job, f"failed: {failures[job]}")
                elif len(running) < workers and done.issuperset(job.needs):
                    running[pool.submit(_perform, job, work)] = job
                else:
                    continue
                waiting.remove(job)
            for future in wait(running, return_when=FIRST_COMPLETED).done:
                job = running.pop(future)
                try:
                    tell(job, future.result())
                    done.add(job.folder)
                except InputError as error:
                    failures[job] = str(error)
                    tell(job, f"failed: {error}")
    finally:
        pool.shutdown(wait=False)  # after Ctrl-C, a cluster's jobs are stopped and not waited for
    return failures


def _perform(job: Job, work: Work) -> str:
    # Beside the run goes what it was asked to be, so that an edited study never reuses it.
    order = job.folder.with_suffix(".json")
    asked = json.dumps([word.replace(str(job.folder.parents[1]), "{out}") for word in job.command])
    if job.folder.exists() and not (order.exists() and read_text(order) == asked):
        raise InputError(f"{job.folder} was run with other settings; remove it, or change --out")
    if job.is_finished:
        return "finished before"
    job.folder.parent.mkdir(parents=True, exist_ok=True)
    write_text(order, asked)
    work(job)
    return "done"


def work_here(job: Job) -> None:
    """Do a job on this machine: score its agent, or train or resume its run."""
    if job.command[0] == "eval":
        result = {"eval": call(*job.command)}
        config = {"recipe": job.command[1], "settings": {"seed": job.seed}}
        Run.create(job.folder, config, result=result)
    elif job.folder.exists():
        call("resume", str(job.folder))
    else:
        call(*job.command, "--out", str(job.folder))


def call(*command: str) -> dict[str, Any]:
    """Run a command on one core and return its JSON."""
    one_core = {"OMP_NUM_THREADS": "1", "TOKENIZERS_PARALLELISM": "false", "COLUMNS": "400"}
    process = subprocess.run(
        [sys.executable, "-m", "parlour", *command, "--json"],
        capture_output=True,
        text=True,
        env=os.environ | one_core,
        check=False,
    )
    if process.returncode:
        lines = [line.strip(" │─╭╮╰╯") for line in process.stderr.splitlines()]
        ours = [line.removeprefix("parlour: ") for line in lines if line.startswith("parlour: ")]
        cause = " ".join(ours or filter(None, lines[-6:]))
        raise InputError(cause or f"its process ended with status {process.returncode}")
    return json.loads(process.stdout)
