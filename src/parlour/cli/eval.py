"""parlour eval"""

from parlour.recipes import plays_guesswhat, writes_sequences


def main(arguments: list[str]) -> None:
    """The flags depend on what is scored, so the run is looked for before they are parsed."""
    if any(map(writes_sequences, arguments)):
        from .eval_sequences import main as score
    elif any(map(plays_guesswhat, arguments)):
        from .eval_guesswhat import main as score
    else:
        from .eval_policy import main as score
    score(arguments)
