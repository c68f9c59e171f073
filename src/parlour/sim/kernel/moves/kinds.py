"""The parts that a move is made of, and what a policy that plays moves can see."""

from enum import IntEnum, auto

RANKED = 8  # so many of a domain's slots, those that goals constrain most, have positions
PER_RANK = ("filled", "asked for", "told", "doubted")


class Bits(IntEnum):
    @staticmethod
    def _generate_next_value_(name: str, start: int, count: int, last_values: list[int]) -> int:
        return 1 << count


class Part(Bits):
    """A move is a set of these. The empty set asks whether there is anything else."""

    ANSWER = auto()  # all that was asked, naming the row if it is new
    OFFER = auto()  # name the row, tell a trip's itinerary, or supply a service; and answer
    ECHO = auto()  # also the row's cells for the constraints that may have been misheard
    DESCRIBE = auto()  # also the three cells that the user is likeliest to care about
    RECITE = auto()  # also every cell
    ASK = auto()  # for what is needed, or else for the slot that splits the matches best
    ASK_MORE = auto()  # for twice as much
    CONFIRM = auto()  # the constraint that is most in doubt
    REFUSE = auto()  # nothing matches these constraints
    ASK_DETAILS = auto()  # that the booking lacks
    READ_BACK = auto()  # the booking, change or cancellation
    COMMIT = auto()  # carry it out
    PARDON = auto()  # ask to hear the turn again


class Feature(Bits):
    """The first positions of the state. All are of the domain that the user spoke of last."""

    # The situation, which decides what can be played.
    DOMAIN = auto()  # the user has spoken of one
    MATCH = auto()
    QUESTION = auto()  # awaits an answer
    ORDERING = auto()  # the user wants to book, change or cancel
    READY = auto()  # and nothing is missing
    AGREED = auto()  # and it may be carried out
    DOUBT = auto()  # of some constraint that has not been echoed
    CAN_ASK = auto()
    NEEDY = auto()  # a slot that the domain needs is missing
    HEARD_NOTHING = auto()
    # The rest.
    ON_OFFER = auto()
    SERVICE = auto()
    TRIP = auto()
    BY_NAME = auto()
    BOOKED = auto()
    HEARD_OPENING = auto()
    HEARD_VALUE = auto()
    HEARD_INDIFFERENCE = auto()
    HEARD_IT_AGAIN = auto()
    HEARD_ANOTHER = auto()  # or some other wish for a different row
    SAID_FACTS = auto()
    SAID_QUESTION = auto()
    SAID_REFUSAL = auto()
    MATCHES_2 = auto()  # or more, as for all the counts
    MATCHES_4 = auto()
    MATCHES_10 = auto()
    MATCHES_40 = auto()
    DOUBT_2 = auto()
    DOUBT_3 = auto()
    CONSTRAINTS_1 = auto()
    CONSTRAINTS_2 = auto()
    CONSTRAINTS_3 = auto()
    CONSTRAINTS_4 = auto()
    TURNS_3 = auto()
    TURNS_7 = auto()
    TURNS_12 = auto()
    # Of the likeliest slot that has not come up: the percentage of goals that constrain it.
    SOUGHT_15 = auto()
    SOUGHT_40 = auto()
    SOUGHT_70 = auto()


SITUATIONS = Feature.ON_OFFER.value
FEATURES = len(Feature)
FIRST_DOMAIN_AT = FEATURES + RANKED * len(PER_RANK)
