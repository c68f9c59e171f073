"""A dataset of prompts and their replies."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from parlour.corpora.dataset import Dataset, Facts, Item
from parlour.corpora.replies.mixture import Mixture
from parlour.errors import InputError

from . import generated


def conversations(paths: Sequence[Path]) -> Dataset:
    """An item's text is the turns of its prompt and then its reply, a line each."""

    def read(facts: Facts) -> Iterator[Item]:
        mixture = Mixture(paths)
        pair = None
        for pair in mixture if paths else generated.pairs():
            yield Item(f"{pair.prompt}\n{pair.reply}", pair.thread, pair.split)
        facts["notes"] += mixture.skipped.notes()
        if pair is None:
            causes = ["no prompt has a reply", *facts["notes"]]
            raise InputError(f"{', '.join(map(str, paths))}: {'. '.join(causes)}")

    return Dataset.of("replies", paths, read)


def prompt_and_reply(text: str) -> tuple[list[str], str]:
    """Split an item's text into the turns of its prompt and its reply."""
    *turns, reply = text.split("\n")
    return turns, reply
