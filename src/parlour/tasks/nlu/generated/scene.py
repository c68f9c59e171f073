"""Expands templates about one table into words and acts."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from datetime import date, timedelta
from random import Random
from typing import TypeVar

from parlour.dialogue.acts import RELATIONS, Act, Intent
from parlour.nlu.example import SlotSchema

from .figures import say_date, say_number, say_time
from .tables import Column, Table, catalogue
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
    column: Column | None = None
    argument: Template = ()
    caller: "Scope | None" = None


class Scene:
    """One exchange as it is being written. Each act keeps the range of pieces that gave it."""

    def __init__(self, table: Table, today: date, rng: Random) -> None:
        self.table = table
        self.today = today
        self.rng = rng
        self.pieces: list[str] = []
        self.acts: list[tuple[Act, int, int]] = []
        self.used: list[Column | None] = []  # None marks where the user's turn starts
        self.said: list[tuple[Column | None, str]] = []

    def expand(self, template: Template, scope: Scope) -> None:
        for node in template:
            if node == "#":
                self.expand(scope.argument, scope.caller or scope)
            elif isinstance(node, str):
                self.pieces.append(node)
                if node == "//":
                    self.used.append(None)
            elif isinstance(node, Choice):
                self._choose(node, scope)
            elif isinstance(node, Call):
                self._call(node, scope)
            elif isinstance(node, About):
                self._about(node, scope)
            else:
                self._label(node, scope)

    def _choose(self, choice: Choice, scope: Scope) -> None:
        records = (self.pieces, self.acts, self.used, self.said)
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
        if call.rule in BUILT_IN:
            return BUILT_IN[call.rule](self, inner)
        rule = None
        if column := scope.column:
            rule = column.rules.get(call.rule) or frames().get(f"{column.schema.kind}.{call.rule}")
        rule = rule or self.table.rules.get(call.rule) or frames().get(call.rule)
        if rule is None:
            raise UnfitError
        return self.expand(rule, inner)

    def _about(self, about: About, scope: Scope) -> None:
        if "none" in about.tags:
            return self.expand(about.body, replace(scope, column=None))
        taken = self.used[self.used.index(None) :] if None in self.used else self.used
        free = [c for c in self.table.columns if c.schema.is_key or c not in taken]
        column = self.pick([c for c in free if c.tags & about.tags])
        self.used.append(column)
        return self.expand(about.body, replace(scope, column=column))

    def _label(self, label: Label, scope: Scope) -> None:
        start, said = len(self.pieces), len(self.said)
        if label.intent in RELATIONS and label.value is None and not label.body:
            _value(self, scope)
        self.expand(label.body, scope)
        value = label.value
        if value is None:
            value = self.said[-1][1] if len(self.said) > said else ""
        domain = "" if label.intent in _WITHOUT_DOMAIN else self.table.schema.name
        slot = scope.column.schema.name if scope.column and label.intent in _WITH_SLOT else ""
        self.acts.append((Act(label.intent, domain, slot, value), start, len(self.pieces)))

    def pick(self, options: Sequence[T]) -> T:
        if not options:
            raise UnfitError
        return self.rng.choice(options)

    def draw(self, column: Column) -> str:
        """A value of the column that has not been said. Figures come in rising order."""
        earlier = [value for other, value in self.said if other is column]
        if column.figures and earlier and earlier[-1] in column.figures and "range" in earlier:
            options = list(column.figures[column.figures.index(earlier[-1]) :])
        else:
            options = list(column.spellings or column.figures)
        value = self.pick([option for option in options if option not in earlier] or options[1:])
        self.said.append((column, value))
        return value


def _column(scope: Scope) -> Column:
    if scope.column is None:
        raise UnfitError
    return scope.column


def _value(scene: Scene, scope: Scope) -> None:
    """A value as people say it. Only a price is understood without its unit."""
    column = _column(scope)
    if "units" in column.rules and ("price" not in column.tags or scene.rng.random() < 0.55):
        return _measure(scene, scope)
    return _say(scene, column, scene.draw(column))


def _say(scene: Scene, column: Column, value: str) -> None:
    rng = scene.rng
    if column.schema.is_key:
        text = _short_name(value, column, rng)
    elif column.spellings:
        forms = column.spellings[value].split("^")[0].split("/")
        text = forms[0] if rng.random() < 0.65 else rng.choice(forms)
    elif column.schema.kind == "time":
        text = say_time(value, rng)
    elif column.schema.kind == "date":
        text = say_date(value, scene.today, rng)
    else:
        text = say_number(value, rng)
    scene.pieces.append(text)


def _short_name(name: str, column: Column, rng: Random) -> str:
    """The name, or at times a part of it that no other row has."""
    words = name.removeprefix("The ").split()
    part = " ".join(rng.choice([words[:1], words[:2], words[-1:], words[-2:]]))
    is_unique = sum(part in other for other in column.spellings) == 1
    if is_unique and len(part) > 4 and part[0].isupper() and rng.random() < 0.35:
        return part
    return " ".join(words) if rng.random() < 0.7 else name


def _measure(scene: Scene, scope: Scope) -> None:
    """A number with its unit."""
    column = _column(scope)
    if "units" not in column.rules:
        raise UnfitError
    value = scene.draw(column)
    start = len(scene.pieces)
    scene.expand(column.rules["units"], Scope(column, ("\0",), scope))
    form = "".join(scene.pieces[start:])
    in_words = re.match(r"\0 [a-z]{4}", form) is not None
    scene.pieces[start:] = [form.replace("\0", say_number(value, scene.rng, in_words))]


def _figure(scene: Scene, scope: Scope) -> None:
    """A value with no unit."""
    _say(scene, _column(scope), scene.draw(_column(scope)))


def _hour(scene: Scene, scope: Scope) -> None:
    """A time as a bare hour: "at 7"."""
    column = _column(scope)
    value = scene.pick([f for f in column.figures if f.endswith(":00") and "09" < f < "21"])
    scene.said.append((column, value))
    scene.pieces.append(say_number(str(int(value[:2]) % 12 or 12), scene.rng))


def _cell(scene: Scene, scope: Scope) -> None:
    """A value as the table spells it, for the agent to say."""
    column = _column(scope)
    value = scene.pick(list(column.schema.values))
    scene.said.append((column, value))
    scene.pieces.append((column.schema.unit or "{}").format(value))


def _again(scene: Scene, scope: Scope) -> None:
    """The value that was last said of the column."""
    column = _column(scope)
    value = scene.pick([value for other, value in scene.said if other is column][-1:])
    scene.said.append((column, value))
    _say(scene, column, value)


def _adjective(scene: Scene, scope: Scope) -> None:
    column = _column(scope)
    spelling = column.spellings[scene.draw(column)]
    scene.pieces.append(spelling.partition("^")[2] or spelling.split("/")[0])


def _absent(scene: Scene, scope: Scope) -> None:
    """A value that the table lacks. With an argument, its adjective if it has one."""
    forms = scene.pick(_column(scope).absent).split("^")
    scene.pieces.append(forms[-1 if scope.argument else 0].split("/")[0])


def _lacking(scene: Scene, scope: Scope) -> None:
    """The argument, in the words of a column that the table lacks."""
    entry = catalogue()[scene.pick(scene.table.lacks)]
    if any(column.tags & set(entry.names) for column in scene.table.columns):
        raise UnfitError
    column = Column(SlotSchema("", ""), frozenset(), entry.rules)
    scene.expand(scope.argument, replace(scope.caller or scope, column=column))


def _relative_day(scene: Scene, scope: Scope) -> None:
    column = _column(scope)
    near = [("today", 0), ("tonight", 0), ("tomorrow", 1), ("tomorrow", 1), ("tomorrow", 1)]
    near += [("the day after tomorrow", 2)]
    if column.schema.kind == "date":
        near += [(f"{scene.today + timedelta(days):%A}", days) for days in range(2, 7)]
    text, days = scene.rng.choice(near)
    day = scene.today + timedelta(days)
    value = str(day)
    if column.schema.kind != "date":
        value = scene.pick([cell for cell in column.spellings if cell.title() == f"{day:%A}"])
    scene.said.append((column, value))
    scene.pieces.append(text)


def _reference(scene: Scene, scope: Scope) -> None:
    code = "".join(scene.rng.choices("ABCDEFGHJKMNPQRSTUVWXYZ2345678923456789", k=8))
    scene.said.append((None, code))
    scene.pieces.append(code)


def _mean(value: str) -> Callable[[Scene, Scope], None]:
    return lambda scene, scope: scene.said.append((scope.column, value))


def _inflect(word: str) -> Callable[[Scene, Scope], None]:
    """Adds an s to the argument's word that the pattern finds: "goes with", "red wines"."""

    def inflect(scene: Scene, scope: Scope) -> None:
        start = len(scene.pieces)
        scene.expand(scope.argument, scope.caller or scope)
        filled = [n for n in range(start, len(scene.pieces)) if scene.pieces[n].strip()]
        at = filled[0 if word.startswith("^") else -1]
        scene.pieces[at] = re.sub(word, lambda match: _with_s(match[0]), scene.pieces[at])

    return inflect


def _with_s(word: str) -> str:
    if word in ("have", "be"):
        return "has" if word == "have" else "is"
    if re.search(r"(ss|us|sh|ch|x|\bgo|\bdo)$", word):
        return f"{word}es"
    if re.search(r"[^aeiou]y$", word):
        return f"{word[:-1]}ies"
    return word if word.endswith("s") else f"{word}s"


BUILT_IN: dict[str, Callable[[Scene, Scope], None]] = {
    "value": _value,
    "measure": _measure,
    "figure": _figure,
    "hour": _hour,
    "cell": _cell,
    "again": _again,
    "adjective": _adjective,
    "absent": _absent,
    "lacking": _lacking,
    "relative_day": _relative_day,
    "reference": _reference,
    "yes": _mean("yes"),
    "no": _mean("no"),
    "rising": _mean("range"),
    "s": _inflect(r"^\s*\w+"),
    "plural": _inflect(r"[A-Za-z]+$"),
}
