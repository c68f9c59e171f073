"""A dialogue's state as JSON, and back, even after the table's rows have changed."""

from dataclasses import replace
from typing import Any

import msgspec

from parlour.bookings.orders import is_same_row
from parlour.dialogue.acts import Act, Intent, Notice, notice
from parlour.dialogue.state import DialogueState, Topic
from parlour.sim.kernel.layout import SHORTLIST
from parlour.world.identity import find_row
from parlour.world.world import World

from .search import TableSearch

Json = dict[str, Any]


def save(world: World, searches: dict[str, TableSearch], state: DialogueState) -> Json:
    """Beside the state go the cells of each row that it points at."""
    rows = {}
    for domain in state.topics.keys() & searches.keys():
        topic = state.topics[domain]
        numbers = {*topic.rows[:1], *topic.mentioned, *topic.rejected}
        if state.proposal and state.proposal.domain == domain and state.proposal.row is not None:
            numbers.add(state.proposal.row)
        rows[domain] = [
            [number, searches[domain].has_own_name(number), world.row(domain, number)]
            for number in sorted(numbers)
        ]
    plain = msgspec.to_builtins(replace(state, stock={}))
    return {"world": world.digest, "state": plain, "rows": rows}


def restore(world: World, searches: dict[str, TableSearch], saved: Json) -> DialogueState:
    state = msgspec.convert(saved["state"], DialogueState)
    if saved["world"] == world.digest:
        return state
    state.topics = {name: topic for name, topic in state.topics.items() if name in searches}
    state.domain = state.domain if state.domain in state.topics else ""
    state.tracked = []
    state.user_acts = []
    state.system_acts = [
        replace(act, row=None, parts=())
        for act in state.system_acts
        if act.domain in searches and act.slot in ("", *searches[act.domain].spec.slots)
    ]
    if state.proposal and state.proposal.domain not in searches:
        state.proposal = None
    for domain, topic in state.topics.items():
        _follow_rows(searches[domain], state, topic, saved["rows"].get(domain, []))
    return state


def _follow_rows(search: TableSearch, state: DialogueState, topic: Topic, rows: list[Any]) -> None:
    """Renumber a topic's rows. One that has left the table is never replaced by another."""
    world = search.world
    key = search.spec.key
    cells = {number: own for number, _, own in rows}
    moved = {number: _moved(search, own, has_own_name) for number, has_own_name, own in rows}
    offer = moved[topic.rows[0]] if topic.rows and topic.pinned else None
    if topic.rows and topic.pinned and offer is None:
        name = cells[topic.rows[0]].get(key, "")
        state.notices.append(notice(Notice.ROW_GONE, search.domain, words=name))
    topic.rejected = [row for old in topic.rejected if (row := moved[old]) is not None]
    mentioned = [moved[old] for old in topic.mentioned]
    # With a gap in them, "the second one" would mean another row than the user saw.
    topic.mentioned = [] if None in mentioned else [row for row in mentioned if row is not None]
    topic.slots = {name: slot for name, slot in topic.slots.items() if name in search.spec.slots}
    topic.constraints = [act for act in topic.constraints if act.slot in search.spec.slots]
    topic.order = None
    topic.offered_name = topic.offered_name if key else ""

    if offer is not None and offer not in search.rows(topic.constraints):
        topic.constraints = [act for act in topic.constraints if offer in search.rows([act])]
    matches = [row for row in search.rows(topic.constraints).tolist() if row not in topic.rejected]
    topic.count = len(matches)
    topic.rows = sorted(matches, key=lambda row: row != offer)[:SHORTLIST]
    topic.pinned = offer is not None
    topic.on_offer &= offer is not None

    proposal = state.proposal
    if proposal and proposal.domain == search.domain and proposal.row is not None:
        was = cells[proposal.row]
        proposal.row = moved[proposal.row]
        today = {} if proposal.row is None else world.row(search.domain, proposal.row)
        if not is_same_row(world, search.domain, today, was):
            proposal.read_back_in = None  # what was read back is no longer what would be booked


def _moved(search: TableSearch, cells: dict[str, str], has_own_name: bool) -> int | None:
    """A row that has a name to itself is known by that, and any other by all but its stock."""
    spec = search.spec
    fixed = {
        name: cell for name, cell in cells.items() if not spec.stock or name != spec.stock.column
    }
    may_differ = cells.keys() - {spec.key} if has_own_name else ()
    return find_row(search.world, search.domain, fixed, may_differ)


def with_named_row(searches: dict[str, TableSearch], state: DialogueState, act: Act) -> Act:
    """A stored reply has only a row's name, so the row must be found again."""
    search = searches.get(act.domain)
    topic = state.topics.get(act.domain)
    if not (search and topic and act.slot and act.slot == search.spec.key):
        return act
    if act.intent not in (Intent.INFORM, Intent.RECOMMEND):
        return act
    named = search.rows([*topic.constraints, Act(Intent.INFORM, act.domain, act.slot, act.value)])
    if not len(named):
        state.notices.append(notice(Notice.ROW_GONE, act.domain, words=act.value))
        return act
    row = topic.rows[0] if topic.rows and topic.rows[0] in named else int(named[0])
    topic.put_first(row, keep=len(topic.rows))
    return replace(act, row=row)
