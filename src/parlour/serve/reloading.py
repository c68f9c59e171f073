"""Gives a served model its new rows. Each dialogue moves over to them at its next turn."""

import logging
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

from parlour.errors import InputError, worded
from parlour.store.folder import Log

from .backends import ServedModel
from .delivery import STOP_SECONDS

MAX_SHARE = 0.1  # of the time, that is spent on looking at rows that have not changed

_log = logging.getLogger("parlour")


@contextmanager
def reloading(model: ServedModel, seconds: float, log: Log) -> Iterator[None]:
    """Look for changed rows from a thread. The old ones are served until the new are ready."""
    stopping = threading.Event()

    def reload_until_stopped() -> None:
        pause = seconds
        last_cause = ""
        while not stopping.wait(pause):
            began = time.monotonic()
            pause = seconds
            try:
                backend = model.backend.renewed()
            except Exception as error:  # the next change may mend it
                if worded(error) != last_cause:
                    is_bug = not isinstance(error, InputError | OSError)
                    message = f"{model.name} keeps its old rows: {worded(error)}"
                    _log.warning(message, exc_info=is_bug)
                last_cause = worded(error)
                continue
            last_cause = ""
            if backend:
                model.renew(backend)
                log(f"{model.name} has reloaded its rows")
            else:
                pause = max(seconds, (time.monotonic() - began) / MAX_SHARE)

    thread = threading.Thread(target=reload_until_stopped, name="reload", daemon=True)
    thread.start()
    try:
        yield
    finally:
        stopping.set()
        thread.join(STOP_SECONDS)
