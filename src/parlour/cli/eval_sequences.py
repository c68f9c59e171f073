"""parlour eval, of a model that writes sequences."""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

from tyro.conf import Positional, arg

from parlour.decode.settings import Decoding
from parlour.errors import require_within
from parlour.runs.folder import Run
from parlour.runs.measures import summarise
from parlour.tasks.chat.recipe import HUB

from .models import open_model
from .terminal import Device, Json, answer, errors, saving


@dataclass(frozen=True)
class Eval:
    """Score a model on examples that it was not trained or validated on."""

    run: Positional[str]
    """A run's folder, or hf:NAME for a Hugging Face causal model."""
    data: tuple[Path, ...] = ()
    """Another corpus: its test split if it names one, else all that the run has not met."""
    examples: Annotated[int | None, arg(aliases=["-n"])] = None
    """The most to score; as many as in the run's own score if left out."""
    seed: int = 0
    """Seeds the decoders that sample."""
    save: Path | None = None
    """A new JSON Lines file for the outputs; compressed if it ends in .gz."""
    device: Device = ""
    json: Json = False
    decoding: Decoding = Decoding()


def main(arguments: list[str]) -> None:
    args, model = open_model(Eval, "eval", arguments)
    if args.examples is not None:
        require_within(args, 1, 10**6, "examples")
    require_within(args, 0, 2**63 - 1, "seed")
    from parlour.learn.sequence_scoring import evaluate

    with saving(args.save) as keep, errors.status("Scoring"):
        asked = (args.data, args.examples, args.decoding, args.seed)
        is_hub = args.run.startswith(HUB)
        scored = model.evaluate(*asked) if is_hub else evaluate(Run(Path(args.run)), model, *asked)
        if keep:
            for output in scored.outputs:
                keep(output)
    answer(args.json, scored.scores, lambda: summarise(scored.scores, scored.outputs[:5]))
