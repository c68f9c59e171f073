"""parlour eval"""

from pathlib import Path

from parlour.recipes import SEQUENCES
from parlour.runs.folder import Run


def main(arguments: list[str]) -> None:
    """The flags depend on what is scored, so the run is looked for before they are parsed."""
    if any(map(_writes_sequences, arguments)):
        from .eval_sequences import main as score
    else:
        from .eval_policy import main as score
    score(arguments)


def _writes_sequences(word: str) -> bool:
    return Path(word, "config.json").is_file() and Run(Path(word)).config.get("recipe") in SEQUENCES
