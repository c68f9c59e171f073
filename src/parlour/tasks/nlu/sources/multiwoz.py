"""MultiWOZ (Budzianowski et al. 2018): its validation split, and labelled turns of its train split.

It teaches the network to choose among several domains. The test split is never read.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import groupby
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from parlour.archives.entry import ArchiveEntry
from parlour.dialogue.acts import DONT_CARE, Act, Intent
from parlour.nlu.example import Example
from parlour.nlu.mentions.quantities import is_reference
from parlour.nlu.schema import schema_of
from parlour.tables.values import format_time, parse_time
from parlour.world.importers.multiwoz import import_multiwoz
from parlour.world.world import World

from .tables import words_in

Said = tuple[bool, str, list[list[str]]]
"""Whether it is the user's, its text, and its acts as [intent, domain, slot, value]."""

_LINE_ACT = re.compile(r"(\w+)-(\w+)\(([^)]*)\)")
_UNLABELLED = frozenset(
    {Intent.AFFIRM, Intent.DENY, Intent.BOOK, Intent.CHANGE, Intent.ALSO, Intent.ANOTHER}
    | {Intent.GREET, Intent.DESCRIBE, Intent.REFER}
)
_INTENTS = {intent.value: intent for intent in Intent}


def world_of(entries: Sequence[ArchiveEntry]) -> World | None:
    """The world that the turns are about, if its databases are here."""
    databases = [entry for entry in entries if entry.name.endswith("_db.json")]
    if not any(entry.name == "train_db.json" for entry in databases):
        return None
    with TemporaryDirectory() as scratch:
        for entry in databases:
            Path(scratch, entry.name).write_bytes(entry.read())
        folder = Path(scratch, "world")
        folder.mkdir()
        import_multiwoz([Path(scratch, entry.name) for entry in databases], folder)
        return World(folder)


def read(entries: Sequence[ArchiveEntry], world: World) -> Iterator[Example]:
    """The labelled user turns."""
    labeller = _Labeller(world)
    for turns in dialogues_of(entries):
        yield from labeller.examples(turns)


def dialogues_of(entries: Sequence[ArchiveEntry]) -> Iterator[Iterable[Said]]:
    """The turns of each dialogue, from files of either format."""
    for entry in entries:
        if entry.name in ("train.json", "val.json"):
            yield from (_logged(dialogue["log"]) for dialogue in entry.json().values())
        elif entry.name.startswith("annotated_user_utts"):
            lines = [line.rstrip("\r\n").split("\t") for line in entry.lines()][1:]
            for _, turns in groupby(lines, key=lambda fields: fields[0]):
                yield map(_tabulated, turns)


def _logged(log: list[dict[str, Any]]) -> Iterator[Said]:
    for number, turn in enumerate(log):
        acts = [
            [*reversed(name.split("-")), slot, value]
            for name, pairs in turn["dialog_act"].items()
            for slot, value in pairs
        ]
        yield number % 2 == 0, " ".join(turn["text"].split()), acts


def _tabulated(fields: list[str]) -> Said:
    acts = [
        [intent, domain, *pair.partition("=")[::2]]
        for domain, intent, pairs in _LINE_ACT.findall(fields[-1])
        for pair in pairs.split(";")
    ]
    return int(fields[1]) % 2 == 0, fields[2].strip(), acts


class _Labeller:
    def __init__(self, world: World) -> None:
        self.domains = schema_of(world)
        self.slots = {
            (domain.name, world.spec.domains[domain.name].slots[slot.name].act): slot
            for domain in self.domains
            for slot in domain.slots
        }

    def examples(self, turns: Iterable[Said]) -> Iterator[Example]:
        focus = ""
        system_acts: list[Act] = []
        for is_user, text, labels in turns:
            acts = [self._act(text, focus, *label) for label in labels if label[0] in _INTENTS]
            if not is_user:
                system_acts = acts
                continue
            if acts:
                yield Example(
                    self.domains, text, acts, "", system_acts, domain=focus, unlabelled=_UNLABELLED
                )
            focus = next((act.domain for act in reversed(acts) if act.domain), focus)
            system_acts = []

    def _act(self, text: str, focus: str, intent: str, domain: str, name: str, value: str) -> Act:
        domain = {"general": "", "booking": focus}.get(domain.lower(), domain.lower())
        slot = self.slots.get((domain, name))
        act = Act(_INTENTS[intent], domain, slot.name if slot else "")
        if not slot or act.intent == Intent.REQUEST or value in ("", "none"):
            return act if act.intent == Intent.REQUEST else replace(act, slot="")
        if value.endswith("care"):
            return replace(act, value=DONT_CARE)
        words = "" if slot.kind == "flag" else words_in(text, value)
        if (minutes := parse_time(value)) is not None:
            value = format_time(minutes)
        references = [own for own in slot.values if is_reference(own)]
        if references and not words and "same" in text:
            value = next((own for own in references if own.split()[-1] in text), references[0])
        return replace(
            act, value="yes" if value == "free" else slot.aliases.get(value, value), words=words
        )
