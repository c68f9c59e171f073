"""A server's flags for what it keeps, and the stores and threads that they open."""

import inspect
import logging
import os
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from parlour.databases import is_database_url
from parlour.errors import InputError, require_within
from parlour.plugins import load_object
from parlour.store.folder import Log, claim_store, is_former_place, named_store
from parlour.store.ledgers import Accept
from parlour.store.store import Place, Store

from .backends import Backend, ServedModel
from .delivery import STOP_SECONDS, Hook, Webhook, delivering
from .sessions import MAX_DIALOGUES, Sessions

_log = logging.getLogger("parlour")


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
        self._accept: Accept | None = _function("--accept", flags.accept) if flags.accept else None
        self._hooks: list[Hook] = []
        if flags.on_event:
            self._hooks.append(_function("--on-event", flags.on_event))
        if flags.webhook:
            webhook = Webhook(flags.webhook, os.environ.get("PARLOUR_WEBHOOK_SECRET", ""))
            self._hooks.append(held.enter_context(closing(webhook)))

    def open_sessions(self, wanted: Sequence[ModelToServe]) -> Sessions:
        """Open each model's store, and begin to deliver its events and to reload its rows."""
        models = [self._open(own) for own in wanted]
        if self._flags.reload_seconds:
            self._held.enter_context(reloading(models, self._flags.reload_seconds, self._log))
        return Sessions(models, self._accept, self._flags.most_dialogues)

    def _open(self, wanted: ModelToServe) -> ServedModel:
        if not wanted.backend.converses:
            return ServedModel(wanted.name, wanted.backend, None)
        store = self._held.enter_context(closing(Store(self._place(wanted.source))))
        self._held.enter_context(store.database.server_lock())
        self._log(f"{wanted.name} keeps its dialogues in {store.name}")
        if self._hooks:
            self._held.enter_context(delivering(store.outbox, self._hooks, wanted.name))
        return ServedModel(wanted.name, wanted.backend, store)

    def _place(self, source: Path | str) -> Place:
        given = self._flags.store
        if given and not is_database_url(given) and is_former_place(Path(given)):
            return claim_store(Path(given).parent, self._log)
        if given:
            return given
        return claim_store(source, self._log) if isinstance(source, Path) else named_store(source)


def _function(flag: str, name: str) -> Callable[..., Any]:
    function = load_object(name)
    if not callable(function) or inspect.iscoroutinefunction(function):
        raise InputError(f"{flag} {name} must be a plain function")
    return function


@contextmanager
def reloading(models: Sequence[ServedModel], seconds: float, log: Log) -> Iterator[None]:
    """Look for changed rows from a thread. The old ones are served until the new are ready."""
    stopping = threading.Event()

    def reload_until_stopped() -> None:
        while not stopping.wait(seconds):
            for model in models:
                _reload(model, log)

    thread = threading.Thread(target=reload_until_stopped, name="reload", daemon=True)
    thread.start()
    try:
        yield
    finally:
        stopping.set()
        thread.join(STOP_SECONDS)


def _reload(model: ServedModel, log: Log) -> None:
    try:
        backend = model.backend.renewed()
    except (InputError, OSError) as error:
        _log.warning("%s keeps its old rows: %s", model.name, error)
        return
    except Exception:  # in a stage of the owner's; the next change may mend it
        _log.exception("%s keeps its old rows", model.name)
        return
    if backend:
        model.backend = backend
        log(f"{model.name} has reloaded its rows")
