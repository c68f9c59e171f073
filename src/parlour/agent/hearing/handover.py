"""Whether a customer wants a person, which the trained NLU has no act for.

The usual ways to ask are patterns, which are sure enough to cut out of a longer message. A message
that hints at it, and that the NLU could make nothing of, is also scored by a linear model over the
encoder's word vectors, which is fitted to `handover.txt` when first needed.
"""

import re
from functools import cache
from pathlib import Path

import numpy as np

from parlour.arrays import Array
from parlour.dialogue.acts import Act, Intent
from parlour.english import singular
from parlour.nlu.encoder import open_encoder
from parlour.world.spec import Spec

EXAMPLES = Path(__file__).with_name("handover.txt")
MIN_SURE = 0.95  # the NLU's confidence in an act about the table, which then stands
RIDGE = 1.0
MIN_SCORE = 0.0  # on a scale on which the examples are 1 and -1

_STAFF = (
    r"human(?: being)?|person|people|some(?:one|body)|any(?:one|body)|agent|operator|advis[eo]r"
    r"|rep(?:resentative)?|manage(?:r|ment)|supervisor|owner|boss|staff|employee|colleague|team"
    r"|customer (?:service|support|care)s?|support|help ?desk|reception(?:ist)?"
)
_BEFORE = "an?|the|your|one of your|real|live|actual|proper|member of"
_WHO = rf"(?:(?:{_BEFORE}) ){{0,4}}(?:{_STAFF})\b"
_HUMAN = r"(?:human(?: being| agent)?|(?:real|live|actual) (?:person|human|agent|people)|operator)"
_END = r"(?=\s*(?:$|[,.!?;]|please|now|here|there|instead|to (?:help|talk|speak)|i can))"
_PLAIN_WISH = re.compile(
    rf"\b(?:speak|talk|chat)(?:ing)? (?:\w+ly )?(?:to|with) {_WHO}"
    rf"|\b(?:discuss|raise|take) (?:it|this|that) (?:up )?with {_WHO}"
    r"|\b(?:put|connect|transfer|pass|hand|switch|escalate) (?:me|this(?: chat| conversation)?) "
    rf"(?:through |over |on )?(?:to|with) {_WHO}"
    rf"|\b(?:want|need|like|get|give|prefer|is there|have)(?: me)? an? {_HUMAN}{_END}"
    rf"|\b(?:some(?:one|body)|a person|a human) (?:to |please )?(?:call|ring|phone|contact) me"
    r"|\b(?:want|wish|like|need) (?:to (?:complain|(?:make|file|raise) a complaint)|a call ?back)"
    rf"|^\W*(?:an? )?(?:{_HUMAN}|representative|customer (?:service|support))(?:,? please)?\W*$",
    re.IGNORECASE,
)
_DECLINED = re.compile(
    r"\b(?:don't|dont|do not|no need|needn't|without|rather not|am i|are you|do i (?:need|have))\b",
    re.IGNORECASE,
)
_BETWEEN_CLAUSES = re.compile(r"((?<=[.!?;,])\s+|\s+(?:and|but|then)\s+)")
_OF_NO_ROW = {Intent.CHAT, Intent.HELP, Intent.UNKNOWN, Intent.GREET, Intent.THANK, Intent.BYE}
_OF_NO_ROW |= {Intent.DENY, Intent.TERMS}
_HINT = re.compile(
    rf"\b(?:{_STAFF}|^who|whoever|assistant|salesperson|(?:chat|ro)?bot|machine|complain\w*"
    r"|escalat\w+|transfer|call ?back|contact (?:you|your|the)|reach|in touch|desk)s?\b",
    re.IGNORECASE,
)


def cut_plain_wish(text: str) -> tuple[str, bool]:
    """The text without the clauses that ask for a person, and whether there were any."""
    plain = text.replace("\N{RIGHT SINGLE QUOTATION MARK}", "'")
    clauses = _BETWEEN_CLAUSES.split(plain)[::2]
    kept = [own for own in clauses if not _PLAIN_WISH.search(own) or _DECLINED.search(own)]
    if len(kept) == len(clauses):
        return text, False
    return " ".join(kept), True


def is_veiled_wish(spec: Spec, text: str, heard: list[Act]) -> bool:
    """Whether a text asks for a person in other words, given what the NLU made of it."""
    is_of_rows = any(act.slot and act.intent != Intent.UNKNOWN for act in heard if act.value)
    is_sure = any(act.intent not in _OF_NO_ROW and act.confidence >= MIN_SURE for act in heard)
    if is_of_rows or is_sure or _DECLINED.search(text) or not _has_a_hint(spec, text):
        return False
    return float(_features(text) @ _weights()) >= MIN_SCORE


def _has_a_hint(spec: Spec, text: str) -> bool:
    """A word is none if the table has it too, as a table of staff has "staff"."""
    hints = {singular(word.lower()) for word in _HINT.findall(text)}
    if not hints:
        return False
    names = [domain.words for domain in spec.domains.values()]
    names += [slot.words for domain in spec.domains.values() for slot in domain.slots.values()]
    return bool(hints - {singular(word) for word in " ".join(names).lower().split()})


def _features(text: str) -> Array:
    return np.append(open_encoder().vector(text), 1.0)


@cache
def _weights() -> Array:
    """Ridge regression, in its dual form as there are fewer examples than dimensions."""
    lines = [own for own in EXAMPLES.read_text("utf-8").splitlines() if own[:1] in ("+", "-")]
    features = np.array([_features(line[2:]) for line in lines])
    targets = np.array([1.0 if line[0] == "+" else -1.0 for line in lines])
    gram = features @ features.T + RIDGE * np.eye(len(lines))
    return np.asarray(features.T @ np.linalg.solve(gram, targets))
