"""A corrected turn in slightly other words, so that its phrase is learnt and not its frame."""

import re
from dataclasses import replace
from random import Random

from parlour.dialogue.acts import Intent, intents_of
from parlour.nlu.example import Example

DROPPED = 0.3  # the chance of each small word
NO_CONTEXT = 0.25  # the chance that a turn opens the dialogue, unless it answered a question
_OPENINGS = ("so", "um", "and", "hmm,", "well", "look,", "honestly", "oh", "hey,", "I mean,")
_ENDINGS = (" please", "?", ".", "!", " then", " really", " actually", " today", ", you know")
_SMALL = re.compile(r"the|an?|my|me|i|i'm|is|are|it|it's|that|that's|to|do|you|can|will|some")
_QUESTIONS = {Intent.REQUEST, Intent.READ_BACK, Intent.CLARIFY, Intent.NOTICE}


def reworded(example: Example, rng: Random) -> Example:
    """Only words that carry no act are dropped or added."""
    values = {word for act in example.acts for word in act.value.lower().split()}

    def is_dropped(word: str) -> bool:
        return bool(_SMALL.fullmatch(word)) and word not in values and rng.random() < DROPPED

    words = example.text.rstrip(" .?!").split()
    text = " ".join(word for word in words if not is_dropped(word.lower())) or example.text
    if rng.random() < 0.5:
        text = f"{rng.choice(_OPENINGS)} {text}"
    if rng.random() < 0.5:
        text += rng.choice(_ENDINGS)
    if rng.random() < NO_CONTEXT and not intents_of(example.system_acts) & _QUESTIONS:
        return replace(example, text=text, system_acts=())
    return replace(example, text=text)
