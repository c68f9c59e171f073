"""What the owner says that a turn meant."""

from dataclasses import dataclass, fields

from sqlalchemy import Delete, select

from parlour.errors import InputError

from .database import Database
from .schema import Json, corrections, dialogues, timestamp


@dataclass(frozen=True)
class Correction:
    """The owner's verdict on one turn of a dialogue."""

    dialogue: str
    number: int
    made: str
    content: Json


class CorrectionTable:
    """A turn has at most one correction, which is deleted with its dialogue."""

    def __init__(self, database: Database) -> None:
        self._database = database

    def put(self, dialogue: str, number: int, content: Json) -> None:
        """Keep a correction, in place of any that the turn had."""
        # It changes nothing, but locks the dialogue. A review is no activity of the customer's.
        is_it = dialogues.c.id == dialogue
        lock = dialogues.update().where(is_it).values(active=dialogues.c.active)
        with self._database.writing() as connection:
            connection.execute(lock)
            turn_count = connection.scalar(select(dialogues.c.turn_count).where(is_it))
            if number not in range(turn_count or 0):
                raise InputError("there is no such turn; its dialogue may have been deleted")
            connection.execute(_removal(dialogue, number))
            correction = Correction(dialogue, number, timestamp(), content)
            connection.execute(corrections.insert(), vars(correction))

    def remove(self, dialogue: str, number: int) -> None:
        with self._database.writing() as connection:
            connection.execute(_removal(dialogue, number))

    def all(self) -> list[Correction]:
        """The oldest first."""
        query = select(*(corrections.c[own.name] for own in fields(Correction)))
        rows = self._database.read(query.order_by(corrections.c.serial))
        return [Correction(*row) for row in rows]


def _removal(dialogue: str, number: int) -> Delete:
    is_it = (corrections.c.dialogue == dialogue) & (corrections.c.number == number)
    return corrections.delete().where(is_it)
