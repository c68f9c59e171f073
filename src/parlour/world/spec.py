"""The schema of `world.toml`."""

import re
from collections import Counter
from random import Random
from typing import Annotated, Any, Literal

from pydantic import (
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    field_validator,
    model_validator,
)
from pydantic.dataclasses import dataclass

from parlour.sim.users import Chance, UserChances

WORLD_FORMAT = 3
MAX_DOMAINS = 50
MAX_SLOTS = 2_000
MAX_ROWS = 5_000_000
SAMPLED_SETS = 2_000  # of constraints, drawn to weigh the kinds of goal
BY_NAME = 0.25  # goals that give a name, for each that does not
TIME_SUFFIX = " (time)"  # timestamps in "x" are held as the date "x" and the time "x (time)"
_MOMENTS = ("date", "time", "start time")


def _evenly(values: Any) -> Any:
    return dict.fromkeys(map(str, values), 1.0) if isinstance(values, list) else values


def _plain_file_name(name: Any) -> Any:
    if isinstance(name, str) and re.search(r"[/\\]", name):
        raise ValueError("must be the name of a file in the world's own folder")
    return name


Weights = Annotated[
    dict[str, Annotated[float, Field(ge=0, allow_inf_nan=False)]], BeforeValidator(_evenly)
]
FileName = Annotated[str, BeforeValidator(_plain_file_name)]
Contact = Literal["name", "email", "phone"]
Label = Annotated[str, Field(pattern=r"^\w*$")]


class SpecSection(BaseModel):
    """A part of the file. An unknown key in it is an error."""

    model_config = ConfigDict(extra="forbid")


class Slot(SpecSection):
    """A column of a table, a booking detail, or a part of a service's order."""

    act: Label = ""
    header: str = ""
    """The column's header in the owner's table, if that is not the slot's name."""
    words: str = ""
    phrase: str = ""
    kind: Literal["text", "number", "time", "date"] = "text"
    unit: str = ""
    separator: str = ""
    strays: bool = False
    flag: bool = False
    """Its cells are yes or no."""
    description: bool = False
    """Its cells are free text, to search in for words."""
    verbatim: bool = False
    """Only an empty cell is empty: "Unknown" and "?" are values."""
    role: Literal["origin", "destination"] | None = None
    synonyms: list[str] = []
    search: Literal["equal", "at least", "at most"] | None = None
    request: Chance = 0
    booking: bool = False
    contact: Contact | None = None
    """The booking detail is the customer's own, and is checked as such."""
    phone_region: str = ""
    """The country of a phone number that has no country code."""
    values: Weights = {}
    closed: bool = False
    """A booking detail takes only its `values`. Otherwise they are examples for the simulator."""
    aliases: dict[str, str] = {}
    same: str = ""
    after: str = ""
    empty_matches: bool = False
    venue: Literal["last", "previous"] | None = None
    digits: int = Field(default=0, ge=0, le=15)


@dataclass(frozen=True, config=ConfigDict(extra="forbid"))
class Users(UserChances):
    """How a domain's simulated users behave."""

    most_constraints: Annotated[int, Field(ge=0, le=8)] = 0


class Stock(SpecSection):
    """How many there are of each row. All but `column` name booking details."""

    column: str
    units: str = ""
    """The count that a booking takes. With none, it takes one."""
    per: list[str] = Field(default=[], max_length=2)
    """A day or date, a time, or both: each has the whole stock anew."""
    nights: str = ""
    """For how many days on end a booking takes it."""


class Domain(SpecSection):
    """A table, or a service that has none."""

    act: Label = ""
    words: str = ""
    synonyms: list[str] = []
    table: FileName = ""
    spellings: FileName = ""
    key: str = ""
    venue: bool = False
    variants: bool = False
    users: Users = Users()
    needs: list[str] = []
    together: list[str] = []
    first_choice_fails: bool = True
    book: Chance = 0
    refuse: Chance = 0
    constraints: Weights = {}
    stock: Stock | None = None
    slots: dict[str, Slot] = Field(min_length=1)

    @model_validator(mode="after")
    def _fill_in(self) -> "Domain":
        _name_parts(self.slots)
        if not self.constraints and self.users.most_constraints:
            self.constraints = self._sampled_constraints()
            self.together = self.searched
        elif not self.constraints:
            searched = self.searched
            others = [name for name in searched if name != self.key]
            sets = [*searched, ", ".join(others)] if self.table else [", ".join(searched)]
            self.constraints = dict.fromkeys(sets, 1.0)
        return self

    def _sampled_constraints(self) -> dict[str, float]:
        """A name alone, or a few other slots, with something always left to ask for."""
        rng = Random(0)
        others = [name for name in self.searched if name != self.key]
        requested = set(self.requested)
        sets = Counter[str]()
        if self.key in self.searched and requested - {self.key}:
            sets[self.key] = round(BY_NAME * SAMPLED_SETS)
        for _ in range(SAMPLED_SETS if others else 0):
            size = rng.randint(1, min(len(others), self.users.most_constraints))
            chosen = rng.sample(others, size)
            if requested - set(chosen):
                sets[", ".join(sorted(chosen))] += 1
        return dict(sets) or {"": 1}

    @property
    def searched(self) -> list[str]:
        """The slots that simulated users constrain."""
        return [name for name, slot in self.slots.items() if slot.search]

    @property
    def requested(self) -> list[str]:
        """The slots that simulated users ask for."""
        return [name for name, slot in self.slots.items() if slot.request]

    @property
    def details(self) -> list[str]:
        """The slots that a booking needs."""
        return [name for name, slot in self.slots.items() if slot.booking]

    @property
    def contacts(self) -> dict[Contact, str]:
        """The details that are the customer's own, by what each is."""
        return {slot.contact: name for name, slot in self.slots.items() if slot.contact}

    @property
    def itinerary(self) -> list[str]:
        """The columns that say where or when a row takes place."""
        is_trip = not self.venue or any(slot.role for slot in self.slots.values())

        def tells(slot: Slot) -> bool:
            is_moment = slot.kind in ("time", "date") and (is_trip or slot.words in _MOMENTS)
            return bool(slot.role) or is_moment or slot.words == "day"

        return [name for name in self.columns if tells(self.slots[name])]

    @property
    def columns(self) -> list[str]:
        """The slots that the table holds."""
        return [name for name, slot in self.slots.items() if self.table and not slot.booking]


class Link(SpecSection):
    """In a goal, one domain's slot takes its value from another's."""

    to: str
    source: str = Field(alias="from")
    chance: Chance = 1
    order: Literal["any", "earlier", "just before"] = "any"
    when: dict[str, str] = Field(default={}, max_length=1)
    plus: str = ""
    replaces: str = ""


class VocabularySpec(SpecSection):
    """Which acts a policy has, and what its state holds."""

    system_acts: FileName = ""
    user_acts: FileName = ""
    composites: FileName = ""
    counted: list[str] | None = None
    shorthand: bool = False
    state: Literal["full", "paper"] = "full"


class Spec(SpecSection):
    """The whole file. docs/worlds.md explains each key."""

    format: int = 1
    name: str
    about: str = ""
    references: Literal["opaque", "row"] = "opaque"
    utterances: FileName = ""
    vocabulary: VocabularySpec = VocabularySpec()
    orders: Weights = {}
    links: list[Link] = []
    voice: dict[str, str] = {}
    domains: dict[str, Domain] = Field(min_length=1, max_length=MAX_DOMAINS)

    @field_validator("format")
    @classmethod
    def _is_known(cls, format: int) -> int:
        if format > WORLD_FORMAT:
            raise ValueError(f"version {format} needs a newer Parlour")
        return format

    @model_validator(mode="after")
    def _fill_in(self) -> "Spec":
        if sum(len(domain.slots) for domain in self.domains.values()) > MAX_SLOTS:
            raise ValueError(f"a world has at most {MAX_SLOTS:,} slots")
        _name_parts(self.domains)
        self.orders = self.orders or dict.fromkeys(self.domains, 1.0)
        return self

    @property
    def files(self) -> list[str]:
        """The other files in the world's folder."""
        acts = self.vocabulary
        tables = [file for at in self.domains.values() for file in (at.table, at.spellings)]
        lists = [acts.system_acts, acts.user_acts, acts.composites, self.utterances]
        return [file for file in [*lists, *tables] if file]


def _name_parts(parts: dict[str, Slot] | dict[str, Domain]) -> None:
    for name, part in parts.items():
        label = re.sub(r"\W+", "_", name)
        part.act = part.act or label[:1].upper() + label[1:]
        part.words = part.words or name


def split_names(names: str) -> list[str]:
    """The names in a key such as "area, food"."""
    return [name.strip() for name in names.split(",") if name.strip()]
