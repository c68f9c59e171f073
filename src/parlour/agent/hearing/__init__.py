"""A customer's message goes in, and acts come out.

Two things are read here, ahead of whichever NLU reads the rest: the customer's own name, email
address and phone number, which must never pass for a search, and a wish to speak to a person.
"""

from dataclasses import replace

from parlour.agent.stages import NLU
from parlour.dialogue.acts import Act, Intent
from parlour.dialogue.state import DialogueState
from parlour.nlu.neural import NeuralNLU
from parlour.world.world import World

from . import handover
from .contacts import ContactReader
from .idioms import with_fresh_start, with_maker


class Hearing:
    """An NLU, and what is read ahead of it. Threads may share one."""

    def __init__(self, world: World, nlu: NLU) -> None:
        self.world = world
        self.nlu = nlu

    def __call__(self, text: str, state: DialogueState) -> list[Act]:
        """The acts of one turn."""
        rest, wants_person = handover.cut_plain_wish(text)
        context = self._without_contacts(state)
        acts: list[Act] = []
        if domain := self._contacts_domain(state):
            reader = ContactReader(self.world, domain, state, lambda own: self.nlu(own, context))
            rest, acts = reader.cut(rest)
        if rest or not (acts or wants_person):
            heard = with_maker(self.world, rest, self.nlu(rest, context))
            heard = with_fresh_start(rest, heard, state)
            has_encoder = isinstance(self.nlu, NeuralNLU)
            if has_encoder and handover.is_veiled_wish(self.world.spec, rest, heard):
                wants_person = True
            elif acts or wants_person:
                heard = [act for act in heard if not _is_leftover(act)]
                acts = heard + _in_domain_of(self.world, heard, acts)
            else:
                acts = heard
        return [*acts, Act(Intent.PERSON)] if wants_person else acts

    def _contacts_domain(self, state: DialogueState) -> str:
        asking = [name for name, spec in self.world.spec.domains.items() if spec.contacts]
        current = state.proposal.domain if state.proposal else state.domain
        return current if current in asking else next(iter(asking), "")

    def _without_contacts(self, state: DialogueState) -> DialogueState:
        """No NLU knows of their slots."""
        domains = self.world.spec.domains
        kept = [
            act
            for act in state.system_acts
            if act.domain not in domains or act.slot not in domains[act.domain].contacts.values()
        ]
        return replace(state, system_acts=kept)


def _is_leftover(act: Act) -> bool:
    """Whether it is what the NLU makes of the words around a part that was cut out."""
    return act.intent in (Intent.CHAT, Intent.HELP, Intent.UNKNOWN) and not act.slot


def _in_domain_of(world: World, heard: list[Act], contacts: list[Act]) -> list[Act]:
    """The contacts, as details of the domain that the rest of the turn is about."""
    domains = world.spec.domains
    named = [act.domain for act in heard if act.domain in domains]
    if not named:
        return contacts
    slots = domains[named[-1]].contacts
    kinds = [domains[act.domain].slots[act.slot].contact for act in contacts]
    return [
        replace(act, domain=named[-1], slot=slots[kind])
        for act, kind in zip(contacts, kinds, strict=True)
        if kind and kind in slots
    ]
