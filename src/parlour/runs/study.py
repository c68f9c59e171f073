"""A study: recipes x settings x seeds, each run by a `parlour` process of its own."""

import json
import os
import re
import subprocess
import sys
from collections.abc import Callable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from dataclasses import dataclass
from itertools import product
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ConfigDict, Field, model_validator

from parlour.errors import InputError, unknown
from parlour.files import read_text, write_text

from .folder import Run

Setting = str | bool | int | float | list[str | int | float]
_REFERENCE = re.compile(r"\{run:([^}]+)\}")


class Entry(BaseModel):
    model_config = ConfigDict(extra="forbid")

    name: str
    recipe: str = ""  # to train
    agent: str | list[str] = ""  # or to score as it is; several make a row each
    seeds: list[int] | None = Field(default=None, min_length=1)
    settings: dict[str, Setting] = {}
    grid: dict[str, list[Setting]] = {}

    @model_validator(mode="after")
    def _has_one_purpose(self) -> "Entry":
        if bool(self.recipe) == bool(self.agent):
            raise ValueError("give either `recipe` or `agent`")
        return self

    def each(self) -> list["Entry"]:
        if isinstance(self.agent, str):
            return [self]
        names = (_REFERENCE.sub(r"\1", agent) for agent in self.agent)
        return [
            self.model_copy(update={"agent": agent, "name": f"{name}: {self.name}"})
            for name, agent in zip(names, self.agent, strict=True)
        ]


class Study(BaseModel):
    model_config = ConfigDict(extra="forbid")

    world: str = ""  # a world's folder, or what to build one from
    seeds: list[int] = Field(default=[0, 1, 2], min_length=1)
    runs: list[Entry] = Field(min_length=1)


@dataclass(frozen=True)
class Job:
    label: str
    seed: int
    folder: Path
    command: tuple[str, ...]  # without --out
    needs: tuple[Path, ...]

    @property
    def is_finished(self) -> bool:
        return (self.folder / "result.json").exists()


def plan(study: Study, out: Path, data: Path, world: Path | None) -> list[Job]:
    """`{data}` is the data folder; `{run:NAME}` is an earlier run, of the same seed if any."""
    jobs: list[Job] = []
    for entry in (one for listed in study.runs for one in listed.each()):
        for values in product(*entry.grid.values()):
            chosen = dict(zip(entry.grid, values, strict=True))
            label = ", ".join([entry.name, *(f"{key} {_words(v)}" for key, v in chosen.items())])
            folder = out / re.sub(r"[^\w.]+|\.\.+", "-", label.lower()).strip("-.")
            if folder in (out, *(job.folder.parent for job in jobs)):
                raise InputError(f"the name {label!r} is empty or too like another")
            for seed in dict.fromkeys(entry.seeds or study.seeds):
                words = ["train", entry.recipe] if entry.recipe else ["eval", str(entry.agent)]
                settings = ({"world": str(world)} if world else {}) | entry.settings | chosen
                words += _flags(settings | {"seed": seed})
                named = {name for word in words for name in _REFERENCE.findall(word)}
                needs = {name: _folder_of(name, seed, jobs) for name in sorted(named)}
                for name, place in {
                    "data": data,
                    **{f"run:{n}": f for n, f in needs.items()},
                }.items():
                    words = [word.replace(f"{{{name}}}", str(place)) for word in words]
                jobs.append(
                    Job(label, seed, folder / f"seed-{seed}", (*words,), (*needs.values(),))
                )
    return jobs


def _words(value: Setting) -> str:
    return " ".join(map(str, value)) if isinstance(value, list) else str(value)


def _flags(settings: dict[str, Any]) -> Iterator[str]:
    for name, value in settings.items():
        if value is not False:
            yield "--" + name.replace("_", "-")
            yield from (
                () if value is True else map(str, value if isinstance(value, list) else [value])
            )


def _folder_of(label: str, seed: int, earlier: list[Job]) -> Path:
    if not (jobs := [job for job in earlier if job.label == label]):
        raise InputError(unknown("earlier run", label, dict.fromkeys(job.label for job in earlier)))
    return next((job for job in jobs if job.seed == seed), jobs[0]).folder


def execute(jobs: list[Job], workers: int, tell: Callable[[Job, str], object]) -> dict[Job, str]:
    """Run every job whose inputs can be had, and return why each of the others failed."""
    waiting, running, failures = list(jobs), dict[Future[str], Job](), dict[Job, str]()
    done: set[Path] = set()
    with ThreadPoolExecutor(workers) as pool:
        while waiting or running:
            for job in list(waiting):
                if lost := [other for other in failures if other.folder in job.needs]:
                    failures[job] = f"it needs {lost[0].label}, which failed"
                    tell(job, f"failed: {failures[job]}")
                elif len(running) < workers and done.issuperset(job.needs):
                    running[pool.submit(_perform, job)] = job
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
    return failures


def _perform(job: Job) -> str:
    # Beside the run goes what it was asked to be, so that an edited study never reuses it.
    order = job.folder.with_suffix(".json")
    asked = json.dumps([word.replace(str(job.folder.parents[1]), "{out}") for word in job.command])
    if job.folder.exists() and not (order.exists() and read_text(order) == asked):
        raise InputError(f"{job.folder} was run with other settings; remove it, or change --out")
    if job.is_finished:
        return "finished before"
    job.folder.parent.mkdir(parents=True, exist_ok=True)
    write_text(order, asked)
    if job.command[0] == "eval":
        result = {"eval": call(*job.command)}
        config = {"recipe": job.command[1], "settings": {"seed": job.seed}}
        Run.create(job.folder, config, lambda draft: None, result)
    elif job.folder.exists():
        call("resume", str(job.folder))
    else:
        call(*job.command, "--out", str(job.folder))
    return "done"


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
