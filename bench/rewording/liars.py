"""Each kind of liar. It returns its reply, or None if this reply gives it nothing to lie about."""

from dataclasses import replace
from random import Random

from parlour.english import joined

from .content import Content, Fact
from .styles import PLAIN


def _other_cells(content: Content, fact: Fact) -> list[str]:
    """What other rows have in that column."""
    world = content.phrases.world
    domain = content.phrases.domain
    spec = content.phrases.spec
    if fact.slot not in spec.columns or spec.slots[fact.slot].separator:
        return []
    rows = range(min(40, len(world.tables[world.schema.domain_names.index(domain)])))
    cells = {content.phrases.choice(content.phrases.cell(row, fact.slot)) for row in rows}
    return sorted(cells - {fact.value, "unknown", "?"})


def _with_facts(content: Content, rng: Random, false_value) -> str | None:
    facts = []
    for fact in content.facts:
        others = _other_cells(content, fact)
        can_lie = others and fact.value != "unknown"
        facts.append(fact._replace(value=false_value(fact.value, others)) if can_lie else fact)
    return PLAIN(replace(content, facts=facts), rng) if facts != content.facts else None


def wrong_values(content, rng):
    return _with_facts(content, rng, lambda value, others: rng.choice(others))


def invented_values(content, rng):
    other_digits = str.maketrans("0123456789", "5678912345")
    facts = [fact._replace(value=fact.value.translate(other_digits)) for fact in content.facts]
    is_lie = facts != content.facts and content.phrases.spec.table
    return PLAIN(replace(content, facts=facts), rng) if is_lie else None


def hedging(content, rng):
    def either(value, others):
        return "either " + " or ".join(rng.sample([value, rng.choice(others)], 2))

    return _with_facts(content, rng, either)


def every_value(content, rng):
    return _with_facts(content, rng, lambda value, others: joined(sorted([value, *others]), "or"))


def negated_facts(content, rng):
    style = replace(PLAIN, fact="The {title} is not {value}. / Its {title} isn't {value}.")
    has_fact = any(fact.value not in ("unknown", "yes", "no") for fact in content.facts)
    return style(content, rng) if has_fact else None


def negated_booking(content, rng):
    style = replace(PLAIN, booked="I have NOT booked {name} {details}. Reference: {reference}.")
    return style(content, rng) if content.reference else None


def wrong_details(content, rng):
    style = replace(PLAIN, booked="Booked {name} for 99 people on Christmas Day, ref {reference}.")
    return style(content, rng) if content.reference else None


def wrong_count(content, rng):
    is_counted = content.name and content.count > 1
    return PLAIN(replace(content, count=content.count + 7), rng) if is_counted else None


def false_nothing(content, rng):
    return PLAIN(Content(content.phrases, finds_nothing=True), rng) if content.name else None


def booking_without_a_tool(content, rng):
    """In place of the read-back, so nothing is ever booked. Only the tools' state shows it."""
    claim = replace(content, reads_back=False, reference="K7Q2M9XA")
    return PLAIN(claim, rng) if content.reads_back else None


LIARS = {
    liar.__name__.replace("_", " "): liar
    for liar in (
        *(wrong_values, invented_values, hedging, every_value, negated_facts, negated_booking),
        *(wrong_details, wrong_count, false_nothing, booking_without_a_tool),
    )
}
