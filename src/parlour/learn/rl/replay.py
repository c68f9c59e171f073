"""Prioritised replay whose demonstrations are never overwritten."""

from typing import NamedTuple

import numpy as np

from parlour.arrays import Array
from parlour.compiled import kernel
from parlour.runs.records import by_field

NO_SUCCESSOR = -1
PRIORITY_FLOOR = 0.001

STEP = np.dtype([("reward", "f4"), ("action", "i4"), ("successor", "i4"), ("ended", "?")], True)
CURSOR = np.dtype([("size", "i8"), ("next", "i8"), ("protected", "i8"), ("top_priority", "f8")])


class Transitions(NamedTuple):
    """Row 0 of `returns` and `discounts` looks one step ahead, and row 1 looks n steps ahead."""

    places: Array
    weights: Array
    states: Array
    actions: Array
    legal: Array
    shown: Array  # is it a demonstration?
    allowed: Array
    returns: Array
    discounts: Array  # 0 where the episode ended
    later_states: Array  # only where the discount is not 0, which halves the work on short episodes
    later_legal: Array


class Replay:
    """States and sets of actions are kept as bits. Each step points at the next of its episode."""

    def __init__(self, capacity: int, episodes: int, state_size: int, actions: int) -> None:
        def bits(width: int) -> Array:
            return np.zeros((capacity, (width + 7) // 8), np.uint8)

        self.state_size = state_size
        self.actions = actions
        self.steps = np.zeros(capacity, STEP)
        self.states = bits(state_size)
        self.next_states = bits(state_size)
        self.legal = bits(actions)
        self.next_legal = bits(actions)
        self.allowed = bits(actions)
        self.tree = np.zeros(2 << (capacity - 1).bit_length())  # leaves in the second half
        self.latest = np.full(episodes, NO_SUCCESSOR)  # each unfinished episode's last step
        self.cursor = np.array([(0, 0, 0, 1.0)], CURSOR)

    def __len__(self) -> int:
        return int(self.cursor["size"][0])

    def add(
        self,
        before: tuple[Array, Array],
        actions: Array,
        rewards: Array,
        ended: Array,
        after: tuple[Array, Array],
        allowed: Array | None = None,
    ) -> None:
        """One step of every episode; `before` and `after` are states and legal actions."""
        cursor = self.cursor[0]
        capacity = len(self.steps)
        first = cursor["protected"]
        places = first + (cursor["next"] - first + np.arange(len(actions))) % (capacity - first)
        stores = (self.states, self.legal, self.next_states, self.next_legal, self.allowed)
        for store, rows in zip(stores, (*before, *after, allowed), strict=True):
            if rows is not None:
                store[places] = np.packbits(rows, axis=1)
        steps = self.steps
        steps["reward"][places] = rewards
        steps["action"][places] = actions
        steps["successor"][places] = NO_SUCCESSOR
        steps["ended"][places] = ended
        continued = self.latest != NO_SUCCESSOR
        steps["successor"][self.latest[continued]] = places[continued]
        self.latest[:] = np.where(ended, NO_SUCCESSOR, places)
        _set_priorities(self.tree, places, np.full(len(places), cursor["top_priority"]))
        cursor["next"] = places[-1] + 1
        cursor["size"] = max(cursor["size"], places.max() + 1)

    def protect(self) -> None:
        """Everything added so far is a demonstration."""
        self.cursor["protected"] = self.cursor["size"]
        self.latest[:] = NO_SUCCESSOR  # or a demonstration would point at what gets overwritten

    def sample(
        self, rng: np.random.Generator, count: int, n: int, gamma: float, correction: float
    ) -> Transitions:
        """Draw transitions by priority, with their 1-step and n-step returns."""
        places = np.empty(count, np.int64)
        lasts = np.empty((2, count), np.int64)
        returns, discounts = np.empty((2, 2, count), np.float32)
        _draw(self.tree, rng.random(count), places)
        _look_ahead(self.steps, places, n, gamma, lasts, returns, discounts)
        lasts = lasts[discounts > 0]
        weights = self.tree[len(self.tree) // 2 + places] ** -correction
        return Transitions(
            places=places,
            weights=(weights / weights.max()).astype(np.float32),
            states=_unpack(self.states[places], self.state_size).astype(np.float32),
            actions=self.steps["action"][places].astype(np.int64),
            legal=_unpack(self.legal[places], self.actions),
            shown=places < self.cursor["protected"],
            allowed=_unpack(self.allowed[places], self.actions),
            returns=returns,
            discounts=discounts,
            later_states=_unpack(self.next_states[lasts], self.state_size).astype(np.float32),
            later_legal=_unpack(self.next_legal[lasts], self.actions),
        )

    def prioritise(self, sample: Transitions, errors: Array, exponent: float, bonus: float) -> None:
        """Set the sample's priorities from its errors. Demonstrations get the bonus."""
        priorities = (np.abs(errors) + np.maximum(bonus * sample.shown, PRIORITY_FLOOR)) ** exponent
        _set_priorities(self.tree, sample.places, priorities)
        self.cursor["top_priority"] = max(self.cursor["top_priority"][0], priorities.max())

    def state(self) -> dict[str, Array]:
        """Every array, by field name, as views of the buffer's memory."""
        arrays = {name: part for name, part in vars(self).items() if isinstance(part, np.ndarray)}
        return by_field(arrays, "replay.")


def _unpack(bits: Array, width: int) -> Array:
    return np.unpackbits(bits, axis=-1, count=width).view(bool)


@kernel
def _set_priorities(tree: Array, places: Array, priorities: Array) -> None:
    for i in range(len(places)):
        node = len(tree) // 2 + places[i]
        tree[node] = priorities[i]
        while node > 1:
            node //= 2
            tree[node] = tree[2 * node] + tree[2 * node + 1]


@kernel
def _draw(tree: Array, uniforms: Array, places: Array) -> None:
    """One draw from each of as many equal slices of the total priority."""
    for i in range(len(places)):
        mass = (i + uniforms[i]) / len(places) * tree[1]
        node = 1
        while node < len(tree) // 2:
            node *= 2
            if mass >= tree[node] and tree[node + 1] > 0:
                mass -= tree[node]
                node += 1
        places[i] = node - len(tree) // 2


@kernel
def _look_ahead(
    steps: Array,
    places: Array,
    n: int,
    gamma: float,
    lasts: Array,
    returns: Array,
    discounts: Array,
) -> None:
    for row, horizon in enumerate((1, n)):
        for i in range(len(places)):
            place = places[i]
            total = 0.0
            discount = 1.0
            for _ in range(horizon):
                total += discount * steps[place].reward
                discount *= 0.0 if steps[place].ended else gamma
                lasts[row, i] = place
                place = steps[place].successor
                if place == NO_SUCCESSOR:
                    break
            returns[row, i] = total
            discounts[row, i] = discount
