"""What the simulated user says to a Clarify, of which the kernel knows nothing."""

from parlour.agent.wire import WireAct
from parlour.dialogue.acts import CHOICE, Act, Intent
from parlour.world.world import World

from .matching import has_run, words_of


def meant_by(world: World, reply: list[WireAct], text: str, turn: list[Act]) -> list[Act]:
    """The acts of the user's turn that a Clarify is about; none if the reply has no Clarify.

    They are those whose value the question mentions, or else whose slot, or else all.
    """
    doubts = [act for act in reply if act[0] == Intent.CLARIFY]
    if not doubts:
        return []
    question = words_of(" ".join([text, *(part for act in doubts for part in act[2:])]))
    of_slots = [act for act in turn if act.slot not in ("", CHOICE)]
    by_value = [act for act in of_slots if has_run(question, words_of(act.value))]
    titles = {act: world.spec.domains[act.domain].slots[act.slot].words for act in of_slots}
    by_slot = [act for act in of_slots if has_run(question, words_of(titles[act]))]
    return by_value or by_slot or of_slots or turn
