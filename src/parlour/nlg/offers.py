"""Sentences that offer a row, tell its cells, or say that nothing matches."""

from collections.abc import Iterator, Sequence

from parlour.dialogue.acts import CHOICE, ORDERS, Act, Intent, intents_of
from parlour.dialogue.state import Topic
from parlour.english import joined, plural

from .columns import flag_modifier
from .constraints import searched_for
from .hints import best_slots
from .phrases import Phrases

MAX_CHOICES = 8  # values that a refusal suggests
MAX_HINTS = 3
_MOVING_ON = {Intent.ANOTHER, Intent.REFER, Intent.LOWEST, Intent.HIGHEST, Intent.BOOK}


def found(phrases: Phrases, topic: Topic) -> str:
    """How many rows match, and what they are: "5 red wines"."""
    number = "one" if topic.count == 1 else f"{topic.count:,}"
    return f"{number} {searched_for(phrases, topic.constraints, is_plural=topic.count != 1)}"


def statements(
    phrases: Phrases, acts: Sequence[Act], topic: Topic | None, heard: set[Intent]
) -> Iterator[str]:
    """The row that the acts name, and what they say of it. `heard` is the user's last turn."""
    spec = phrases.spec
    stated = [act for act in acts if act.intent in (Intent.INFORM, Intent.RECOMMEND)]
    named = [act for act in stated if act.slot == spec.key and (act.value or act.row is not None)]
    facts = [act for act in stated if act.slot in spec.slots and act.slot != spec.key and act.value]
    row = next((act.row for act in [*named, *facts] if act.row is not None), None)
    subject = phrases.value(named[0]) if named and row is None else phrases.name(row)
    is_chosen = Intent.REFER in heard or bool(topic and spec.key in _slots(topic.constraints))
    is_described = Intent.DESCRIBE in intents_of(acts)

    if named and not (facts and is_chosen) and not is_described:
        if topic is None or row is None:
            yield f"I suggest {subject}."
        elif topic.on_offer and Intent.REQUEST in heard:
            yield f"It is {subject}."
        else:
            is_asked = bool(facts and heard & {Intent.REQUEST, Intent.VERIFY})
            offer = subject if is_asked else _with_evidence(phrases, topic, row, facts)
            yield from _offer(phrases, topic, offer, heard, is_chosen)
            if not (facts or topic.constraints or topic.order or heard & _MOVING_ON):
                yield from _hint(phrases)
        subject = "it"
    elif counts := [act.value for act in stated if act.slot == CHOICE]:
        matches = found(phrases, topic) if topic else f"{counts[0]} {plural(phrases.noun)}"
        yield f"I have {matches}."

    descriptions = [act for act in facts if is_described and spec.slots[act.slot].description]
    facts = [act for act in facts if act not in descriptions]
    if is_described and not facts:
        yield f"That is {subject}."
    yield from cell_sentences(phrases, subject, facts, _verdict(phrases, acts, facts, heard))
    yield from (phrases.value(act).rstrip(".") + "." for act in descriptions)

    options = [phrases.value(a) for a in acts if a.intent == Intent.SELECT and a.slot in spec.slots]
    if options and named:
        yield f"I also have {joined(options)}."
    elif options:
        yield f"Would you prefer {joined(options, 'or')}?"
    elif Intent.SELECT in intents_of(acts):
        yield "Which would you prefer?"


def _slots(constraints: Sequence[Act]) -> list[str]:
    return [act.slot for act in constraints if act.intent == Intent.INFORM]


def _verdict(phrases: Phrases, acts: Sequence[Act], facts: list[Act], heard: set[Intent]) -> str:
    """The first word of the answer to a yes-or-no question."""
    intents = intents_of(acts)
    truth = phrases.truth(facts[0]) if len(facts) == 1 and Intent.REQUEST in heard else None
    if Intent.AFFIRM in intents or Intent.DENY in intents:
        truth = Intent.AFFIRM in intents
    return {True: "Yes, ", False: "No, ", None: ""}[truth]


def _offer(
    phrases: Phrases, topic: Topic, offer: str, heard: set[Intent], is_chosen: bool
) -> Iterator[str]:
    matches = found(phrases, topic)
    if Intent.ANOTHER in heard and Intent.INFORM not in heard:
        yield f"There is also {offer}."
    elif is_chosen and (topic.count == 1 or Intent.REFER in heard):
        yield f"That is {offer}."
    elif topic.count == 1 and offer == f"the {phrases.noun}":  # it has no name
        yield f"I have {matches}."
    elif topic.count == 1:
        yield f"I have {matches}: {offer}."
    elif topic.order:
        yield f"I have {matches}."
        yield f"{phrases.extreme(topic.order)} is {offer}."
    elif heard & ORDERS:  # the second cheapest, or the like
        yield f"Of {matches}, that is {offer}."
    else:
        yield f"I have {matches}. How about {offer}?"


def _hint(phrases: Phrases) -> Iterator[str]:
    if topics := [phrases.topic(slot) for slot in best_slots(phrases)[:MAX_HINTS]]:
        yield f"I can also search by {joined(topics, 'or')}."


def _with_evidence(phrases: Phrases, topic: Topic, row: int, facts: Sequence[Act]) -> str:
    """The row's name, its headline cells, and those that the search was about but left open."""
    spec = phrases.spec
    headlines = phrases.headlines
    exact = _slots(topic.constraints)
    said = {slot for slot in exact if exact.count(slot) == 1}
    if spec.key in said:  # the search was not repeated
        said = {spec.key}
    if not headlines and (spec.key in said or not spec.key):
        plain = [s for s in best_slots(phrases) if not spec.slots[s].separator and s not in exact]
        headlines = [slot for slot in plain if not spec.slots[slot].description][:2]
    if not spec.key:  # its name is made of its headlines
        said |= set(phrases.headlines)
    said |= {act.slot for act in facts}  # which follow
    searched = [act.slot for act in topic.constraints]
    searched += [topic.order.slot] if topic.order else []
    short = [s for s in searched if not (spec.slots[s].separator or spec.slots[s].description)]
    slots = [slot for slot in dict.fromkeys(headlines + short) if slot not in {*said, spec.key}]
    return ", ".join(filter(None, [phrases.name(row), phrases.modifiers(row, slots)]))


def cell_sentences(
    phrases: Phrases, subject: str, facts: Sequence[Act], verdict: str = ""
) -> Iterator[str]:
    """Such as "Coyam costs $20 and is from Chile. Its body is full"."""
    known = [act for act in facts if act.value != "unknown"]
    predicates = [phrases.predicate(act) for act in known]
    others = [act for act, own in zip(known, predicates, strict=True) if not own]
    if any(predicates):
        yield f"{verdict}{subject} {joined([*filter(None, predicates)])}."
        subject = "it"
        verdict = ""
    if others and subject == "it":
        yield verdict + joined([_cell_is(phrases, act, "its") for act in others]) + "."
    elif len(others) == 1 and phrases.spec.table and " of " not in phrases.words(others[0].slot):
        yield verdict + _cell_is(phrases, others[0], "the", f" of {subject}") + "."
    elif others:
        start = f"for {subject}, " if phrases.spec.table else ""
        yield verdict + start + joined([_cell_is(phrases, act, "the") for act in others]) + "."
    if unknown := [_missing(phrases, act) for act in facts if act.value == "unknown"]:
        yield f"I have no {joined(unknown, 'or')} on record for {subject}."


def _missing(phrases: Phrases, act: Act) -> str:
    """A table's own mark, such as "n/a", may mean more than that the cell is empty."""
    mark = phrases.value(act)
    is_telling = mark.lower() != "unknown" and any(map(str.isalpha, mark))
    return f"{phrases.words(act.slot)} ({mark})" if is_telling else phrases.words(act.slot)


def _cell_is(phrases: Phrases, act: Act, article: str, owner: str = "") -> str:
    words = phrases.words(act.slot)
    verb = "are" if plural(words) == words and words.endswith("s") else "is"
    return f"{article} {words}{owner} {verb} {phrases.value(act)}"


def refusal(
    phrases: Phrases, acts: Sequence[Act], topic: Topic | None, heard: Sequence[Act]
) -> Iterator[str]:
    """That nothing matches, and what to give up so that something does."""
    spec = phrases.spec
    echoed = [
        Act(Intent.INFORM, act.domain, act.slot, act.value)
        for act in acts
        if act.intent == Intent.NO_OFFER and act.slot in spec.slots and act.value
    ]
    other = "other " if topic and topic.rejected else ""
    constraints = topic.constraints if topic else echoed
    strange = {(act.slot, act.words) for act in heard if act.intent == Intent.UNKNOWN}
    lacking = [act for act in constraints if (act.slot, act.value) in strange]
    wanted = searched_for(phrases, lacking or constraints)
    yield f"Sorry, I have no {other}{wanted}."
    for act in acts:
        if act.intent != Intent.RELAX or act.slot == spec.key or spec.slots[act.slot].description:
            continue
        start = f"If you can change the {phrases.topic(act.slot)},"
        if act.row is not None:
            cells = phrases.after_the_noun([act])
            yield f"{start} the nearest is {phrases.name(act.row)}, {cells}."
        elif act.parts and (truth := phrases.truth(act.parts[0])) is not None:
            yield f"I do have some {flag_modifier(phrases.words(act.slot), truth, is_plural=True)}."
        elif act.parts:
            choices = [phrases.choice(part) for part in act.parts[:MAX_CHOICES]]
            yield f"{start} I have {joined(choices, 'or')}."
