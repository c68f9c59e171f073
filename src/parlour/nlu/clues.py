"""A turn as the network sees it: features of each token, and of each reading of each mention."""

from bisect import bisect_left
from dataclasses import dataclass

from parlour.world.schema import Field

from .english import COMMON, SIGNALS
from .glossary import Reading
from .moves import VALUE_SOURCES
from .spotting import Context, Mention, Spotter
from .tokens import stem

_NAMING = ("name", "other name", "part of name", "cue", "low", "high")


@dataclass
class Clues:
    """Token 0 stands for the context, so each mention lies one place later than in `words`."""

    words: list[str]
    tokens: list[list[str]]
    mentions: list[Mention]
    readings: list[list[list[str]]]  # [mention][reading]
    domains: list[int]  # that the turn names


def clues_of(spotter: Spotter, text: str, context: Context) -> Clues:
    words, mentions = spotter.spot(text, context)
    terms, fields = spotter.glossary.terms, spotter.glossary.schema.fields
    opening = [f"focus {context.focus}", *(f"asked {fields[slot].name}" for slot in context.asked)]
    opening += ["asked"] * bool(context.asked) + ["offered booking"] * context.offered_booking
    tokens = [opening, *([f"={word}" if not word[-1].isdecimal() else "digits"] for word in words)]
    for own, word in zip(tokens[1:], words, strict=True):
        own += [f"signal {SIGNALS[word]}"] if word in SIGNALS else []
    longest = [0] * len(words)  # of the mentions that have each word, a stranger apart
    naming: list[tuple[Mention, set[int]]] = []
    domains: list[int] = []
    for mention in mentions:
        sources = {reading.source for reading in mention.readings}
        tags = [f"is {source}" for source in sorted(sources)]
        if not sources & {"figure", "stranger", "same"}:
            tags += sorted({_tag(reading, fields) for reading in mention.readings})[:4]
        for place in range(mention.start, mention.end):
            tokens[1 + place] += tags
            longest[place] = max(longest[place], mention.end - mention.start)
        if named := {r.slot for r in mention.readings if r.source in _NAMING}:
            naming.append((mention, named))
        domains += [reading.domain for reading in mention.readings if reading.source == "domain"]
        mention.readings = [reading for reading in mention.readings if reading.source != "domain"]
    outermost = (m for m in mentions if longest[m.start] == m.end - m.start)
    valued = {r.slot for m in outermost for r in m.readings if r.source in ("value", "synonym")}
    mentions = [mention for mention in mentions if mention.readings]
    of_values = ({r.domain for r in m.readings if r.source in ("value", "name")} for m in mentions)
    implied = {min(own) for own in of_values if len(own) == 1}  # by a word that no other domain has
    if context.asked:
        mentions.append(
            Mention(-1, 0, [Reading("asked", fields[s].domain, s) for s in context.asked])
        )

    described = []
    for mention in mentions:
        own, shared = (
            words[max(0, mention.start) : mention.end],
            ["corrected"] * mention.is_corrected,
        )
        shared += ["inside"] * (bool(own) and longest[mention.start] > len(own))
        shared += ["common"] * COMMON.issuperset(own) + ["tiny"] * (len("".join(own)) < 3)
        near = _nearest_names(mention, naming, longest)
        beside = (
            stem(w) for w in words[max(0, mention.start - 1) : mention.end + 2] if w not in own
        )
        in_unit = {slot for word in beside for slot in spotter.glossary.units.get(word, ())}
        best = min((_RANK.get(reading.source, 9) for reading in mention.readings), default=0)
        features = []
        for reading in mention.readings:
            source, domain, slot, values = reading
            said = "none" if not domains else "own" if domain in domains else "other"
            where = f"focus {domain == context.focus if context.focus >= 0 else None}, named {said}"
            clues = [f"from {source}", f"domain {domain}", where, *shared]
            clues += [f"implied {domain in implied}"] * bool(implied)
            clues += ["outranked"] * (_RANK.get(source, 9) > best)
            if slot >= 0:
                term, group = terms[slot], "value" if source in VALUE_SOURCES else "name"
                clues += [
                    f"{group} {slot}",
                    f"{group} {term.field.name}",
                    f"{source} {term.field.spec.kind}",
                ]
                clues += [f"{source} key"] * term.is_key + ["flag"] * term.is_flag
                clues += [f"{group} asked"] * (slot in context.asked) + ["unit"] * (slot in in_unit)
                clues.append(f"{group} beside {near.get(slot, 'other' if near else 'none')}")
                clues += ["has value"] * (group == "name" and slot in valued)
                if source == "figure":
                    clues.append(_standing(term.values, values[0]))
                    clues += ["evident"] * (spotter.glossary.evident(domain, values[0]) is term)
            features.append(clues)
        described.append(features)
    return Clues(words, tokens, mentions, described, domains)


_RANK = {"value": 0, "name": 0, "synonym": 1, "other name": 1, "low": 1, "high": 1, "cue": 2}


def _tag(reading: Reading, fields: list[Field]) -> str:
    if reading.slot < 0:
        return f"{reading.source} {reading.domain}"
    return f"{'value' if reading.values else 'name'} of {fields[reading.slot].name}"


def _nearest_names(
    mention: Mention, naming: list[tuple[Mention, set[int]]], longest: list[int]
) -> dict[int, str]:
    """For each slot that other words name: on which side, how far, and if behind another."""
    found: dict[int, str] = {}
    passed = {"left": 0, "right": 0}
    gaps = [
        (gap, side, slots, longest[other.start] > other.end - other.start)
        for other, slots in naming
        for side, gap in (("left", mention.start - other.end), ("right", other.start - mention.end))
        if 0 <= gap <= 8
    ]
    for gap, side, slots, _ in sorted(gaps, key=lambda near: (near[3], near[0])):
        for slot in slots:
            found.setdefault(slot, f"{side} {min(gap, 4)} {'behind' if passed[side] else 'first'}")
        passed[side] += 1
    return found


def _standing(values: list[int], value: int) -> str:
    place = bisect_left(values, value)
    if values[place : place + 1] == [value]:
        return "in table"
    return "in range" if 0 < place < len(values) else "out of range"
