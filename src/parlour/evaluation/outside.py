"""Other people's agents: a Python object, or a server that speaks Parlour's HTTP API."""

import json
import os
import threading
import urllib.parse
import urllib.request
from collections.abc import Callable
from concurrent.futures import Future
from typing import Any

from parlour.errors import InputError
from parlour.plugins import load_object

MAX_REPLY = 2**20  # bytes

Start = Callable[[], Any]  # gives a dialogue that has `act(acts)` or `say(text)`


def is_outside(name: str) -> bool:
    return ":" in name and not os.path.exists(name)  # noqa: PTH110  (an address is no path)


def open_outside(name: str, seconds: float) -> Start:
    if name.startswith(("http://", "https://")):
        address = name.rstrip("/").removesuffix("/api/dialogues").removesuffix("/api")
        return lambda: HttpDialogue(address, seconds)
    agent = load_object(name)
    start = agent if isinstance(agent, type) else getattr(agent, "start", agent)
    if not callable(start):
        raise InputError(f"{name} must be a class, a function, or an object that has start()")
    return start


class _NoRedirects(urllib.request.HTTPRedirectHandler):
    """The token is for the address that was given, and no other."""

    def redirect_request(self, *_: Any) -> None:
        return None


class HttpDialogue:
    _opener = urllib.request.build_opener(_NoRedirects)

    def __init__(self, address: str, seconds: float) -> None:
        self.seconds, self.address = seconds, f"{address}/api/dialogues"
        self.address += f"/{urllib.parse.quote(str(self._post({})['id']), safe='')}/turns"

    def act(self, turn: list[list[str]]) -> Any:
        return self._post({"acts": turn})

    def say(self, text: str) -> Any:
        return self._post({"text": text})

    def _post(self, body: dict[str, Any]) -> Any:
        headers = {"Content-Type": "application/json"}
        if token := os.environ.get("PARLOUR_TOKEN"):
            headers["Authorization"] = f"Bearer {token}"
        request = urllib.request.Request(self.address, json.dumps(body).encode(), headers)
        with self._opener.open(request, timeout=2 * self.seconds) as response:
            return json.loads(response.read(MAX_REPLY))


def within(seconds: float, call: Callable[..., Any], *arguments: Any) -> Any:
    """Raises TimeoutError. A call that hangs is left in a thread that does not delay exit."""
    outcome: Future[Any] = Future()

    def run() -> None:
        try:
            outcome.set_result(call(*arguments))
        except BaseException as error:
            outcome.set_exception(error if isinstance(error, Exception) else RuntimeError(error))

    threading.Thread(target=run, daemon=True).start()
    return outcome.result(seconds)
