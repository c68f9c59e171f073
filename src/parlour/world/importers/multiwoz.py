"""Import a MultiWOZ download as a world.

`multiwoz.toml` holds the slots and the corpus's published goal frequencies. A train split, where
there is one, replaces those; the test split is never read.
"""

from collections import Counter
from importlib.resources import files
from itertools import combinations, product
from pathlib import Path
from typing import Any

import tomlkit

from parlour.archives.archive import list_download
from parlour.corpora.dialogues.multiwoz import MultiWoz
from parlour.corpora.records import SYSTEM, RecordedDialogue
from parlour.corpora.utterances import UTTERANCES, write_utterances
from parlour.errors import InputError
from parlour.world.spec import Spec
from parlour.world.tables import write_table
from parlour.world.vocabulary import commonest, delexicalise, derive_system_acts
from parlour.world.world import SPEC_FILE

Tables = dict[str, list[dict[str, Any]]]

# The original taxi_db.json is not valid JSON, and holds no more than this.
COLOURS = ["black", "white", "red", "yellow", "blue", "grey"]
MAKES = ["toyota", "skoda", "bmw", "honda", "ford", "audi", "lexus", "volvo", "volkswagen", "tesla"]
# The published counts of hotel goals with three and four constraints, spread evenly.
HOTEL_FEATURES = ["area", "internet", "parking", "pricerange", "stars", "type"]
HOTEL_GOALS = {3: 1352, 4: 1406}
# How a goal's instructions may open a domain without using its name.
OPENERS = {
    "restaurant": "place to dine",
    "hotel": "place to stay",
    "attraction": "places to go",
    "police": "help",
}
_WITH_UTTERANCES = f'format = 2\nutterances = "{UTTERANCES}"  # for `parlour train nlu`'


def import_multiwoz(sources: list[Path], folder: Path) -> None:
    """Write the world of a download into a folder."""
    corpus = MultiWoz(list_download(*sources))
    document: Any = tomlkit.parse((files(__package__) / "multiwoz.toml").read_text("utf-8"))
    spec = Spec.model_validate(document.unwrap())
    tables = {name: corpus.table(name) or [] for name, at in spec.domains.items() if at.table}
    for name, rows in tables.items():
        if not rows:
            raise InputError(f"{sources[0]}: not a MultiWOZ download: no {name}_db.json in it")
        write_table(folder / spec.domains[name].table, spec.domains[name].columns, rows)

    seen = corpus.training_dialogues()
    train = [dialogue for dialogue in seen if dialogue.split == "train"]
    _fill_defaults(document, spec, tables)
    _count_values(document, spec, tables, seen)
    if train:
        _count_goals(document, spec, train)
    document["about"] += "; goal frequencies " + ("of the train split" if train else "as published")

    system_acts = corpus.words("sys_da_voc.txt")
    user_acts = corpus.words("usr_da_voc.txt")
    turns = (delexicalise(t.acts or []) for d in seen for t in d.turns if t.speaker == SYSTEM)
    composites = commonest(turns, system_acts or derive_system_acts(spec.domains.values()))
    lists = {
        "system_acts": system_acts,
        "user_acts": user_acts,
        "composites": [" ".join(names) for names in composites],
    }
    for name, lines in lists.items():
        if lines:
            (folder / f"{name}.txt").write_text("\n".join(lines) + "\n", encoding="utf-8")
            document["vocabulary"][name] = f"{name}.txt"
    if write_utterances(folder / UTTERANCES, seen):
        document = tomlkit.parse(tomlkit.dumps(document).replace("format = 1", _WITH_UTTERANCES))
    (folder / SPEC_FILE).write_text(tomlkit.dumps(document), encoding="utf-8")


def _inline(weights: dict[str, Any]) -> Any:
    table = tomlkit.inline_table()
    table.update(weights)
    return table


def _wrapped(values: list[Any]) -> Any:
    array = tomlkit.array()
    per_line = max(1, 90 // (4 + max(map(len, values), default=0)))
    for start in range(0, len(values), per_line):
        array.add_line(*values[start : start + per_line])
    array.add_line(indent="")
    return array


def _quarter_hours(first: int, last: int) -> list[str]:
    return [
        f"{hour:02}:{minute:02}" for hour in range(first, last + 1) for minute in (0, 15, 30, 45)
    ]


def _fill_defaults(document: Any, spec: Spec, tables: Tables) -> None:
    """The lists that are too long to write out in the template."""
    domains = document["domains"]
    for size, count in HOTEL_GOALS.items():
        sets = list(combinations(HOTEL_FEATURES, size))
        domains["hotel"]["constraints"].update(
            {", ".join(s): round(count / len(sets)) for s in sets}
        )
    venues = [
        str(row.get("name", "")) for d, at in spec.domains.items() if at.venue for row in tables[d]
    ]
    cars = {f"{colour} {make}": 1 for colour, make in product(COLOURS, MAKES)}
    values = {
        ("restaurant", "time"): _quarter_hours(10, 20),
        ("train", "leaveAt"): _quarter_hours(8, 21),
        ("train", "arriveBy"): _quarter_hours(8, 21),
        ("taxi", "leaveAt"): _quarter_hours(1, 23),
        ("taxi", "arriveBy"): _quarter_hours(1, 23),
        ("taxi", "departure"): list(filter(None, venues)),
        ("taxi", "destination"): list(filter(None, venues)),
        # A make alone is never supplied, but is a true answer.
        ("taxi", "car type"): _inline(cars | dict.fromkeys(MAKES, 0)),
    }
    for (domain, slot), listed in values.items():
        domains[domain]["slots"][slot]["values"] = (
            _wrapped(listed) if isinstance(listed, list) else listed
        )


def _part(goal: dict[str, Any], name: str) -> dict[str, Any]:
    part = goal.get(name)
    return part if isinstance(part, dict) else {}


def _goals(dialogues: list[RecordedDialogue], domain: str) -> list[dict[str, Any]]:
    return [goal for dialogue in dialogues if (goal := _part(dialogue.goal, domain))]


def _count_values(
    document: Any, spec: Spec, tables: Tables, dialogues: list[RecordedDialogue]
) -> None:
    """Count how often goals have each of a table's values, adding one so that each can occur.

    Names, times and the values that the template lists are near enough even as they are.
    """
    for name, domain in spec.domains.items():
        for slot in domain.searched:
            entry = document["domains"][name]["slots"][slot]
            if slot == domain.key or slot in domain.together or "values" in entry:
                continue
            asked = [_part(goal, "info").get(slot) for goal in _goals(dialogues, name)]
            known = dict.fromkeys(str(row[slot]) for row in tables[name] if row.get(slot))
            if any(asked) and known:
                entry["values"] = _inline({value: 1 + asked.count(value) for value in known})


def _count_goals(document: Any, spec: Spec, dialogues: list[RecordedDialogue]) -> None:
    orders = Counter(", ".join(_domain_order(spec, dialogue.goal)) for dialogue in dialogues)
    _replace(document["orders"], {order: n for order, n in orders.most_common() if order})
    for name, domain in spec.domains.items():
        if not (goals := _goals(dialogues, name)):
            continue
        entry = document["domains"][name]
        always = {slot for slot in domain.searched if domain.slots[slot].venue}
        sets = Counter(
            ", ".join(sorted(always | set(_part(goal, "info")).intersection(domain.searched)))
            for goal in goals
        )
        _replace(entry["constraints"], {slots: n for slots, n in sets.most_common() if slots})
        for slot in domain.requested:
            if asked := sum(slot in goal.get("reqt", ()) for goal in goals):
                entry["slots"][slot]["request"] = round(asked / len(goals), 4)
        if domain.details and (booked := [goal for goal in goals if goal.get("book")]):
            refused = sum(bool(goal.get("fail_book")) for goal in booked)
            entry["book"] = round(len(booked) / len(goals), 4)
            entry["refuse"] = round(refused / len(booked), 4)


def _replace(table: Any, weights: dict[str, int]) -> None:
    if weights:
        table.clear()
        table.update(weights)


def _domain_order(spec: Spec, goal: dict[str, Any]) -> list[str]:
    """The order in which the goal's instructions bring up its domains."""
    message = goal.get("message", [])
    lines = [str(line).lower() for line in ([message] if isinstance(message, str) else message)]

    def first_mention(domain: str) -> int:
        words = (domain, OPENERS.get(domain, domain))
        return next(
            (n for n, line in enumerate(lines) if any(w in line for w in words)), len(lines)
        )

    return sorted((name for name in spec.domains if _part(goal, name)), key=first_mention)
