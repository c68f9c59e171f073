"""The signs that a served turn went badly, read from the replies as they were sent."""

import re
from enum import StrEnum
from typing import Any

from parlour.dialogue.acts import RELATIONS, Intent, Notice

Json = dict[str, Any]

_OBJECTION = re.compile(
    r"\bi (meant|mean|said|asked|was asking|didn'?t (say|ask|mean))\b"
    r"|\bnot what i\b|\bmisund?erst|\b(that'?s|that is|got it) wrong\b",
    re.IGNORECASE,
)
_RESTATING = {*RELATIONS, Intent.REQUEST, Intent.LOWEST, Intent.HIGHEST}


class Trouble(StrEnum):
    NOT_UNDERSTOOD = "not understood"
    CORRECTED = "corrected next"
    DOUBTED = "doubted"
    SMALL_TALK = "taken for small talk"


def trouble_in(reply: Json) -> Trouble | None:
    """What the agent itself admitted to, if anything."""
    said = reply.get("acts", ())
    intents = {intent for intent, *_ in said}
    notices = {value for intent, _, _, value in said if intent == Intent.NOTICE}
    if Notice.NOT_UNDERSTOOD in notices or Intent.UNKNOWN in intents:
        return Trouble.NOT_UNDERSTOOD
    if Notice.UNSURE in notices or Intent.CLARIFY in intents:
        return Trouble.DOUBTED
    if Intent.CHAT in intents:
        return Trouble.SMALL_TALK
    return None


def is_correction(text: str, reply: Json) -> bool:
    """Whether a turn objects to the last one's reading: "I meant...", or "no" and what is right."""
    heard = reply.get("understood", ())
    is_no = any(intent == Intent.DENY for intent, *_ in heard)
    restates = any(intent in _RESTATING and slot != "none" for intent, _, slot, _ in heard)
    return (is_no and restates) or bool(_OBJECTION.search(text.replace("\u2019", "'")))
