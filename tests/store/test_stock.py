from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from random import Random

import pytest

from parlour.bookings.ledger import SoldOut, TrialLedger
from parlour.store.database import Conflict
from parlour.store.ledgers import TurnLedger, new_ledger
from parlour.store.store import Store

from .orders import event_types, order, statuses

NIGHTS = ("2031-03-01", "2031-03-02", "2031-03-03")


@pytest.mark.parametrize("kind", ["trial", "turn", "immediate"])
def test_every_ledger_counts_alike(store, kind):
    ledger = {
        "trial": TrialLedger,
        "turn": lambda: TurnLedger(store, store.dialogues.begin({}), 0),
        "immediate": lambda: new_ledger(store),
    }[kind]()
    first = ledger.add(order("Assam", 3, capacity=5), "A")
    with pytest.raises(SoldOut) as refusal:
        ledger.add(order("Assam", 3, capacity=5), "B")
    assert refusal.value.left == 2
    more = ledger.add(order("Assam", 5, capacity=5), "C", replaces=first)
    fewer = ledger.add(order("Assam", 4, capacity=1), "D", replaces=more)  # the table has changed
    assert ledger.taken("teas") == {("Assam", ""): 4} and not ledger.taken("cakes")
    other = ledger.add(order("Mint", 1, capacity=1), "E", replaces=fewer)
    assert ledger.taken("teas") == {("Mint", ""): 1}
    ledger.cancel(other)
    assert not ledger.taken("teas")


def test_a_turn_may_free_the_last_one_and_take_it_again(store):
    ledger = TurnLedger(store, store.dialogues.begin({}), 0)
    ledger.cancel(ledger.add(order("Assam", capacity=1), ""))
    ledger.add(order("Assam", capacity=1), "")
    ledger.commit()
    assert event_types(store) == ["booked", "cancelled", "booked"]
    assert store.stock.taken("teas") == {("Assam", ""): 1}


def test_a_stay_takes_all_its_nights_or_none(store):
    late = TurnLedger(store, store.dialogues.begin({}), 0)
    late.add(order("Loft", capacity=1, periods=NIGHTS), "")
    booking = new_ledger(store).add(order("Loft", capacity=1, periods=NIGHTS[2:]), "")
    with pytest.raises(Conflict):
        late.commit()
    assert store.stock.taken("teas") == {("Loft", NIGHTS[2]): 1}
    assert event_types(store) == ["booked"]

    for _ in range(2):
        store.cancel(booking.reference)
    assert not store.stock.taken("teas") and event_types(store) == ["booked", "cancelled"]


def test_a_server_sees_what_another_sold(store, place):
    before = store.stock.taken("teas")
    assert store.stock.taken("teas") is before
    with closing(Store(place)) as other:
        new_ledger(other).add(order("Assam", 2, capacity=2), "")
    assert store.stock.taken("teas") == {("Assam", ""): 2} and not before


def test_an_item_may_be_a_long_description(store):
    item = Random(0).randbytes(9_000).decode("latin-1")
    new_ledger(store).add(order(item, capacity=1), "")
    assert store.stock.taken("teas") == {(item, ""): 1}


def test_swaps_in_opposite_directions_do_not_deadlock(store):
    def swap_about(names):
        ledger = new_ledger(store)
        booking = None
        for name in names * 5:
            booking = ledger.add(order(name, capacity=4), "", replaces=booking)

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(swap_about, [["Assam", "Mint"], ["Mint", "Assam"]] * 2))
    assert store.stock.taken("teas") == {("Assam", ""): 2, ("Mint", ""): 2}
    assert len(statuses(store)) == 40
