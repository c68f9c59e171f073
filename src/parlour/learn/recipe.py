"""A recipe: the settings of `parlour train NAME`, and the two steps that make its run.

`learn/trainer.py` says how to write one. This module and each recipe's own stay free of torch, so
that `--help` answers at once; `prepare` and `train` import what they need when they are called.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from importlib.metadata import version
from pathlib import Path
from typing import Any, ClassVar, Literal, Self

from pydantic import TypeAdapter

from parlour.errors import require_within
from parlour.runs.folder import Run, require_no_run
from parlour.runs.report import Section

Preset = Literal["paper"] | None
Result = dict[str, Any]  # what result.json holds and `train --json` prints


@dataclass(frozen=True)
class KeyFlags:
    """The few flags that the defaults of the others depend on, and that are read first."""

    preset: Preset = None
    steps: int | None = None
    data: tuple[Path, ...] = ()
    expert: str | None = None
    users: str = "realistic"
    noise: float = 0.0
    text: bool = False


@dataclass(frozen=True)
class Callback:
    """Is told how training goes: the share done with a line of status, and any warning."""

    progress: Callable[[float, str], object] = lambda share, status: None
    notice: Callable[[Section], object] = lambda section: None


@dataclass(frozen=True)
class NewRun:
    """What a run's folder holds before any training."""

    recipe: "Recipe"  # with its paths made absolute, and whatever the data has decided
    write_files: Callable[[Path], object] = lambda folder: None
    config: Mapping[str, Any] = field(default_factory=dict)  # kept in config.json, as a digest is
    notes: Sequence[str] = ()  # what the user should know of the data


@dataclass(frozen=True)
class Recipe:
    """Each field is a flag of the command, a keyword of `parlour.train` and a stored setting."""

    name: ClassVar[str]
    takes_world: ClassVar[bool] = False  # whether it has --world
    prefixes_flags: ClassVar[bool] = False  # --oracle.steps, where groups share a field's name
    is_distributed: ClassVar[bool] = False  # whether torchrun can spread it; see `follow`
    finds_photos: ClassVar[bool] = False  # beside its data
    # What a stored run had for the settings that its config lacks, where that is not the default.
    former_defaults: ClassVar[Mapping[str, Any]] = {}

    seed: int = 0
    """Seeds the weights, the order of the examples and the goals."""
    preset: Preset = None
    """The source's own settings; for a policy, ConvLab-2's state alone."""
    checkpoint_seconds: float = 10.0
    """The most training that a kill can lose."""
    threads: int = 1
    """Threads for the network. Weights repeat exactly for a given number."""
    tensorboard: bool = False
    """Also log the learning curve for TensorBoard, in the run's folder."""

    def __post_init__(self) -> None:
        require_within(self, 0, 2**63 - 1, "seed")
        require_within(self, 0, 10**6, "checkpoint_seconds")
        require_within(self, 1, 256, "threads")

    @classmethod
    def defaults(cls, flags: KeyFlags) -> Self:
        """The settings that the user's own flags then replace."""
        return cls()

    def prepare(self, world: Path | None) -> NewRun:
        """Open and check every input, so that a bad one leaves no run behind."""
        return NewRun(self)

    def train(self, run: Run, callback: Callback) -> Result:
        """Train from wherever the run stands, score it, and return its result."""
        raise NotImplementedError

    def follow(self, run: Run) -> None:
        """Under torchrun, make the updates that rank 0 makes, and write nothing."""
        raise NotImplementedError


def create_run(folder: Path, recipe: Recipe, world: Path | None = None) -> Sequence[str]:
    """Make an untrained run in `folder`, and return what its user should know of the data."""
    require_no_run(folder)
    if recipe.tensorboard:
        from . import tensorboard  # noqa: F401  (a missing extra must leave no run behind)
    new = recipe.prepare(world)
    settings = TypeAdapter(type(new.recipe)).dump_python(new.recipe, mode="json")
    config = {"recipe": recipe.name, "parlour": version("parlour"), **new.config}
    Run.create(folder, config | {"settings": settings}, new.write_files)
    return new.notes
