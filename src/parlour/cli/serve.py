"""parlour serve"""

import inspect
import ipaddress
import logging
import os
import sys
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass
from logging.handlers import WatchedFileHandler
from pathlib import Path

from tyro.conf import Positional

from parlour.agent.policies import BUILT_IN
from parlour.bookings.store import Store
from parlour.bookings.store_folder import claim_store, is_former_place, named_store
from parlour.bookings.store_format import server_lock
from parlour.errors import InputError, require_within
from parlour.plugins import load_object
from parlour.recipes import kind_of
from parlour.runs.folder import Run
from parlour.serve.accept import Accept
from parlour.serve.access import MAX_RATE, VISITOR_RATE, Access, origin_of
from parlour.serve.app import new_app
from parlour.serve.backends import Backend
from parlour.serve.concierge import ConciergeBackend
from parlour.serve.monitoring import REQUEST_LOG
from parlour.serve.sessions import MAX_DIALOGUES, ServedModel, Sessions
from parlour.tasks.chat.recipe import HUB

from .agents import Setting, open_agent
from .hosting import bound, checked_token, listening, require_long
from .terminal import Device, log, parse, working

MIN_SECRET_LENGTH = 32  # what RFC 7518 asks of a key for HS256


@dataclass(frozen=True)
class Serve:
    """Serve an HTTP API, a web page, and a chat widget for your own site."""

    runs: Positional[list[str]]
    """Tables, worlds, runs, rule, or hf:NAME. Each gets a tab of its own."""
    port: int = 8000
    """0 takes any that is free."""
    host: str = "127.0.0.1"
    """Any address beyond loopback needs a token."""
    token: str = ""
    """What you and your programs send as a bearer token; PARLOUR_TOKEN sets it too."""
    allow_origin: tuple[str, ...] = ()
    """The sites that may show the widget, such as https://shop.example."""
    visitor_rate: int = VISITOR_RATE
    """The most requests a minute from one address to the widget. A new dialogue counts as ten."""
    proxy: tuple[str, ...] = ()
    """The addresses or networks of your proxies, whose X-Forwarded-For is then believed."""
    request_log: Path | None = None
    """A file for a line of JSON about each request, or - for stdout."""
    store: Path | None = None
    """The SQLite file of dialogues and bookings; in your data folder if left out."""
    accept: str = ""
    """Your function, as module:name or file.py:name, which accepts or refuses each booking."""
    rate: int = MAX_RATE
    """The most requests a second from one address."""
    most_dialogues: int = MAX_DIALOGUES
    """The most that a store takes."""
    device: Device = ""
    setting: Setting = Setting()


def main(arguments: list[str]) -> None:
    args = parse(Serve, "serve", arguments)
    require_within(args, 0, 65_535, "port")
    require_within(args, 1, 10**9, "rate", "visitor_rate", "most_dialogues")
    if not args.runs or (args.store and len(args.runs) > 1):
        raise InputError("name one or more tables, worlds or runs to serve; with --store, just one")
    access = _access(args)
    proxies = [_proxy_network(given) for given in args.proxy]
    accept = _accept(args.accept)
    sys.setswitchinterval(1e-4)  # a thread would else wait 5 ms for the GIL after each native call
    with ExitStack() as held:
        listener = held.enter_context(bound(args.host, args.port))
        if args.request_log:
            held.enter_context(_logging_requests(args.request_log))
        models = _open_models(args, held)
        sessions = Sessions(models, accept, args.most_dialogues)
        app = new_app(sessions, access)
        with listening(app, listener, proxies) as address:
            _announce(sessions.models, address, access)
    log("Stopped")


def _access(args: Serve) -> Access:
    token = checked_token(args.host, args.token)
    if token and args.allow_origin:
        require_long(token, "--allow-origin opens the server to the public")
    secret = os.environ.get("PARLOUR_CUSTOMER_SECRET", "")
    if secret and len(secret) < MIN_SECRET_LENGTH:
        cure = f"{MIN_SECRET_LENGTH} or more random characters"
        raise InputError(f"PARLOUR_CUSTOMER_SECRET is too short to sign with; it needs {cure}")
    origins = tuple(map(origin_of, args.allow_origin))
    return Access(token, args.rate, origins, args.visitor_rate, secret)


def _proxy_network(given: str) -> str:
    try:
        return str(ipaddress.ip_network(given, strict=False))
    except ValueError:
        raise InputError(f"--proxy {given}: not an IP address or network") from None


@contextmanager
def _logging_requests(path: Path) -> Iterator[None]:
    """The file is opened again if it is moved away, as log rotation does."""
    handler = logging.StreamHandler(sys.stdout) if str(path) == "-" else WatchedFileHandler(path)
    REQUEST_LOG.setLevel(logging.INFO)
    REQUEST_LOG.propagate = False
    REQUEST_LOG.addHandler(handler)
    try:
        yield
    finally:
        REQUEST_LOG.removeHandler(handler)
        handler.close()


def _announce(names: Iterable[str], address: str, access: Access) -> None:
    """A token that the server made up is shown at a terminal, and never goes into a log."""
    log(f"Serving {', '.join(names)} at {address}")
    if access.token:
        log(f"The owner's page is {address}/owner.html")
    elif sys.stderr.isatty():
        log(f"The owner's page is {address}/owner.html#token={access.owner_token}")
    else:
        log("The owner's page and /metrics stay shut until PARLOUR_TOKEN is set")
    if access.origins:
        log(f'For {", ".join(access.origins)}: <script src="{address}/widget.js" async></script>')


def _accept(name: str) -> Accept | None:
    if not name:
        return None
    accept = load_object(name)
    if not callable(accept) or inspect.iscoroutinefunction(accept):
        raise InputError(f"--accept {name} must be a plain function")
    return accept


def _open_models(args: Serve, held: ExitStack) -> list[ServedModel]:
    with working("Loading"):
        backends = [_backend(given, args.setting) for given in args.runs]
    if torch := sys.modules.get("torch"):  # a table's agent does without it
        torch.set_num_threads(1)
    names = [_name(given, args.setting) for given in args.runs]
    if len(set(names)) < len(names):
        names = args.runs
    models = []
    for given, name, backend in zip(args.runs, names, backends, strict=True):
        store = None
        if backend.converses:
            store = held.enter_context(closing(Store(_store_path(given, args))))
            held.enter_context(server_lock(store.path, "give another --store"))
            log(f"{name} keeps its dialogues in {store.path}")
        models.append(ServedModel(name, backend, store))
    return models


def _backend(given: str, setting: Setting) -> Backend:
    kind = kind_of(given, "serve")
    if kind.interface == "sequences":
        from parlour.serve.generators import GeneratorBackend

        recipe = "chat" if given.startswith(HUB) else Run(Path(given)).config["recipe"]
        return GeneratorBackend(recipe, kind.load(given))
    if kind.interface == "game":
        from parlour.serve.games import GameBackend

        return GameBackend(kind.load(given))
    return ConciergeBackend(open_agent(given, setting))


def _source(given: str, setting: Setting) -> Path | None:
    """The table, world or run that an agent's store belongs to, if it has one."""
    if given.startswith(HUB):
        return None
    source = setting.world if given in BUILT_IN else Path(given)
    return source if source and source.exists() else None


def _name(given: str, setting: Setting) -> str:
    source = _source(given, setting)
    if source is None:
        return given
    return source.resolve().name if source.is_dir() else source.stem


def _store_path(given: str, args: Serve) -> Path:
    if args.store:
        return claim_store(args.store.parent, log) if is_former_place(args.store) else args.store
    source = _source(given, args.setting)
    return claim_store(source, log) if source else named_store(given)
