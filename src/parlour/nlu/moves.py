"""What a user may be doing with a reading, and the acts that follow."""

from enum import IntEnum

from parlour.sim.kernel import acts
from parlour.sim.kernel.acts import NONE
from parlour.world.codec import Coded

from .glossary import Glossary, Reading, Term


class Move(IntEnum):
    IS = 0
    IS_NOT = 1
    AT_LEAST = 2
    AT_MOST = 3
    ABOVE = 4
    BELOW = 5
    ASK = 6
    ANY = 7
    YES = 8
    NO = 9
    LOWEST = 10
    HIGHEST = 11
    SHOW = 12


_WITH_VALUE = {
    Move.IS: [acts.INFORM],
    Move.IS_NOT: [acts.EXCLUDE],
    Move.AT_LEAST: [acts.AT_LEAST],
    Move.AT_MOST: [acts.AT_MOST],
    Move.ABOVE: [acts.AT_LEAST, acts.EXCLUDE],
    Move.BELOW: [acts.AT_MOST, acts.EXCLUDE],
    Move.SHOW: [acts.SHOW],
}
_WITHOUT = {Move.ASK: acts.REQUEST, Move.LOWEST: acts.LOWEST, Move.HIGHEST: acts.HIGHEST}
_SEARCHED_AS = {"at least": acts.AT_LEAST, "at most": acts.AT_MOST}
VALUE_SOURCES = ("value", "synonym", "part", "figure", "stranger", "same", "venue", "ordinal")


def moves_of(source: str, term: Term | None) -> list[Move]:
    if term is None:
        return [Move.SHOW] * (source == "count")
    if source in VALUE_SOURCES:
        moves = [Move.IS] + [Move.IS_NOT] * (term.is_told and source not in ("same", "stranger"))
        if source == "figure" and term.is_comparable:
            moves += [Move.AT_LEAST, Move.AT_MOST]
            moves += [Move.ABOVE, Move.BELOW] * (term.field.spec.kind != "time")
        return moves
    moves = [Move.ANY] * (term.is_said and not term.field.spec.booking)
    moves += [Move.YES, Move.NO] * term.is_flag
    if source != "asked":
        moves += [Move.ASK] * term.is_told + [Move.LOWEST, Move.HIGHEST] * term.is_comparable
    return moves


def acts_of(glossary: Glossary, reading: Reading, move: Move) -> list[Coded]:
    _, domain, slot, values = reading
    if move in _WITHOUT:
        return [Coded(NONE, _WITHOUT[move], domain, slot)]
    if move not in _WITH_VALUE:
        term = glossary.terms[slot]
        spelt = (
            v for v in term.values[:3] if glossary.spelling(term, v).lower() == move.name.lower()
        )
        word = next(spelt, acts.STRANGE)
        return [Coded(acts.ANY if move == Move.ANY else word, acts.INFORM, domain, slot)]
    # To state a value for a slot that is searched by a bound is to give that bound.
    usual = _SEARCHED_AS.get(glossary.terms[slot].field.spec.search or "") if slot >= 0 else None
    intents = [acts.INFORM if intent == usual else intent for intent in _WITH_VALUE[move]]
    return [Coded(value, intent, domain, slot) for value in values for intent in intents]
