"""WikiSQL (Zhong et al. 2017) in text2sql-data's format, with TabFact's copies of its tables."""

import re
from collections.abc import Collection, Iterator, Sequence
from functools import cache
from typing import Any

from parlour.archives.entry import ArchiveEntry
from parlour.dialogue.acts import Act, Intent
from parlour.nlu.example import DomainSchema, Example, SlotSchema
from parlour.nlu.mentions.words import text_key

from .tables import domain_of, words_in

_QUERY = re.compile(r"SELECT (?:(\w+)\( )?TABLEalias0\.(\S+)_FIELD")
_CONDITION = re.compile(r'TABLEalias0\.(\S+)_FIELD ([=<>]) "?(var\d)')
_OPERATORS = {"=": Intent.INFORM, "<": Intent.BELOW, ">": Intent.ABOVE}
# Its aggregates are noisy, so one is kept only where the question has a word for it.
_AGGREGATES = {
    "MAX": (Intent.HIGHEST, "highest|largest|greatest|max|most|latest|biggest"),
    "MIN": (Intent.LOWEST, "lowest|smallest|least|min|fewest|earliest"),
    "AVG": (Intent.AVERAGE, "average|mean"),
    "SUM": (Intent.TOTAL, "sum|total"),
}
_NOUNS = ("record", "row", "entry", "result", "item")


def read(entries: Sequence[ArchiveEntry], left_out: Collection[str]) -> Iterator[Example]:
    """The questions whose tables are here, but for the tables that are `left_out`."""
    files = {entry.name.removesuffix(".html.csv"): entry for entry in entries}

    @cache
    def table(name: str) -> list[DomainSchema]:
        [header, *rows] = [line.split("#") for line in files[name].text().splitlines()]
        columns = dict(zip(header, zip(*rows, strict=False), strict=False))
        return [domain_of(_NOUNS[len(rows) % len(_NOUNS)], columns)]

    for query in files["wikisql.json"].json() if "wikisql.json" in files else ():
        for sentence in query["sentences"]:
            name = sentence["table-id"]
            if name not in files or name in left_out or sentence["question-split"] != "train":
                continue
            if example := _example(table(name), query["sql"][0], sentence):
                yield example


def _example(domains: list[DomainSchema], sql: str, sentence: dict[str, Any]) -> Example | None:
    [domain] = domains
    text = sentence["original"]
    slots = {_letters(slot.name): slot for slot in domain.slots}
    selected = _QUERY.match(sql)
    conditions = _CONDITION.findall(sql)
    names = [selected[2] if selected else "?", *(name for name, _, _ in conditions)]
    if not selected or not all(_letters(name) in slots for name in names):
        return None
    acts = _asking(domain.name, slots[_letters(selected[2])], selected[1], text)
    if not acts:
        return None
    for name, operator, variable in conditions:
        slot = slots[_letters(name)]
        said = sentence["variables"].get(variable, "")
        value = _cell(slot, said)
        if not value or (operator != "=" and slot.kind != "number"):
            return None
        words = words_in(text, said)
        acts.append(Act(_OPERATORS[operator], domain.name, slot.name, value, words=words))
    may_list = re.search(r"\b(all|every|list|are|were)\b", text, re.IGNORECASE)
    return Example(domains, text, acts, unlabelled=frozenset([Intent.SHOW] if may_list else []))


def _asking(domain: str, slot: SlotSchema, aggregate: str | None, text: str) -> list[Act]:
    request = Act(Intent.REQUEST, domain, slot.name)
    rest = text.lower().replace(slot.words, "")
    if not aggregate:
        return [request]
    if aggregate == "COUNT":
        if "how many" not in rest:
            return []
        return [request] if slot.kind == "number" else []
    intent, cues = _AGGREGATES[aggregate]
    if slot.kind != "number" or not re.search(cues, rest):
        return []
    act = Act(intent, domain, slot.name)
    return [act, request] if intent in (Intent.HIGHEST, Intent.LOWEST) else [act]


def _cell(slot: SlotSchema, said: str) -> str:
    if slot.kind == "number":
        number = re.search(r"-?\d+(\.\d+)?", said.replace(",", ""))
        return number[0] if number else ""
    key = text_key(said)
    return next((value for value in slot.values if key and text_key(value) == key), "")


def _letters(name: str) -> str:
    return re.sub(r"[\W_]", "", name).lower()
