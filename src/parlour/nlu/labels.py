"""What the network's outputs stand for. Weights depend on the order of each list."""

from parlour.dialogue.acts import ALL, DONT_CARE, Intent

Label = tuple[Intent, str]

FEW = "3"
SECOND_PLACE: Label = (Intent.LOWEST, "2")
"""The turn's Lowest or Highest is of the runner-up."""
UNKNOWN_COLUMN: Label = (Intent.UNKNOWN, "column")

# Acts of a whole turn.
TURN_LABELS: list[Label] = [
    *((intent, "") for intent in (Intent.GREET, Intent.THANK, Intent.BYE)),
    *((intent, "") for intent in (Intent.HELP, Intent.CHAT, Intent.AFFIRM, Intent.DENY)),
    *((intent, "") for intent in (Intent.ANOTHER, Intent.RESTART, Intent.REVERSE)),
    *((intent, "") for intent in (Intent.VERIFY, Intent.DESCRIBE, Intent.COUNT, Intent.COMPARE)),
    *((intent, "") for intent in (Intent.BOOK, Intent.ALSO, Intent.CHANGE, Intent.CANCEL)),
    *((intent, "") for intent in (Intent.BOOKINGS, Intent.TERMS, Intent.INFORM)),
    *((Intent.REFER, place) for place in ("1", "2", "3", "-1", "-2", "middle")),
    (Intent.CANCEL, ALL),
    (Intent.SHOW, ALL),
    (Intent.SHOW, FEW),
    SECOND_PLACE,
    UNKNOWN_COLUMN,
]

# Acts about one slot that need no span.
SLOT_LABELS: list[Label] = [
    *((intent, "") for intent in (Intent.REQUEST, Intent.VALUES, Intent.COUNT, Intent.CLEAR)),
    *((intent, "") for intent in (Intent.LOW, Intent.HIGH, Intent.LOWEST, Intent.HIGHEST)),
    *((intent, "") for intent in (Intent.ABOVE, Intent.BELOW, Intent.AVERAGE, Intent.TOTAL)),
    *((Intent.INFORM, value) for value in ("yes", "no", DONT_CARE)),
]

# What an accepted candidate does: to its slot or, if it has none, to the turn.
SLOT_OPERATORS = [
    *(Intent.INFORM, Intent.EXCLUDE, Intent.CONTAINS),
    *(Intent.AT_LEAST, Intent.AT_MOST, Intent.ABOVE, Intent.BELOW, Intent.NEAR),
]
RANK = Intent.LOWEST
OPERATORS = [*SLOT_OPERATORS, Intent.SHOW, Intent.REFER, RANK, Intent.UNKNOWN]

# What a token of the turn is part of.
PLAIN, VALUE, MISSING_COLUMN = TAGS = range(3)
