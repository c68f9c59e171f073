"""GuessWhat?! corpora. Files of games go in; `Game` records, and their analyses, come out."""

from .games import (
    ANSWERS,
    MAX_TURNS,
    NO,
    NOT_APPLICABLE,
    YES,
    Game,
    Turn,
    as_record,
    has_games,
    in_pixels,
    read_games,
    require_playable,
    require_short,
)

__all__ = [
    "ANSWERS",
    "MAX_TURNS",
    "NO",
    "NOT_APPLICABLE",
    "YES",
    "Game",
    "Turn",
    "as_record",
    "has_games",
    "in_pixels",
    "read_games",
    "require_playable",
    "require_short",
]
