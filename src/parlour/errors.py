"""The one error that a user is meant to see."""

import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from difflib import get_close_matches
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from pydantic import ValidationError


class InputError(ValueError):
    """A file, option or argument is wrong. The message names the place and the cause."""


def worded(error: Exception) -> str:
    if isinstance(error, OSError) and error.filename:
        return f"{error.filename}: {error.strerror}"
    return str(error)


def printable(text: str) -> str:
    """A file may hold anything, which must not reach the terminal as commands."""
    return "".join(c if c.isprintable() else " " for c in text)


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
        from importlib.metadata import requires

        # By their own names, so that the command holds however Parlour was installed.
        marked = (line.partition(";") for line in requires("parlour") or ())
        wanted = [f'"{name.strip()}"' for name, _, marker in marked if f"'{extra}'" in marker]
        command = f"{sys.executable} -m pip install {' '.join(wanted)}"
        raise InputError(
            f"{error.name} is missing; for the extra [{extra}], run: {command}"
        ) from None


# What picking a record apart raises when it is not what it should be.
MALFORMED = (LookupError, TypeError, AttributeError, ValueError, ArithmeticError, RecursionError)


@contextmanager
def malformed(complaint: str | Callable[[], str]) -> Iterator[None]:
    """Wrap code that takes a file's records on trust. A function can name the record reached."""
    try:
        yield
    except InputError:
        raise
    except MALFORMED as error:
        cause = f"it has no {error}" if isinstance(error, KeyError) else str(error)[:200]
        raise InputError(f"{complaint() if callable(complaint) else complaint} ({cause})") from None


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
