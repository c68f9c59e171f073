"""Other people's agents: a Python object, or a server that speaks Parlour's HTTP API."""

import json
import os
import threading
import urllib.parse
import urllib.request
from collections.abc import Callable
from concurrent.futures import Future
from functools import partial
from typing import Any

from parlour.agent.wire import WireAct
from parlour.errors import InputError
from parlour.plugins import load_object

from .episode import AgentTurn, StartDialogue

TOKEN_VARIABLE = "PARLOUR_EVAL_TOKEN"  # never PARLOUR_TOKEN, which guards our own server
MAX_REPLY = 2**20  # bytes
MAX_TEXT = 10_000  # characters of a reply that are read


def is_outside(name: str) -> bool:
    return ":" in name and not os.path.exists(name)  # noqa: PTH110  (an address is no path)


def open_outside(name: str, timeout: float, token: str = "", agent: Any = None) -> StartDialogue:
    """From an address, `module:name` or `file.py:name`. Each call may take `timeout` seconds.

    Give the `agent` that the name stands for, if it is loaded already.
    """
    start: Callable[[], Any]
    if name.startswith(("http://", "https://")):
        address = name.rstrip("/").removesuffix("/api/dialogues").removesuffix("/api")
        token = token or os.environ.get(TOKEN_VARIABLE, "")
        if not (token.isascii() and token.isprintable()):
            raise InputError("the token must be printable ASCII")
        start = partial(HttpDialogue, address, timeout, token)
    else:
        agent = agent or load_object(name)
        start = agent if isinstance(agent, type) else getattr(agent, "start", agent)
        if not callable(start):
            raise InputError(f"{name} must be a class, a function, or an object that has start()")
    return lambda ledger: partial(_respond, within(timeout, start), timeout)


def _respond(dialogue: Any, timeout: float, turn: str | list[WireAct]) -> AgentTurn:
    """The reply is a string, a list of acts, a dict with `text` and `acts`, or a chat message."""
    method = "say" if isinstance(turn, str) else "act"
    if not hasattr(dialogue, method):
        hint = "leave out --text" if method == "say" else "give --text if it has say()"
        raise TypeError(f"a dialogue needs the method {method}(); {hint}")
    given = turn if isinstance(turn, str) else [list(act) for act in turn]
    reply = within(timeout, getattr(dialogue, method), given)
    if isinstance(reply, str):
        reply = {"text": reply}
    elif not isinstance(reply, dict):
        reply = {"acts": reply}
    if reply.get("tool_calls"):
        raise InputError(
            "the reply has tool_calls; for Parlour's tools, give --tools and a function of "
            "(messages, tools), or else run your own tools before you reply"
        )
    text = reply.get("text", reply.get("content"))
    text = text[:MAX_TEXT] if isinstance(text, str) else None
    if method == "say" and text is not None and not reply.get("acts"):
        return AgentTurn(text, None)
    if reply.get("acts") is None:
        raise TypeError(f"the reply has no acts: {reply!r:.60}")
    return AgentTurn(text, reply["acts"], reply.get("understood"))


class _NoRedirects(urllib.request.HTTPRedirectHandler):
    """The token is for the address that was given, and no other."""

    def redirect_request(self, *_: Any) -> None:
        return None


class HttpDialogue:
    _opener = urllib.request.build_opener(_NoRedirects)

    def __init__(self, address: str, timeout: float, token: str) -> None:
        self._timeout = timeout
        self._headers = {"Content-Type": "application/json"}
        if token:
            self._headers["Authorization"] = f"Bearer {token}"
        dialogue = str(self._post(f"{address}/api/dialogues", {})["id"])
        self._turns = f"{address}/api/dialogues/{urllib.parse.quote(dialogue, safe='')}/turns"

    def act(self, turn: list[WireAct]) -> Any:
        return self._post(self._turns, {"acts": turn})

    def say(self, text: str) -> Any:
        return self._post(self._turns, {"text": text})

    def _post(self, address: str, body: dict[str, Any]) -> Any:
        request = urllib.request.Request(address, json.dumps(body).encode(), self._headers)
        with self._opener.open(request, timeout=2 * self._timeout) as response:
            return json.loads(response.read(MAX_REPLY))


def within(seconds: float, call: Callable[..., Any], *arguments: Any) -> Any:
    """Raises TimeoutError. A call that hangs is left in a thread that does not delay exit."""
    outcome: Future[Any] = Future()

    def run() -> None:
        try:
            outcome.set_result(call(*arguments))
        except BaseException as error:
            outcome.set_exception(error if isinstance(error, Exception) else RuntimeError(error))

    thread = threading.Thread(target=run, daemon=True)
    thread.start()
    thread.join(seconds)
    if not outcome.done():
        raise TimeoutError(f"no reply in {seconds:g} s")
    return outcome.result()
