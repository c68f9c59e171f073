"""A study's file, and the jobs that it stands for."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import product
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ConfigDict, Field, model_validator

from parlour.errors import InputError, unknown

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
    def head(self) -> tuple[str, ...]:
        """The opening words, which are never paths, even if a folder has the recipe's name."""
        return self.command[: 2 if self.command[0] == "train" else 1]

    @property
    def arguments(self) -> tuple[str, ...]:
        return self.command[len(self.head) :]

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
                places = {"data": data} | {f"run:{name}": f for name, f in needs.items()}
                for name, place in places.items():
                    words = [word.replace(f"{{{name}}}", str(place)) for word in words]
                own = folder / f"seed-{seed}"
                jobs.append(Job(label, seed, own, (*words,), (*needs.values(),)))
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
