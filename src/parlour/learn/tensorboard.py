"""A run's learning curve, as TensorBoard's event files."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from parlour.errors import needs_extra

with needs_extra("tensorboard"):
    from torch.utils.tensorboard import SummaryWriter

FOLDER = "tensorboard"


class CurveWriter:
    """Logs each point of a history once, with the number of updates as its step."""

    def __init__(self, writer: SummaryWriter) -> None:
        self._writer = writer
        self._logged = 0

    def __call__(self, history: Sequence[Mapping[str, Any]]) -> None:
        for point in history[self._logged :]:
            for name, value in point.items():
                if name != "updates" and isinstance(value, int | float):
                    self._writer.add_scalar(name, value, point["updates"])
            self._writer.flush()
        self._logged = len(history)


@contextmanager
def curve_writer(run_folder: Path) -> Iterator[CurveWriter]:
    """Begin the log anew, since a killed run's may be ahead of its checkpoint."""
    folder = run_folder / FOLDER
    for events in folder.glob("events.out.tfevents.*"):
        events.unlink()
    with SummaryWriter(str(folder)) as writer:
        yield CurveWriter(writer)
