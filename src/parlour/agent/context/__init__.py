"""What a turn leaves to its context: "the second one", "anything cheaper?", "and back again"."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import partial

from parlour.agent.search import TableSearch
from parlour.arrays import Array
from parlour.bookings.selection import is_about_bookings, points_at_booking
from parlour.dialogue.acts import (
    ALL,
    CHOICE,
    ORDERS,
    RELATIONS,
    Act,
    Intent,
    Notice,
    intents_of,
    notice,
    of_slot,
    position_in,
)
from parlour.dialogue.state import DialogueState, Topic
from parlour.english import PEOPLE
from parlour.sim.kernel import acts as kernel
from parlour.world.spec import TIME_SUFFIX
from parlour.world.world import World

from . import doubts, relative
from .stock import with_stock_question

MIN_LACKING = 0.9  # confidence in a value that the table lacks, for it to empty a search
MIN_OF_ALL = 0.97  # confidence that a question is about every match, when one is on offer
_BOUNDS = (Intent.AT_LEAST, Intent.AT_MOST, Intent.ABOVE, Intent.BELOW, Intent.NEAR)
_NEED_FIGURES = (*ORDERS, Intent.LOW, Intent.HIGH, Intent.AVERAGE, Intent.TOTAL)
_NEED_A_SLOT = {*_NEED_FIGURES, *RELATIONS, Intent.VALUES} - {Intent.INFORM}
_COURTESIES = (Intent.GREET, Intent.THANK, Intent.BYE, Intent.HELP, Intent.CHAT, Intent.PERSON)
_GENERAL = (*_COURTESIES, Intent.RESTART, Intent.AFFIRM, Intent.DENY, Intent.UNKNOWN)


@dataclass
class Resolved:
    """A turn that stands by itself."""

    domain: str
    acts: list[Act] = field(default_factory=list)
    tracked: list[Act] = field(default_factory=list)
    """The acts that change the search or the details."""
    row: int | None = None
    """The row that the turn points at."""
    pick: Callable[[Array], int | None] | None = None
    """Or what picks that row from the ranked matches."""


def resolve(
    world: World, searches: dict[str, TableSearch], state: DialogueState, acts: list[Act]
) -> Resolved:
    """What cannot be resolved is left out, and noted in `state.notices`."""
    acts = doubts.without_doubts(state, doubts.with_answer(state, acts))
    only_domain = next(iter(world.spec.domains)) if len(world.spec.domains) == 1 else ""
    named = [act.domain for act in acts if act.domain and act.intent != Intent.RESTART]
    turn = Resolved(named[-1] if named else state.domain or only_domain)
    if turn.domain in searches:
        acts = with_stock_question(searches[turn.domain], state, acts)
    for act in acts:
        if not act.domain and act.intent not in _GENERAL and state.in_words:
            act = replace(act, domain=turn.domain)
        if act.intent in _NEED_A_SLOT and act.slot in ("", CHOICE):
            continue
        search = searches.get(act.domain)
        topic = state.topics.get(act.domain, Topic())
        turn.acts += _spelt_out(search, topic, state, turn, act, acts) if search else [act]
    if state.in_words:
        _take_the_nearest(world, state, turn)
        turn.acts = _with_party_added_up(world, state, turn.acts)
    turn.tracked = _tracked(world, state, turn)
    return turn


def _take_the_nearest(world: World, state: DialogueState, turn: Resolved) -> None:
    """After "the nearest is X" or "would Saturday do?", a yes or a "book it" takes that."""
    offers = [act for act in state.system_acts if act.intent in (Intent.RELAX, Intent.INSTEAD)]
    if not offers or offers[0].domain != turn.domain or offers[0].row is None:
        return
    nearest = offers[0]
    intents = intents_of(turn.acts)
    details = world.spec.domains[turn.domain].details
    is_taken = bool(intents & {Intent.AFFIRM, Intent.BOOK}) and Intent.DENY not in intents
    is_asked_about = bool(intents & {Intent.REQUEST, Intent.DESCRIBE})
    is_searching = any(
        act.intent in (*RELATIONS, Intent.UNKNOWN) and act.slot not in details for act in turn.acts
    )
    if is_searching or turn.row is not None or not (is_taken or is_asked_about):
        return
    if is_taken and nearest.slot in details and not of_slot(turn.acts, nearest.slot):
        turn.acts.append(Act(Intent.INFORM, turn.domain, nearest.slot, nearest.value))
    turn.row = nearest.row
    turn.acts.append(Act(Intent.REFER, turn.domain))


def _spelt_out(
    search: TableSearch,
    topic: Topic,
    state: DialogueState,
    turn: Resolved,
    act: Act,
    acts: list[Act],
) -> list[Act]:
    """The plain acts that one act stands for."""
    slot = search.spec.slots.get(act.slot)
    if act.intent in _NEED_A_SLOT and slot and slot.booking:
        return [act] if act.intent == Intent.EXCLUDE else []
    if slot and slot.kind == "text" and act.intent in (*_NEED_FIGURES, *_BOUNDS):
        state.notices.append(notice(Notice.NO_ORDER, act.domain, act.slot))
        return []
    if act.intent == Intent.REFER and not points_at_booking(state, acts):
        # With nothing shown yet, "the first one" is the first match.
        turn.row = position_in(topic.mentioned or topic.rows, act.value)
        if turn.row is None:
            state.notices.append(notice(Notice.NO_SUCH_POSITION, act.domain))
    if act.intent in ORDERS and _is_past_the_kernel(search, act):
        turn.pick = lambda rows: position_in(rows.tolist(), act.value or "1")
    if act.intent in (Intent.LOW, Intent.HIGH):
        return relative.by_spread(search, topic, act, acts)
    if act.intent in (Intent.ABOVE, Intent.BELOW) and not act.value:
        return relative.beyond_the_offer(search, topic, act, acts)
    if act.intent == Intent.SHOW and _asks_of_the_offer(search, topic, act, acts):
        return []
    if act.intent == Intent.REQUEST and act.slot + TIME_SUFFIX in search.spec.columns:
        return [act, replace(act, slot=act.slot + TIME_SUFFIX)]  # one cell of the owner's table
    if act.intent == Intent.COUNT and _is_of_a_cell(search, topic, act, acts):
        return [replace(act, intent=Intent.REQUEST)]
    if act.intent == Intent.VERIFY and not (topic.on_offer or _picks_a_row(search, acts)):
        return []  # "is there a red one?" is a search
    is_of_time = bool(slot and slot.kind == "time" and not slot.booking)
    if act.intent == Intent.UNKNOWN and is_of_time:
        return relative.part_of_the_day(act) or [act]
    if act.intent == Intent.REVERSE:
        return relative.way_back(search, topic)
    is_bound = act.intent in _BOUNDS or bool(slot and slot.search in ("at least", "at most"))
    if is_bound and act.intent in RELATIONS and _is_unreadable(search, act):
        state.notices.append(Act(Intent.UNKNOWN, act.domain, act.slot, words=act.value))
        return []
    if act.intent == Intent.NEAR:
        turn.pick = partial(relative.nearest, search, act)
        return relative.near(search, act)
    return [act]


def _is_past_the_kernel(search: TableSearch, order: Act) -> bool:
    """The kernel finds only the very first row, by one of the table's own columns."""
    is_first = order.value in ("", "1")
    return not is_first or bool(search.finer_than(order.slot)) or search.is_live(order.slot)


def _asks_of_the_offer(search: TableSearch, topic: Topic, show: Act, acts: list[Act]) -> bool:
    """With a row on offer, "give me the price and the weight" is seldom about them all."""
    others = [act for act in acts if act is not show and act.slot]
    is_of_cells = all(
        act.intent == Intent.REQUEST and act.slot != search.spec.key for act in others
    )
    is_plain = topic.count > 1 and (show.value != ALL or show.confidence >= MIN_OF_ALL)
    return bool(others) and is_of_cells and topic.on_offer and not is_plain


def _is_of_a_cell(search: TableSearch, topic: Topic, count: Act, acts: list[Act]) -> bool:
    """Of a row on offer, "how many bedrooms?" asks for its cell."""
    slot = search.spec.slots.get(count.slot)
    is_searching = any(act.intent in RELATIONS and act.slot != search.spec.key for act in acts)
    is_of_a_row = (topic.on_offer or _picks_a_row(search, acts)) and not is_searching
    return bool(slot and slot.kind == "number" and is_of_a_row)


def _picks_a_row(search: TableSearch, acts: list[Act]) -> bool:
    is_named = any(act.slot and act.slot == search.spec.key for act in acts)
    return is_named or bool(intents_of(acts) & {Intent.REFER, *ORDERS})


def _is_unreadable(search: TableSearch, act: Act) -> bool:
    is_figure = search.code(act.slot, act.value) >= kernel.TIME
    return not is_figure and not search.is_special(act.slot, act.value)


def _with_party_added_up(world: World, state: DialogueState, acts: list[Act]) -> list[Act]:
    """Two adults and two children are four people, unless a number was given before."""
    party = [
        act
        for act in acts
        if act.intent == Intent.INFORM
        and act.slot.endswith(PEOPLE)
        and act.slot in world.spec.domains[act.domain].details
        and act.value.isdecimal()
    ]
    if len(party) < 2 or len({act.domain for act in party}) > 1:
        return acts
    if Intent.CHANGE in intents_of(acts) or party[0].slot in state.topics[party[0].domain].slots:
        return acts
    total = replace(party[0], value=str(sum(int(act.value) for act in party)))
    return [act for act in acts if act not in party] + [total]


def _tracked(world: World, state: DialogueState, turn: Resolved) -> list[Act]:
    if not state.in_words:
        return [act for act in turn.acts if not _is_only_tested(world, turn, act)]
    if is_about_bookings(state, turn.acts):
        return []
    known = {act.slot for act in turn.acts if act.intent in RELATIONS}
    tracked = []
    for act in turn.acts:
        spec = world.spec.domains.get(act.domain)
        is_lacking = act.intent == Intent.UNKNOWN and (act.confidence >= MIN_LACKING or not known)
        if is_lacking and spec and act.slot in set(spec.columns) - known:
            act = Act(Intent.INFORM, act.domain, act.slot, act.words)  # which no row has
        is_detail = bool(spec and act.slot in spec.details)
        is_refused = is_detail and Intent.DENY in intents_of(turn.acts) and not state.proposal
        is_left_out = act.intent in (Intent.SHOW, Intent.UNKNOWN, *_COURTESIES, Intent.AFFIRM)
        if not (is_refused or is_left_out or _is_only_tested(world, turn, act)):
            tracked.append(act)
    return _with_opening(state, turn, tracked)


def _is_only_tested(world: World, turn: Resolved, act: Act) -> bool:
    """A yes-or-no question about a row leaves the search as it is."""
    if Intent.VERIFY not in intents_of(turn.acts) or act.intent not in RELATIONS:
        return False
    return act.slot != world.spec.domains[act.domain].key if act.domain else False


def _with_opening(state: DialogueState, turn: Resolved, tracked: list[Act]) -> list[Act]:
    """Simulated users announce a domain as they take it up, so a policy expects that."""
    opening = Act(Intent.INFORM, turn.domain)
    is_taken_up = any(act.domain == turn.domain != "" for act in turn.acts)
    if not is_taken_up or turn.domain == state.domain or opening in tracked:
        return tracked
    restarts = [act for act in tracked if act.intent == Intent.RESTART]
    return [*restarts, opening, *(act for act in tracked if act not in restarts)]
