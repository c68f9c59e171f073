"""parlour predict"""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated, Any

from tyro.conf import Positional, arg

from parlour.decode.settings import Decoding
from parlour.errors import InputError, require_within
from parlour.files import read_text

from .common.models import open_model
from .common.terminal import Device, Json, answer, say


@dataclass(frozen=True)
class Predict:
    """Caption photos, parse sentences, transcribe recordings or reply to prompts."""

    run: Positional[str]
    """A run's folder, or hf:NAME for a Hugging Face causal model."""
    inputs: Positional[list[str]] = field(default_factory=list)
    """Files for captions and speech; else text."""
    lines: Annotated[Path | None, arg(name="from")] = None
    """A file of further inputs, one to a line."""
    seed: int = 0
    """With one seed, an input always gets the same sample."""
    device: Device = ""
    json: Json = False
    decoding: Decoding = Decoding()


def main(arguments: list[str]) -> None:
    args, model = open_model(Predict, "predict", arguments)
    require_within(args, 0, 2**63 - 1, "seed")
    inputs = [(given, f"input {number}") for number, given in enumerate(args.inputs, 1)]
    if args.lines:
        lines = enumerate(read_text(args.lines).splitlines(), 1)
        inputs += [(line.strip(), f"{args.lines}, line {n}") for n, line in lines if line.strip()]
    if not inputs:
        raise InputError("give one or more inputs, or --from FILE")
    found = model.n_best(inputs, args.decoding, args.seed)
    result = {"outputs": [hypotheses[0]["output"] for hypotheses in found]}
    if args.json:
        answer(True, result | ({"n_best": found} if args.decoding.n_best > 1 else {}), list)
        return
    for hypotheses in found:
        for hypothesis in hypotheses:
            score = f"{hypothesis['score']:8.3f}  " if args.decoding.n_best > 1 else ""
            for line in _lines(hypothesis["output"]):
                say(score + line)


def _lines(output: Any) -> list[str]:
    if isinstance(output, str):
        return output.splitlines() or [""]
    return [*(f"{part['start']:.2f} {part['end']:.2f} {part['phone']}" for part in output), ""]
