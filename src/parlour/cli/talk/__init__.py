"""parlour talk"""

from parlour.recipes import kind_among


def main(arguments: list[str]) -> None:
    """The flags depend on the kind of run, so it is looked for before they are parsed."""
    match kind_among(arguments, "talk").interface:
        case "dialogue":
            from .agent import main as talk
        case "sequences":
            from .chat import main as talk
        case "game":
            from .game import main as talk
    talk(arguments)
