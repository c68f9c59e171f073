"""What the simulated user says to a Clarify, of which the kernel knows nothing."""

from parlour.agent.wire import WireAct
from parlour.dialogue.acts import CHOICE, Act, Intent
from parlour.nlu.mentions.words import stems_of
from parlour.world.world import World


def meant_by(world: World, reply: list[WireAct], text: str, turn: list[Act]) -> list[Act]:
    """The acts of the user's turn that a Clarify is about; none if the reply has no Clarify.

    They are those whose value the question mentions, or else whose slot, or else all.
    """
    doubts = [act for act in reply if act[0] == Intent.CLARIFY]
    if not doubts:
        return []
    question = " ".join([text, *(part for act in doubts for part in act[2:])])
    of_slots = [act for act in turn if act.slot not in ("", CHOICE)]
    by_value = [act for act in of_slots if _mentions(question, act.value)]
    titles = {act: world.spec.domains[act.domain].slots[act.slot].words for act in of_slots}
    by_slot = [act for act in of_slots if _mentions(question, titles[act])]
    return by_value or by_slot or of_slots or turn


def _mentions(text: str, phrase: str) -> bool:
    """Whether the phrase's words occur side by side, whatever their case or number."""
    whole, part = (" ".join(stems_of(own)) for own in (text, phrase))
    return bool(part) and f" {part} " in f" {whole} "
