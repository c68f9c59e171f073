"""What a sentence of a reply can say. Weights depend on the order of each enumeration."""

from dataclasses import dataclass
from enum import IntEnum

UNKNOWN = "unknown"  # the value of a cell that is said to be empty


class Role(IntEnum):
    """Why a value is mentioned."""

    STATED = 0  # "it is in the north"; "how about Elm Lodge?"
    FOUND = 1  # "I have five in the north": of the matches, and so of a row offered from them
    LISTED = 2  # "I also have Elm Lodge and Ivy House"
    DENIED = 3  # "it is not in the north"
    HEDGED = 4  # "it may be in the north"
    ECHOED = 5  # "you want the north"; "north or south?"; "under 20": no claim about a row


class Move(IntEnum):
    """What a sentence does, apart from its values."""

    READ_BACK = 0  # "shall I book that for two?"
    READ_BACK_CANCEL = 1
    OFFER_BOOK = 2  # "would you like to book?"
    BOOKED = 3
    REFUSED = 4
    CANCELLED = 5
    NO_MATCH = 6
    MORE = 7  # "anything else?"
    BYE = 8
    YES = 9
    NO = 10
    NOT_BOOKED = 11  # "I have not booked it"; "I may have booked it"


class SlotMove(IntEnum):
    """What a sentence does with a slot, where no words spell a value."""

    ASKS = 0
    HOLDS = 1  # of a flag: "it has parking"
    FAILS = 2
    BLANK = 3  # "I have no phone number for it"


@dataclass(frozen=True)
class Said:
    """A value in a sentence. Its slot may also be the count or the booking's reference."""

    slot: str
    value: str
    """As the table spells it or, if it has no such value, as the sentence does."""
    role: Role
    words: str = ""
    """Empty for a flag or an empty cell, which no words spell."""
    chance: float = 1.0
    is_known: bool = True
    """False if it is neither a cell nor a quantity."""
    rival: "Said | None" = None
    """The same words as a value of another slot, if that is also plausible."""


@dataclass(frozen=True)
class SentenceReading:
    """What one sentence says."""

    domain: str
    values: tuple[Said, ...]
    """In the order of their words."""
    moves: frozenset[Move]
    asks: tuple[str, ...]
    """The slots that it asks the user for."""
    hints: frozenset[Move]
    """The moves that it may make, which count only where they would be true."""
    possible_details: tuple[Said, ...]
    """Likewise, whatever may be a booking's detail."""
    is_question: bool
