"""parlour talk"""

from parlour.recipes import plays_guesswhat


def main(arguments: list[str]) -> None:
    """The flags depend on the kind of run, so it is looked for before they are parsed."""
    if any(map(plays_guesswhat, arguments)):
        from .talk_guesswhat import main as talk
    else:
        from .talk_chat import main as talk
    talk(arguments)
