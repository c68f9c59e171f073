"""What every request must pass: its rate, its sender and its size."""

from starlette.datastructures import Headers, MutableHeaders
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from .access import Access, is_loopback
from .rates import RateLimit

MAX_TURN_BYTES = 2**18
MAX_UPLOAD_BYTES = 2**25
MAX_FILE_MB = MAX_UPLOAD_BYTES * 3 // 4 // 10**6  # a file travels in base64

_NEED_TOKEN = ("/api/", "/mcp")
_PROBES = ("/api/health", "/api/ready")
_UPLOADS = ("/api/dialogues", "/api/predictions")
_RESPONSE_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; img-src 'self' data: blob:; media-src blob:; "
    "frame-ancestors 'none'; form-action 'none'; base-uri 'none'",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "no-referrer",
}
# Proxies, load balancers and tunnels add headers whose names begin or end like these.
_PROXY_PREFIXES = ("forwarded", "x-forwarded", "x-original", "x-envoy", "via", "cdn-loop")
_PROXY_SUFFIXES = ("-real-ip", "client-ip", "-connecting-ip")


class Guard:
    """Middleware that refuses a request before any route sees it."""

    def __init__(self, app: ASGIApp, access: Access) -> None:
        self._app = app
        self._access = access
        self._rate = RateLimit(access.rate, seconds=1)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await self._app(scope, receive, send)
            return
        received = 0

        async def receive_within_limit() -> Message:
            nonlocal received
            message = await receive()
            received += len(message.get("body", b""))
            _check_size(scope, received)
            return message

        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                sent = MutableHeaders(scope=message)
                sent.update(_RESPONSE_HEADERS)
                is_file = "etag" in sent
                sent["Cache-Control"] = "no-cache" if is_file else "no-store"
            await send(message)

        headers = Headers(scope=scope)
        try:
            self._rate.charge(scope)
            self._check_sender(scope, headers)
            _check_size(scope, int(headers.get("content-length", 0)))
        except HTTPException as fault:
            refusal = JSONResponse({"detail": fault.detail}, fault.status_code, fault.headers)
            await refusal(scope, receive, send_with_headers)
        else:
            await self._app(scope, receive_within_limit, send_with_headers)

    def _check_sender(self, scope: Scope, headers: Headers) -> None:
        is_owner = self._access.is_owner(headers.get("authorization", ""))
        scope["parlour.is_owner"] = is_owner
        if is_owner:
            return
        if self._access.is_for_this_machine:
            _check_seems_local(scope, headers)
        elif scope["path"].startswith(_NEED_TOKEN) and scope["path"] not in _PROBES:
            raise _no_token()


async def require_owner(request: Request) -> None:
    """A route's dependency: the request must have had the token, wherever it came from."""
    if not request.scope["parlour.is_owner"]:
        raise _no_token()


def _no_token() -> HTTPException:
    cause = "a token is needed: the PARLOUR_TOKEN that the server was started with"
    return HTTPException(401, cause, {"WWW-Authenticate": "Bearer"})


def _check_size(scope: Scope, size: int) -> None:
    if size > MAX_TURN_BYTES and scope["path"] not in _UPLOADS:
        raise HTTPException(413, f"a request here has at most {MAX_TURN_BYTES:,} bytes")
    if size > MAX_UPLOAD_BYTES:
        raise HTTPException(413, f"a file may have at most {MAX_FILE_MB} MB")


def _check_seems_local(scope: Scope, headers: Headers) -> None:
    """Turn away other sites' pages, and any proxy that shows itself. Not every proxy does."""
    if _is_proxied(scope, headers):
        cause = "this request seems to come through a proxy, where the server needs a token"
        raise HTTPException(403, f"{cause}; set PARLOUR_TOKEN")
    host = headers.get("host", "")
    name = host[1:].partition("]")[0] if host.startswith("[") else host.partition(":")[0]
    if not is_loopback(name) or headers.get("origin") not in (None, f"http://{host}"):
        cause = "only this machine's own pages are served"
        cure = "give --allow-origin for the widget, or set PARLOUR_TOKEN behind a proxy"
        raise HTTPException(403, f"{cause}; {cure}")


def _is_proxied(scope: Scope, headers: Headers) -> bool:
    """Up to version 1.28, nginx adds no header but speaks HTTP/1.0, which no browser does."""
    return scope["http_version"] == "1.0" or any(
        name.startswith(_PROXY_PREFIXES) or name.endswith(_PROXY_SUFFIXES) for name in headers
    )
