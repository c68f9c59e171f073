"""What the desk says to a turn that is near an order, but makes no proposal."""

from parlour.dialogue.acts import Act, Intent, Notice, intents_of, notice
from parlour.dialogue.state import DialogueState
from parlour.world.world import World


def invitation(world: World, state: DialogueState) -> list[Act]:
    """A yes to "how about this one?" is not an order yet."""
    offering = (Intent.RECOMMEND, Intent.INSTEAD)
    offers = [act for act in state.system_acts if act.intent in offering]
    is_bookable = bool(offers and world.spec.domains[offers[0].domain].details)
    intents = intents_of(state.user_acts)
    is_taken = bool(offers) and offers[0].intent == Intent.INSTEAD
    if is_bookable and intents == ({Intent.AFFIRM, Intent.REFER} if is_taken else {Intent.AFFIRM}):
        return [Act(Intent.OFFER_BOOK, offers[0].domain)]
    return []


def receipt(world: World, state: DialogueState) -> list[Act]:
    """For a turn with nothing in it but contacts, which are kept for an order."""
    spec = world.spec.domains.get(state.domain)
    slots = {act.slot for act in state.user_acts if act.domain}
    is_noted = spec and slots and slots <= {*spec.contacts.values()}
    return [notice(Notice.NOTED, state.domain)] if is_noted else []


def balks_at_contacts(world: World, state: DialogueState) -> bool:
    """Whether the user was asked for contacts, and wonders why or has none."""
    spec = world.spec.domains.get(state.domain)
    asked = [act.slot for act in state.system_acts if act.intent == Intent.REQUEST]
    was_asked = bool(spec and set(asked) & {*spec.contacts.values()})
    return was_asked and intents_of(state.user_acts) <= {Intent.CHAT, Intent.HELP, Intent.UNKNOWN}


def which_row(state: DialogueState, domain: str) -> list[Act]:
    """The policy offers or refuses a search, and a row is read back only once it was shown."""
    topic = state.topics[domain]
    if not topic.count or state.notices:
        return []
    if topic.constraints or topic.order:
        return [Act(Intent.OFFER_BOOK, domain)]
    return [notice(Notice.WHICH_ROW, domain)]
