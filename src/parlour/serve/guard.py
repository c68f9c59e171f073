"""What every request must pass: its sender, its token, its rate and its size."""

import ipaddress
import secrets
import time
from collections import Counter

from starlette.datastructures import Headers, MutableHeaders
from starlette.exceptions import HTTPException
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

MAX_TURN, MAX_UPLOAD = 2**18, 2**25  # bytes in a request
_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; img-src 'self' data: blob:; media-src blob:; "
    "frame-ancestors 'none'; form-action 'none'; base-uri 'none'",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "no-referrer",
    "Cache-Control": "no-store",
}


def is_loopback(host: str | None) -> bool:
    try:
        return host == "localhost" or ipaddress.ip_address(host or "").is_loopback
    except ValueError:
        return False


class Guard:
    def __init__(self, app: ASGIApp, token: str, rate: int) -> None:
        self.app, self.token, self.rate = app, token, rate
        self.second, self.requests = 0, Counter[str]()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self.app(scope, receive, send)
        room = MAX_TURN if scope["path"].endswith("/turns") else MAX_UPLOAD
        too_large = HTTPException(413, f"a request here has at most {room:,} bytes")

        async def counted() -> Message:
            nonlocal room
            message = await receive()
            if (room := room - len(message.get("body", b""))) < 0:
                raise too_large
            return message

        async def headed(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        headers = Headers(scope=scope)
        is_large = int(headers.get("content-length", 0)) > room
        if fault := self._fault(scope, headers) or (is_large and too_large):
            refusal = JSONResponse({"detail": fault.detail}, fault.status_code, fault.headers)
            return await refusal(scope, receive, headed)
        return await self.app(scope, counted, headed)

    def _fault(self, scope: Scope, headers: Headers) -> HTTPException | None:
        if (second := int(time.monotonic())) != self.second:
            self.second, self.requests = second, Counter()
        self.requests[client := (scope.get("client") or [""])[0]] += 1
        if self.requests[client] > self.rate:
            return HTTPException(429, f"over {self.rate:,} requests a second", {"Retry-After": "1"})
        if self.token:
            is_open = not scope["path"].startswith("/api/") or scope["path"] == "/api/health"
            given = headers.get("authorization", "").removeprefix("Bearer ").encode("latin-1")
            if not is_open and not secrets.compare_digest(given, self.token.encode()):
                return HTTPException(401, "a token is needed", {"WWW-Authenticate": "Bearer"})
            return None
        # With no token, a page from elsewhere must not reach us through its reader's browser.
        host, origin = headers.get("host", ""), headers.get("origin")
        name = host[1:].partition("]")[0] if host[:1] == "[" else host.partition(":")[0]
        if not is_loopback(name) or origin not in (None, f"http://{host}"):
            return HTTPException(403, "without a token, only this machine's own pages are served")
        return None
