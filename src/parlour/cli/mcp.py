"""parlour mcp"""

import secrets
from contextlib import ExitStack, closing
from dataclasses import dataclass

from tyro.conf import Positional

from parlour.agent.tools.catalogue import Catalogue
from parlour.agent.tools.toolbox import Toolbox
from parlour.errors import needs_extra, require_within
from parlour.serve.access import MAX_RATE, Access
from parlour.serve.storage import load_function, store_place
from parlour.store.by_reference import LedgersByReference
from parlour.store.store import Store
from parlour.world.importers.choices import Choices

from .common.agents import Setting, open_agent
from .common.hosting import bound, checked_token, listening
from .common.sources import name_and_source
from .common.terminal import log, parse, working

USUAL_PORT = 8000


@dataclass(frozen=True)
class Mcp:
    """Serve an agent's tools over the Model Context Protocol, on stdin and stdout or over HTTP."""

    agent: Positional[str]
    """A table, a world or a run."""
    http: bool = False
    """Serve over HTTP, at /mcp. --port and --host imply it."""
    port: int | None = None
    """8000 if left out; 0 takes any that is free."""
    host: str = ""
    """127.0.0.1 if left out. Any address beyond loopback needs a token."""
    token: str = ""
    """What clients must send as their bearer token; PARLOUR_TOKEN sets it too."""
    rate: int = MAX_RATE
    """The most requests a second from one address."""
    store: str = ""
    """A SQLite file or a postgresql:// URL for the bookings; that of serve if left out."""
    accept: str = ""
    """Your function, as module:name or file.py:name, which accepts or refuses each booking."""
    tables: Choices = Choices()


def main(arguments: list[str]) -> None:
    args = parse(Mcp, "mcp", arguments)
    require_within(args, 1, 10**9, "rate")
    if args.port is not None:
        require_within(args, 0, 65_535, "port")
    with needs_extra("mcp"):
        from parlour.serve import mcp

    with ExitStack() as held:
        if not (args.http or args.host or args.port is not None):
            mcp.serve_stdio(mcp.new_server(_open_toolbox(args, held)))
            return
        host = args.host or "127.0.0.1"
        access = Access(checked_token(host, args.token), args.rate)
        listener = held.enter_context(bound(host, USUAL_PORT if args.port is None else args.port))
        app = mcp.http_app(mcp.new_server(_open_toolbox(args, held)), access)
        with listening(app, listener) as address:
            log(f"Serving the tools at {address}{mcp.PATH}")


def _open_toolbox(args: Mcp, held: ExitStack) -> Toolbox:
    accept = load_function("--accept", args.accept) if args.accept else None
    setting = Setting(tables=args.tables)
    with working("Loading"):
        catalogue = Catalogue(open_agent(args.agent, setting).world)
    name, source = name_and_source(args.agent, setting, catalogue.world.spec.name)
    store = held.enter_context(closing(Store(store_place(args.store, source, log))))
    log(f"{name} keeps its bookings in {store.name}")
    return Toolbox(catalogue, LedgersByReference(store, accept), secrets.randbits(63))
