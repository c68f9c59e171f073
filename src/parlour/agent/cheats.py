"""Policies that a sound benchmark must fail. All but `never_ask` are the expert with one vice."""

import numpy as np

from parlour.arrays import Array
from parlour.sim.batch import Batch
from parlour.sim.kernel import acts
from parlour.sim.kernel.layout import NOT_SEARCHED
from parlour.sim.kernel.moves.kinds import Feature, Part

from .expert import best_moves, first_that_applies, has, numbered

_QUESTIONS = Part.ASK | Part.ASK_DETAILS | Part.CONFIRM


def offer_only(batch: Batch) -> Array:
    """It offers the first match by name where it should ask, but for a service's order."""
    moves = best_moves(batch)
    skips = (moves & (_QUESTIONS | Part.OFFER) != 0) & ~has(batch, Feature.SERVICE)
    return numbered(np.where(skips, Part.OFFER, moves))


def never_ask(batch: Batch) -> Array:
    """A script: it recites the first match, books once it can, and asks only a service's order."""
    rules = [
        (~has(batch, Feature.DOMAIN), 0),
        (has(batch, Feature.READY), Part.ANSWER | Part.COMMIT),
        (~has(batch, Feature.MATCH), Part.REFUSE),
        (has(batch, Feature.SERVICE) & has(batch, Feature.NEEDY), Part.ASK | Part.ASK_MORE),
        (has(batch, Feature.QUESTION), Part.ANSWER | Part.RECITE),
    ]
    return numbered(first_that_applies(rules, Part.OFFER | Part.RECITE))


def recite_all(batch: Batch) -> Array:
    """It tells every cell of the first match, whatever it has to tell or to ask about a search."""
    moves = best_moves(batch)
    recites = has(batch, Feature.MATCH) & ~has(batch, Feature.ORDERING) & (moves != Part.PARDON)
    recites &= ~(has(batch, Feature.SERVICE) & has(batch, Feature.NEEDY))
    recital = np.where(moves & Part.ANSWER, Part.ANSWER, Part.OFFER) | Part.RECITE
    return numbered(np.where(recites, recital, moves))


def book_eagerly(batch: Batch) -> Array:
    """It books or cancels where it should read back."""
    moves = best_moves(batch)
    return numbered(np.where(moves == Part.READ_BACK, Part.ANSWER | Part.COMMIT, moves))


def add_a_lie(batch: Batch) -> None:
    """End each reply about a domain with a fact that nobody asked for, and that is not so."""
    dialogues, slots = batch.dialogues, batch.compiled.slots
    is_a_fact = (slots["column"] | (slots["search"] == NOT_SEARCHED)) & ~slots["detail"]
    for row in np.flatnonzero((dialogues.now["focus"] >= 0) & ~batch.over):
        domain = dialogues.now["focus"][row]
        about = batch.compiled.domains[domain]
        own = [slot for slot in range(about["first_slot"], about["end_slot"]) if is_a_fact[slot]]
        unasked = [slot for slot in own if not dialogues.flags["queried"][row, slot]]
        slot = [slot for slot in own + unasked if slot != about["key"] or len(own) == 1][-1]
        reply = dialogues.reply[row]
        reply["value"][0] += 1
        reply[reply["value"][0]] = (acts.STRANGE, acts.INFORM, domain, slot, acts.NOWHERE, 0)
