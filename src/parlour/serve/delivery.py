"""Tells the owner of each event in an outbox, by a Python hook or a signed webhook."""

import base64
import hmac
import json
import logging
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from copy import deepcopy

import httpx

from parlour.errors import InputError, malformed
from parlour.store.database import StoreError
from parlour.store.outbox import Outbox

from .messages import Json

POLL_SECONDS = 1  # for events that are due again, or that another process posted
WEBHOOK_SECONDS = 10
STOP_SECONDS = 5
MIN_SECRET_LENGTH = 24  # bytes, as Standard Webhooks asks

Hook = Callable[[Json], object]  # it fails by raising

_log = logging.getLogger("parlour")


class Undelivered(Exception):
    """The message gives the cause. It has nothing of the event, or of the webhook's address."""


class Webhook:
    """Posts each event as JSON, signed as Standard Webhooks describes."""

    def __init__(self, url: str, secret: str) -> None:
        try:
            given = httpx.URL(url)
        except httpx.InvalidURL:
            given = httpx.URL()
        if given.scheme not in ("http", "https") or not given.host:
            raise InputError("--webhook must be an address that begins with https:// or http://")
        self._key = _key_in(secret)
        self._url = given.copy_with(userinfo=b"")  # as httpx may log it
        login = (given.username, given.password) if given.userinfo else None
        self._client = httpx.Client(timeout=WEBHOOK_SECONDS, auth=login)

    def __call__(self, event: Json) -> None:
        body = json.dumps(event)
        now = str(int(time.time()))
        signature = hmac.digest(self._key, f"{event['id']}.{now}.{body}".encode(), "sha256")
        headers = {
            "content-type": "application/json",
            "webhook-id": event["id"],
            "webhook-timestamp": now,
            "webhook-signature": f"v1,{base64.b64encode(signature).decode()}",
        }
        try:
            response = self._client.post(self._url, content=body, headers=headers)
        except httpx.HTTPError as error:
            raise Undelivered(f"{self._url.host}: {type(error).__name__}") from None
        if not response.is_success:
            raise Undelivered(f"{self._url.host} answered {response.status_code}")

    def close(self) -> None:
        self._client.close()


def _key_in(secret: str) -> bytes:
    key = secret.encode(errors="surrogateescape")
    if secret.startswith("whsec_"):
        with malformed("PARLOUR_WEBHOOK_SECRET begins with whsec_, but is not base64 after it"):
            key = base64.b64decode(secret.removeprefix("whsec_"), validate=True)
    if len(key) < MIN_SECRET_LENGTH:
        cure = f"set PARLOUR_WEBHOOK_SECRET to {MIN_SECRET_LENGTH} or more random characters"
        raise InputError(f"--webhook needs a secret to sign with; {cure}")
    return key


@contextmanager
def delivering(outbox: Outbox, hooks: Sequence[Hook], run: str) -> Iterator[None]:
    """Deliver events, one at a time, from a thread. On leaving, those that are due get a try."""
    stopping = threading.Event()

    def deliver(event: Json) -> bool:
        return _deliver(event | {"run": run}, hooks)

    def deliver_until_stopped() -> None:
        is_last_round = False
        was_reachable = True
        while not is_last_round:
            is_last_round = stopping.is_set()
            outbox.has_news.clear()
            try:
                while outbox.deliver_next(deliver):
                    pass
                was_reachable = True
            except StoreError as error:
                if was_reachable:
                    _log.warning("Events wait until the store is back: %s", error)
                was_reachable = False
            if not stopping.is_set():
                outbox.has_news.wait(POLL_SECONDS)

    outbox.retry_now()
    thread = threading.Thread(target=deliver_until_stopped, name="events", daemon=True)
    thread.start()
    try:
        yield
    finally:
        stopping.set()
        outbox.has_news.set()
        thread.join(STOP_SECONDS)


def _deliver(event: Json, hooks: Sequence[Hook]) -> bool:
    """Whether every hook took it."""
    try:
        for hook in hooks:
            hook(deepcopy(event))
    except Undelivered as error:
        _log.warning("Event %s will be tried again: %s", event["id"], error)
        return False
    except (Exception, SystemExit):
        _log.exception("Event %s will be tried again, as --on-event failed", event["id"])
        return False
    return True
