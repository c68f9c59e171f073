"""An agent from whatever a user names: a table, a database, a world, a run or a built-in policy."""

import os
from collections.abc import Callable, Sequence
from dataclasses import fields, replace
from functools import partial
from inspect import isfunction
from pathlib import Path
from typing import Any, NamedTuple

from parlour.agent.kernel_policy import KernelPolicy
from parlour.agent.pipeline import Agent
from parlour.agent.policies import BUILT_IN, RULE, Policy
from parlour.agent.stages import NLU
from parlour.errors import InputError, unknown
from parlour.plugins import load_object
from parlour.runs.folder import Run
from parlour.tables.sources import is_url, label, row_sources
from parlour.world.importers import is_table, open_tables
from parlour.world.importers.choices import Choices
from parlour.world.importers.town import open_world
from parlour.world.importers.watch import FolderWatch, TableWatch, Watch
from parlour.world.world import SPEC_FILE, World

Source = str | os.PathLike[str]
STAGES = ("nlu", "tracker", "policy", "guardrails", "nlg")
LANGUAGE_MODEL = "openai:"
StageMaker = Callable[[World], Any]


class _Opened(NamedTuple):
    world: World
    policy: Policy
    watch: Watch | None


def load_agent(
    source: Source,
    world: Source | None = None,
    rows: Source | Sequence[Source] = (),
    base_url: str = "",
    **options: Any,
) -> Agent:
    """`options` are stages to replace, and for a table the options of `world new`.

    A stage is a class or function that is given the world, its name as `file.py:name` or
    `module:name`, or the stage itself. The NLU may also be a run, or `openai:MODEL`.
    """
    given = {name: stage for name in STAGES if (stage := options.pop(name, None))}
    rows = [rows] if isinstance(rows, str | os.PathLike) else rows
    opened = _open(os.fspath(source), world, rows, _choices(options))
    makers = {name: _maker(name, stage, base_url) for name, stage in given.items()}
    makers.setdefault("policy", partial(KernelPolicy, batch_policy=opened.policy))
    return _assembled(opened.world, makers, opened.watch)


def _assembled(world: World, makers: dict[str, StageMaker], watch: Watch | None) -> Agent:
    """The agent for a world, which can assemble another for newer rows."""

    def renewal() -> Agent | None:
        newer = watch.newer(world) if watch else None
        return _assembled(newer, makers, watch) if newer else None

    stages = {name: make(world) for name, make in makers.items()}
    return Agent(world, renewal=renewal, **stages)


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


def _open(name: str, world: Source | None, rows: Sequence[Source], choices: Choices) -> _Opened:
    path = Path(name)
    folder = Path(world) if world else None
    is_local = name not in BUILT_IN and not is_url(name)
    is_run = is_local and (path / "config.json").is_file()
    is_world = is_local and (path / SPEC_FILE).is_file()
    if not (name in BUILT_IN or is_run or is_world):
        if is_local and not (path.exists() and is_table(path)):
            cause = "it is none of these" if path.exists() else "no such file or folder"
            raise InputError(f"{name} is not a table, a world or a run: {cause}")
        if folder or rows:
            cause = "is a table already, so it takes neither --world nor --rows"
            raise InputError(f"{label(name)} {cause}")
        return _open_rows([name], choices)
    if is_world and folder:
        raise InputError(f"{name} is a world already, so it takes no --world")
    folder = path if is_world else folder
    if choices != Choices() and not rows:
        raise InputError(
            f"{name} has its columns and bookings already; those options are for tables"
        )

    newer = None
    watch: Watch | None = None
    if rows:
        if not (like := folder or (path / "world" if is_run else None)):
            raise InputError("--rows needs a run or a world")
        newer, _, watch = _open_rows(rows, replace(choices, like=like))
    elif folder:
        watch = FolderWatch(folder)
    if not is_run:
        return _Opened(newer or open_world(folder), BUILT_IN.get(name, RULE), watch)
    from .trained import open_policy  # it loads torch

    return _Opened(*open_policy(Run(path), newer or folder), watch)


def _open_rows(given: Sequence[Source], choices: Choices) -> _Opened:
    sources = row_sources(given, choices.table, choices.query)
    watch = TableWatch(sources, choices)
    return _Opened(open_tables(sources, choices), RULE, watch)


def _maker(kind: str, given: Any, base_url: str) -> StageMaker:
    """A stage that is given ready-made serves newer rows as it is."""
    if not isinstance(given, str | os.PathLike):
        # A function may itself be an NLU or an NLG, and can only make the other stages.
        is_maker = isinstance(given, type) or (isfunction(given) and kind not in ("nlu", "nlg"))
        return given if is_maker else lambda _: given
    name = os.fspath(given)
    if kind == "nlu" and (
        name.startswith(LANGUAGE_MODEL) or Path(name).is_dir() or ":" not in name
    ):
        return partial(_nlu, name, base_url=base_url)
    make: StageMaker = load_object(name)
    if not callable(make):
        raise InputError(f"--{kind} {name} must be a class or a function that is given the world")
    return make


def _nlu(name: str, world: World, base_url: str) -> NLU:
    if not name.startswith(LANGUAGE_MODEL):
        from parlour.nlu.neural import NeuralNLU

        return NeuralNLU(world, Path(name))
    if not base_url:
        raise InputError(f"--nlu {name} needs --base-url, the address of its server")
    from parlour.nlu.llm import LanguageModelNLU

    return LanguageModelNLU(world, name.removeprefix(LANGUAGE_MODEL), base_url)
