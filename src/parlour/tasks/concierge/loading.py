"""An agent from whatever a user names: a table, a world, a run or a built-in policy."""

import os
from collections.abc import Sequence
from dataclasses import fields, replace
from pathlib import Path
from typing import Any

from parlour.agent.kernel_policy import KernelPolicy
from parlour.agent.pipeline import Agent
from parlour.agent.policies import BUILT_IN, RULE, Policy
from parlour.agent.stages import NLU
from parlour.errors import InputError, unknown
from parlour.plugins import load_object
from parlour.runs.folder import Run
from parlour.world.importers import is_table, open_tables
from parlour.world.importers.choices import Choices
from parlour.world.importers.town import open_world
from parlour.world.world import SPEC_FILE, World

Source = str | os.PathLike[str]
STAGES = ("nlu", "tracker", "policy", "guardrails", "nlg")
LANGUAGE_MODEL = "openai:"


def load_agent(
    source: Source,
    world: Source | None = None,
    rows: Sequence[Source] = (),
    base_url: str = "",
    **options: Any,
) -> Agent:
    """`options` are stages to replace, and for a table the options of `world new`.

    A stage is a class or function that is given the world, its name as `file.py:name` or
    `module:name`, or the stage itself. The NLU may also be a run, or `openai:MODEL`.
    """
    given = {name: stage for name in STAGES if (stage := options.pop(name, None))}
    opened, policy = _world_and_policy(os.fspath(source), world, rows, _choices(options))
    stages = {name: _stage(name, stage, opened, base_url) for name, stage in given.items()}
    if "policy" not in stages:
        stages["policy"] = KernelPolicy(opened, policy)
    return Agent(opened, **stages)


def _choices(options: dict[str, Any]) -> Choices:
    known = {field.name: field.default for field in fields(Choices)}
    for name, value in options.items():
        if name not in known:
            raise InputError(unknown("option", name, [*known, *STAGES]))
        if isinstance(known[name], tuple):
            options[name] = tuple(value) if isinstance(value, list | tuple) else (value,)
    if options.get("like"):
        options["like"] = Path(options["like"])
    return Choices(**options)


def _world_and_policy(
    name: str, world: Source | None, rows: Sequence[Source], choices: Choices
) -> tuple[World, Policy]:
    path = Path(name)
    folder = Path(world) if world else None
    is_run = name not in BUILT_IN and (path / "config.json").is_file()
    is_world = name not in BUILT_IN and (path / SPEC_FILE).is_file()
    if not (name in BUILT_IN or is_run or is_world):
        if not (path.exists() and is_table(path)):
            cause = "it is none of these" if path.exists() else "no such file or folder"
            raise InputError(f"{name} is not a table, a world or a run: {cause}")
        if folder or rows:
            raise InputError(f"{name} is a table already, so it takes neither --world nor --rows")
        return open_tables([path], choices), RULE
    if is_world and folder:
        raise InputError(f"{name} is a world already, so it takes no --world")
    folder = path if is_world else folder
    if choices != Choices() and not rows:
        raise InputError(
            f"{name} has its columns and bookings already; those options are for tables"
        )

    newer = None
    if rows:
        if not (like := folder or (path / "world" if is_run else None)):
            raise InputError("--rows needs a run or a world")
        newer = open_tables([*map(Path, rows)], replace(choices, like=like))
    if not is_run:
        return newer or open_world(folder), BUILT_IN.get(name, RULE)
    from .trained import open_policy  # it loads torch

    return open_policy(Run(path), newer or folder)


def _stage(kind: str, given: Any, world: World, base_url: str) -> Any:
    if not isinstance(given, str | os.PathLike):
        return given(world) if isinstance(given, type) else given
    name = os.fspath(given)
    if kind == "nlu" and (
        name.startswith(LANGUAGE_MODEL) or Path(name).is_dir() or ":" not in name
    ):
        return _nlu(name, world, base_url)
    make = load_object(name)
    if not callable(make):
        raise InputError(f"--{kind} {name} must be a class or a function that is given the world")
    return make(world)


def _nlu(name: str, world: World, base_url: str) -> NLU:
    if not name.startswith(LANGUAGE_MODEL):
        from parlour.nlu.neural import NeuralNLU

        return NeuralNLU(world, Path(name))
    if not base_url:
        raise InputError(f"--nlu {name} needs --base-url, the address of its server")
    from parlour.nlu.llm import LanguageModelNLU

    return LanguageModelNLU(world, name.removeprefix(LANGUAGE_MODEL), base_url)
