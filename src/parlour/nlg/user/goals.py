"""A simulated user's goal in words, for the head of a transcript."""

from typing import Any

from parlour.dialogue.acts import Act, Intent
from parlour.english import joined, with_article

from .slots import after_a_noun
from .turns import UserNLG
from .wordings import Voice


def describe_goal(nlg: UserNLG, goal: dict[str, Any]) -> str:
    """`goal` is as a transcript has it."""
    return " ".join(_describe(nlg, domain, wanted) for domain, wanted in goal["domains"].items())


def _describe(nlg: UserNLG, domain: str, wanted: dict[str, Any]) -> str:
    slots = nlg.slots[domain]
    voice = Voice()

    def details(booking: dict[str, str]) -> str:
        return ", ".join(slots[name].detail(value, voice) for name, value in booking.items())

    constraints = []
    for name, value in wanted["info"].items():
        intent = Intent(wanted.get("relations", {}).get(name, Intent.INFORM))
        acts = [Act(intent, domain, name, value)]
        if name in wanted.get("alternatives", {}):
            acts.append(Act(intent, domain, name, wanted["alternatives"][name]))
        constraints.append(slots[name].constraint(acts, voice).words)

    noun = with_article(nlg.world.spec.domains[domain].words)
    steps = [f"Find {noun} {after_a_noun(constraints)}".strip()]
    if "show" in wanted:
        steps.append(f"see {wanted['show']} of them")
    if "reqt" in wanted:
        steps.append(f"ask for the {joined([slots[name].spec.words for name in wanted['reqt']])}")
    if "book" in wanted:
        steps.append(f"book it: {details(wanted.get('first_book', wanted['book']))}")
    if "first_book" in wanted:
        changes = dict(wanted["book"].items() - wanted["first_book"].items())
        steps.append(f"then change that: {details(changes)}")
    if wanted.get("cancels"):
        steps.append("then cancel it")
    return "; ".join(steps) + "."
