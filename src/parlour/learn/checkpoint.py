"""A checkpoint: all that a killed run needs to go on to the very weights it would have reached."""

from dataclasses import dataclass, field
from typing import Any

from parlour.arrays import Array
from parlour.errors import InputError, malformed
from parlour.runs.folder import Run
from parlour.runs.tensors import read_tensors, write_tensors

from .checkpoint_migration import from_format_1
from .learner import Learner

CHECKPOINT_FORMAT = 2
Point = dict[str, Any]  # one validation
_CURE = "; restore it, or move it away and resume to train from the start"


@dataclass
class Checkpoint:
    """The trainer's own state. The learner's is written beside it."""

    history: list[Point] = field(default_factory=list)
    losses: list[float] = field(default_factory=list)  # since the last validation
    best: dict[str, Array] = field(default_factory=dict)  # weights
    notes: dict[str, Any] = field(default_factory=dict)
    seconds: float = 0.0
    _learner: tuple[dict[str, Array], dict[str, Any]] = field(default_factory=lambda: ({}, {}))

    @classmethod
    def read(cls, run: Run) -> "Checkpoint":
        """Read the run's checkpoint, unless its settings have changed since."""
        arrays, values = read_tensors(run.checkpoint, _CURE)
        stored_format = values.get("format", 1)
        if stored_format > CHECKPOINT_FORMAT:
            raise InputError(f"{run.checkpoint}: format {stored_format} needs a newer Parlour")
        if stored_format == 1:
            from_format_1(arrays, values)
        if values["settings"] != run.config["settings"]:
            raise InputError(f"{run.config_file}: the settings changed since the checkpoint")
        return cls(
            history=values["history"],
            losses=values["losses"],
            best={name: arrays[f"best.{name}"] for name in values["best"]},
            notes=values["notes"],
            seconds=values["seconds"],
            _learner=(arrays, values),
        )

    def restore(self, learner: Learner, run: Run) -> None:
        """Put what was read into the learner, and let go of it: a replay buffer is large."""
        with malformed(f"{run.checkpoint} does not fit the run's settings"):
            learner.restore(*self._learner)
        self._learner = {}, {}

    def write(self, run: Run, learner: Learner, seconds: float) -> None:
        """Replace the run's checkpoint."""
        arrays, values = learner.snapshot()
        arrays |= {f"best.{name}": weights for name, weights in self.best.items()}
        values |= {
            "format": CHECKPOINT_FORMAT,
            "history": self.history,
            "losses": self.losses,
            "best": list(self.best),
            "notes": self.notes,
            "seconds": seconds,
            "settings": run.config["settings"],
        }
        write_tensors(run.checkpoint, arrays, values)
