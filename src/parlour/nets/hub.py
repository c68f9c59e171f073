"""Pretrained models, by hub name or folder. None brings code or pickles of its own."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from parlour.errors import InputError, needs_extra

WEIGHTS = {"use_safetensors": True, "trust_remote_code": False}


@contextmanager
def loading(name: str) -> Iterator[Any]:
    """Yields the transformers library, and words its failures."""
    with needs_extra("text"):
        import transformers

    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    try:
        yield transformers
    except (OSError, ValueError) as error:
        cause = str(error).strip().splitlines()[0]
        raise InputError(f"the model {name!r} cannot be had: {cause}") from None


def file_of(name: str, file: str) -> str:
    """The path of one of a model's files, downloaded if need be."""
    with loading(name) as transformers:
        return transformers.utils.cached_file(name, file)
