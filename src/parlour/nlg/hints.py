"""What a world is good for: its greeting, and things that a customer could say."""

import numpy as np

from parlour.dialogue.acts import Act, Intent
from parlour.english import joined, plural, with_article
from parlour.world.world import World

from .constraints import searched_for
from .phrases import Phrases, capitalised

MAX_HINTS = 4
MAX_DOMAINS = 8


def best_slots(phrases: Phrases) -> list[str]:
    """The searched columns, those that have everyday words first."""
    spec = phrases.spec
    slots = [name for name in spec.searched if name != spec.key]
    return sorted(
        slots,
        key=lambda name: not phrases.wordings[name].modifier or phrases.topic(name) == "stock",
    )


def abilities(world: World, domain: str = "") -> str:
    """One sentence on what the agent can do, in this domain or else in all."""
    domains = world.spec.domains
    if not domain and len(domains) > 1:
        things = [with_article(spec.words) for spec in domains.values()][:MAX_DOMAINS]
        return f"I can find you {joined(things, 'or')}."
    phrases = Phrases(world, domain or next(iter(domains)))
    spec = phrases.spec
    slots = [phrases.topic(slot) for slot in best_slots(phrases)[:MAX_HINTS]]
    offers = [f"find you {with_article(phrases.noun)} by {joined(slots or ['name'], 'or')}"]
    if spec.table:
        offers.append("answer questions about them")
    if spec.details:
        offers.append("take your order" if "quantity" in spec.details else "make a booking")
    return (
        f"I can {', '.join(offers[:-1])}, and {offers[-1]}."
        if offers[1:]
        else f"I can {offers[0]}."
    )


def suggestions(world: World) -> list[str]:
    """Turns that the first tables have an answer to."""
    domains = [name for name, spec in world.spec.domains.items() if spec.table]
    turns = [_suggestions(Phrases(world, domain)) for domain in domains[:MAX_HINTS]]
    if len(turns) > 1:
        return [own[0] for own in turns]
    return turns[0] if turns else []


def _suggestions(phrases: Phrases) -> list[str]:
    world = phrases.world
    spec = phrases.spec
    table = world.tables[world.schema.domain_names.index(phrases.domain)]
    slots = best_slots(phrases)
    plain = [
        name
        for name in slots
        if spec.slots[name].kind == "text"
        and not (spec.slots[name].separator or spec.slots[name].description)
    ]
    # A row with the commonest value of the first such column, so that the search finds several.
    row = (
        int(np.argmax(table.columns[plain[0]].counts[table.columns[plain[0]].codes]))
        if plain
        else 0
    )
    wanted = [phrases.cell(row, name) for name in plain[:2]]
    wanted = [act for act in wanted if act.value != "unknown"]
    turns = [f"I'd like {with_article(searched_for(phrases, wanted, is_plural=False))}"]
    if ranked := [name for name in slots if spec.slots[name].kind != "text"]:
        intent = Intent.LOWEST if phrases.wordings[ranked[0]].is_headline else Intent.HIGHEST
        turns.append(f"Which is {phrases.extreme(Act(intent, phrases.domain, ranked[0]))}?")
    if plain and not spec.slots[plain[0]].flag:
        turns.append(f"Which {plural(phrases.topic(plain[0]))} do you have?")
    if spec.key:
        turns.append(f"Tell me about {phrases.name(row)}")
    return [*map(capitalised, turns)]
