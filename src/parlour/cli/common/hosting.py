"""What the commands that listen on a port share: the token, the socket and a clean stop."""

import os
import signal
import socket
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

import uvicorn
from starlette.types import ASGIApp

from parlour.errors import InputError
from parlour.serve.access import is_loopback

MIN_TOKEN_LENGTH = 16
BACKLOG = 1024  # connections that may wait to be accepted
GRACE_SECONDS = 20  # for the requests under way when a server is told to stop


def checked_token(host: str, token: str) -> str:
    """The flag's token or PARLOUR_TOKEN. An address that others can reach needs a long one."""
    token = token or os.environ.get("PARLOUR_TOKEN", "")
    if not is_loopback(host):
        require_long(token, f"--host {host} can be reached from other machines")
    return token


def require_long(token: str, reason: str) -> None:
    """Refuse a token that could be guessed."""
    if len(token) < MIN_TOKEN_LENGTH:
        cure = f"set PARLOUR_TOKEN or --token to {MIN_TOKEN_LENGTH} or more random characters"
        raise InputError(f"{reason}; {cure}")


def bound(host: str, port: int) -> socket.socket:
    """Bind before anything is loaded, so that a port in use is found out at once."""
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    listener = socket.socket(family, proto=socket.IPPROTO_TCP)
    listener.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, os.name == "posix")
    try:
        listener.bind((host, port))
    except OSError as error:
        listener.close()
        raise InputError(f"cannot listen on {host}, port {port}: {error.strerror}") from None
    return listener


@contextmanager
def listening(app: ASGIApp, listener: socket.socket, proxies: Sequence[str] = ()) -> Iterator[str]:
    """Yield the server's address, to be announced. Then serve until SIGTERM or Ctrl-C, and return.

    Only `proxies` are believed about who their client is.
    """
    config = uvicorn.Config(
        app,
        log_level="warning",
        access_log=False,  # a dialogue's path is the key to it
        ws="none",
        proxy_headers=bool(proxies),
        forwarded_allow_ips=list(proxies),
        timeout_graceful_shutdown=GRACE_SECONDS,
    )
    server = uvicorn.Server(config)
    # Once it has stopped, uvicorn raises the signal again. By default that ends the process there.
    stops = (signal.SIGINT, signal.SIGTERM)
    former = {stop: signal.signal(stop, lambda *_: _ask_to_stop(server)) for stop in stops}
    try:
        listener.listen(BACKLOG)
        host, port, *_ = listener.getsockname()
        yield f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"
        server.run([listener])
    finally:
        for stop, handler in former.items():
            signal.signal(stop, handler)


def _ask_to_stop(server: uvicorn.Server) -> None:
    server.should_exit = True
