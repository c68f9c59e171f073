"""parlour serve"""

import ipaddress
import logging
import os
import sys
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, replace
from logging.handlers import WatchedFileHandler
from pathlib import Path

from tyro.conf import Positional

from parlour.errors import InputError, require_within
from parlour.recipes import kind_of
from parlour.runs.folder import Run
from parlour.serve.access import MAX_RATE, VISITOR_RATE, Access, origin_of
from parlour.serve.app import new_app
from parlour.serve.backends import Backend
from parlour.serve.backends.concierge import ConciergeBackend
from parlour.serve.monitoring import REQUEST_LOG
from parlour.serve.storage import ModelToServe, Storage, StorageOpener
from parlour.tables.sources import label
from parlour.tasks.chat.recipe import HUB

from .common.agents import Setting, open_agent
from .common.hosting import bound, checked_token, listening, require_long
from .common.sources import name_and_source
from .common.terminal import Device, log, parse, working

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
    rate: int = MAX_RATE
    """The most requests a second from one address."""
    device: Device = ""
    storage: Storage = Storage()
    setting: Setting = Setting()


def main(arguments: list[str]) -> None:
    args = parse(Serve, "serve", arguments)
    require_within(args, 0, 65_535, "port")
    require_within(args, 1, 10**9, "rate", "visitor_rate")
    if not args.runs or (args.storage.store and len(args.runs) > 1):
        raise InputError("name one or more tables, worlds or runs to serve; with --store, just one")
    access = _access(args)
    proxies = [_proxy_network(given) for given in args.proxy]
    sys.setswitchinterval(1e-4)  # a thread would else wait 5 ms for the GIL after each native call
    with ExitStack() as held:
        listener = held.enter_context(bound(args.host, args.port))
        if args.request_log:
            held.enter_context(_logging_requests(args.request_log))
        storage = StorageOpener(args.storage, held, log)
        sessions = storage.open_sessions(_load_models(args))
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


def _load_models(args: Serve) -> list[ModelToServe]:
    with working("Loading"):
        backends = [_backend(given, args.setting) for given in args.runs]
    if torch := sys.modules.get("torch"):  # a table's agent does without it
        torch.set_num_threads(1)
    models = [_named(*pair, args.setting) for pair in zip(args.runs, backends, strict=True)]
    if len({model.name for model in models}) == len(models):
        return models
    return [replace(own, name=label(given)) for own, given in zip(models, args.runs, strict=True)]


def _backend(given: str, setting: Setting) -> Backend:
    kind = kind_of(given, "serve")
    if kind.interface == "sequences":
        from parlour.serve.backends.generators import GeneratorBackend

        recipe = "chat" if given.startswith(HUB) else Run(Path(given)).config["recipe"]
        return GeneratorBackend(recipe, kind.load(given))
    if kind.interface == "game":
        from parlour.serve.backends.games import GameBackend

        return GameBackend(kind.load(given))
    return ConciergeBackend(open_agent(given, setting))


def _named(given: str, backend: Backend, setting: Setting) -> ModelToServe:
    world_name = backend.agent.world.spec.name if isinstance(backend, ConciergeBackend) else ""
    name, source = name_and_source(given, setting, world_name)
    return ModelToServe(name, backend, source)
