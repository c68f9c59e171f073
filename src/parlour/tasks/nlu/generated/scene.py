"""Expands templates about one table into words and acts."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import date
from random import Random
from typing import Any, TypeVar

from parlour.dialogue.acts import RELATIONS, Act, Intent

from .tables import InventedColumn, InventedTable
from .templates import About, Call, Choice, Label, Template, frames

T = TypeVar("T")

TRIES = 5  # alternatives of one choice, before the choice itself is taken not to fit
_WITH_SLOT = {
    *RELATIONS,
    *(Intent.LOW, Intent.HIGH, Intent.LOWEST, Intent.HIGHEST, Intent.CLEAR, Intent.UNKNOWN),
    *(Intent.REQUEST, Intent.COUNT, Intent.VALUES, Intent.AVERAGE, Intent.TOTAL),
    *(Intent.RECOMMEND, Intent.OFFER_BOOK, Intent.NO_OFFER, Intent.CLARIFY),
}
_WITHOUT_DOMAIN = {
    *(Intent.AFFIRM, Intent.DENY, Intent.GREET, Intent.THANK, Intent.BYE),
    *(Intent.HELP, Intent.CHAT, Intent.REQMORE, Intent.WELCOME),
}


class UnfitError(Exception):
    """The template needs a column, rule or value that this table lacks."""


@dataclass(frozen=True)
class Scope:
    """The column that a template is about, and what its # stands for."""

    column: InventedColumn | None = None
    argument: Template = ()
    caller: "Scope | None" = None

    @property
    def about(self) -> InventedColumn:
        """The column, for a rule that needs one."""
        if self.column is None:
            raise UnfitError
        return self.column


Rule = Callable[["TurnDraft", Scope], None]


class TurnDraft:
    """One exchange as it is being written. Each act keeps the range of pieces that gave it."""

    def __init__(
        self, table: InventedTable, built_in: Mapping[str, Rule], today: date, rng: Random
    ) -> None:
        self.table = table
        self.built_in = built_in
        self.today = today
        self.rng = rng
        self.pieces: list[str] = []
        self.acts: list[tuple[Act, int, int]] = []
        self.used: list[InventedColumn | None] = []  # None marks where the user's turn starts
        self.said: list[tuple[InventedColumn | None, str]] = []

    def expand(self, template: Template, scope: Scope) -> None:
        """Write the template's words and acts. Raises UnfitError if it has no way to."""
        for node in template:
            if node == "#":
                self.expand_argument(scope)
            elif isinstance(node, str):
                self.pieces.append(node)
                if node == "//":
                    self.used += [None, scope.column]
            elif isinstance(node, Choice):
                self._choose(node, scope)
            elif isinstance(node, Call):
                self._call(node, scope)
            elif isinstance(node, About):
                self._about(node, scope)
            else:
                self._label(node, scope)

    def expand_argument(self, scope: Scope) -> None:
        """Write what the rule was called with."""
        self.expand(scope.argument, scope.caller or scope)

    def _choose(self, choice: Choice, scope: Scope) -> None:
        records: list[list[Any]] = [self.pieces, self.acts, self.used, self.said]
        lengths = [len(record) for record in records]
        options = list(choice.options)
        for _ in range(min(TRIES, len(options))):
            try:
                return self.expand(options.pop(self.rng.randrange(len(options))), scope)
            except UnfitError:
                for record, length in zip(records, lengths, strict=True):
                    del record[length:]
        raise UnfitError

    def _call(self, call: Call, scope: Scope) -> None:
        inner = Scope(scope.column, call.argument, scope)
        if call.rule in self.built_in:
            return self.built_in[call.rule](self, inner)
        found = [self.table.rules.get(call.rule), frames().get(call.rule)]
        if column := scope.column:
            of_kind = frames().get(f"{column.schema.kind}.{call.rule}")
            found = [column.rules.get(call.rule), of_kind, *found]
        for rule in found:
            if rule is not None:
                return self.expand(rule, inner)
        raise UnfitError

    def _about(self, about: About, scope: Scope) -> None:
        taken = self.used[self.used.index(None) :] if None in self.used else self.used
        free = [c for c in self.table.columns if c.schema.is_key or c not in taken]
        column = self.pick([c for c in free if c.tags & about.tags])
        self.used.append(column)
        return self.expand(about.body, replace(scope, column=column))

    def _label(self, label: Label, scope: Scope) -> None:
        start, said = len(self.pieces), len(self.said)
        is_bare = label.intent in RELATIONS and label.value is None and not label.body
        self.expand((Call("value", ()),) if is_bare else label.body, scope)
        value = label.value
        if value is None:
            value = self.said[-1][1] if len(self.said) > said else ""
        domain = "" if label.intent in _WITHOUT_DOMAIN else self.table.schema.name
        slot = scope.column.schema.name if scope.column and label.intent in _WITH_SLOT else ""
        self.acts.append((Act(label.intent, domain, slot, value), start, len(self.pieces)))

    def pick(self, options: Sequence[T]) -> T:
        """One of the options. With none, the template does not fit."""
        if not options:
            raise UnfitError
        return self.rng.choice(options)

    def draw(self, column: InventedColumn, options: Sequence[str]) -> str:
        """One of the options that has not been said of the column, unless all have."""
        earlier = self.said_of(column)
        if column.schema.role:  # a trip does not end where it starts
            earlier = [value for _, value in self.said]
        stale = {value.lower() for value in earlier}
        value = self.pick([option for option in options if option.lower() not in stale] or options)
        self.said.append((column, value))
        return value

    def said_of(self, column: InventedColumn) -> list[str]:
        """The values that either speaker has said of the column, in order."""
        return [value for other, value in self.said if other is column]
