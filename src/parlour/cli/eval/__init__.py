"""parlour eval"""

from parlour.recipes import kind_among


def main(arguments: list[str]) -> None:
    """The flags depend on what is scored, so the run is looked for before they are parsed."""
    match kind_among(arguments, "eval").interface:
        case "dialogue":
            from .agent import main as score
        case "sequences":
            from .sequences import main as score
        case "game":
            from .game import main as score
    score(arguments)
