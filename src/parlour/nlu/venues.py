"""A service's places, given as "the hotel".

MultiWOZ seldom labels these, so the network learns to pass over them. It still knows which slot
such words would fill.
"""

from parlour.arrays import Array

from .features import EncodedTurn

ACCEPTED = 1.0  # a score that makes a reading likelier than not


def with_venues(turn: EncodedTurn, scores: Array, domain: str) -> Array:
    """Raise the best reading of each such place, if the turn is about the service or answers it."""
    nouns = {f"the {heading.domain}" for heading in turn.headings if heading.domain}
    by_start: dict[int, list[int]] = {}
    for number, found in enumerate(turn.candidates):
        is_venue = "exact" in found.evidence and found.values[0] in nouns
        if is_venue and (found.domain == domain or found.evidence.get("asked")):
            by_start.setdefault(found.start, []).append(number)
    raised = scores.copy()
    for numbers in by_start.values():
        best = max(numbers, key=scores.__getitem__)
        raised[best] = max(scores[best], ACCEPTED)
    return raised
