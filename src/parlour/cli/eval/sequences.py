"""parlour eval, of a model that writes sequences."""

from dataclasses import dataclass
from pathlib import Path

from tyro.conf import Positional

from parlour.cli.common.models import parse_for_model
from parlour.cli.common.terminal import Device, Json, answer, errors, saving
from parlour.recipes.models import SequenceScoring, score_generator
from parlour.runs.measures import summarise


@dataclass(frozen=True)
class EvalSequences(SequenceScoring):
    """Score a model on examples that it was not trained or validated on."""

    run: Positional[str]
    """A run's folder, or hf:NAME for a Hugging Face causal model."""
    save: Path | None = None
    """A new JSON Lines file for the outputs; compressed if it ends in .gz."""
    device: Device = ""
    json: Json = False


def main(arguments: list[str]) -> None:
    args = parse_for_model(EvalSequences, "eval", arguments)
    with saving(args.save) as save, errors.status("Scoring"):
        scored = score_generator(args.run, args)
        if save:
            for output in scored.outputs:
                save(output)
    answer(args.json, scored.scores, lambda: summarise(scored.scores, scored.outputs[:5]))
