"""What every request must pass: its sender, its token, its rate and its size."""

import ipaddress
import secrets
import time
from collections import Counter

from starlette.datastructures import Headers, MutableHeaders
from starlette.exceptions import HTTPException
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

MAX_TURN_BYTES = 2**18
MAX_UPLOAD_BYTES = 2**25

_RESPONSE_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; img-src 'self' data: blob:; media-src blob:; "
    "frame-ancestors 'none'; form-action 'none'; base-uri 'none'",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "no-referrer",
    "Cache-Control": "no-store",
}
# Proxies, load balancers and tunnels add headers whose names begin or end like these.
_PROXY_PREFIXES = ("forwarded", "x-forwarded", "x-original", "x-envoy", "via", "cdn-loop")
_PROXY_SUFFIXES = ("-real-ip", "client-ip", "-connecting-ip")


def is_loopback(host: str) -> bool:
    try:
        return host == "localhost" or ipaddress.ip_address(host).is_loopback
    except ValueError:
        return False


class Guard:
    """Middleware that refuses a request before any route sees it."""

    def __init__(self, app: ASGIApp, token: str, rate: int) -> None:
        self._app = app
        self._token = token.encode()
        self._rate = rate
        self._second = 0
        self._requests = Counter[str]()  # in that second, by address

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await self._app(scope, receive, send)
            return
        max_bytes = MAX_TURN_BYTES if scope["path"].endswith("/turns") else MAX_UPLOAD_BYTES
        received = 0

        async def receive_within_limit() -> Message:
            nonlocal received
            message = await receive()
            received += len(message.get("body", b""))
            _check_size(received, max_bytes)
            return message

        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_RESPONSE_HEADERS)
            await send(message)

        headers = Headers(scope=scope)
        try:
            self._check_rate(scope)
            if self._token:
                self._check_token(scope, headers)
            else:
                _check_is_local(scope, headers)
            _check_size(int(headers.get("content-length", 0)), max_bytes)
        except HTTPException as fault:
            refusal = JSONResponse({"detail": fault.detail}, fault.status_code, fault.headers)
            await refusal(scope, receive, send_with_headers)
        else:
            await self._app(scope, receive_within_limit, send_with_headers)

    def _check_rate(self, scope: Scope) -> None:
        second = int(time.monotonic())
        if second != self._second:
            self._second = second
            self._requests.clear()
        address = scope["client"][0] if scope.get("client") else ""
        self._requests[address] += 1
        if self._requests[address] > self._rate:
            raise HTTPException(429, f"over {self._rate:,} requests a second", {"Retry-After": "1"})

    def _check_token(self, scope: Scope, headers: Headers) -> None:
        if not scope["path"].startswith("/api/") or scope["path"] == "/api/health":
            return
        scheme, _, given = headers.get("authorization", "").partition(" ")
        matches = secrets.compare_digest(given.strip(" ").encode("latin-1"), self._token)
        if scheme.lower() != "bearer" or not matches:
            raise HTTPException(401, "a token is needed", {"WWW-Authenticate": "Bearer"})


def _check_size(size: int, max_bytes: int) -> None:
    if size > max_bytes:
        raise HTTPException(413, f"a request here has at most {max_bytes:,} bytes")


def _check_is_local(scope: Scope, headers: Headers) -> None:
    """With no token, nobody may reach us through a proxy, or through our user's browser."""
    if _is_proxied(scope, headers):
        cause = "this request seems to come through a proxy, where the server needs a token"
        raise HTTPException(403, f"{cause}; set PARLOUR_TOKEN")
    host = headers.get("host", "")
    name = host[1:].partition("]")[0] if host.startswith("[") else host.partition(":")[0]
    if not is_loopback(name) or headers.get("origin") not in (None, f"http://{host}"):
        cause = "without a token, only this machine's own pages are served"
        raise HTTPException(403, f"{cause}; behind a proxy, set PARLOUR_TOKEN")


def _is_proxied(scope: Scope, headers: Headers) -> bool:
    """Up to version 1.28, nginx adds no header but speaks HTTP/1.0, which no browser does."""
    return scope["http_version"] == "1.0" or any(
        name.startswith(_PROXY_PREFIXES) or name.endswith(_PROXY_SUFFIXES) for name in headers
    )
