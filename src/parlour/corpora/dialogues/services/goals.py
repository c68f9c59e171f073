"""What a corpus's services hold, and what its users wanted of them."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field

from parlour.corpora.records import SYSTEM, USER, RecordedDialogue

Row = dict[str, str]

DETAIL = "book "  # begins the name of a booking detail in the unified format
_NO_VALUE = ("", "dontcare")


@dataclass(frozen=True)
class Call:
    """What the agent asked of a service. A corpus may record only the results."""

    turn: int
    service: str
    method: str
    parameters: Row
    results: list[Row]


@dataclass(frozen=True)
class ServiceDialogue:
    """A dialogue, with the calls that its agent made."""

    recorded: RecordedDialogue
    calls: list[Call]
    stated: Mapping[str, "ServiceGoal"] = field(default_factory=dict)
    """The user's goal, if the corpus records it."""


@dataclass
class ServiceGoal:
    """What one user wanted of one service, and what happened on the way."""

    values: Row
    """The final constraints and, if the user books, the details."""
    requests: set[str]
    books: bool = False
    is_refused: bool = False
    finds_nothing: bool = False
    changes_mind: bool = False
    wants_another: bool = False


@dataclass
class Service:
    """A domain of a corpus."""

    name: str
    slots: list[str]
    transactions: set[str] = field(default_factory=set)
    """The methods that book, buy or the like."""
    rows: list[Row] = field(default_factory=list)
    details: list[str] = field(default_factory=list)
    """The slots that a booking takes, and that say nothing of a row."""
    supplied: dict[str, list[str]] = field(default_factory=lambda: defaultdict(list))
    """The values that it answered with, such as a ride's fare."""


@dataclass(frozen=True)
class ServiceCorpus:
    """The part of a corpus that may be learnt from."""

    name: str
    split: str
    services: dict[str, Service]
    goals: list[dict[str, ServiceGoal]]
    """For each dialogue, by service in the order in which the user took them up."""


def goals_of(
    services: Mapping[str, Service], dialogues: Sequence[ServiceDialogue]
) -> list[dict[str, ServiceGoal]]:
    """Each dialogue's goal. The services gain their details, and rows if they have none yet."""
    calls = defaultdict(list)
    for dialogue in dialogues:
        for call in dialogue.calls:
            calls[call.service].append(call)
    searches = {name: _usual_search(service, calls[name]) for name, service in services.items()}
    for name, service in services.items():
        _fill(service, calls[name], searches[name])

    goals = []
    for dialogue in dialogues:
        acts = [act for turn in dialogue.recorded.turns for act in turn.acts or []]
        spoken_of = dict.fromkeys([*(domain for _, domain, _, _ in acts), *dialogue.stated])
        found = {
            name: _goal(services[name], searches[name], dialogue)
            for name in spoken_of
            if name in services
        }
        goals.append({name: goal for name, goal in found.items() if goal})
        _note_answers(services, dialogue)
    return goals


def _usual_search(service: Service, calls: Iterable[Call]) -> str:
    """Each search has columns of its own, so only the commonest makes the table."""
    methods = Counter(call.method for call in calls if call.method not in service.transactions)
    return max(methods, key=methods.__getitem__, default="")


def _fill(service: Service, calls: Sequence[Call], search: str) -> None:
    found = service.rows or [row for call in calls if call.method == search for row in call.results]
    columns = {slot for row in found for slot in row}
    given = defaultdict(set)
    for call in calls:
        if call.method in service.transactions:
            for slot, value in call.parameters.items():
                given[slot].add(value)
            for row in call.results:
                for slot in row.keys() - call.parameters.keys():
                    service.supplied[slot].append(row[slot])
    # A search's results repeat the number of travellers, but that is no fact about a bus.
    counts = {slot for slot, values in given.items() if all(map(str.isdecimal, values))}
    details = counts | (given.keys() - columns)
    service.details = [slot for slot in service.slots if slot in details or slot.startswith(DETAIL)]
    kept = [slot for slot in service.slots if slot in columns and slot not in service.details]
    if len(kept) < 2:  # nothing could be looked up by anything else
        kept = []
    distinct = dict.fromkeys(tuple(row.get(slot, "") for slot in kept) for row in found)
    service.rows = [dict(zip(kept, cells, strict=True)) for cells in distinct if any(cells)]


def _note_answers(services: Mapping[str, Service], dialogue: ServiceDialogue) -> None:
    """Where calls are not recorded, what a service supplied is known from the agent's words."""
    if dialogue.calls:
        return
    for turn in dialogue.recorded.turns:
        for intent, domain, slot, value in turn.acts or []:
            if turn.speaker == SYSTEM and intent == "inform" and value and domain in services:
                services[domain].supplied[slot].append(value)


def _goal(service: Service, search: str, dialogue: ServiceDialogue) -> ServiceGoal | None:
    """As the corpus states it, or else as the calls show it, or else as the user said it."""
    acts = [
        (turn.speaker, intent.lower(), slot, value)
        for turn in dialogue.recorded.turns
        for intent, domain, slot, value in turn.acts or []
        if domain == service.name
    ]
    said = [act[1:] for act in acts if act[0] == USER]
    requests = {slot for intent, slot, _ in said if intent == "request"}
    calls = [call for call in dialogue.calls if call.service == service.name and call.method]
    if dialogue.stated:
        goal = dialogue.stated.get(service.name)
    elif calls:
        goal = _called_for(service, search, calls, dialogue.recorded, requests)
    else:
        informed = {slot: value for intent, slot, value in said if intent == "inform"}
        goal = ServiceGoal(informed, requests) if informed or requests else None
    if goal:
        intents = {intent for _, intent, _, _ in acts}
        goal.values = {slot: value for slot, value in goal.values.items() if value not in _NO_VALUE}
        goal.books |= any(slot.startswith(DETAIL) for slot in goal.values)
        goal.finds_nothing |= "nooffer" in intents
        goal.wants_another = "request_alts" in intents
    return goal


def _called_for(
    service: Service,
    search: str,
    calls: Sequence[Call],
    recorded: RecordedDialogue,
    requests: set[str],
) -> ServiceGoal | None:
    """The last search and the last booking. A user who books with no search names the row."""
    searches = [call for call in calls if call.method == search]
    bookings = [call for call in calls if call.method in service.transactions]
    if not (searches or bookings):
        return None
    values = dict((searches or bookings)[-1].parameters)
    if bookings:
        booked = bookings[-1].parameters
        values |= {slot: value for slot, value in booked.items() if slot in service.details}
    replies = [act for call in bookings for act in recorded.turns[call.turn].acts or []]
    return ServiceGoal(
        values,
        requests,
        books=bool(bookings),
        is_refused=any(intent.lower() == "notify_failure" for intent, *_ in replies),
        finds_nothing=bool(searches) and not searches[0].results,
        changes_mind=any(
            call.results and call.parameters != searches[-1].parameters for call in searches
        ),
    )
