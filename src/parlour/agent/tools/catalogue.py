"""The tools that a world has, and the written policy that goes with them."""

from collections.abc import Iterator
from datetime import datetime

from parlour.agent.search import searches_of
from parlour.english import joined, plural, with_article
from parlour.world.world import World

from .columns import Columns, detail_schema
from .names import Namer
from .tool import Json, Tool

PAGE_ROWS = 5
MAX_PAGE_ROWS = 20

_ROW_ID = {"type": "string", "description": "From a search"}
_REFERENCE = {"type": "string", "description": "The booking's reference"}
_CHANGES_NOTHING = "Nothing is done until you confirm the proposal."
_LOOK_UP = Tool("look_up", "look_up", "Get every column of a row.", {"row_id": _ROW_ID}, ["row_id"])
_CANCEL = Tool(
    "cancel_booking",
    "cancel",
    f"Propose to cancel a booking. {_CHANGES_NOTHING}",
    {"reference": _REFERENCE},
    ["reference"],
)
_CONFIRM = Tool(
    "confirm",
    "confirm",
    "Carry out a proposal, once you have read it back and the customer has said yes.",
    {"proposal": {"type": "string", "description": "The proposal's code"}},
    ["proposal"],
)

_SEARCH_RULES = (
    "Take every fact from the tools, and never guess one. If nothing matches, say so.",
    "Offer one result by its name, with the facts that bear on the customer's wishes.",
)
_BOOKING_RULES = (
    "Ask for a booking's details only once the customer wants to book.",
    "To book, change or cancel, propose it, read back all that the proposal has, and ask.",
    "Call confirm only after a yes. Then say at once what was done, with its reference.",
)


class Catalogue:
    """What all the dialogues in a world share."""

    def __init__(self, world: World) -> None:
        self.world = world
        self.searches = searches_of(world)
        namer = Namer(["booking"])
        self.columns = {
            domain: Columns(namer(domain, "table"), spec, self.searches.get(domain))
            for domain, spec in world.spec.domains.items()
        }
        self.takes_bookings = any(search.spec.details for search in self.searches.values())
        tools = [tool for domain in self.columns for tool in self._tools_of(domain)]
        if self.searches:
            tools.append(_LOOK_UP)
        if self.takes_bookings:
            tools += [_CANCEL, _CONFIRM]
        self.tools = {tool.name: tool for tool in tools}

    def policy(self, now: datetime | None = None) -> str:
        """The system prompt. It gives the date if `now` is known."""
        nouns = [plural(spec.words) for spec in self.world.spec.domains.values()]
        opening = f"You help a customer with {joined(nouns)}."
        if now:
            opening += f" Today is {now:%A} {now.date()}."
        rules = _SEARCH_RULES + _BOOKING_RULES if self.takes_bookings else _SEARCH_RULES
        return "\n".join([opening, *(f"- {rule}" for rule in rules)])

    def _tools_of(self, domain: str) -> Iterator[Tool]:
        columns = self.columns[domain]
        if domain not in self.searches:
            yield _order(domain, columns)
            return
        yield _search(domain, columns)
        yield _count(domain, columns)
        if columns.spec.details:
            yield from _booking(domain, columns)


def _filters(columns: Columns) -> dict[str, Json]:
    """With a day or a time that has its own stock, only the rows that are free then match."""
    slots = columns.spec.slots
    sitting = {columns.names[slot]: detail_schema(slots[slot]) for slot in columns.sitting}
    return {name: own.schema for name, own in columns.filters.items()} | sitting


def _search(domain: str, columns: Columns) -> Tool:
    parameters = _filters(columns)
    parameters |= {
        "exclude": {"type": "object", "description": "Values to rule out, by column"},
        "sort_by": {"type": "string", "description": "A column of figures; lowest first"},
        "descending": {"type": "boolean"},
        "limit": {"type": "integer", "description": f"Rows a page; {PAGE_ROWS} if left out"},
        "page": {"type": "integer"},
    }
    description = (
        f"Find the {plural(columns.spec.words)} that meet all the filters. "
        "A list means any of its values, and bounds include their ends."
    )
    return Tool(f"search_{columns.name}", "search", description, parameters, domain=domain)


def _count(domain: str, columns: Columns) -> Tool:
    parameters = {name: _undescribed(schema) for name, schema in _filters(columns).items()}
    parameters |= {
        "exclude": {"type": "object"},
        "by": {"type": "string", "description": "A column, to count each of its values"},
    }
    description = f"Count {plural(columns.spec.words)}, with the filters of search_{columns.name}."
    return Tool(f"count_{columns.name}", "count", description, parameters, domain=domain)


def _undescribed(schema: Json) -> Json:
    return {key: value for key, value in schema.items() if key != "description"}


def _booking(domain: str, columns: Columns) -> Iterator[Tool]:
    spec = columns.spec
    details = {columns.names[slot]: detail_schema(spec.slots[slot]) for slot in spec.details}
    yield Tool(
        f"book_{columns.name}",
        "book",
        f"Propose to book {with_article(spec.words)}. {_CHANGES_NOTHING}",
        {"row_id": _ROW_ID, **details},
        ["row_id", *details],
        domain,
    )
    yield Tool(
        f"change_{columns.name}",
        "change",
        f"Propose to change a booking of {with_article(spec.words)}. Give only what changes. "
        f"{_CHANGES_NOTHING}",
        {"reference": _REFERENCE, "row_id": _ROW_ID, **details},
        ["reference"],
        domain,
    )


def _order(domain: str, columns: Columns) -> Tool:
    spec = columns.spec
    parameters = {columns.names[slot]: detail_schema(spec.slots[slot]) for slot in spec.searched}
    required = [columns.names[need] for need in spec.needs if need in spec.slots]
    description = f"Order {with_article(spec.words)}. A later order replaces it."
    return Tool(f"order_{columns.name}", "order", description, parameters, required, domain)
