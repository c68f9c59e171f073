"""Read the services and the training dialogues of a download. The test split is never used."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

from parlour.archives.archive import list_download
from parlour.archives.entry import ArchiveEntry
from parlour.corpora.dialogues.task_oriented import Json, schema_guided, unified
from parlour.corpora.records import split_in
from parlour.errors import InputError, malformed

from .goals import DETAIL, Call, Row, Service, ServiceCorpus, ServiceDialogue, ServiceGoal, goals_of

SCHEMA = "schema.json"
SHARD = re.compile(r"dialogues_\d+\.json")
ONTOLOGY = "ontology.json"
DIALOGUES = "dialogues.json"
_USABLE_SPLITS = ("train", "validation", "")  # the best first
_SGD_DATE = re.compile(r"2019-\d\d-\d\d$")
_DATABASE = re.compile(r"(.*?)_?db\.json")


def read_schema_guided(sources: Sequence[Path]) -> ServiceCorpus:
    """SGD: a folder for each split, with its schema and its dialogues."""
    entries = list_download(*sources)
    shards = [entry for entry in entries if SHARD.fullmatch(entry.name)]
    split = _best_split({_split_of(entry) for entry in shards}, sources)
    shards = [entry for entry in shards if _split_of(entry) == split]
    folder = shards[0].path.parent
    schema = next((own for own in entries if own.path == folder / SCHEMA), None)
    if schema is None:
        raise InputError(f"{folder}: no {SCHEMA} beside the dialogues")
    with malformed(f"{schema.place}: not a schema of SGD"):
        services = {
            own["service_name"]: Service(
                own["service_name"],
                [slot["name"] for slot in own["slots"]],
                _transactions(own["intents"]),
            )
            for own in schema.json()
        }
    dialogues = [
        dialogue
        for entry in shards
        if entry.path.parent == folder
        for dialogue in _converted(entry, entry.json(), _schema_guided_dialogue)
    ]
    return ServiceCorpus("sgd", split, services, goals_of(services, dialogues))


def read_unified(sources: Sequence[Path]) -> ServiceCorpus:
    """ConvLab-3's format: the dialogues, an ontology, and for some corpora a database."""
    entries = list_download(*sources)
    files = {entry.name: entry for entry in reversed(entries)}
    with malformed(f"{files[ONTOLOGY].place}: not an ontology of the unified format"):
        services = {
            name: Service(name, [*own["slots"]], _transactions(own.get("active_intents", [])))
            for name, own in files[ONTOLOGY].json()["domains"].items()
        }
    for entry in files.values():
        _read_database(entry, services)

    entry = files[DIALOGUES]
    records = entry.json()
    with malformed(f"{entry.place}: not dialogues of the unified format"):
        splits = [split_in(record["data_split"]) for record in records]
        name = str(records[0]["dataset"])
    split = _best_split(set(splits), sources)
    chosen = [record for record, own in zip(records, splits, strict=True) if own == split]
    dialogues = list(_converted(entry, chosen, _unified_dialogue))
    return ServiceCorpus(name, split, services, goals_of(services, dialogues))


def _split_of(entry: ArchiveEntry) -> str:
    return split_in(entry.path.parent.name)


def _best_split(splits: set[str], sources: Sequence[Path]) -> str:
    for split in _USABLE_SPLITS:
        if split in splits:
            return split
    raise InputError(f"{sources[0]}: it has only a test split, and a world is never fitted to that")


def _transactions(intents: Iterable[Json]) -> set[str]:
    return {intent["name"] for intent in intents if intent["is_transactional"]}


def _converted(
    entry: ArchiveEntry, records: Any, convert: Callable[[Json, ArchiveEntry], ServiceDialogue]
) -> Iterator[ServiceDialogue]:
    if not isinstance(records, list):
        raise InputError(f"{entry.place}: expected a list of dialogues")
    for number, record in enumerate(records, 1):
        with malformed(f"{entry.place}: dialogue {number} is not in its corpus's format"):
            dialogue = convert(record, entry)
        yield dialogue


def _schema_guided_dialogue(dialogue: Json, entry: ArchiveEntry) -> ServiceDialogue:
    calls = [
        _call(number, frame["service"], frame["service_call"], frame.get("service_results", []))
        for number, turn in enumerate(dialogue["turns"])
        for frame in turn["frames"]
        if frame.get("service_call")
    ]
    return ServiceDialogue(schema_guided(dialogue, entry), calls)


def _unified_dialogue(dialogue: Json, entry: ArchiveEntry) -> ServiceDialogue:
    calls = [
        _call(number, name, turn.get("service_call", {}).get(name, {}), results)
        for number, turn in enumerate(dialogue["turns"])
        for name, results in turn.get("db_results", {}).items()
    ]
    goal = dialogue.get("goal", {})
    informed = goal.get("inform", {})
    requested = goal.get("request", {})
    stated = {
        name: _stated_goal(_row(informed.get(name, {})), set(requested.get(name, {})))
        for name in {**informed, **requested}
    }
    return ServiceDialogue(unified(dialogue, entry), calls, stated)


def _stated_goal(informed: Row, requests: set[str]) -> ServiceGoal:
    """A value such as "3|2" is a first choice that fails, and the one that follows it."""
    choices = {slot: value.split("|") for slot, value in informed.items()}
    failing = [slot for slot, own in choices.items() if own[0] != own[-1]]
    return ServiceGoal(
        {slot: own[-1] for slot, own in choices.items()},
        requests,
        is_refused=any(slot.startswith(DETAIL) for slot in failing),
        finds_nothing=any(not slot.startswith(DETAIL) for slot in failing),
    )


def _call(turn: int, service: str, call: Json, results: list[Json]) -> Call:
    parameters = _postponed(_row(call.get("parameters", {})))
    rows = [_postponed(_row(record)) for record in results]
    return Call(turn, service, str(call.get("method", "")), parameters, rows)


def _postponed(row: Row) -> Row:
    """SGD takes place in 2019, and no agent books a day that has passed. 2030 has its calendar."""
    return {
        name: "2030" + cell[4:] if _SGD_DATE.match(cell) else cell for name, cell in row.items()
    }


def _row(record: Json) -> Row:
    """Its cells as text, less any that hold lists or objects."""
    return {name: str(cell) for name, cell in record.items() if isinstance(cell, str | int | float)}


def _read_database(entry: ArchiveEntry, services: dict[str, Service]) -> None:
    """A file such as hotel_db.json holds that service's rows. Any will do for a lone service."""
    named = _DATABASE.fullmatch(entry.name)
    owners = [own for own in services.values() if named and own.name.lower() == named[1]]
    if named and len(services) == 1:
        owners = [*services.values()]
    records = entry.json() if owners else []
    if not isinstance(records, list):  # MultiWOZ's taxis are described, not listed
        return
    for service in owners:
        slots = {_letters(slot): slot for slot in service.slots}
        with malformed(f"{entry.place}: expected a list of rows"):
            service.rows = [
                {
                    slots[_letters(name)]: cell
                    for name, cell in row.items()
                    if _letters(name) in slots
                }
                for row in map(_row, records)
            ]


def _letters(name: str) -> str:
    """A database may spell the ontology's "price range" as "pricerange"."""
    return re.sub(r"[\W_]", "", name.lower())
