"""parlour serve"""

import inspect
import os
import re
import socket
import sys
from contextlib import ExitStack, closing
from dataclasses import dataclass, replace
from pathlib import Path

import torch
import uvicorn
from filelock import FileLock, Timeout
from platformdirs import user_data_path
from tyro.conf import Positional

from parlour.agent.policies import BUILT_IN
from parlour.bookings.store import STORE_FILE, Store
from parlour.errors import InputError, require_within
from parlour.plugins import load_object
from parlour.recipes import kind_of, load
from parlour.runs.folder import Run
from parlour.serve.app import new_app
from parlour.serve.backends import Backend, ConciergeBackend, GeneratorBackend
from parlour.serve.guard import is_loopback
from parlour.serve.sessions import ServedModel, Sessions
from parlour.tasks.chat.recipe import HUB

from .agents import Setting, open_agent
from .terminal import LEARNING, Device, errors, log, parse

MIN_TOKEN = 16


@dataclass(frozen=True)
class Serve:
    """Serve an HTTP API and a web page."""

    runs: Positional[list[str]]
    """Runs' folders, rule, or hf:NAME."""
    port: int = 8000
    """0 takes any that is free."""
    host: str = "127.0.0.1"
    """Any address beyond loopback needs a token."""
    token: str = ""
    """What clients must send as their bearer token; PARLOUR_TOKEN sets it too."""
    store: Path | None = None
    """The SQLite file of dialogues and bookings; in the run's folder if left out."""
    accept: str = ""
    """Your function, as module:name or file.py:name, which accepts or refuses each booking."""
    rate: int = 2_000
    """The most requests a second from one address."""
    most_dialogues: int = 1_000_000
    """The most that a store takes."""
    device: Device = ""
    setting: Setting = Setting()


def main(arguments: list[str]) -> None:
    args = parse(Serve, "serve", arguments)
    require_within(args, 0, 65_535, "port")
    require_within(args, 1, 10**9, "rate", "most_dialogues")
    token = args.token or os.environ.get("PARLOUR_TOKEN", "")
    if not is_loopback(args.host) and len(token) < MIN_TOKEN:
        cure = f"set PARLOUR_TOKEN or --token to {MIN_TOKEN} or more random characters"
        raise InputError(f"--host {args.host} can be reached from other machines; {cure}")
    if not args.runs or (args.store and args.runs[1:]):
        raise InputError("name one or more runs to serve; with --store, just one")
    accept = load_object(args.accept) if args.accept else None
    if args.accept and (not callable(accept) or inspect.iscoroutinefunction(accept)):
        raise InputError(f"--accept {args.accept} must be a plain function")
    torch.set_num_threads(1)
    sys.setswitchinterval(1e-4)  # a booking's thread would else wait 5 ms at each call to SQLite
    with ExitStack() as held:
        listener = held.enter_context(_bound(args.host, args.port))
        with errors.status(LEARNING):
            rooms = [_room(name, args, held) for name in args.runs]
        if len({room.name for room in rooms}) < len(rooms):
            rooms = [
                replace(room, name=given) for room, given in zip(rooms, args.runs, strict=True)
            ]
        app = new_app(Sessions(rooms, accept, args.most_dialogues), token, args.rate)
        host = f"[{args.host}]" if ":" in args.host else args.host
        listener.listen(1024)
        log(
            f"Serving {', '.join(room.name for room in rooms)} at http://{host}:{listener.getsockname()[1]}"
        )
        # No access log: a dialogue's address is the key to it.
        uvicorn.Server(uvicorn.Config(app, log_level="warning", access_log=False, ws="none")).run(
            [listener]
        )


def _bound(host: str, port: int) -> socket.socket:
    """Bound before anything is loaded, so that a port in use is found out at once."""
    listener = socket.socket(
        socket.AF_INET6 if ":" in host else socket.AF_INET, proto=socket.IPPROTO_TCP
    )
    listener.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, os.name == "posix")
    try:
        listener.bind((host, port))
    except OSError as error:
        listener.close()
        raise InputError(f"cannot listen on {host}, port {port}: {error.strerror}") from None
    return listener


def _room(given: str, args: Serve, held: ExitStack) -> ServedModel:
    host, is_run = _host(given, args.setting), given not in BUILT_IN and not given.startswith(HUB)
    home = Path(given) if is_run else args.setting.world if given in BUILT_IN else None
    name = home.resolve().name if home else given
    if not host.converses:
        return ServedModel(name, host, None)
    path = (
        args.store or (home or user_data_path("parlour") / re.sub(r"\W+", "-", name)) / STORE_FILE
    )
    path.parent.mkdir(parents=True, exist_ok=True)
    try:
        held.enter_context(FileLock(path.with_name(f".{path.name}.lock")).acquire(blocking=False))
    except Timeout:
        raise InputError(f"{path} is in use by another server; give another --store") from None
    log(f"{name} keeps its dialogues in {path}")
    return ServedModel(name, host, held.enter_context(closing(Store(path))))


def _host(name: str, setting: Setting) -> Backend:
    interface = kind_of(name, "serve").interface
    if interface == "sequences":
        kind = "chat" if name.startswith(HUB) else Run(Path(name)).config["recipe"]
        return GeneratorBackend(kind, load(name))
    if interface == "game":
        from parlour.serve.games import GameBackend

        return GameBackend(load(name))
    return ConciergeBackend(open_agent(name, setting))
