"""What `train nlu` can be told."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Annotated, Self

from tyro.conf import arg

from parlour.errors import InputError, require_within
from parlour.learn.recipe import Callback, KeyFlags, NewRun, Recipe, Result
from parlour.learn.settings import Descent
from parlour.runs.folder import Run

SHIPPED = "shipped"
FINE_TUNING = Descent(steps=80, batch=15, learning_rate=3e-4, l2=0.0)  # on corrections


@dataclass(frozen=True)
class Understanding(Recipe):
    """Train the NLU that reads text about any table, or teach it your corrections."""

    name = "nlu"

    data: tuple[Path, ...] = ()
    """Corpora, which docs/nlu.md lists, or corrections from `parlour review --export`."""
    start: Annotated[str, arg(name="from")] = ""
    """A run of `train nlu` to go on from, or "shipped" for the weights that Parlour comes with."""
    cases: tuple[Path, ...] = ()
    """With corrections: your old sets of cases. If one that passed then misses, nothing is kept."""
    leave_out: tuple[Path, ...] = ()
    """Sets of cases whose tables must not be trained on."""
    encoder: str = "sentence-transformers/all-MiniLM-L6-v2"
    """An uncased BERT encoder, by hub name or folder. With --from, that run's is used."""
    held_out: int = 1_000
    """Turns to validate and calibrate on, and as many again to score."""
    learning: Descent = Descent(steps=6_000, batch=27, learning_rate=2e-4, l2=0.0)
    checkpoint_seconds: float = 60.0
    """The most training that a kill can lose."""

    def __post_init__(self) -> None:
        super().__post_init__()
        require_within(self, 1, 100_000, "held_out")

    @classmethod
    def defaults(cls, flags: KeyFlags) -> Self:
        if _are_corrections(flags.data):
            return cls(start=SHIPPED, held_out=150, learning=FINE_TUNING, checkpoint_seconds=20.0)
        return cls()

    @property
    def start_run(self) -> Path | None:
        """The run of --from; None stands for the shipped weights."""
        return None if self.start == SHIPPED else Path(self.start)

    def prepare(self, world: Path | None) -> NewRun:
        from parlour.nlu.encoder import open_encoder
        from parlour.nlu.model import model_folder, read_card

        if not self.data:
            raise InputError("train nlu needs --data, with corpora that docs/nlu.md lists")
        recipe = replace(
            self,
            data=tuple(path.resolve() for path in self.data),
            cases=tuple(path.resolve() for path in self.cases),
            leave_out=tuple(path.resolve() for path in self.leave_out),
        )
        if self.start:
            folder = model_folder(self.start_run)
            start = str(self.start_run.resolve()) if self.start_run else SHIPPED
            recipe = replace(recipe, start=start, encoder=read_card(folder).encoder)
        elif Path(self.encoder).is_dir():
            recipe = replace(recipe, encoder=str(Path(self.encoder).resolve()))
        open_encoder(recipe.encoder)
        counts = (
            recipe._count_corrections() if _are_corrections(self.data) else recipe._count_turns()
        )
        notes = [f"{name}: {count:,} turns" for name, count in counts.items()]
        return NewRun(recipe, config={"turns": counts}, notes=notes)

    def train(self, run: Run, callback: Callback) -> Result:
        if "corrections" in run.config["turns"]:
            from .corrections.training import train
        else:
            from .training import train

        return train(run, self, callback)

    def _count_turns(self) -> dict[str, int]:
        from .data import read_corpora

        if self.cases:
            raise InputError("--cases goes with corrections, from `parlour review --export`")
        corpora, _ = read_corpora(self.data, self.leave_out)
        return {name: len(examples) for name, examples in corpora.items()}

    def _count_corrections(self) -> dict[str, int]:
        from .corrections.sets import read_corrections, read_old_cases

        if not self.start:
            raise InputError(f"corrections need --from: a run of `train nlu`, or {SHIPPED}")
        corrections = [read_corrections(folder) for folder in self.data]
        for path in self.cases:
            read_old_cases(path, corrections[0].world)
        return {"corrections": sum(len(case.turns) for own in corrections for case in own.cases)}


def _are_corrections(data: tuple[Path, ...]) -> bool:
    if not data:  # `--help` should not wait for the import
        return False
    from .corrections.sets import holds_corrections

    return any(map(holds_corrections, data))
