"""The dialogue state tracker: the kernel's, with what people leave unsaid filled in first."""

from dataclasses import replace

from parlour.dialogue.acts import DONT_CARE, RELATIONS, Act, Intent, Notice, intents_of, notice
from parlour.dialogue.state import DialogueState, Topic
from parlour.sim.batch import Stage
from parlour.sim.kernel.layout import SHORTLIST
from parlour.world.world import World

from . import context
from .arrays import StateArrays
from .availability import StockedSearch, searches_in
from .context import doubts, staleness
from .context.stock import rows_in_hand
from .search import TableSearch, searches_of

MAX_MENTIONED = 30
_NAMING = (Intent.INFORM, Intent.RECOMMEND, Intent.OFFER_BOOK, Intent.BOOK, Intent.OFFER_BOOKED)


class RuleTracker:
    """Holds constraints, open requests, booking details and the row on offer."""

    def __init__(self, world: World) -> None:
        self.world = world
        self.searches = searches_of(world)

    def hear_user(self, state: DialogueState, acts: list[Act]) -> None:
        """Update the state with the user's turn."""
        acts = [doubts.fitted(self.world, act) for act in acts]
        for act in acts:
            for reading in (act, *act.alternatives):
                self._topic(state, reading.domain)
        searches = searches_in(self.world, state)
        turn = context.resolve(self.world, searches, state, acts)
        state.user_acts = turn.acts
        state.tracked = turn.tracked
        search = searches.get(turn.domain)
        topic = self._topic(state, turn.domain)
        if isinstance(search, StockedSearch):
            state.stock[turn.domain].spared = rows_in_hand(search, topic, turn.tracked, turn.row)
            searches = searches_in(self.world, state)
            search = searches[turn.domain]
        before = (list(topic.constraints), topic.order)
        owed = {name for name, slot in topic.slots.items() if slot.requested and topic.count}
        if search and (state.in_words or turn.row is not None):
            staleness.drop_stale(search, state, turn.row)
        _let_checks_stand(state)
        self._track(searches, state, turn.domain)
        if search:
            self._point(search, state, turn)
        if state.in_words:
            has_changed = before != (topic.constraints, topic.order)
            self._leave_to_people(state, topic, owed, has_changed)

    def _topic(self, state: DialogueState, domain: str) -> Topic:
        if domain in state.topics:
            return state.topics[domain]
        count = len(self.searches[domain].table) if domain in self.searches else 1
        topic = Topic(count=count)
        if domain in self.searches:
            topic.rows = list(range(min(count, SHORTLIST)))
        if domain:
            state.topics[domain] = topic
        return topic

    def _track(self, searches: dict[str, TableSearch], state: DialogueState, domain: str) -> None:
        for name, search in searches.items():
            if name in state.topics:
                _update_filters(search, state.topics[name], state.tracked)
        arrays = StateArrays(self.world, searches, state)
        arrays.batch.dialogues.now["user_turns"] -= 1  # TRACK counts the turn itself
        if domain in self.searches and (state.in_words or _reaches_past_the_kernel(state)):
            arrays.search_again(domain)
        held = _constraints(state)
        arrays.batch.run(Stage.TRACK)
        arrays.read_into(state)
        if arrays.is_full():  # the kernel then forgets the oldest exclusion
            kept = _constraints(state)
            lost = tuple(act for act in held if act not in kept)
            state.notices.append(replace(notice(Notice.DROPPED, state.domain), parts=lost))

    def _point(self, search: TableSearch, state: DialogueState, turn: context.Resolved) -> None:
        """Put on offer the row that the turn picks out: by position, by rank or by nearness."""
        topic = state.topics[turn.domain]
        row = turn.row if topic.count else None
        if row is None and turn.pick:
            row = turn.pick(search.ranked(topic))
            if row is None and topic.count:
                state.notices.append(notice(Notice.NO_SUCH_POSITION, turn.domain))
        if row is not None and topic.rows[:1] != [row]:
            topic.put_first(row, keep=min(topic.count, SHORTLIST))
            topic.on_offer = False
            for slot in topic.slots.values():
                slot.told = False
        topic.pinned |= row is not None
        if row is not None and topic.order:  # or the next search would go back to the first
            topic.order = topic.order if search.ranked(topic)[0] == row else None

    def _leave_to_people(
        self, state: DialogueState, topic: Topic, owed: set[str], has_changed: bool
    ) -> None:
        """A person hears the offer again after each change, asks anew, and books at the desk."""
        asked = {act.slot for act in state.tracked if act.intent == Intent.REQUEST}
        for name, slot in topic.slots.items():
            slot.requested &= name in asked | owed
        if has_changed:
            topic.on_offer = False
        for other in state.topics.values():
            other.to_book = False
            other.to_show = 0

    def hear_system(self, state: DialogueState, acts: list[Act]) -> None:
        """Update the state with the agent's reply."""
        state.system_acts = acts
        state.notices = []
        arrays = StateArrays(self.world, searches_in(self.world, state), state)
        arrays.batch.run(Stage.DELIVER)
        offers = {domain: list(topic.rows) for domain, topic in state.topics.items()}
        arrays.read_into(state)
        for domain, rows in offers.items():
            if domain in self.searches:
                self._note_rows(state, domain, rows)

    def _note_rows(self, state: DialogueState, domain: str, rows: list[int]) -> None:
        """Remember which rows were shown, in order, for "the second one"."""
        topic = state.topics[domain]
        acts = [act for act in state.system_acts if act.domain == domain and act.row is not None]
        key = self.world.spec.domains[domain].key
        named = [act.row for act in acts if act.slot == key and act.intent in _NAMING]
        named = named or [act.row for act in acts if act.intent == Intent.LEFT]
        listed = [act.row for act in acts if act.intent == Intent.SELECT]
        if named and named[0] is not None and state.in_words:
            topic.rows = rows
            topic.put_first(named[0], keep=len(rows))
            topic.on_offer = topic.pinned = topic.count > 0
        shown = [row for row in dict.fromkeys(named + listed) if row is not None]
        if listed:
            topic.mentioned = shown
        else:
            others = [act.row for act in acts if act.intent == Intent.INSTEAD]
            new = [row for row in [*shown[:1], *others] if row is not None]
            topic.mentioned = [*dict.fromkeys(topic.mentioned + new)][-MAX_MENTIONED:]


def _reaches_past_the_kernel(state: DialogueState) -> bool:
    """Whether the turn may have changed the matches in a way that the kernel did not see."""
    unseen = intents_of(state.user_acts) & {Intent.CONTAINS, Intent.CLEAR, Intent.REFER}
    return bool(unseen or state.stock)


def _constraints(state: DialogueState) -> list[Act]:
    return [act for topic in state.topics.values() for act in topic.constraints]


def _is_bound_anew(search: TableSearch, held: Act, act: Act) -> bool:
    return search.is_live(act.slot) and held.intent in (act.intent, Intent.INFORM)


def _let_checks_stand(state: DialogueState) -> None:
    """A user who goes on without answering "just to check" is not asked again."""
    for act in state.system_acts:
        topic = state.topics.get(act.domain)
        if act.intent == Intent.CONFIRM and topic and act.slot in topic.slots:
            topic.slots[act.slot].doubt = 0


def _update_filters(search: TableSearch, topic: Topic, acts: list[Act]) -> None:
    """The kernel tracks the other constraints."""
    for act in acts:
        if act.domain not in (search.domain, ""):
            continue
        if act.intent == Intent.RESTART:
            topic.constraints = [held for held in topic.constraints if not search.is_filter(held)]
            topic.mentioned = []
        elif act.slot in search.spec.slots and act.intent in (*RELATIONS, Intent.CLEAR):
            is_lifted = act.intent in (Intent.CLEAR, Intent.INFORM) or act.value == DONT_CARE
            topic.constraints = [
                held
                for held in topic.constraints
                if not (search.is_filter(held) and held.slot == act.slot)
                or not (is_lifted or held.value == act.value or _is_bound_anew(search, held, act))
            ]
            if search.is_filter(act):
                topic.constraints.append(Act(act.intent, act.domain, act.slot, act.value))
