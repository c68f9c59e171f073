"""A user's whole turn as words."""

import re
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from itertools import groupby

from parlour.dialogue.acts import Act, Intent, intents_of
from parlour.english import joined
from parlour.world.world import World

from .context import STOCK_SENTENCES, UserContext
from .mined import MinedWordings
from .passage import Passage
from .slots import SlotWords
from .wordings import Voice

__all__ = ["UserContext", "UserNLG"]

TYPO_RATE = 0.02  # of the words that have five letters or more
MINED = 0.6  # the share of turns in a corpus's words, where it has some for those acts


class UserNLG:
    """Words a user's acts, from the world's description, its tables and any turns that it keeps."""

    def __init__(self, world: World) -> None:
        self.world = world
        self.slots = {
            domain: {name: SlotWords(world, domain, name) for name in about.slots}
            for domain, about in world.spec.domains.items()
        }

    @cached_property
    def mined(self) -> MinedWordings:
        """People's wordings, if the world was made with a corpus."""
        return MinedWordings(self.world)

    def __call__(
        self, acts: Sequence[Act], context: UserContext = UserContext(), voice: Voice | None = None
    ) -> str:
        """With no `voice`, in the plainest wording, which is the same each time."""
        voice = voice or Voice()
        may_borrow = self.world.spec.utterances and not context.gives_up and voice.varies(MINED)
        if may_borrow and (borrowed := self.mined.say(acts, context, voice)):
            return borrowed
        if len(acts) > 1 and acts[0].intent == Intent.DENY and voice.varies(0.7):
            first, *rest = self._sentences(acts[1:], context, voice, corrects=True) or [""]
            return _as_typed([f"{voice.say('correct')} {first}".strip(" ,"), *rest], voice)
        sentences = self._sentences(acts, context, voice)
        is_plain = sentences and acts[0].intent not in STOCK_SENTENCES
        if is_plain and not context.domain and voice.varies(0.3):
            sentences.insert(0, voice.say("preamble"))
        elif is_plain and intents_of(acts) == {Intent.REQUEST} and voice.varies(0.25):
            sentences.insert(0, voice.say("reaction"))
        elif is_plain and voice.varies(0.18):
            sentences[0] = f"{voice.say('lead')} {sentences[0]}"
        if is_plain and voice.varies(0.08):
            sentences.append(voice.say("tail"))
        return _as_typed(sentences, voice)

    def _sentences(
        self, acts: Sequence[Act], context: UserContext, voice: Voice, corrects: bool = False
    ) -> list[str]:
        """A passage for each run of acts about one domain."""
        domain = next((act.domain for act in acts if act.domain), context.domain)
        domain = domain or next(iter(self.slots))
        placed = [
            act if act.domain or act.intent in STOCK_SENTENCES else replace(act, domain=domain)
            for act in acts
        ]
        sentences = []
        for name, group in groupby(placed, lambda act: act.domain):
            if name:
                about = self.world.spec.domains[name]
                passage = Passage(about, self.slots[name], name != context.domain, context, voice)
                sentences += passage.sentences(list(group), corrects)
            else:
                sentences += [context.stock_sentence(act.intent, voice) for act in group]
        return sentences

    def clarification(self, acts: Sequence[Act], context: UserContext, voice: Voice) -> str:
        """Say again what was meant, naming each slot, and with no slip of the finger."""
        meant = []
        for act in acts:
            slot = self.slots[act.domain].get(act.slot) if act.domain else None
            if slot is None or act.intent != Intent.INFORM or not slot.takes_as_it_is(act.value):
                return self(acts, UserContext(context.domain, has_booking=context.has_booking))
            meant.append(slot.explicit(act, Voice()))
        return _as_typed([voice.say("mean", x=joined(meant))], Voice())


def _as_typed(sentences: list[str], voice: Voice) -> str:
    """With capitals and stops, and the slips and shortcuts of someone at a keyboard."""
    stopped = [
        sentence[:1].upper() + sentence[1:] + ("" if sentence.endswith(("?", ".")) else ".")
        for sentence in sentences
    ]
    text = " ".join(stopped)
    if voice.varies(0.4):
        text = text.removesuffix(".")
    if voice.varies(0.3):
        text = re.sub(r"\b([Ww]hat|it|that) is\b(?= \w)", r"\1's", text)

    def perhaps_mistyped(word: re.Match[str]) -> str:
        return voice.mistype(word[0]) if voice.varies(TYPO_RATE) else word[0]

    return re.sub(r"[A-Za-z]{5,}", perhaps_mistyped, text)
