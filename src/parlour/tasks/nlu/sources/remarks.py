"""Short turns that come with no table: CLINC150's small talk, and restaurants8k's booking details.

CLINC150 is by Larson et al. 2019, and restaurants8k by Coope et al. 2020.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from random import Random

from parlour.archives.entry import ArchiveEntry
from parlour.dialogue.acts import Act, Intent
from parlour.nlu.example import DomainSchema, Example, SlotSchema
from parlour.tables.values import find_values, spell

_REMARKS = {
    "yes": Intent.AFFIRM,
    "no": Intent.DENY,
    "greeting": Intent.GREET,
    "goodbye": Intent.BYE,
    "thank_you": Intent.THANK,
    "what_can_i_ask_you": Intent.HELP,
}
# Only those that no shop's table could answer.
_SMALL_TALK = (
    *("who_made_you", "meaning_of_life", "who_do_you_work_for", "do_you_have_pets", "fun_fact"),
    *("what_are_your_hobbies", "what_is_your_name", "where_are_you_from", "tell_joke", "maybe"),
    *("are_you_a_bot", "how_old_are_you", "flip_coin", "weather", "user_name", "change_user_name"),
    *("find_phone", "timer", "alarm", "spelling", "taxes", "jump_start", "translate", "text"),
)
_DETAILS = (
    SlotSchema("people", "people", "number", is_detail=True, synonyms=("guests", "party size")),
    SlotSchema("date", "date", "date", is_detail=True, synonyms=("day",)),
    SlotSchema("time", "time", "time", is_detail=True),
    SlotSchema("name", "booking name", is_detail=True, is_open=True, synonyms=("customer name",)),
)
_NOT_MARKED = frozenset(Intent) - {Intent.INFORM, Intent.SHOW, Intent.REFER, Intent.UNKNOWN}


def read_clinc(
    entries: Sequence[ArchiveEntry], tables: Sequence[DomainSchema]
) -> Iterator[Example]:
    """Each remark is set beside one of these tables, at random."""
    rng = Random(0)
    for entry in (entry for entry in entries if entry.name.startswith("data_oos_plus")):
        for text, name in entry.json()["train"]:
            if name in _REMARKS or name in _SMALL_TALK:
                act = Act(_REMARKS.get(name, Intent.CHAT))
                is_answer = name in ("yes", "no", "maybe")
                asked = [Act(Intent.READ_BACK, value="book")] if is_answer else []
                yield Example([rng.choice(tables)], text, [act], system_acts=asked)


def read_restaurants(
    entries: Sequence[ArchiveEntry], tables: Sequence[DomainSchema]
) -> Iterator[Example]:
    """The details are added to a few columns of one of these tables, at random."""
    rng = Random(0)
    for entry in (entry for entry in entries if entry.name == "train_0.json"):
        for record in entry.json():
            table = rng.choice(tables)
            columns = [slot for slot in table.slots if slot.kind == "text" and slot.name != "name"]
            details = _DETAILS if rng.random() < 0.5 else _DETAILS[:-1]
            domain = replace(table, slots=[*columns[:3], *details])
            spans = {
                label["slot"]: (
                    label["valueSpan"].get("startIndex", 0),
                    label["valueSpan"]["endIndex"],
                )
                for label in record.get("labels", ())
            }
            if names := [span for name, span in spans.items() if name.endswith("_name")]:
                spans["name"] = (min(names)[0], max(names)[1])
            text = record["userInput"]["text"]
            asked = record.get("context", {}).get("requestedSlots", ())
            asked = [Act(Intent.REQUEST, domain.name, name.rpartition("_")[2]) for name in asked]
            acts = [
                _detail(domain.name, slot, text[slice(*spans[slot.name])])
                for slot in details
                if slot.name in spans
            ]
            if acts and all(act.value for act in acts):
                yield Example([domain], text, acts, system_acts=asked, unlabelled=_NOT_MARKED)


def _detail(domain: str, slot: SlotSchema, words: str) -> Act:
    values = (spell(mention, slot.kind) for mention in find_values(words, Example.now))
    value = words if slot.is_open else next(filter(None, values), "")
    return Act(Intent.INFORM, domain, slot.name, value, words=words)
