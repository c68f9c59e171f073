"""People's replies, with labels: the system's turns of SGD and of MultiWOZ."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Any, NamedTuple

from parlour.archives.entry import ArchiveEntry
from parlour.dialogue.acts import CHOICE, REFERENCE
from parlour.nlu.example import DomainSchema
from parlour.nlu.replies.labels import Move, Role, SlotMove
from parlour.nlu.replies.layout import joints_of, sentences_of
from parlour.nlu.schema import schema_of
from parlour.world.world import World

from ..generated.figures import spelt
from ..sources import multiwoz, sgd
from .example import LabelledReply, Span

SGD_MOVES = {
    "CONFIRM": Move.READ_BACK,
    "OFFER_INTENT": Move.OFFER_BOOK,
    "NOTIFY_SUCCESS": Move.BOOKED,
    "NOTIFY_FAILURE": Move.REFUSED,
    "REQ_MORE": Move.MORE,
    "GOODBYE": Move.BYE,
}
_MULTIWOZ_MOVES = {
    "OfferBook": Move.OFFER_BOOK,
    "Book": Move.BOOKED,
    "OfferBooked": Move.BOOKED,
    "NoBook": Move.REFUSED,
    "NoOffer": Move.NO_MATCH,
    "reqmore": Move.MORE,
    "bye": Move.BYE,
}
_FLAG_MOVES = {"True": SlotMove.HOLDS, "False": SlotMove.FAILS}
_NEVER_LABELLED = (Move.YES, Move.NO, Move.CANCELLED)


class Mentioned(NamedTuple):
    """A value that a label gives, without its place."""

    slot: str
    words: str
    roles: Collection[Role]


@dataclass(frozen=True)
class SgdTurn:
    """A turn of the system about one service."""

    service: sgd.Service
    text: str
    actions: list[dict[str, Any]]
    asked: list[str]
    is_search: bool


def read_sgd(entries: Sequence[ArchiveEntry], split: str) -> list[SgdTurn]:
    """The system's turns of a split. Each service's table has the rows that it returned there."""
    services = sgd.services_of(entries, split)
    turns = []
    for dialogue in sgd.dialogues_of(entries, split) if services else ():
        for before, turn in pairwise(dialogue["turns"]):
            [frame, *others] = turn["frames"]
            if turn["speaker"] == "SYSTEM" and not others and frame.get("actions"):
                service = services[frame["service"]]
                service.collect(frame)
                said = [action for own in before["frames"] for action in own.get("actions", ())]
                asked = [action["slot"] for action in said if action["act"] == "REQUEST"]
                method = frame.get("service_call", {}).get("method")
                is_search = method not in service.transactions
                turns.append(
                    SgdTurn(service, turn["utterance"], frame["actions"], asked, is_search)
                )
    return turns


def sgd_domains(service: sgd.Service) -> list[DomainSchema]:
    """The service's table under its own slot names, and then under each set of SGD-X's."""
    domain = service.domain()
    noun = domain.noun or service.name.partition("_")[0].lower()
    names = {slot.name: [slot.words, *slot.synonyms] for slot in domain.slots}
    variants = []
    for number in range(min(map(len, names.values()), default=1)):
        slots = [replace(own, words=names[own.name][number], synonyms=()) for own in domain.slots]
        variants.append(DomainSchema(domain.name, noun, slots))
    return variants


def labelled_sgd(turn: SgdTurn, domain: DomainSchema) -> LabelledReply:
    """An offer and an answer both state a value. A confirmation may be worded as an echo."""
    kinds = {action["act"] for action in turn.actions}
    moves = {SGD_MOVES[kind] for kind in kinds if kind in SGD_MOVES}
    if Move.REFUSED in moves and turn.is_search:
        moves = moves - {Move.REFUSED} | {Move.NO_MATCH}
    roles = defaultdict(lambda: [Role.STATED], REQUEST=[Role.ECHOED])
    roles["CONFIRM"] = [Role.STATED, Role.ECHOED]
    if "INFORM_COUNT" in kinds:
        roles["OFFER"] = [Role.STATED, Role.FOUND]

    mentions = []
    slot_moves = set()
    for action in turn.actions:
        slot = CHOICE if action["act"] == "INFORM_COUNT" else action["slot"]
        if action["act"] == "REQUEST":
            slot_moves.add((slot, SlotMove.ASKS))
        for words in action["values"] if action["act"] != "OFFER_INTENT" else ():
            if words not in _FLAG_MOVES:
                mentions.append(Mentioned(slot, words, roles[action["act"]]))
            elif action["act"] != "REQUEST":
                slot_moves.add((slot, _FLAG_MOVES[words]))
    unlabelled = [*_NEVER_LABELLED]
    if kinds & {"OFFER_INTENT", "NOTIFY_FAILURE"}:
        unlabelled.append(Move.READ_BACK)
    reply = _located(domain, turn.text, mentions)
    reply = replace(reply, moves=moves, slot_moves=slot_moves, unlabelled=unlabelled)
    return replace(reply, asked=turn.asked, now=sgd.TODAY)


def read_multiwoz(entries: Sequence[ArchiveEntry], world: World) -> Iterator[LabelledReply]:
    """The system's turns that are about one domain."""
    domains = {domain.name: domain for domain in schema_of(world)}
    for turns in multiwoz.dialogues_of(entries):
        focus = ""
        asked: list[list[str]] = []
        for is_user, text, labels in turns:
            named = {domain.lower() for _, domain, _, _ in labels} & domains.keys()
            focus = min(named, default=focus)
            if not is_user and labels and focus and len(named) < 2:
                slots = world.spec.domains[focus].slots
                names = {slot.act: name for name, slot in slots.items()}
                names |= {"Choice": CHOICE, "Ref": REFERENCE}
                reply = _labelled_multiwoz(domains[focus], names, text, labels)
                yield replace(reply, asked=[names.get(slot, "") for _, _, slot, _ in asked])
            asked = [label for label in labels if is_user and label[0] == "Request"]


def _labelled_multiwoz(
    domain: DomainSchema, names: dict[str, str], text: str, labels: list[list[str]]
) -> LabelledReply:
    moves = {_MULTIWOZ_MOVES[intent] for intent, *_ in labels if intent in _MULTIWOZ_MOVES}
    if any(label[:2] == ["Inform", "Booking"] for label in labels):
        moves.add(Move.OFFER_BOOK)
    slots = [slot for _, _, slot, _ in labels]
    flags = {slot.name for slot in domain.slots if slot.kind == "flag"}
    mentions = []
    slot_moves = set()
    for intent, _, label, value in labels:
        slot = names.get(label, "")
        is_of_many = "Choice" in slots or slots.count(label) > 1
        if slot and intent == "Request":
            slot_moves.add((slot, SlotMove.ASKS))
        elif slot and slot not in flags and (slot != CHOICE or _is_number(value)):
            roles = _multiwoz_roles(intent, label, is_of_many)
            mentions.append(Mentioned(slot, _untokenised(value), roles))
    unlabelled = [*_NEVER_LABELLED, Move.READ_BACK, Move.MORE, Move.BYE]
    if domain.name == "taxi":
        unlabelled.append(Move.BOOKED)
    reply = _located(domain, _untokenised(text), mentions)
    return replace(
        reply, moves=moves, slot_moves=slot_moves, unlabelled=unlabelled, is_partial=True
    )


def _multiwoz_roles(intent: str, label: str, is_of_many: bool) -> list[Role]:
    if intent in ("NoOffer", "NoBook"):
        return [Role.ECHOED]
    if label in ("Name", "Id"):
        return [Role.STATED, Role.LISTED] if is_of_many else [Role.STATED]
    if intent == "Select":
        return [Role.ECHOED, Role.FOUND]
    return [Role.STATED, Role.FOUND, Role.ECHOED] if is_of_many else [Role.STATED]


def _is_number(words: str) -> bool:
    return words.isdecimal() or words.lower() in map(spelt, range(20))


def _untokenised(text: str) -> str:
    return re.sub(r" (?=[,.?!:;]|n't|'\w)", "", text).replace(" - ", "-")


def _located(domain: DomainSchema, text: str, mentions: Iterable[Mentioned]) -> LabelledReply:
    """Find the words of each value, the longest first. One that is there twice gets no label."""
    known = {CHOICE, REFERENCE, *(slot.name for slot in domain.slots)}
    ordered = sorted(mentions, key=lambda mention: -len(mention.words))
    sentences = sentences_of(text, {joint for own in ordered for joint in joints_of(own.words)})
    spans: list[Span] = []
    for slot, words, roles in ordered:
        forms = [words, spelt(int(words))] if re.fullmatch(r"\d\d?", words) else [words]
        pattern = rf"(?<![\w:$])(?<!\d\.)({'|'.join(map(re.escape, forms))})(?![:.]?\d|\w)"
        places = [
            Span(number, *match.span(), slot, roles)
            for number, sentence in enumerate(sentences)
            for match in re.finditer(pattern, sentence, re.IGNORECASE)
        ]
        free = [place for place in places if not any(_overlap(place, own) for own in spans)]
        is_shared = sum(own.words == words for own in ordered) > 1
        if words and slot in known and len(free) == 1 and not is_shared:
            spans += free
    return LabelledReply(domain, sentences, spans, (), (), is_partial=len(spans) < len(ordered))


def _overlap(one: Span, other: Span) -> bool:
    return one.sentence == other.sentence and one.start < other.end and other.start < one.end
