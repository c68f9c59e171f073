"""Limits on how often one sender may ask."""

import ipaddress
import math
from collections import Counter
from time import monotonic

from starlette.exceptions import HTTPException
from starlette.types import Scope

IPV6_SUBSCRIBER_BITS = 64  # one subscriber has all the addresses that share so many


class RateLimit:
    """Counts each sender's requests in fixed windows of time, and forgets them after each."""

    def __init__(self, requests: int, seconds: int) -> None:
        self._limit = requests
        self._seconds = seconds
        self._window_end = 0.0
        self._requests = Counter[str]()

    def charge(self, scope: Scope, cost: int = 1) -> None:
        """Count a request as `cost` of them, or refuse it with the time to wait."""
        now = monotonic()
        if now >= self._window_end:
            self._window_end = now + self._seconds
            self._requests.clear()
        sender = _sender(scope)
        if self._requests[sender] >= self._limit:
            wait = math.ceil(self._window_end - now)
            cause = f"over {self._limit:,} requests in {self._seconds} s; try again in {wait} s"
            raise HTTPException(429, cause, {"Retry-After": str(wait)})
        self._requests[sender] += cost


def _sender(scope: Scope) -> str:
    host: str = scope["client"][0] if scope.get("client") else ""
    if ":" not in host:
        return host
    try:
        address = ipaddress.IPv6Address(host)
    except ValueError:  # a trusted proxy may pass on anything
        return ""
    return str(address.ipv4_mapped or int(address) >> IPV6_SUBSCRIBER_BITS)
