"""The one error that a user is meant to see."""

import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from difflib import get_close_matches
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from pydantic import ValidationError


class InputError(ValueError):
    """A file, option or argument is wrong. The message names the place and the cause."""


def unknown(kind: str, name: object, known: Iterable[str]) -> str:
    """Word the complaint about a name that is not among the known ones."""
    known = list(known)
    if close := get_close_matches(str(name), known, n=1):
        return f"unknown {kind} {name!r}; did you mean {close[0]!r}?"
    return f"unknown {kind} {name!r}; choose from {', '.join(known[:20]) or 'nothing'}"


@contextmanager
def needs_extra(extra: str) -> Iterator[None]:
    """Wrap the imports that only an extra installs."""
    try:
        yield
    except ModuleNotFoundError as error:
        command = f'{sys.executable} -m pip install --editable ".[{extra}]"'
        raise InputError(f"{error.name} is missing; in Parlour's folder, run: {command}") from None


def require_within(settings: object, low: float, high: float, *names: str) -> None:
    """Refuse a setting outside its range, by the name of its flag."""
    for name in names:
        value = getattr(settings, name)
        if not low <= value <= high:
            flag = "--" + name.replace("_", "-")
            raise InputError(f"{flag} must be between {low:,} and {high:,}, not {value}")


def first_problem(error: "ValidationError") -> str:
    """The place and cause of the first thing that pydantic found wrong."""
    problem = error.errors()[0]
    cause = problem["msg"].removeprefix("Value error, ")
    if problem["type"] in ("extra_forbidden", "unexpected_keyword_argument"):
        cause = "unknown setting"
    place = ".".join(str(part) for part in problem["loc"])
    return f"{place}: {cause}" if place else cause
