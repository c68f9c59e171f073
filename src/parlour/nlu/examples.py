"""A few things that a newcomer could say to a world's agent."""

from parlour.sim.kernel.acts import TIME

from .english import with_article
from .glossary import Glossary


def example_turns(glossary: Glossary) -> list[str]:
    world = glossary.world
    domain = next(iter(world.tables), 0)
    about, terms = (
        world.schema.domains[domain],
        [t for t in glossary.terms if t.field.domain == domain],
    )
    searched = [
        t for t in terms if t.field.spec.search and t.values and not (t.is_key or t.is_flag)
    ]
    wants = [
        (term.field.spec.phrase or f"with {term.field.spec.words} {{}}").replace(
            "{}", glossary.spelling(term, term.values[0])
        )
        for term in sorted(searched, key=lambda term: not term.field.spec.phrase)
        if term.values[0] < TIME
    ]
    turns = [" ".join(["I want", with_article(about.words), *wants[:1]])]
    turns += [f"The one with the lowest {t.field.spec.words}" for t in searched if t.is_comparable][
        :1
    ]
    told = sorted((t for t in terms if t.field.spec.request), key=lambda t: not t.concept.questions)
    turns += [f"What is the {term.field.spec.words}?" for term in told[:1]]
    return turns + ["Show me three"] * about.venue + ["Book it"] * bool(about.details)
