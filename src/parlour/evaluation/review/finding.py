"""Find the turns that went badly, among a store's latest dialogues."""

import hashlib
import re
from collections.abc import Iterator
from dataclasses import dataclass

from parlour.dialogue.acts import Intent
from parlour.store.dialogues import StoredTurn
from parlour.store.store import Store
from parlour.world.world import World

from .trouble import Trouble, is_correction, trouble_in

# An email address, or nine digits in a row that do not begin a date.
_CONTACT = re.compile(r"\w@\w|(?<![\d-])(?!\d{4}-\d\d-\d\d)\d(?:[ ().-]{0,2}\d){8}")


@dataclass(frozen=True)
class TroubledTurn:
    dialogue: str
    why: Trouble
    before: StoredTurn | None
    turn: StoredTurn
    following: StoredTurn | None
    """The next turn, if it may be shown."""

    @property
    def id(self) -> str:
        """A name that does not give away the dialogue's id, which is the key to it."""
        return hashlib.sha256(f"{self.dialogue} {self.turn.number}".encode()).hexdigest()[:10]

    @property
    def text(self) -> str:
        """What the customer said."""
        return str(self.turn.request["text"])

    @property
    def restatement(self) -> StoredTurn | None:
        """The next turn, if it may be the same wish again. After a mere doubt, people move on."""
        if self.why == Trouble.DOUBTED and not _objects(self.following):
            return None
        return self.following


def troubled_turns(world: World, store: Store, dialogues: int) -> Iterator[TroubledTurn]:
    """A turn with a name, an email or a phone number is left out: no case may hold those."""
    slots = (slot for domain in world.spec.domains.values() for slot in domain.slots.values())
    contacts = {slot.act for slot in slots if slot.contact}
    for transcript in store.dialogues.recent(dialogues):
        befores = [None, *transcript.turns[:-1]]
        shown = [
            turn if _may_be_shown(before, turn, contacts) else None
            for before, turn in zip(befores, transcript.turns, strict=True)
        ]
        for before, turn, following in zip(befores, shown, [*shown[1:], None], strict=True):
            if turn and (why := _trouble(turn, following)):
                yield TroubledTurn(transcript.id, why, before, turn, following)


def _may_be_shown(before: StoredTurn | None, turn: StoredTurn, contacts: set[str]) -> bool:
    text = turn.request.get("text")
    if not text or _CONTACT.search(text):
        return False
    asked = [act for act in before.reply["acts"] if act[0] == Intent.REQUEST] if before else []
    return not any(slot in contacts for _, _, slot, _ in [*asked, *turn.reply["understood"]])


def _trouble(turn: StoredTurn, following: StoredTurn | None) -> Trouble | None:
    return trouble_in(turn.reply) or (Trouble.CORRECTED if _objects(following) else None)


def _objects(turn: StoredTurn | None) -> bool:
    return turn is not None and is_correction(turn.request["text"], turn.reply)
