"""What `world new` can be told about tables."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal


@dataclass(frozen=True)
class Choices:
    """For tables. A column is its name or, among several tables, TABLE.COLUMN."""

    table: tuple[str, ...] = ()
    """The tables or views to read from a database's URL, or the only sheets or tables of a file."""
    query: str = ""
    """In place of --table: a SELECT, whose rows are the table."""
    key: tuple[str, ...] = ()
    """The column that names a row."""
    noun: tuple[str, ...] = ()
    """What a row is, such as wine; one for each table."""
    search: tuple[str, ...] = ()
    """The columns that simulated users search by, besides the key."""
    skip: tuple[str, ...] = ()
    """Columns to leave out, which no user can then learn."""
    keep: tuple[str, ...] = ()
    """Columns to keep although they look private or are hidden."""
    as_text: tuple[str, ...] = ()
    """Columns to keep as they are spelt, and not read as numbers, dates or lists."""
    book: tuple[str, ...] = ()
    """Take bookings with these details: name, email, phone, people, day, date, time, nights,
    quantity, NAME=a,b,c."""
    stock: tuple[str, ...] = ()
    """The column of how many there are: in all, or per day or sitting if bookings have one."""
    phone_region: str = ""
    """The country of phone numbers that have no country code, such as GB."""
    dates: Literal["day-first", "month-first"] | None = None
    """How to read 01/02/2024."""
    decimal: Literal["point", "comma"] | None = None
    """How to read 1,234 and 1.234."""
    encoding: str | None = None
    """Of text that is not in UTF-8, UTF-16 or Windows-1252, such as cp1251 or shift_jis."""
    header: int | None = None
    """The line that has the columns' names; 0 if none has."""
    utterances: tuple[Path, ...] = ()
    """A corpus with labelled user turns about these tables, kept for `train nlu --data WORLD`."""
    like: Path | None = None
    """A world with the same columns, whose world.toml is kept: for newer rows."""
