"""Who may ask what. Only the token makes an owner: no address or header does.

A proxy on this machine can look exactly like a program on it. So a request with no token gets, at
most, what a customer may have: new dialogues, and those whose ids it holds.
"""

import ipaddress
import secrets
from dataclasses import dataclass, field
from functools import cached_property
from urllib.parse import urlsplit

import jwt

from parlour.errors import InputError

from .messages import MAX_NAME, Refusal

MAX_RATE = 2_000  # requests a second from one address
VISITOR_RATE = 120  # requests a minute from one address
CLOCK_SKEW = 30  # seconds by which the host site's clock may differ from ours
_DEFAULT_PORTS = {"http": 80, "https": 443}


@dataclass(frozen=True)
class Access:
    token: str = field(default="", repr=False)
    """The one that the owner chose, if any."""
    rate: int = MAX_RATE
    origins: tuple[str, ...] = ()
    """The sites that may show the widget. With none, there are no visitors."""
    visitor_rate: int = VISITOR_RATE
    customer_secret: str = field(default="", repr=False)
    """What those sites sign their customers' ids with."""

    @cached_property
    def owner_token(self) -> str:
        """There is always one. If the owner chose none, it lasts as long as the server."""
        return self.token or secrets.token_urlsafe(24)

    @property
    def is_for_this_machine(self) -> bool:
        """Whether nothing says that others will reach the server. Dialogues then need no token."""
        return not self.token and not self.origins

    def is_owner(self, authorization: str) -> bool:
        """Whether an Authorization header has the token."""
        scheme, _, given = authorization.partition(" ")
        token = self.owner_token.encode()
        matches = secrets.compare_digest(given.strip(" ").encode("latin-1"), token)
        return matches and scheme.lower() == "bearer"

    def customer_in(self, signed: str) -> str:
        """The subject of a JSON Web Token that the host site signed, and that has not expired."""
        if not self.customer_secret:
            raise Refusal(403, "a signed customer id needs PARLOUR_CUSTOMER_SECRET on the server")
        try:
            claims = jwt.decode(
                signed,
                jwt.Key.load(self.customer_secret, "HS256"),
                algorithms=["HS256"],
                options={"require": ["sub", "exp"]},
                leeway=CLOCK_SKEW,
            )
        except jwt.InvalidTokenError as error:
            raise Refusal(403, f"the signed customer id is refused: {error}") from None
        customer: str = claims["sub"]
        if not (0 < len(customer) <= MAX_NAME and customer.isprintable()):
            raise Refusal(403, f"a customer id has 1 to {MAX_NAME} printable characters")
        return customer


def is_loopback(host: str) -> bool:
    """Whether a name or an address can only be this machine's."""
    try:
        return host == "localhost" or ipaddress.ip_address(host).is_loopback
    except ValueError:
        return False


def origin_of(site: str) -> str:
    """A site's address, spelt as browsers spell their Origin header."""
    complaint = f"--allow-origin {site}: name one site, with no path, as in https://shop.example"
    try:
        parts = urlsplit(site)
        port = parts.port
        host = (parts.hostname or "").encode("idna").decode()
    except ValueError:
        raise InputError(complaint) from None
    has_more = parts.path.strip("/") or parts.query or parts.fragment or parts.username
    if parts.scheme not in _DEFAULT_PORTS or not host or "*" in host or has_more:
        raise InputError(complaint)
    if ":" in host:
        host = f"[{host}]"
    if port in (None, _DEFAULT_PORTS[parts.scheme]):
        return f"{parts.scheme}://{host}"
    return f"{parts.scheme}://{host}:{port}"
