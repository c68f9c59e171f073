"""The flags of a command that is given a sequence model, whose own decoding is their default."""

from dataclasses import replace
from typing import Any

from parlour.recipes.kinds import Use, kind_of, source_among
from parlour.recipes.models import decoding_of, load_generator

from .terminal import errors, parse


def parse_for_model(flags: Any, command: Use, arguments: list[str]) -> Any:
    """Parse into the dataclass `flags`, which has a `run` and a `decoding`."""
    # Where no word names a model, parsing says what is wrong or finds what was meant.
    source = source_among(arguments) or parse(flags, command, arguments).run
    kind_of(source, command)
    defaults = replace(flags(source), decoding=decoding_of(source))
    return parse(flags, command, arguments, defaults)


def open_model(flags: Any, command: Use, arguments: list[str]) -> tuple[Any, Any]:
    """The parsed flags, and the model that they name."""
    args = parse_for_model(flags, command, arguments)
    with errors.status("Loading"):
        return args, load_generator(args.run)
