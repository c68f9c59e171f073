"""A user's own Python object, by the name that they give on the command line."""

import importlib
import runpy
import sys
import traceback
from collections.abc import Callable
from pathlib import Path
from typing import Any

from parlour.errors import InputError

_named: dict[str, Any] = {}


def name_of(given: Any) -> str:
    """A name that settings can store, by which `object_named` finds it from any folder."""
    if isinstance(given, str):
        source, _, attribute = given.rpartition(":")
        return f"{Path(source).absolute()}:{attribute}" if source.endswith(".py") else given
    defined = given if hasattr(given, "__qualname__") else type(given)
    name = f"{defined.__module__}:{defined.__qualname__}"
    _named[name] = given
    return name


def object_named(name: str) -> Any:
    """As `load_object`, but a file is run only once, as a module is."""
    if name not in _named:
        _named[name] = load_object(name)
    return _named[name]


def load_object(name: str) -> Any:
    """From module:name, with the module perhaps in the current folder, or from file.py:name."""
    source, _, attribute = name.rpartition(":")
    sys.path.append(str(Path(source).resolve().parent if source.endswith(".py") else Path.cwd()))
    try:
        is_file = source.endswith(".py")
        names = runpy.run_path(source) if is_file else vars(importlib.import_module(source))
    except Exception as error:
        raise InputError(f"{name}: cannot be loaded as module:name: {error!r}") from None
    if attribute not in names:
        raise InputError(f"{name}: {source} has no {attribute!r}")
    return names[attribute]


def call_own(function: Callable[..., Any], *arguments: Any) -> Any:
    """Call a user's code. What it raises becomes an error that says where, with it as the cause."""
    try:
        return function(*arguments)
    except InputError:
        raise
    except Exception as error:
        _, *frames = traceback.extract_tb(error.__traceback__)
        place = f"{frames[0].filename}, line {frames[0].lineno}" if frames else repr(function)
        raise InputError(f"{place}: {error!r}") from error
