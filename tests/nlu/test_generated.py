"""The generated turns are labelled soundly, and cover all that a user can do."""

import re
from collections import Counter
from datetime import date, time

import pytest

from parlour.dialogue.acts import DONT_CARE, RELATIONS, Intent
from parlour.tasks.nlu.generated import generate
from parlour.tasks.nlu.generated.tables import catalogue, trades
from parlour.tasks.nlu.generated.templates import frames, parse, sections
from parlour.tasks.nlu.reader.generated import RULES as REPLY_RULES

USER_INTENTS = list(Intent)[: list(Intent).index(Intent.UNKNOWN) + 1]
NOT_LEARNT = {Intent.PERSON, Intent.GIVE_UP}  # the handover finds one; the other is said as a bye
READERS = {"number": float, "time": time.fromisoformat, "date": date.fromisoformat}


@pytest.fixture(scope="module")
def examples():
    return list(generate(4000, seed=0))


def slot_of(example, act):
    (domain,) = (domain for domain in example.domains if domain.name == act.domain)
    (slot,) = (slot for slot in domain.slots if slot.name == act.slot)
    return slot


def test_a_seed_gives_the_same_turns(examples):
    assert len(examples) == 4000
    assert list(generate(50, seed=0)) == examples[:50]
    assert list(generate(50, seed=1)) != examples[:50]


def test_every_user_intent_is_covered(examples):
    counts = Counter(act.intent for example in examples for act in example.acts)
    assert set(counts) == set(USER_INTENTS) - NOT_LEARNT


def test_every_table_is_used_and_turns_seldom_repeat(examples):
    assert {example.domains[0].name for example in examples} == set(trades())
    assert len({example.text.lower() for example in examples}) > 0.85 * len(examples)


def test_words_are_in_the_text_and_no_notation_is(examples):
    for example in examples:
        assert example.acts, example.text
        assert not re.search(r"[{}\[\]|#\0]|//", example.text + example.system_text)
        for act in example.acts:
            assert act.words in example.text
            if act.intent is Intent.UNKNOWN or (act.intent in RELATIONS and act.value):
                assert act.words, example.text


def test_slots_and_values_are_the_schemas(examples):
    for example in examples:
        for act in (act for act in example.acts if act.slot):
            slot = slot_of(example, act)
            if act.intent not in RELATIONS or act.value in ("", DONT_CARE):
                continue
            if slot.kind in READERS:
                READERS[slot.kind](act.value)
            elif slot.kind == "description":
                assert any(act.value.lower() in cell.lower() for cell in slot.values)
            else:
                assert act.value in slot.values


def test_a_range_rises(examples):
    ranges = 0
    for example in examples:
        for low, high in zip(example.acts, example.acts[1:], strict=False):
            if (low.intent, high.intent, low.slot) == (Intent.AT_LEAST, Intent.AT_MOST, high.slot):
                read = READERS[slot_of(example, low).kind]
                assert read(low.value) < read(high.value), example.text
                ranges += 1
    assert ranges > 20


def test_every_rule_and_tag_that_is_named_exists():
    entries = catalogue()
    rules = {
        *REPLY_RULES,
        "idiom_said",
        "header",
        "trade",
        "noun",
        *(name.split(".")[-1] for name in frames()),
    }
    rules |= {rule for entry in entries.values() for rule in entry.rules}
    tags = {"any", "key", "detail", *entries, *rules}
    tags |= {entry.kind for entry in entries.values()}
    text = "\n".join(line for _, lines in sections("*/*.txt") for line in lines)
    assert set(re.findall(r"<(?:\w+\.)?(\w+)", text)) <= rules
    assert set(",".join(re.findall(r"<@([\w,]+)", text)).split(",")) <= tags


@pytest.mark.parametrize("text", ["(a|b", "a]", "<rule (a>)"])
def test_an_unbalanced_template_is_refused(text):
    with pytest.raises(ValueError, match="unbalanced"):
        parse(text)
