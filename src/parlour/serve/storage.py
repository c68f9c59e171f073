"""A server's flags for what it keeps, and the stores and threads that they open."""

import inspect
import os
from collections.abc import Callable, Sequence
from contextlib import ExitStack, closing
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from parlour.databases import is_database_url
from parlour.errors import InputError, require_within
from parlour.plugins import load_object
from parlour.store.folder import Log, claim_store, is_former_place, named_store
from parlour.store.store import Place, Store

from .backends import Backend, ServedModel
from .delivery import Hook, Webhook, delivering
from .reloading import reloading
from .sessions import MAX_DIALOGUES, Sessions


@dataclass(frozen=True)
class Storage:
    """Where dialogues and bookings are kept, and who is told of them."""

    store: str = ""
    """A SQLite file, or a postgresql:// URL that servers share; in your data folder if left out."""
    accept: str = ""
    """Your function, as module:name or file.py:name, which accepts or refuses each booking."""
    on_event: str = ""
    """Your function, which is told of each booking, change, cancellation and call for a person."""
    webhook: str = ""
    """An address to post those events to, signed with PARLOUR_WEBHOOK_SECRET."""
    most_dialogues: int = MAX_DIALOGUES
    """The most that a store takes."""
    reload_seconds: float = 2
    """How often to look for changed rows; 0 never does."""


@dataclass(frozen=True)
class ModelToServe:
    """A backend, and what its store is found by unless --store names one."""

    name: str
    backend: Backend
    source: Path | str
    """The path of its table, world or run, or else a name."""


class StorageOpener:
    """Made before any model is loaded, so that a wrong flag is refused at once."""

    def __init__(self, flags: Storage, held: ExitStack, log: Log) -> None:
        """All that it opens is closed with `held`."""
        require_within(flags, 1, 10**9, "most_dialogues")
        require_within(flags, 0, 86_400, "reload_seconds")
        self._flags = flags
        self._held = held
        self._log = log
        self._accept = load_function("--accept", flags.accept) if flags.accept else None
        self._hooks: list[Hook] = []
        if flags.on_event:
            self._hooks.append(load_function("--on-event", flags.on_event))
        if flags.webhook:
            webhook = Webhook(flags.webhook, os.environ.get("PARLOUR_WEBHOOK_SECRET", ""))
            self._hooks.append(held.enter_context(closing(webhook)))

    def open_sessions(self, wanted: Sequence[ModelToServe]) -> Sessions:
        """Open each model's store, and begin to deliver its events and to reload its rows."""
        models = [self._open(own) for own in wanted]
        return Sessions(models, self._accept, self._flags.most_dialogues)

    def _open(self, wanted: ModelToServe) -> ServedModel:
        if not wanted.backend.converses:
            return ServedModel(wanted.name, wanted.backend, None)
        place = store_place(self._flags.store, wanted.source, self._log)
        store = self._held.enter_context(closing(Store(place)))
        self._held.enter_context(store.database.server_lock())
        self._log(f"{wanted.name} keeps its dialogues in {store.name}")
        if self._hooks:
            self._held.enter_context(delivering(store.outbox, self._hooks, wanted.name))
        model = ServedModel(wanted.name, wanted.backend, store)
        if self._flags.reload_seconds:
            self._held.enter_context(reloading(model, self._flags.reload_seconds, self._log))
        return model


def store_place(given: str, source: Path | str, log: Log) -> Place:
    """The store that --store names, or else the one that belongs to a `ModelToServe.source`."""
    if given and not is_database_url(given) and is_former_place(Path(given)):
        return claim_store(Path(given).parent, log)
    if given:
        return given
    return claim_store(source, log) if isinstance(source, Path) else named_store(source)


def load_function(flag: str, name: str) -> Callable[..., Any]:
    """The owner's function that a flag names."""
    function = load_object(name)
    if not callable(function) or inspect.iscoroutinefunction(function):
        raise InputError(f"{flag} {name} must be a plain function")
    return function
