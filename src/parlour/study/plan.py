"""A study's file, and the jobs that it stands for."""

import re
from dataclasses import dataclass
from itertools import product
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ConfigDict, Field, model_validator

from parlour.errors import InputError, unknown
from parlour.learn.recipe import KeyFlags
from parlour.recipes import RECIPES
from parlour.recipes.keywords import keywords_of
from parlour.tasks.concierge.recipe import POLICY_RECIPES

Setting = str | bool | int | float | list[str | int | float]
_POLICY_RECIPES = [recipe.name for recipe in POLICY_RECIPES]
_REFERENCE = re.compile(r"\{run:([^}]+)\}")


class StudyRow(BaseModel):
    """One `[[runs]]` table of the file."""

    model_config = ConfigDict(extra="forbid")

    name: str
    recipe: str = ""  # to train
    agent: str | list[str] = ""  # or to score as it is; several make a row each
    seeds: list[int] | None = Field(default=None, min_length=1)
    settings: dict[str, Setting] = {}
    grid: dict[str, list[Setting]] = {}

    @model_validator(mode="after")
    def _has_one_purpose(self) -> "StudyRow":
        if bool(self.recipe) == bool(self.agent):
            raise ValueError("give either `recipe` or `agent`")
        return self

    def each(self) -> list["StudyRow"]:
        """A row for each of its agents."""
        if isinstance(self.agent, str):
            return [self]
        names = (_REFERENCE.sub(r"\1", agent) for agent in self.agent)
        return [
            self.model_copy(update={"agent": agent, "name": f"{name}: {self.name}"})
            for name, agent in zip(names, self.agent, strict=True)
        ]


class Study(BaseModel):
    """The whole file."""

    model_config = ConfigDict(extra="forbid")

    world: str = ""  # a world's folder, or what to build one from
    seeds: list[int] = Field(default=[0, 1, 2], min_length=1)
    guardrails: bool = True  # false scores every policy bare, as papers do
    users: str = ""  # whom every policy meets, if not its default
    runs: list[StudyRow] = Field(min_length=1)


@dataclass(frozen=True)
class Job:
    """One command, with one seed, and the runs that must be finished before it."""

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
        """The words after the head."""
        return self.command[len(self.head) :]

    @property
    def is_finished(self) -> bool:
        """Whether its folder holds a result."""
        return (self.folder / "result.json").exists()


def plan(study: Study, out: Path, data: Path, world: Path | None) -> list[Job]:
    """Fills in `{data}`, `{seed}` and `{run:NAME}`: an earlier run, of the same seed if any."""
    jobs: list[Job] = []
    for row in (one for listed in study.runs for one in listed.each()):
        for values in product(*row.grid.values()):
            chosen = dict(zip(row.grid, values, strict=True))
            label = ", ".join([row.name, *(f"{key} {_words(v)}" for key, v in chosen.items())])
            folder = out / re.sub(r"[^\w.]+|\.\.+", "-", label.lower()).strip("-.")
            if folder in (out, *(job.folder.parent for job in jobs)):
                raise InputError(f"the name {label!r} is empty or too like another")
            settings: dict[str, Any] = {"world": str(world)} if world else {}
            if not study.guardrails and "guardrails" in _on_by_default(row, row.settings | chosen):
                settings["guardrails"] = False
            if study.users and (row.agent or row.recipe in _POLICY_RECIPES):
                settings["users"] = study.users
            settings |= row.settings | chosen
            for seed in dict.fromkeys(row.seeds or study.seeds):
                words = _command(row, settings | {"seed": seed})
                named = {name for word in words for name in _REFERENCE.findall(word)}
                needs = {name: _folder_of(name, seed, jobs) for name in sorted(named)}
                places = {"data": data, "seed": seed} | {f"run:{n}": f for n, f in needs.items()}
                for name, place in places.items():
                    words = [word.replace(f"{{{name}}}", str(place)) for word in words]
                own = folder / f"seed-{seed}"
                jobs.append(Job(label, seed, own, tuple(words), tuple(needs.values())))
    return jobs


def _words(value: Setting) -> str:
    return " ".join(map(str, value)) if isinstance(value, list) else str(value)


def _command(row: StudyRow, settings: dict[str, Any]) -> list[str]:
    """A switch has only the flag that changes it: --rofl, but --no-cursor."""
    words = ["train", row.recipe] if row.recipe else ["eval", str(row.agent)]
    already_on = _on_by_default(row, settings)
    for name, value in settings.items():
        flag = name.replace("_", "-")
        is_on = re.sub("[-.]", "_", name) in already_on
        if not isinstance(value, bool):
            words += [f"--{flag}", *map(str, value if isinstance(value, list) else [value])]
        elif value and not is_on:
            words.append(f"--{flag}")
        elif is_on and not value:
            group, dot, switch = flag.rpartition(".")
            words.append(f"--{group}{dot}no-{switch}")
    return words


def _on_by_default(row: StudyRow, settings: dict[str, Any]) -> set[str]:
    if row.recipe not in RECIPES:
        return set()
    recipe = RECIPES[row.recipe]
    flags = KeyFlags(
        preset="paper" if settings.get("preset") else None,
        users=str(settings.get("users", KeyFlags.users)),
    )
    defaults = recipe.defaults(flags)
    values = keywords_of(defaults, recipe.prefixes_flags)
    return {keyword for keyword, value in values.items() if value is True}


def _folder_of(label: str, seed: int, earlier: list[Job]) -> Path:
    if not (jobs := [job for job in earlier if job.label == label]):
        raise InputError(unknown("earlier run", label, dict.fromkeys(job.label for job in earlier)))
    return next((job for job in jobs if job.seed == seed), jobs[0]).folder
