import csv
import shutil
import sqlite3
import stat
from contextlib import closing

import pytest

from parlour.bookings.ledger import Order, Refused
from parlour.bookings.store import CancelledMeanwhile, Store, StoredTurn
from parlour.bookings.stored import TurnLedger, open_ledger
from parlour.errors import InputError


def order(name, quantity="1"):
    return Order("teas", name, {"Name": name, "Note": "=1+1"}, {"quantity": quantity})


def statuses(store):
    return [(booking["name"], booking["status"]) for booking in store.bookings()]


@pytest.fixture
def store(tmp_path):
    with closing(Store(tmp_path / "kept.sqlite")) as store:
        yield store


def test_a_turn_and_its_changes_are_stored_together(store):
    dialogue = store.begin({})
    ledger = TurnLedger(store, dialogue, 0)
    first, second, third = (ledger.add(order(name), "SAME") for name in ("Assam", "Oolong", "Mint"))
    changed = ledger.add(order("Sencha"), "SAME", replaces=first)
    ledger.cancel(second)
    assert ledger.standing() == [changed, third] and not store.bookings()

    ledger.commit(StoredTurn(0, "a", {"text": "yes"}, {"text": "Done."}, {"turn": 1}))
    assert TurnLedger(store, dialogue, 1).standing() == [changed, third]
    assert statuses(store)[:2] == [("Assam", "replaced"), ("Oolong", "cancelled")]
    assert store.state_of(dialogue) == {"turn": 1}
    assert not TurnLedger(store, store.begin({}), 0).standing()


def test_a_turn_that_is_tried_again_draws_the_same_reference(store):
    dialogue = store.begin({})
    tries = [TurnLedger(store, dialogue, 3).add(order("Assam"), suggested) for suggested in "AB"]
    another = TurnLedger(store, store.begin({}), 3).add(order("Assam"), "A")
    assert tries[0].reference == tries[1].reference != another.reference


def test_a_change_cannot_revive_what_the_owner_cancelled(store):
    dialogue = store.begin({})
    ledger = TurnLedger(store, dialogue, 0)
    booking = ledger.add(order("Assam"), "")
    ledger.commit()
    ledger.add(order("Assam", "2"), "", replaces=booking)
    store.cancel(booking.reference)
    with pytest.raises(CancelledMeanwhile):
        ledger.commit(StoredTurn(0, None, {}, {}, {}))
    assert statuses(store) == [("Assam", "cancelled")] and not store.turns_of(dialogue)


def test_an_opened_ledger_commits_at_once(store, parlour_):
    ledger = open_ledger(store.path)
    kept, dropped, lost = (ledger.add(order(name), "SAME") for name in ("Assam", "Oolong", "Mint"))
    ledger.cancel(dropped)
    assert statuses(store) == [("Assam", "booked"), ("Oolong", "cancelled"), ("Mint", "booked")]
    parlour_("bookings", store.path, "--cancel", lost.reference.lower())
    assert ledger.standing() == [kept] and not ledger.is_trial
    with pytest.raises(Refused):
        ledger.add(order("Mint", "2"), "", replaces=lost)
    ledger.add(order("Assam", "2"), "", replaces=kept)
    assert "was replaced" in parlour_.refuses("bookings", store.path, "--cancel", kept.reference)
    assert "no booking 'X'" in parlour_.refuses("bookings", store.path, "--cancel", "X")


def test_a_backup_and_an_export_are_whole_and_private(store, parlour_, tmp_path):
    ledger = open_ledger(store.path)
    names = ["'); DROP TABLE bookings; --", "Oolong", "Mint"]
    for name in names:
        ledger.add(order(name), "")
    backup, export = tmp_path / "backup", tmp_path / "out.csv"
    listed = parlour_("bookings", store.path, "--backup", backup, "--export", export)["bookings"]

    alone = shutil.copy(backup, tmp_path / "alone")
    assert len(listed) == 3 and parlour_("bookings", alone)["bookings"] == listed
    rows = list(csv.DictReader(export.read_text("utf-8-sig").splitlines()))
    assert [(row["name"], row["row: Note"]) for row in rows] == [(name, "'=1+1") for name in names]
    for file in (backup, export, *tmp_path.glob("kept.sqlite*")):
        assert stat.S_IMODE(file.stat().st_mode) == 0o600
    assert "never overwritten" in parlour_.refuses("bookings", store.path, "--backup", backup)


def test_only_our_own_stores_are_opened(store, tmp_path):
    with closing(sqlite3.connect(tmp_path / "theirs.db")) as database:
        database.execute("CREATE TABLE mine (x)")
    with pytest.raises(InputError, match="another program's"):
        Store(tmp_path / "theirs.db")
    with closing(sqlite3.connect(store.path)) as database:
        database.execute("PRAGMA user_version = 99")
    with pytest.raises(InputError, match="needs a newer Parlour"):
        Store(store.path)
