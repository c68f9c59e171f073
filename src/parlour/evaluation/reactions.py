"""What the simulated user says to a read-back or a Clarify, of which the kernel knows nothing.

As in the kernel, the user knows its goal and what it has heard, but never the table.
"""

from dataclasses import dataclass

from parlour.agent.wire import WireAct
from parlour.dialogue.acts import CHOICE, Act, Intent
from parlour.sim.kernel import acts as kernel
from parlour.world.codec import Coded, coded_acts
from parlour.world.conversation import Conversation
from parlour.world.world import World

from .matching import has_run, words_of

_STATEMENTS = (kernel.INFORM, kernel.RECOMMEND, kernel.OFFER_BOOK)


@dataclass(frozen=True)
class ReadBack:
    kind: str  # book, change or cancel
    domain: int


def read_back_in(talk: Conversation, reply: list[WireAct]) -> ReadBack | None:
    """The read-back of a reply that has just been delivered, if it has one."""
    for intent, domain_label, _, kind in reply:
        if intent == Intent.READ_BACK:
            domain = talk.world.schema.find_domain(domain_label)
            return ReadBack(kind, talk.focus if domain is None or domain < 0 else domain)
    return None


def statements_in(talk: Conversation) -> list[Coded]:
    """The facts that the last reply stated."""
    reply = coded_acts(talk.batch.dialogues.reply[0])
    return [act for act in reply if act.intent in _STATEMENTS and act.slot >= 0]


def answer_read_back(talk: Conversation, read_back: ReadBack) -> list[Act]:
    """A yes or a no. A no alone is to be followed by the user's next turn, with any correction."""
    if read_back.domain < 0:
        return [Act(Intent.DENY)]
    topic = talk.batch.dialogues.topics[0, read_back.domain]
    if read_back.kind == "cancel":
        return [Act(Intent.DENY if topic["wants_booking"] else Intent.AFFIRM)]
    if _is_another_row(talk, read_back.domain) or not talk.would_accept_booking(read_back.domain):
        return [Act(Intent.DENY)]
    if read_back.kind == "book" and topic["booked"]:  # a yes would leave the user with two
        return [Act(Intent.DENY), *_change_of_booking(talk, read_back.domain)]
    return [Act(Intent.AFFIRM)]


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


def _is_another_row(talk: Conversation, domain: int) -> bool:
    """Than the one that the user named or was last offered."""
    schema = talk.world.schema
    key = schema.slots[domain].get(schema.domains[domain].key)
    known = talk.batch.dialogues.topics["known_name"][0, domain]
    names = [act.value for act in statements_in(talk) if act.slot == key]
    return known != kernel.NONE and any(name != known for name in names)


def _change_of_booking(talk: Conversation, domain: int) -> list[Act]:
    """To the details that were just read back, which are the right ones."""
    schema = talk.world.schema
    name = schema.domain_names[domain]
    details = [
        Act(Intent.INFORM, name, schema.fields[act.slot].name, talk.codec.text(act.slot, act.value))
        for act in statements_in(talk)
        if act.domain == domain and schema.fields[act.slot].spec.booking
    ]
    return [Act(Intent.CHANGE, name), *details] if details else []
