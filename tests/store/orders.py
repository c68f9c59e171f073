"""Orders of tea, and what a store has of them."""

from parlour.bookings.ledger import Order, StockClaim


def order(name, quantity=1, capacity=None, periods=("",), **details):
    """With a `capacity`, it takes stock in each period."""
    claims = ()
    if capacity is not None:
        claims = tuple(StockClaim(name, period, capacity, quantity) for period in periods)
    cells = {"Name": name, "Note": "=1+1"}
    return Order("teas", name, cells, {"quantity": str(quantity), **details}, claims=claims)


def statuses(store):
    return [(booking["name"], booking["status"]) for booking in store.bookings.all()]


def event_types(store):
    return [event["type"] for event in store.outbox.waiting()]
