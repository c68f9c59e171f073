"""A world from a corpus about services: its rows as tables, and goals fitted to its dialogues."""

import logging
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from statistics import fmean
from typing import Any

import tomlkit

from parlour.corpora.dialogues.services import (
    Service,
    ServiceCorpus,
    ServiceGoal,
    read_schema_guided,
    read_unified,
)
from parlour.corpora.dialogues.services.goals import DETAIL
from parlour.english import joined, singular, words_of_name
from parlour.errors import InputError, printable
from parlour.tables.columns import Column
from parlour.tables.table import Table
from parlour.world.checks import RESERVED_DOMAINS, RESERVED_SLOTS
from parlour.world.spec import WORLD_FORMAT
from parlour.world.world import SPEC_FILE

from .choices import Choices
from .from_tables.cells import as_flag, as_text
from .from_tables.description import column_slots
from .from_tables.details import kind_of
from .from_tables.names import label_for
from .from_tables.options import ColumnOptions
from .from_tables.plan import Plan, plan_of, write_cells

Settings = dict[str, Any]

MAX_VALUES = 100  # that are listed for a slot which is in no table
_BOUNDS = {"leave at": "at least", "arrive by": "at most"}
_HEADING = "Edit freely: `parlour world show` checks it, and docs/worlds.md explains each key."


def import_schema_guided(sources: list[Path], folder: Path) -> None:
    """Write the world of a download of SGD into a folder."""
    _write_world(read_schema_guided(sources), sources[0], folder)


def import_unified(sources: list[Path], folder: Path) -> None:
    """Write the world of a corpus in ConvLab-3's unified format into a folder."""
    _write_world(read_unified(sources), sources[0], folder)


def _write_world(corpus: ServiceCorpus, source: Path, folder: Path) -> None:
    domains: dict[str, Settings] = {}
    names = {}
    left_out = []
    labels = {*RESERVED_DOMAINS}
    for service in corpus.services.values():
        goals = [goal[service.name] for goal in corpus.goals if service.name in goal]
        if not goals or service.name.lower() in RESERVED_DOMAINS:
            continue
        act = label_for(service.name, labels)
        name = act.lower()
        if domain := _domain(service, goals, name, folder):
            domains[name] = {"act": act, **domain}
            names[service.name] = name
        else:
            left_out.append(service.name)
    if not domains:
        cause = "no rows, in a database or in its dialogues' results, answer what its users ask"
        raise InputError(f"{source}: {cause}; name a file such as restaurant_db.json beside it")
    if left_out:
        note = f"Left out {joined(left_out)}: the data has nothing that the users ask for"
        logging.getLogger(__name__).warning(printable(note))

    orders = ([names[own] for own in goal if own in names] for goal in corpus.goals)
    dialogues = " ".join(filter(None, [f"{len(corpus.goals):,}", corpus.split, "dialogues"]))
    document = tomlkit.document().add(tomlkit.comment(_HEADING))
    document.update(
        format=WORLD_FORMAT,
        name=corpus.name,
        about=f"The services of {corpus.name}; goal frequencies of {dialogues}",
        vocabulary={"shorthand": True},
        orders=_weights(", ".join(order) for order in orders if order),
        domains=domains,
    )
    (folder / SPEC_FILE).write_text(tomlkit.dumps(document), encoding="utf-8")


def _domain(service: Service, goals: list[ServiceGoal], name: str, folder: Path) -> Settings | None:
    """None if its users could neither ask nor book anything."""
    if not service.rows:
        return _fitted(_ordered_slots(service, goals), goals, {"words": _noun(service)})
    plan = _plan(service, name)
    slots = _table_slots(plan, goals)
    domain: Settings = {"words": plan.nouns[0], "table": plan.table_file}
    domain["spellings"] = plan.spellings_file
    if plan.key:
        domain |= {"key": plan.key, "venue": True, "variants": True}
    booked = [goal for goal in goals if goal.books]
    if details := _details(service, booked):
        slots |= details
        domain["book"] = _share(goal.books for goal in goals)
        if any(len(detail["values"]) > 1 for detail in details.values()):
            domain["refuse"] = _share(goal.is_refused for goal in booked)
    domain["together"] = [slot for slot, own in slots.items() if own.get("search")]
    domain["users"] = {
        "no_match": _share(goal.finds_nothing for goal in goals),
        "change_of_mind": _share(goal.changes_mind for goal in goals),
        "another": _share(goal.wants_another for goal in goals),
    }
    if fitted := _fitted(slots, goals, domain):
        write_cells(folder / plan.table_file, folder / plan.spellings_file, plan.columns)
    return fitted


def _fitted(
    slots: dict[str, Settings], goals: list[ServiceGoal], domain: Settings
) -> Settings | None:
    """Add how often goals ask for each slot, and how often they constrain each set of slots."""
    searched = {name for name, slot in slots.items() if slot.get("search")}
    for name, slot in slots.items():
        is_given = slot.get("booking") or (name in searched and "table" not in domain)
        free = [goal for goal in goals if name not in goal.values and not is_given]
        slot["request"] = _share(name in goal.requests for goal in free)
    requested = {name for name, slot in slots.items() if slot["request"]}
    sets = [searched.intersection(goal.values) for goal in goals]
    sets = [own for own in sets if requested - own or domain.get("book") == 1]
    if not sets:
        return None

    labels = {*RESERVED_SLOTS}
    always = set.intersection(*sets)
    return domain | {
        "needs": [name for name in slots if name in always and name != domain.get("key")],
        "constraints": _weights(", ".join(sorted(own)) for own in sets),
        "slots": {
            name: _inline(slot | {"act": label_for(name, labels)}) for name, slot in slots.items()
        },
    }


def _plan(service: Service, name: str) -> Plan:
    """The columns are typed as those of a user's own table would be."""
    rows = service.rows
    columns = {slot: Column.of(row[slot].strip() for row in rows) for slot in rows[0]}
    table = Table(name, service.name, columns, range(1, 1 + len(rows)))
    key = _key(service)
    noun = words_of_name(key).removesuffix(" name") if key.endswith("_name") else _noun(service)
    options = ColumnOptions(Choices(key=(key,)), {name: table})
    return replace(plan_of(name, table, noun, options, strict=False), key=key)


def _key(service: Service) -> str:
    """The column that names a row: a movie's name before its theater's, and no bus's stations."""
    noun = _noun(service)
    columns = {words_of_name(slot): slot for slot in service.rows[0]}
    names = [words for words in columns if words.endswith(" name")]
    choices = [f"{noun} name", "name", "title", f"{noun} id"]
    if len(names) == 1:
        choices += names
    return next((columns[words] for words in choices if words in columns), "")


def _noun(service: Service) -> str:
    return singular(words_of_name(re.sub(r"_\d+$", "", service.name)))


def _table_slots(plan: Plan, goals: Sequence[ServiceGoal]) -> dict[str, Settings]:
    """Simulated users search by the columns that the corpus's users did."""
    constrained = {slot for goal in goals for slot in goal.values}
    slots = column_slots(plan, plan.nouns[0])
    for name, slot in slots.items():
        relation = _BOUNDS.get(name, "equal") if slot["kind"] == "time" else "equal"
        slot["search"] = relation if name in constrained else None
    return slots


def _details(service: Service, booked: Sequence[ServiceGoal]) -> dict[str, Settings]:
    given = {name: _values_of(name, booked) for name in service.details}
    return {name: _listed(name, own) | {"booking": True} for name, own in given.items() if own}


def _ordered_slots(service: Service, goals: Sequence[ServiceGoal]) -> dict[str, Settings]:
    """A service with no rows takes an order, such as a ride's, and supplies the other slots."""
    slots = {}
    for name in service.slots:
        if given := _values_of(name, goals):
            slots[name] = _listed(name, given) | {"search": "equal"}
        elif service.supplied.get(name):
            slots[name] = _listed(name, service.supplied[name])
    return slots


def _values_of(slot: str, goals: Iterable[ServiceGoal]) -> list[str]:
    return [goal.values[slot] for goal in goals if slot in goal.values]


def _listed(name: str, values: Sequence[str]) -> Settings:
    """A slot that is in no table, with the weights of its commonest values."""
    flag = as_flag(name, as_text(Column.of(values)))
    weights = _weights(flag.column if flag else values, MAX_VALUES)
    is_code = any(re.match(r"0\d{2}|\d{8}", value) for value in weights)  # such as a phone number
    return {
        "words": words_of_name(name.removeprefix(DETAIL)),
        "kind": "text" if is_code else kind_of([*weights]),
        "flag": bool(flag),
        "aliases": flag.aliases if flag else {},
        "values": weights,
    }


def _weights(items: Iterable[str], most: int | None = None) -> dict[str, int]:
    return dict(Counter(items).most_common(most))


def _share(outcomes: Iterable[bool]) -> float:
    return round(fmean([*outcomes] or [0]), 4)


def _inline(settings: Settings) -> Any:
    """On one line, without the settings that are as by default."""
    table = tomlkit.inline_table()
    for name, value in settings.items():
        if value and (name, value) != ("kind", "text"):
            table[name] = _inline(value) if isinstance(value, dict) else value
    return table
