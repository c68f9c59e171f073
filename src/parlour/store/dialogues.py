"""Stored dialogues and their turns."""

import secrets
import time
from dataclasses import dataclass, field, fields

from sqlalchemy import Connection, bindparam, select

from parlour.errors import InputError

from .database import Conflict, Database
from .schema import COUNTER, DIALOGUE_COUNT, Json, add_to_counter, dialogues, timestamp, turns


class StoreFull(InputError):
    """The store has as many dialogues as it may."""


@dataclass(frozen=True)
class StoredTurn:
    """A request, and the reply that it got."""

    number: int
    request_id: str | None
    request: Json
    reply: Json
    made: str = field(default_factory=timestamp)


@dataclass(frozen=True)
class StoredDialogue:
    """All that a dialogue goes on from."""

    customer: str | None
    setup: Json
    turn_count: int
    state: Json | None
    """What its latest turn saved. With none, its turns must be replayed."""


@dataclass(frozen=True)
class Transcript:
    """A dialogue's turns, in order."""

    id: str
    customer: str | None
    turns: list[StoredTurn]


_IS_IT = dialogues.c.id == bindparam("key")
_FIND = select(*(dialogues.c[own.name] for own in fields(StoredDialogue))).where(_IS_IT)
_TURN_COUNT = select(dialogues.c.turn_count).where(_IS_IT)
_CUSTOMER = select(dialogues.c.customer).where(_IS_IT)
_TOUCH = dialogues.update().where(_IS_IT)
_ADVANCE = _TOUCH.where(dialogues.c.turn_count == bindparam("turns_before"))
_ADD_TURN = turns.insert()
_TURN_COLUMNS = [turns.c[own.name] for own in fields(StoredTurn)]
_TURNS = select(*_TURN_COLUMNS).where(turns.c.dialogue == bindparam("key"))
_TURN_WITH_ID = _TURNS.where(turns.c.request_id == bindparam("request_id"))


class DialogueTable:
    """Begins and reads dialogues. `Store.commit` adds their turns."""

    def __init__(self, database: Database) -> None:
        self._database = database

    def begin(self, setup: Json, customer: str | None = None, limit: int | None = None) -> str:
        """Add a dialogue and return its id, which is the key to it."""
        key = secrets.token_urlsafe(24)
        row = {
            "id": key,
            "began": timestamp(),
            "active": time.time(),
            "customer": customer or None,
            "turn_count": 0,
            "setup": setup,
        }
        with self._database.writing(survives_power_cut=False) as connection:
            connection.execute(dialogues.insert(), row)
            count = add_to_counter(connection, DIALOGUE_COUNT)
            if limit is not None and count > limit:
                raise StoreFull(f"{limit:,} dialogues are stored")
        return key

    def count(self) -> int:
        return self._database.read(COUNTER, counter=DIALOGUE_COUNT)[0].value

    def find(self, key: str) -> StoredDialogue | None:
        rows = self._database.read(_FIND, key=key)
        return StoredDialogue(*rows[0]) if rows else None

    def turn_count(self, key: str) -> int | None:
        """None if there is no such dialogue."""
        rows = self._database.read(_TURN_COUNT, key=key)
        return rows[0].turn_count if rows else None

    def turns(self, key: str) -> list[StoredTurn]:
        rows = self._database.read(_TURNS.order_by(turns.c.number), key=key)
        return [StoredTurn(*row) for row in rows]

    def turn_with_id(self, key: str, request_id: str) -> StoredTurn | None:
        rows = self._database.read(_TURN_WITH_ID, key=key, request_id=request_id)
        return StoredTurn(*rows[0]) if rows else None

    def recent(self, limit: int) -> list[Transcript]:
        """So many dialogues that have turns, the last to be active first."""
        latest = (
            select(dialogues.c.id, dialogues.c.customer, dialogues.c.active)
            .where(dialogues.c.turn_count > 0)
            .order_by(dialogues.c.active.desc())
            .limit(limit)
            .subquery()
        )
        query = (
            select(latest.c.id, latest.c.customer, *_TURN_COLUMNS)
            .join_from(latest, turns, turns.c.dialogue == latest.c.id)
            .order_by(latest.c.active.desc(), latest.c.id, turns.c.number)
        )
        found: dict[str, Transcript] = {}
        for key, customer, *turn in self._database.read(query):
            transcript = found.setdefault(key, Transcript(key, customer, []))
            transcript.turns.append(StoredTurn(*turn))
        return list(found.values())


def add_turn(connection: Connection, key: str, turn: StoredTurn, state: Json | None) -> None:
    """Lock the dialogue and add its next turn, unless it was deleted or has had that turn."""
    values = {
        "key": key,
        "turns_before": turn.number,
        "turn_count": turn.number + 1,
        "active": time.time(),
        "state": state,
    }
    if not connection.execute(_ADVANCE, values).rowcount:
        raise Conflict
    connection.execute(_ADD_TURN, {"dialogue": key, **vars(turn)})


def touch(connection: Connection, key: str) -> None:
    """Lock the dialogue for a change outside any turn, unless it was deleted."""
    if not connection.execute(_TOUCH, {"key": key, "active": time.time()}).rowcount:
        raise Conflict


def customer_of(connection: Connection, key: str) -> str | None:
    """The id that the dialogue began with, if any."""
    return connection.scalar(_CUSTOMER, {"key": key})
