"""What the agent knows of a dialogue. It is plain data, so a store can keep it as JSON."""

from dataclasses import dataclass, field
from datetime import datetime
from typing import Literal

from .acts import Act


@dataclass
class SlotState:
    value: str = ""
    """What the user last gave for it, if a plain value."""
    turn: int = 0
    filled: bool = False
    repeated: bool = False
    requested: bool = False
    """The user asked for it, and has no answer yet."""
    ever_requested: bool = False
    told: bool = False
    asked: bool = False
    """The agent has asked for it."""
    doubt: int = 0
    """How unsure the NLU was of the value, from 0 to 3."""


@dataclass
class Topic:
    """The search in one domain."""

    constraints: list[Act] = field(default_factory=list)
    order: Act | None = None
    """A Lowest or a Highest."""
    rejected: list[int] = field(default_factory=list)
    """Rows that the user turned down."""
    slots: dict[str, SlotState] = field(default_factory=dict)
    count: int = 0
    """How many rows match."""
    rows: list[int] = field(default_factory=list)
    """The first few of them, the row on offer first."""
    mentioned: list[int] = field(default_factory=list)
    """The rows that "the second one" counts among: the last list, or the offers so far."""
    offered_name: str = ""
    on_offer: bool = False
    """The agent has named the first row."""
    pinned: bool = False
    """The agent has spoken of the first row, which then stays first while it matches."""
    to_show: int = 0
    to_book: bool = False
    booked: bool = False
    refused: bool = False

    def put_first(self, row: int, keep: int) -> None:
        """Move a row to the front of `rows`, of which `keep` stay."""
        self.rows = [row, *(other for other in self.rows if other != row)][:keep]


@dataclass
class StockCount:
    """One table's stock, as it was counted for this turn."""

    taken: dict[int, int]
    """How many of each row all customers have booked."""
    details: dict[str, str]
    """The day or sitting that it is for, as far as the user has said."""
    spared: list[int] = field(default_factory=list)
    """Rows that the user is speaking of, which still match if they are sold out."""


@dataclass
class Proposal:
    """A booking, change or cancellation that is being put together, or awaits a yes."""

    kind: Literal["book", "change", "cancel"]
    domain: str
    row: int | None = None
    details: dict[str, str] = field(default_factory=dict)
    targets: list[str] = field(default_factory=list)
    """The references of the bookings to change or cancel."""
    read_back_in: int | None = None
    """The turn whose reply read it back. Only a yes in the very next turn carries it out."""


@dataclass
class DialogueState:
    now: datetime
    """The clock that "tomorrow" is read against."""
    seed: int = 0
    """Fixes references, and what a service supplies, such as a taxi's car."""
    turn: int = 0
    """How many turns the user has taken."""
    in_words: bool = True
    """Whether this turn was text. A program sends acts instead."""
    domain: str = ""
    """The domain last spoken of."""
    topics: dict[str, Topic] = field(default_factory=dict)
    user_text: str = ""
    user_acts: list[Act] = field(default_factory=list)
    """The user's last turn, with what it left unsaid filled in."""
    tracked: list[Act] = field(default_factory=list)
    """The part of that turn that went into the search and the details."""
    system_acts: list[Act] = field(default_factory=list)
    system_text: str = ""
    """The agent's last words."""
    proposal: Proposal | None = None
    stock: dict[str, StockCount] = field(default_factory=dict)
    """For each domain that has a stock. It is counted anew at each turn, and is not saved."""
    notices: list[Act] = field(default_factory=list)
    """What the next reply must tell the user, such as a constraint that was dropped."""
