"""Open the model that a command names. Its own way of decoding is the flags' default."""

from collections.abc import Collection
from dataclasses import replace
from pathlib import Path
from typing import Any

from parlour.recipes import SEQUENCES, open_generator, writes_sequences
from parlour.runs.folder import Run
from parlour.tasks.chat.recipe import HUB, HUB_DECODING

from .terminal import errors, parse


def open_model(
    kind: Any, command: str, arguments: list[str], recipes: Collection[str] = SEQUENCES
) -> tuple[Any, Any]:
    # Where no word names such a model, parsing says what is wrong or finds what was meant.
    name = next(filter(writes_sequences, arguments), None) or parse(kind, command, arguments).run
    decoding = HUB_DECODING
    if not name.startswith(HUB):
        decoding = Run(Path(name)).recipe({key: SEQUENCES[key] for key in recipes}).decoding
    args = parse(kind, command, arguments, replace(kind(name), decoding=decoding))
    with errors.status("Loading"):
        return args, open_generator(args.run)
