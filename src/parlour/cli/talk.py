"""parlour talk"""

from parlour.recipes import plays_guesswhat, writes_sequences


def main(arguments: list[str]) -> None:
    """The flags depend on the kind of run, so it is looked for before they are parsed."""
    if any(map(plays_guesswhat, arguments)):
        from .talk_guesswhat import main as talk
    elif any(map(writes_sequences, arguments)):
        from .talk_chat import main as talk
    else:
        from .talk_concierge import main as talk
    talk(arguments)
