"""A command's flags as Python keywords: `--learning-rate 0.1` is `learning_rate=0.1`."""

import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import fields, is_dataclass, replace
from typing import Any, TypeVar, get_origin, get_type_hints

from pydantic import TypeAdapter, ValidationError

from parlour.errors import InputError, first_problem, unknown

Settings = TypeVar("Settings")


def with_keywords(
    settings: Settings,
    keywords: Mapping[str, Any],
    aliases: Mapping[str, str] = {},
    prefixes: bool = False,
) -> Settings:
    """A copy of a dataclass with these values in its fields, or in those of its groups.

    With `prefixes`, a group's keywords begin with its name: `--oracle.steps` is `oracle_steps`.
    """
    given = {aliases.get(keyword, keyword): value for keyword, value in keywords.items()}
    known = keywords_of(settings, prefixes)
    for keyword in given:
        if keyword not in known:
            raise InputError(unknown("setting", keyword, [*known, *aliases]))
    return _replaced(settings, given, prefixes, "")


def keywords_of(settings: Any, prefixes: bool = False) -> dict[str, Any]:
    """The keywords that `with_keywords` takes for these settings, with their present values."""
    keywords: dict[str, Any] = {}
    for field in fields(settings):
        value = getattr(settings, field.name)
        if is_dataclass(value):
            prefix = f"{field.name}_" if prefixes else ""
            keywords |= {prefix + key: own for key, own in keywords_of(value, prefixes).items()}
        else:
            keywords[field.name] = value
    return keywords


def _replaced(settings: Any, given: Mapping[str, Any], prefixes: bool, prefix: str) -> Any:
    """A group's values change together, as they are checked against each other."""
    types = get_type_hints(type(settings))
    changes = {}
    for field in fields(settings):
        keyword = prefix + field.name
        value = getattr(settings, field.name)
        if is_dataclass(value):
            inner = f"{keyword}_" if prefixes else ""
            changes[field.name] = _replaced(value, given, prefixes, inner)
        elif keyword in given:
            changes[field.name] = _converted(keyword, given[keyword], types[field.name])
    return replace(settings, **changes)


def _converted(keyword: str, value: Any, wanted: Any) -> Any:
    if get_origin(wanted) is tuple and isinstance(value, str | int | os.PathLike):
        value = [value]  # a flag that takes several values takes one too
    try:
        return TypeAdapter(wanted).validate_python(value)
    except ValidationError as error:
        raise InputError(f"{keyword}={value!r}: {first_problem(error)}") from None


@contextmanager
def on_device(device: str | None) -> Iterator[None]:
    """The keyword for --device, which lasts for one call."""
    if not device:
        yield
        return
    from parlour.nets.device import chosen_device

    before = os.environ.get("PARLOUR_DEVICE")
    os.environ["PARLOUR_DEVICE"] = str(device)
    try:
        chosen_device()  # refuses a missing one before any work
        yield
    finally:
        del os.environ["PARLOUR_DEVICE"]
        if before is not None:
            os.environ["PARLOUR_DEVICE"] = before
