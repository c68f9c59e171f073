import time
from datetime import date, timedelta
from types import SimpleNamespace

import pytest

from parlour.store import dialogues, erasure
from parlour.store.dialogues import StoredTurn
from parlour.store.ledgers import TurnLedger
from parlour.store.schema import metadata

from .orders import order, statuses


def converse(store, text, *orders, customer=None):
    """Leave the text in every table that can hold a customer's words."""
    key = store.dialogues.begin({}, customer)
    ledger = TurnLedger(store, key, 0)
    for own in orders:
        ledger.add(own, "")
    ledger.call_person(text)
    ledger.commit(StoredTurn(0, text, {"text": text}, {"text": text}), {"user_text": text})
    store.corrections.put(key, 0, {"words": text})
    return key


def everything_in(store):
    return repr([store.database.read(table.select()) for table in metadata.sorted_tables])


def test_a_customer_goes_for_good_and_their_stock_stays_sold(
    store, place, parlour_, tmp_path, monkeypatch
):
    monkeypatch.setattr(erasure, "BATCH", 2)
    for number in range(5):
        converse(store, "Zebedee " * 100 * (number + 1), order("Assam", capacity=9), customer="c-1")
        converse(store, "Quentin", order("Mint"), customer="c-12")
    counted = parlour_("forget", place, "--customer", "c-1", "--dry-run")
    assert "Zebedee" in everything_in(store)

    erased = parlour_("forget", place, "--customer", "c-1")
    assert erased == counted | {"dry_run": False}
    assert [erased[key] for key in ("dialogues", "bookings", "events", "corrections")] == [
        5,
        5,
        10,
        5,
    ]
    assert "Zebedee" not in everything_in(store) and "'c-1'" not in everything_in(store)
    assert not any(b"Zebedee" in file.read_bytes() for file in tmp_path.iterdir())
    assert statuses(store) == [("Mint", "booked")] * 5 and store.dialogues.count() == 5
    assert store.stock.taken("teas") == {("Assam", ""): 5}


def test_a_customer_with_no_id_is_found_by_what_they_gave(store, place, parlour_):
    converse(store, "yes", order("Assam", email="zed@shop.example"))
    converse(store, "it's Zed@Shop.example.")
    converse(store, "yes", order("Mint", phone="020 7946 0018"))
    converse(store, "a gift for zed@shop.example", order("Sencha", email="liz.zed@shop.example"))
    converse(store, "yes", order("Oolong", day="2031-03-01"))
    assert parlour_("forget", place, "--contact", "ZED@shop.example")["dialogues"] == 2
    assert parlour_("forget", place, "--contact", "(020) 7946-0018")["dialogues"] == 1
    assert parlour_("forget", place, "--contact", "20310301")["dialogues"] == 0
    reference = store.bookings.all()[-1]["reference"]
    assert parlour_("forget", place, "--booking", reference.lower())["dialogues"] == 1
    assert statuses(store) == [("Sencha", "booked")]


def test_old_dialogues_go_unless_a_booking_is_still_to_come(store, place, parlour_, monkeypatch):
    next_week = str(date.today() + timedelta(7))
    with monkeypatch.context() as patch:
        patch.setattr(dialogues, "time", SimpleNamespace(time=lambda: time.time() - 40 * 86_400))
        converse(store, "old", order("Assam", day=str(date.today() - timedelta(7))))
        converse(store, "old", order("Mint", day=next_week))
        converse(store, "old")
    converse(store, "new", order("Sencha"))
    assert parlour_("forget", place, "--older-than", 41)["dialogues"] == 0
    erased = parlour_("forget", place, "--older-than", 30)
    assert (erased["dialogues"], erased["kept"]) == (2, 1)
    assert statuses(store) == [("Mint", "booked"), ("Sencha", "booked")]


@pytest.mark.parametrize("place", ["sqlite"], indirect=True)
def test_nothing_is_deleted_on_a_vague_request(store, place, parlour_):
    converse(store, "hello")
    for flags in ([], ["--customer", "a", "--older-than", 0], ["--contact", "Zed"]):
        parlour_.refuses("forget", place, *flags)
    for days in (-1, "nan"):
        assert "between" in parlour_.refuses("forget", place, "--older-than", days)
    assert parlour_("forget", place, "--customer", "")["dialogues"] == 0
    assert store.dialogues.count() == 1
