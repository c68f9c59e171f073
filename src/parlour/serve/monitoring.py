"""Request logs and Prometheus metrics. Neither holds a customer's words, address or ids."""

import json
import logging
import traceback
from datetime import UTC, datetime
from http import HTTPMethod
from time import perf_counter

from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, ProcessCollector
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from parlour.evaluation.review.trouble import trouble_in
from parlour.store.store import Store

from .messages import Json

REQUEST_LOG = logging.getLogger("parlour.requests")
_BUCKETS = (0.002, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 10, 60)  # seconds
_METHODS = frozenset(HTTPMethod)


class Metrics:
    """One server's counts, since it started."""

    def __init__(self) -> None:
        self.registry = CollectorRegistry()
        ProcessCollector(registry=self.registry)
        self._requests = Counter(
            "parlour_requests",
            "Requests answered.",
            ["method", "route", "status"],
            registry=self.registry,
        )
        self._seconds = Histogram(
            "parlour_request_seconds",
            "Time to answer a request.",
            ["route"],
            buckets=_BUCKETS,
            registry=self.registry,
        )
        self._turns = Counter(
            "parlour_turns",
            "Turns answered, by how well they were understood.",
            ["run", "outcome"],
            registry=self.registry,
        )
        self._dialogues = Gauge(
            "parlour_dialogues", "Dialogues in the store.", ["run"], registry=self.registry
        )
        self._events = Gauge(
            "parlour_events_waiting", "Events not yet delivered.", ["run"], registry=self.registry
        )

    def measure_store(self, run: str, store: Store) -> None:
        """Servers that share a store give the same figures."""
        self._dialogues.labels(run).set(store.dialogues.count())
        self._events.labels(run).set(store.outbox.count())

    def count_request(self, method: str, route: str, status: int, seconds: float) -> None:
        """`route` is a pattern, never a path: a dialogue's path is the key to it."""
        self._requests.labels(method, route, status).inc()
        self._seconds.labels(route).observe(seconds)

    def count_turn(self, run: str, reply: Json) -> None:
        """A turn's outcome is what `parlour review` would list it for, if anything."""
        self._turns.labels(run, trouble_in(reply) or "understood").inc()


class Monitor:
    """Middleware that counts and logs each request, and any fault in answering it."""

    def __init__(self, app: ASGIApp, metrics: Metrics) -> None:
        self._app = app
        self._metrics = metrics

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await self._app(scope, receive, send)
            return
        started = perf_counter()
        status = 0

        async def send_noting_status(message: Message) -> None:
            nonlocal status
            status = message.get("status", status)
            await send(message)

        try:
            await self._app(scope, receive, send_noting_status)
        except Exception as fault:
            _log_fault(fault)
            if not status:
                failure = JSONResponse({"detail": "this failed; the cause is in the log"}, 500)
                await failure(scope, receive, send_noting_status)
        self._record(scope, status, perf_counter() - started)

    def _record(self, scope: Scope, status: int, seconds: float) -> None:
        method = scope["method"] if scope["method"] in _METHODS else "other"
        route = getattr(scope.get("route"), "path", "") or "other"
        self._metrics.count_request(method, route, status, seconds)
        if REQUEST_LOG.isEnabledFor(logging.INFO):
            line = {
                "time": datetime.now(UTC).isoformat(timespec="milliseconds"),
                "method": method,
                "route": route,
                "status": status,
                "ms": round(1000 * seconds, 1),
            }
            REQUEST_LOG.info(json.dumps(line))


def _log_fault(fault: Exception) -> None:
    """Its kind and place. Its message is left out, since that may quote a customer."""
    frames = "".join(traceback.format_tb(fault.__traceback__))
    logging.getLogger("parlour").error("A request failed:\n%s%s", frames, type(fault).__name__)
