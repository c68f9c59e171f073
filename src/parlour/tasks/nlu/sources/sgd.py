"""Schema-Guided Dialogue (Rastogi et al. 2020), with SGD-X's other names for its slots.

Each service becomes a table of the rows that its searches returned. Slots that only its
transactions have become booking details.
"""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import datetime
from itertools import pairwise
from typing import Any

from parlour.archives.entry import ArchiveEntry
from parlour.dialogue.acts import Act, Intent
from parlour.nlu.example import DomainSchema, Example, SlotSchema

from .tables import FLAGS, slot_of, spoken, words_in

TODAY = datetime(2019, 3, 1, 9)
_NOUNS = {
    "Buses": "bus",
    "Events": "event",
    "Flights": "flight",
    "Homes": "home",
    "Hotels": "hotel",
    "Media": "movie",
    "Movies": "movie",
    "Music": "song",
    "RentalCars": "car",
    "Restaurants": "restaurant",
    "Services_1": "stylist",
    "Services_2": "dentist",
    "Services_3": "doctor",
    "Travel": "attraction",
    "Weather": "forecast",
}
_USER = {
    "REQUEST_ALTS": Intent.ANOTHER,
    "AFFIRM": Intent.AFFIRM,
    "AFFIRM_INTENT": Intent.AFFIRM,
    "NEGATE": Intent.DENY,
    "NEGATE_INTENT": Intent.DENY,
    "THANK_YOU": Intent.THANK,
    "GOODBYE": Intent.BYE,
}
_SYSTEM = {
    "REQUEST": Intent.REQUEST,
    "OFFER": Intent.RECOMMEND,
    "INFORM": Intent.INFORM,
    "CONFIRM": Intent.READ_BACK,
    "OFFER_INTENT": Intent.OFFER_BOOK,
    "NOTIFY_SUCCESS": Intent.BOOK,
    "REQ_MORE": Intent.REQMORE,
}
_KEY = r"title|(?!theater|.*station).*_name"
_ROLES = {
    "origin": r"(from_location|origin(_city)?)$",
    "destination": r"to_location|destination(_city)?$",
}


def read(entries: Sequence[ArchiveEntry], split: str = "train") -> Iterator[Example]:
    """The user turns of a split that are about one service."""
    services = services_of(entries, split)
    exchanges = []
    for dialogue in dialogues_of(entries, split) if services else ():
        turns: list[Any] = [{"frames": []}, *dialogue["turns"]]
        for before, turn in pairwise(turns):
            [frame, *others] = turn["frames"]
            service = services[frame["service"]]
            service.collect(frame)
            if turn["speaker"] == "USER" and not others and frame.get("actions"):
                system = [act for said in before["frames"] for act in said["actions"]]
                exchanges.append((service, turn["utterance"], frame["actions"], system))
    domains = {service: [service.domain()] for service in services.values() if service.noun}
    for service, text, actions, system in exchanges:
        if service.noun:
            yield service.example(domains[service], text, actions, system)


def services_of(entries: Sequence[ArchiveEntry], split: str) -> dict[str, "Service"]:
    """A split's services by name, as yet with no rows."""
    schemas = [entry for entry in entries if entry.place.endswith(f"/{split}/schema.json")]
    originals = [entry for entry in schemas if "/sgd_x/" not in entry.place]
    if not originals:
        return {}
    reworded = [entry.json() for entry in schemas if re.search(f"/v[123]/{split}/", entry.place)]
    return {
        service["service_name"]: Service(service, [other[number] for other in reworded])
        for number, service in enumerate(originals[0].json())
    }


def dialogues_of(entries: Sequence[ArchiveEntry], split: str) -> Iterator[dict[str, Any]]:
    """A split's dialogues, as its files have them."""
    for entry in entries:
        if entry.place.split("/")[-2] == split and entry.name.startswith("dialogues_"):
            yield from entry.json()


class Service:
    """One of the corpus's services, and the rows that it has been seen to return."""

    def __init__(self, schema: dict[str, Any], reworded: list[dict[str, Any]]) -> None:
        self.name: str = schema["service_name"]
        self.noun = _NOUNS.get(self.name) or _NOUNS.get(self.name.partition("_")[0], "")
        self.transactions = {own["name"] for own in schema["intents"] if own["is_transactional"]}
        self.synonyms = {
            slot["name"]: [spoken(other["slots"][number]["name"]) for other in reworded]
            for number, slot in enumerate(schema["slots"])
        }
        self.found: dict[str, dict[str, None]] = defaultdict(dict)
        self.booked: dict[str, dict[str, None]] = defaultdict(dict)

    def collect(self, frame: dict[str, Any]) -> None:
        for row in frame.get("service_results", ()):
            is_booking = frame["service_call"]["method"] in self.transactions
            for name, cell in row.items():
                (self.booked if is_booking else self.found)[name][cell] = None

    def domain(self) -> DomainSchema:
        names = [name for name in self.synonyms if name in self.found or name in self.booked]
        key = next((name for name in names if re.fullmatch(_KEY, name)), "")
        return DomainSchema(self.name, self.noun, [self._slot(name, key) for name in names])

    def _slot(self, name: str, key: str) -> SlotSchema:
        slot = slot_of(name, self.found.get(name) or self.booked[name])
        is_counted = re.search("passengers|travelers|group_size|of_(adults|rooms)", name)
        is_detail = (name not in self.found and slot.kind != "flag") or bool(is_counted)
        return replace(
            slot,
            is_key=name == key,
            is_detail=is_detail and not re.search("price|address", name),
            synonyms=self.synonyms[name],
            role=next((role for role, names in _ROLES.items() if re.match(names, name)), ""),
        )

    def example(
        self, domains: list[DomainSchema], text: str, actions: list[Any], system: list[Any]
    ) -> Example:
        acts = [act for action in actions if (act := self._act(text, action))]
        kinds = {action["act"] for action in actions}
        details = {slot.name for slot in domains[0].slots if slot.is_detail}
        unlabelled = {Intent.GREET}
        if "SELECT" in kinds:  # "that sounds good", which is a yes to nothing in particular
            unlabelled |= {Intent.AFFIRM, Intent.THANK}
            acts = acts or [Act(Intent.AFFIRM)]
        if "AFFIRM_INTENT" in kinds or any(act.slot in details for act in acts):
            unlabelled.add(Intent.BOOK)
        if "NEGATE" in kinds:
            unlabelled.add(Intent.CHANGE)
        system_acts = [
            Act(_SYSTEM[action["act"]], self.name, action["slot"])
            for action in system
            if action["act"] in _SYSTEM
        ]
        return Example(domains, text, acts, "", system_acts, TODAY, "", frozenset(unlabelled))

    def _act(self, text: str, action: dict[str, Any]) -> Act | None:
        match action["act"]:
            case "INFORM":
                value = action["canonical_values"][0]
                value = FLAGS.get(value.lower(), value)
                words = "" if value in FLAGS else words_in(text, action["values"][0])
                return Act(Intent.INFORM, self.name, action["slot"], value, words=words)
            case "REQUEST":
                return Act(Intent.REQUEST, self.name, action["slot"])
            case "INFORM_INTENT":
                books = action["canonical_values"][0] in self.transactions
                return Act(Intent.BOOK if books else Intent.INFORM, self.name)
        return Act(_USER[action["act"]]) if action["act"] in _USER else None
