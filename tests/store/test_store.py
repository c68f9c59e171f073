import csv
import shutil
import sqlite3
import stat
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from parlour.bookings.ledger import Refused
from parlour.errors import InputError
from parlour.store.database import Conflict
from parlour.store.dialogues import StoredTurn, StoreFull
from parlour.store.ledgers import TurnLedger, ledger_of, new_ledger, open_ledger
from parlour.store.store import Changes, Store

from .orders import event_types, order, statuses

AWKWARD = "'); DROP TABLE bookings; -- \0 \ud83d é"


def test_a_turn_and_its_changes_are_stored_together(store):
    dialogue = store.dialogues.begin({}, "c-17")
    ledger = TurnLedger(store, dialogue, 0)
    first, second, third = (ledger.add(order(name), "SAME") for name in ("Assam", "Oolong", "Mint"))
    changed = ledger.add(order("Sencha"), "SAME", replaces=first)
    ledger.cancel(second)
    assert ledger.standing() == [changed, third]
    assert not store.bookings.all() and not event_types(store)

    ledger.commit(StoredTurn(0, "a", {"text": "yes"}, {"text": "Done."}), {"turn": 1})
    assert TurnLedger(store, dialogue, 1).standing() == [changed, third]
    assert statuses(store)[:2] == [("Assam", "replaced"), ("Oolong", "cancelled")]
    assert event_types(store) == ["booked", "booked", "booked", "changed", "cancelled"]
    assert store.dialogues.find(dialogue).state == {"turn": 1}
    assert not TurnLedger(store, store.dialogues.begin({}), 0).standing()
    assert len(store.bookings.all("c-17")) == 4 and not store.bookings.all("c-1")
    assert [own["name"] for own in store.bookings.all(limit=2)] == ["Mint", "Sencha"]


def test_a_turn_that_is_tried_again_draws_the_same_reference(store):
    dialogue = store.dialogues.begin({})
    tries = [TurnLedger(store, dialogue, 3).add(order("Assam"), suggested) for suggested in "AB"]
    another = TurnLedger(store, store.dialogues.begin({}), 3).add(order("Assam"), "A")
    assert tries[0].reference == tries[1].reference != another.reference


def test_of_two_servers_that_take_the_same_turn_one_keeps_nothing(store):
    dialogue = store.dialogues.begin({})
    quick, slow = (TurnLedger(store, dialogue, 0) for _ in range(2))
    quick.add(order("Assam"), "")
    slow.add(order("Mint"), "")
    quick.commit(StoredTurn(0, None, {}, {}))
    with pytest.raises(Conflict):
        slow.commit(StoredTurn(0, None, {}, {}))
    assert statuses(store) == [("Assam", "booked")] and event_types(store) == ["booked"]


def test_a_change_cannot_revive_what_the_owner_cancelled(store):
    dialogue = store.dialogues.begin({})
    ledger = TurnLedger(store, dialogue, 0)
    booking = ledger.add(order("Assam"), "")
    ledger.commit()
    ledger = TurnLedger(store, dialogue, 0)
    ledger.add(order("Assam", 2), "", replaces=booking)
    store.cancel(booking.reference)
    with pytest.raises(Conflict):
        ledger.commit(StoredTurn(0, None, {}, {}), {})
    assert statuses(store) == [("Assam", "cancelled")] and not store.dialogues.turns(dialogue)


def test_an_opened_ledger_commits_at_once(store, place, parlour_):
    ledger = open_ledger(place)
    kept, dropped, lost = (ledger.add(order(name), "SAME") for name in ("Assam", "Oolong", "Mint"))
    ledger.cancel(dropped)
    assert statuses(store) == [("Assam", "booked"), ("Oolong", "cancelled"), ("Mint", "booked")]
    parlour_("bookings", place, "--cancel", lost.reference.lower())
    assert ledger.standing() == [kept] and not ledger.is_trial
    with pytest.raises(Refused):
        ledger.add(order("Mint", 2), "", replaces=lost)
    ledger.add(order("Assam", 2), "", replaces=kept)
    assert "was replaced" in parlour_.refuses("bookings", place, "--cancel", kept.reference)
    assert "no booking 'X'" in parlour_.refuses("bookings", place, "--cancel", "X")

    ledger.call_person("a human, please")
    assert parlour_.run("bookings", place) == 0 and "a human, please" in parlour_.out


def test_a_reference_opens_no_served_dialogue(store):
    own = new_ledger(store).add(order("Assam"), "")
    served = TurnLedger(store, store.dialogues.begin({}), 0)
    anothers = served.add(order("Mint"), "")
    served.commit()
    assert ledger_of(store, own.reference).standing() == [own]
    assert ledger_of(store, anothers.reference) is None and ledger_of(store, AWKWARD) is None


def test_any_text_can_be_stored(store):
    dialogue = store.dialogues.begin({}, customer=AWKWARD)
    store.commit(dialogue, Changes(), StoredTurn(0, AWKWARD, {"text": AWKWARD}, {}))
    assert store.dialogues.turn_with_id(dialogue, AWKWARD).request == {"text": AWKWARD}
    assert store.dialogues.find(AWKWARD) is None


def test_recent_turns_and_their_corrections(store):
    first, _, third = (store.dialogues.begin({}) for _ in range(3))
    for dialogue, number in [(first, 0), (third, 0), (first, 1)]:
        store.commit(dialogue, Changes(), StoredTurn(number, None, {}, {}))
    store.corrections.put(third, 0, {"means": "red"})
    store.corrections.put(first, 1, {"means": "white"})
    store.corrections.put(third, 0, {"means": "rosé"})
    assert [own.content["means"] for own in store.corrections.all()] == ["white", "rosé"]
    with pytest.raises(InputError, match="no such turn"):
        store.corrections.put(third, 1, {})
    recent = [(own.id, len(own.turns)) for own in store.dialogues.recent(5)]
    assert recent == [(first, 2), (third, 1)] and len(store.dialogues.recent(1)) == 1


def test_servers_share_the_limit_on_dialogues(store, place):
    with closing(Store(place)) as other:
        store.dialogues.begin({}, limit=2)
        other.dialogues.begin({}, limit=2)
    with pytest.raises(StoreFull):
        store.dialogues.begin({}, limit=2)
    assert store.dialogues.count() == 2


def test_a_backup_and_an_export_are_whole_and_private(store, place, parlour_, tmp_path):
    ledger = new_ledger(store, "c-17")
    names = ["'); DROP TABLE bookings; --", "Oolong", "Mint"]
    for name in names:
        ledger.add(order(name), "")
    backup, export = tmp_path / "backup", tmp_path / "out.csv"
    listed = parlour_("bookings", place, "--backup", backup, "--export", export)["bookings"]
    assert not [*tmp_path.glob("*draft*")]

    alone = shutil.copy(backup, tmp_path / "alone")
    assert len(listed) == 3 and parlour_("bookings", alone)["bookings"] == listed
    rows = list(csv.DictReader(export.read_text("utf-8-sig").splitlines()))
    cells = [(row["name"], row["row: Note"], row["customer"]) for row in rows]
    assert cells == [(name, "'=1+1", "c-17") for name in names]
    for file in (backup, export, *tmp_path.glob("kept.sqlite*")):
        assert stat.S_IMODE(file.stat().st_mode) == 0o600
    assert "never overwritten" in parlour_.refuses("bookings", place, "--backup", backup)


def test_a_store_goes_on_in_postgresql(store, place, postgres, parlour_):
    booking = new_ledger(store).add(order("Assam", 2, capacity=3), "")
    url = postgres.new_store()
    parlour_("bookings", place, "--backup", url)
    assert "never overwritten" in parlour_.refuses("bookings", place, "--backup", url)
    with closing(Store(url)) as copy:
        assert copy.stock.taken("teas") == {("Assam", ""): 2} and copy.dialogues.count() == 1
        copy.cancel(booking.reference)
        assert event_types(copy) == ["booked", "cancelled"] and not copy.stock.taken("teas")


def test_only_our_own_files_are_opened(tmp_path):
    with closing(sqlite3.connect(tmp_path / "theirs.db")) as database:
        database.execute("CREATE TABLE mine (x)")
    with pytest.raises(InputError, match="another program's"):
        Store(tmp_path / "theirs.db")
    Store(tmp_path / "ours?.db").close()
    with closing(sqlite3.connect(tmp_path / "ours?.db")) as database:
        database.execute("PRAGMA user_version = 99")
    with pytest.raises(InputError, match="needs a newer Parlour"):
        Store(tmp_path / "ours?.db")


def test_servers_may_start_at_once_in_a_schema_of_their_own(postgres):
    with ThreadPoolExecutor(4) as pool:
        stores = list(pool.map(Store, [postgres.new_store()] * 4))
    with stores[0].database.writing() as connection:
        connection.exec_driver_sql("CREATE SCHEMA theirs CREATE TABLE bookings (x int)")
    for store in stores:
        store.close()
    with pytest.raises(InputError, match="has other tables"):
        Store(f"{postgres.url}?schema=theirs")


@pytest.mark.parametrize(
    ("url", "complaint"),
    [
        ("postgresql://shop:{real}@{address}/postgres?schema=unused", "has no store"),
        ("postgres://shop:{real}@{address}/missing", "does not exist"),
        ("postgresql://shop:wrong-sesame@{address}/postgres", "authentication failed"),
        ("postgresql://shop@{address}/postgres?password=sesame", "authentication failed"),
        ("postgresql://shop:open@sesame@{address}/postgres", "more than one @"),
        ("postgresql://shop:sesame/postgres", "cannot be read"),
        ("postgresql:/shop:sesame@{address}/postgres", "cannot be read"),
        ("mysql://shop:sesame@{address}/shop", "a store is a postgresql:// URL"),
    ],
)
def test_no_complaint_shows_a_password(postgres, parlour_, url, complaint):
    url = url.format(real=postgres.password, address=f"127.0.0.1:{postgres.port}")
    said = parlour_.refuses("bookings", url)
    assert complaint in said and "sesame" not in said and postgres.password not in said
