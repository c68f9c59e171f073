"""The store's tables, which are the same in SQLite and PostgreSQL."""

import json
from datetime import UTC, datetime
from typing import Any

from sqlalchemy import (
    BigInteger,
    Column,
    Connection,
    Dialect,
    Double,
    ForeignKey,
    Integer,
    MetaData,
    Table,
    Text,
    TypeDecorator,
    UniqueConstraint,
    bindparam,
    select,
)

from parlour.files import well_formed

Json = dict[str, Any]

# The names of the counters.
DIALOGUE_COUNT = "dialogues"
REVISION = "revision"  # of the bookings and the stock
FORMAT = "format"


def timestamp() -> str:
    """The present, as the store spells it."""
    return datetime.now(UTC).isoformat(timespec="seconds")


class JsonText(TypeDecorator[Any]):
    """JSON in ASCII, so that it holds any text. PostgreSQL's own types for it refuse a NUL."""

    impl = Text
    cache_ok = True

    def process_bind_param(self, value: Any, dialect: Dialect) -> str | None:
        return None if value is None else json.dumps(value)

    def process_result_value(self, value: str | None, dialect: Dialect) -> Any:
        return None if value is None else json.loads(value)


class AnyText(TypeDecorator[str]):
    """Text from outside, less the characters that a database refuses."""

    impl = Text
    cache_ok = True

    def process_bind_param(self, value: str | None, dialect: Dialect) -> str | None:
        return value and well_formed(value).replace("\0", "\N{REPLACEMENT CHARACTER}")


metadata = MetaData()
_SERIAL = BigInteger().with_variant(Integer, "sqlite")  # SQLite numbers only an INTEGER key

counters = Table(
    "counters",
    metadata,
    Column("name", Text, primary_key=True),
    Column("value", BigInteger, nullable=False),
)
dialogues = Table(
    "dialogues",
    metadata,
    Column("id", AnyText, primary_key=True),
    Column("began", Text, nullable=False),
    Column("active", Double, nullable=False, index=True),  # when it last changed, in Unix time
    Column("customer", AnyText, index=True),
    Column("turn_count", Integer, nullable=False),
    Column("setup", JsonText, nullable=False),
    Column("state", JsonText),  # after the latest turn, if the model can save it
)
turns = Table(
    "turns",
    metadata,
    Column("dialogue", ForeignKey(dialogues.c.id), primary_key=True),
    Column("number", Integer, primary_key=True),
    Column("made", Text, nullable=False),
    Column("request_id", AnyText),
    Column("request", JsonText, nullable=False),
    Column("reply", JsonText, nullable=False),
    UniqueConstraint("dialogue", "request_id"),
)
corrections = Table(
    "corrections",
    metadata,
    Column("serial", _SERIAL, primary_key=True),
    Column("dialogue", ForeignKey(dialogues.c.id), nullable=False),
    Column("number", Integer, nullable=False),  # of the turn
    Column("made", Text, nullable=False),
    Column("content", JsonText, nullable=False),
    UniqueConstraint("dialogue", "number"),
)
bookings = Table(
    "bookings",
    metadata,
    Column("reference", AnyText, primary_key=True),
    Column("revision", BigInteger, nullable=False, unique=True),  # that it was made in
    Column("place", BigInteger, nullable=False),  # among its dialogue's; a change keeps it
    Column("dialogue", ForeignKey(dialogues.c.id), nullable=False, index=True),
    Column("made", Text, nullable=False),
    Column("status", Text, nullable=False),
    Column("domain", AnyText, nullable=False),
    Column("name", AnyText, nullable=False),
    Column("details", JsonText, nullable=False),
    Column("row", JsonText, nullable=False),
    Column("claims", JsonText, nullable=False),
)
stock = Table(
    "stock",
    metadata,
    Column("id", Text, primary_key=True),  # a digest, as an item may be too long for an index
    Column("domain", AnyText, nullable=False),
    Column("item", JsonText, nullable=False),
    Column("period", Text, nullable=False),
    Column("taken", BigInteger, nullable=False),
    Column("revision", BigInteger, nullable=False, index=True),  # that last moved it
)
events = Table(
    "events",
    metadata,
    Column("serial", _SERIAL, primary_key=True),
    Column("id", Text, nullable=False, unique=True),
    Column("dialogue", ForeignKey(dialogues.c.id), nullable=False, index=True),
    Column("type", Text, nullable=False, index=True),
    Column("content", JsonText, nullable=False),
    Column("failures", Integer, nullable=False),
    Column("due", Double, nullable=False),  # of the next try, in Unix time
)

_COUNT = (
    counters.update()
    .where(counters.c.name == bindparam("counter"))
    .values(value=counters.c.value + bindparam("step"))
)
COUNTER = select(counters.c.value).where(counters.c.name == bindparam("counter"))


def create_tables(connection: Connection, store_format: int) -> None:
    """Make an empty store."""
    metadata.create_all(connection, checkfirst=False)
    values = {DIALOGUE_COUNT: 0, REVISION: 0, FORMAT: store_format}
    rows = [{"name": name, "value": value} for name, value in values.items()]
    connection.execute(counters.insert(), rows)


def add_to_counter(connection: Connection, counter: str, step: int = 1) -> int:
    """Return its new value. Until this transaction ends, any other that counts there waits."""
    connection.execute(_COUNT, {"counter": counter, "step": step})
    return connection.execute(COUNTER, {"counter": counter}).scalar_one()
