"""parlour serve"""

import inspect
import os
import socket
import sys
from contextlib import ExitStack, closing
from dataclasses import dataclass
from pathlib import Path

import uvicorn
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
from parlour.serve.app import MAX_RATE, new_app
from parlour.serve.backends import Backend
from parlour.serve.concierge import ConciergeBackend
from parlour.serve.guard import is_loopback
from parlour.serve.sessions import MAX_DIALOGUES, ServedModel, Sessions
from parlour.tasks.chat.recipe import HUB

from .agents import Setting, open_agent
from .terminal import Device, log, parse, working

MIN_TOKEN_LENGTH = 16
BACKLOG = 1024  # connections that may wait to be accepted


@dataclass(frozen=True)
class Serve:
    """Serve an HTTP API and a web page."""

    runs: Positional[list[str]]
    """Tables, worlds, runs, rule, or hf:NAME. Each gets a tab of its own."""
    port: int = 8000
    """0 takes any that is free."""
    host: str = "127.0.0.1"
    """Any address beyond loopback needs a token."""
    token: str = ""
    """What clients must send as their bearer token; PARLOUR_TOKEN sets it too."""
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
    require_within(args, 1, 10**9, "rate", "most_dialogues")
    if not args.runs or (args.store and len(args.runs) > 1):
        raise InputError("name one or more tables, worlds or runs to serve; with --store, just one")
    token = _token(args)
    accept = _accept(args.accept)
    sys.setswitchinterval(1e-4)  # a thread would else wait 5 ms for the GIL after each native call
    with ExitStack() as held:
        listener = held.enter_context(_bound(args.host, args.port))
        models = _open_models(args, held)
        app = new_app(Sessions(models, accept, args.most_dialogues), token, args.rate)
        listener.listen(BACKLOG)
        host = f"[{args.host}]" if ":" in args.host else args.host
        names = ", ".join(model.name for model in models)
        log(f"Serving {names} at http://{host}:{listener.getsockname()[1]}")
        # No access log: a dialogue's address is the key to it.
        config = uvicorn.Config(app, log_level="warning", access_log=False, ws="none")
        uvicorn.Server(config).run([listener])


def _token(args: Serve) -> str:
    token = args.token or os.environ.get("PARLOUR_TOKEN", "")
    if not is_loopback(args.host) and len(token) < MIN_TOKEN_LENGTH:
        cure = f"set PARLOUR_TOKEN or --token to {MIN_TOKEN_LENGTH} or more random characters"
        raise InputError(f"--host {args.host} can be reached from other machines; {cure}")
    return token


def _accept(name: str) -> Accept | None:
    if not name:
        return None
    accept = load_object(name)
    if not callable(accept) or inspect.iscoroutinefunction(accept):
        raise InputError(f"--accept {name} must be a plain function")
    return accept


def _bound(host: str, port: int) -> socket.socket:
    """Bound before anything is loaded, so that a port in use is found out at once."""
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    listener = socket.socket(family, proto=socket.IPPROTO_TCP)
    listener.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, os.name == "posix")
    try:
        listener.bind((host, port))
    except OSError as error:
        listener.close()
        raise InputError(f"cannot listen on {host}, port {port}: {error.strerror}") from None
    return listener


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
