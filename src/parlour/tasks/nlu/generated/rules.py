"""The rules that need code: those that say a value, and those that inflect a word."""

import re
from dataclasses import replace
from datetime import timedelta
from random import Random

from parlour.nlu.example import SlotSchema

from .figures import say_date, say_number, say_time
from .scene import Rule, Scope, TurnDraft, UnfitError
from .tables import InventedColumn, catalogue
from .templates import parse

_FIGURE = "\0"  # stands for a number while its unit is chosen
_NEAR_DAYS = [("today", 0), ("tonight", 0), *[("tomorrow", 1)] * 3, ("the day after tomorrow", 2)]


def _draw(scene: TurnDraft, column: InventedColumn) -> str:
    return scene.draw(column, list(column.spellings or column.figures))


def _say(scene: TurnDraft, column: InventedColumn, value: str) -> None:
    rng = scene.rng
    if column.schema.is_key:
        text = _short_name(value, column, scene.table.nouns, rng)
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


def _short_name(name: str, column: InventedColumn, nouns: list[str], rng: Random) -> str:
    """The name, or at times a part of it that no other row has."""
    words = name.removeprefix("The ").split()
    part = " ".join(rng.choice([words[:1], words[:2], words[-1:], words[-2:]]))
    is_unique = (
        sum(part in other for other in column.schema.values) == 1 and part.lower() not in nouns
    )
    is_whole = part[0].isupper() and (part.split()[-1][0].isupper() or part[-1].isdigit())
    if name in column.spellings and is_unique and is_whole and len(part) > 4 and rng.random() < 0.4:
        return part
    return " ".join(words) if rng.random() < 0.7 else name


def _value(scene: TurnDraft, scope: Scope) -> None:
    """A value as people say it. Only a price is understood without its unit."""
    column = scope.about
    if "units" in column.rules and ("price" not in column.tags or scene.rng.random() < 0.55):
        _measure(scene, scope)
    else:
        _figure(scene, scope)


def _figure(scene: TurnDraft, scope: Scope) -> None:
    """A value with no unit."""
    _say(scene, scope.about, _draw(scene, scope.about))


def _measure(scene: TurnDraft, scope: Scope) -> None:
    """A number with its unit."""
    column = scope.about
    if "units" not in column.rules:
        raise UnfitError
    value = _draw(scene, column)
    start = len(scene.pieces)
    scene.expand(column.rules["units"], Scope(column, (_FIGURE,), scope))
    form = "".join(scene.pieces[start:])
    in_words = re.match(f"{_FIGURE} [a-z]{{4}}", form) is not None
    scene.pieces[start:] = [form.replace(_FIGURE, say_number(value, scene.rng, in_words))]


def _rising(scene: TurnDraft, scope: Scope) -> None:
    """The argument, which fits only if the two values in it come out in order."""
    scene.expand_argument(scope)
    low, high = map(scope.about.figures.index, scene.said_of(scope.about)[-2:])
    if low >= high:
        raise UnfitError


def _hour(scene: TurnDraft, scope: Scope) -> None:
    """A time as a bare hour: "at 7"."""
    hours = [time for time in scope.about.figures if time.endswith(":00") and "09" < time < "21"]
    value = scene.draw(scope.about, hours)
    scene.pieces.append(say_number(str(int(value[:2]) % 12 or 12), scene.rng))


def _cell(scene: TurnDraft, scope: Scope) -> None:
    """A value as the table spells it."""
    schema = scope.about.schema
    scene.pieces.append((schema.unit or "{}").format(scene.draw(scope.about, schema.values)))


def _again(scene: TurnDraft, scope: Scope) -> None:
    """The value that was last said of the column."""
    _say(scene, scope.about, scene.draw(scope.about, scene.said_of(scope.about)[-1:]))


def _adjective(scene: TurnDraft, scope: Scope) -> None:
    """A value as it is said before a noun: "French"."""
    value = _draw(scene, scope.about)
    if adjective := scope.about.spellings[value].partition("^")[2]:
        scene.pieces.append(adjective)
    else:
        _say(scene, scope.about, value)


def _absent(scene: TurnDraft, scope: Scope) -> None:
    """A value that the table lacks. With an argument, its adjective if it has one."""
    forms = scene.pick(scope.about.absent).split("^")
    scene.pieces.append(forms[-1 if scope.argument else 0].split("/")[0])


def _lacking(scene: TurnDraft, scope: Scope) -> None:
    """The argument, in the words of a column that the table lacks."""
    entry = catalogue()[scene.pick(scene.table.lacks)]
    if any(column.tags & set(entry.names) for column in scene.table.columns):
        raise UnfitError
    column = InventedColumn(SlotSchema("", ""), frozenset(), entry.rules)
    scene.expand(scope.argument, replace(scope.caller or scope, column=column))


def _relative_day(scene: TurnDraft, scope: Scope) -> None:
    """A date, or a day of the week, by how far it is from today."""
    column = scope.about
    ways = list(_NEAR_DAYS)
    if column.schema.kind == "date":
        ways += [(f"{scene.today + timedelta(days):%A}", days) for days in range(2, 7)]
        days = scene.rng.randrange(7, 14) - scene.today.weekday()
        ways += [(f"{scene.today + timedelta(days):%A} next week", days), ("yesterday", -1)]
        ways += [("in three days", 3), ("a week today", 7)]
    text, days = scene.rng.choice(ways)
    day = scene.today + timedelta(days)
    named = [cell for cell in column.spellings if cell.title() == f"{day:%A}"]
    scene.draw(column, [str(day)] if column.schema.kind == "date" else named)
    scene.pieces.append(text)


def _period(scene: TurnDraft, scope: Scope) -> None:
    """A week, weekend or month, with an act for each end."""
    monday = scene.today - timedelta(scene.today.weekday())
    month = (scene.today + timedelta(scene.rng.randrange(32, 200))).replace(day=1)
    next_month = (month + timedelta(31)).replace(day=1)
    periods = [
        ("", "next week", monday + timedelta(7), monday + timedelta(13)),
        ("", "this weekend", monday + timedelta(5), monday + timedelta(6)),
        ("in ", f"{month:%B}", month, next_month - timedelta(1)),
    ]
    preposition, text, first, last = scene.rng.choice(periods)
    scene.pieces.append(preposition)
    scene.expand(parse(f"{{AtMost={last} {{AtLeast={first} {text}}}}}"), scope)


def _reference(scene: TurnDraft, scope: Scope) -> None:
    """A booking's reference."""
    code = "".join(scene.rng.choices("ABCDEFGHIJKLMNOPQRSTUVWXYZ234567", k=8))
    scene.said.append((None, code))
    scene.pieces.append(code)


def _means(scene: TurnDraft, scope: Scope) -> None:
    """No words: the argument is the value of the act that this is part of."""
    value = str(scope.argument[0])
    cells = scope.about.spellings or [value]
    scene.draw(scope.about, [cell for cell in cells if cell.lower() == value.lower()])


def _unlabelled(scene: TurnDraft, scope: Scope) -> None:
    """The argument's words without its acts."""
    count = len(scene.acts)
    scene.expand_argument(scope)
    del scene.acts[count:]


def _third_person(scene: TurnDraft, scope: Scope) -> None:
    """The argument with its verb inflected: "goes with"."""
    at = _filled_by_argument(scene, scope)[0]
    scene.pieces[at] = re.sub(r"\w+", _with_s, scene.pieces[at], count=1)


def _plural(scene: TurnDraft, scope: Scope) -> None:
    """The argument with its noun inflected: "red wines", "kinds of food"."""
    at = _filled_by_argument(scene, scope)[-1]
    scene.pieces[at] = re.sub(r"[A-Za-z]+(?= of |$)", _with_s, scene.pieces[at], count=1)


def _filled_by_argument(scene: TurnDraft, scope: Scope) -> list[int]:
    start = len(scene.pieces)
    scene.expand_argument(scope)
    return [at for at in range(start, len(scene.pieces)) if scene.pieces[at].strip()]


def _with_s(match: re.Match[str]) -> str:
    word = match[0]
    if re.search(r"(ss|us|sh|ch|x|^go|^do)$", word):
        return f"{word}es"
    if re.search(r"[^aeiou]y$", word):
        return f"{word[:-1]}ies"
    return word if word.endswith("s") else f"{word}s"


BUILT_IN: dict[str, Rule] = {
    "value": _value,
    "figure": _figure,
    "measure": _measure,
    "rising": _rising,
    "hour": _hour,
    "cell": _cell,
    "again": _again,
    "adjective": _adjective,
    "absent": _absent,
    "lacking": _lacking,
    "relative_day": _relative_day,
    "period": _period,
    "reference": _reference,
    "means": _means,
    "unlabelled": _unlabelled,
    "s": _third_person,
    "plural": _plural,
}
