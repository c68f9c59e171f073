"""Where stores are kept, and how one that version 0.3 left in a world's folder gets there."""

import os
import shutil
import sqlite3
import stat
from contextlib import closing
from pathlib import Path

import pytest

from parlour.bookings.ledger import Order
from parlour.store import folder as store_folder
from parlour.store.folder import claim_store
from parlour.store.ledgers import new_ledger, open_ledger
from parlour.store.sqlite_file import server_lock
from parlour.store.store import Store

# Its server was killed, so all that it holds is still in the write-ahead log.
RELEASED = Path(__file__).parents[1] / "releases" / "store"
RELEASED_BOOKINGS = [
    ("PV3QZTWVM7", "replaced", "River Mist"),
    ("EBQBPJN2UO", "booked", "River Mist"),
    ("MUMFMOXDTK", "cancelled", "Copper Kettle"),
]
SAFE_TO_SHARE = ["store-id", "teas.csv", "world.toml"]


@pytest.fixture(autouse=True)
def own_stores(monkeypatch, tmp_path):
    monkeypatch.setenv("PARLOUR_STORES", str(tmp_path / "stores"))


@pytest.fixture
def released(tmp_path):
    return shutil.copytree(RELEASED, tmp_path / "teas")


@pytest.fixture
def listed(parlour_):
    def bookings_of(source):
        found = parlour_("bookings", source)["bookings"]
        return [(booking["reference"], booking["status"], booking["name"]) for booking in found]

    return bookings_of


def new_run(folder):
    folder.mkdir()
    (folder / "config.json").write_text("{}")
    return folder


def book_in(source, name):
    booking = open_ledger(claim_store(source, print)).add(Order("teas", name, {}, {}), "")
    return booking.reference, "booked", name


def files_in(folder):
    return sorted(path.name for path in folder.iterdir())


def test_a_released_store_moves_out_whole(released, listed, parlour_, tmp_path):
    assert listed(released) == RELEASED_BOOKINGS and "Moved" in parlour_.err
    assert files_in(released) == SAFE_TO_SHARE
    store = Path(parlour_("bookings", released)["store"])
    assert store.is_relative_to(tmp_path / "stores")
    assert stat.S_IMODE(store.stat().st_mode) == 0o600
    assert listed(released / "dialogues.sqlite") == RELEASED_BOOKINGS  # by its former name


def test_a_released_store_is_upgraded_with_every_cell(released, tmp_path):
    def rows_in(folder, table, columns="*"):
        with closing(sqlite3.connect(folder / "dialogues.sqlite")) as database:
            found = database.execute(f"SELECT {columns} FROM {table} ORDER BY 1, 2")
            return found.fetchall(), ", ".join(column for column, *_ in found.description)

    upgraded = shutil.copytree(RELEASED, tmp_path / "upgraded")
    with closing(Store(upgraded / "dialogues.sqlite")) as store:
        for table in ("dialogues", "turns", "bookings"):
            rows, columns = rows_in(released, table)
            assert rows and rows_in(upgraded, table, columns)[0] == rows
        assert sum(len(own.turns) for own in store.dialogues.recent(9)) == 8
        assert store.dialogues.count() == len(rows_in(released, "dialogues")[0])
        added = new_ledger(store).add(Order("teas", "Mint", {}, {}), "")
        assert store.bookings.all()[-1]["reference"] == added.reference


@pytest.mark.parametrize(
    ("owner", "step", "calls_before"),
    [
        (store_folder, "_sync", 0),
        (store_folder, "drop_drafts", 0),
        (shutil, "copyfile", 0),
        (store_folder, "_sync", 1),
        (store_folder, "lock_file", 0),
    ],
)
def test_a_move_that_was_cut_short_is_finished(
    released, listed, monkeypatch, owner, step, calls_before
):
    allowed = [getattr(owner, step)] * calls_before
    with monkeypatch.context() as patch, pytest.raises(IndexError):
        patch.setattr(owner, step, lambda *given: allowed.pop()(*given))
        claim_store(released, print)
    assert listed(released) == RELEASED_BOOKINGS
    assert not list(released.glob("dialogues*"))


def test_a_store_that_cannot_move_stays_whole(released, listed, parlour_, monkeypatch):
    old = released / "dialogues.sqlite"
    with monkeypatch.context() as patch:
        patch.setattr(os, "access", lambda path, mode: path != old)  # root may write anything
        assert "is read-only" in parlour_.refuses("bookings", released)
    with server_lock(old, ""):
        assert "in use by another server; stop it" in parlour_.refuses("bookings", released)
    with closing(sqlite3.connect(old)) as reader:
        reader.execute("SELECT * FROM bookings").fetchall()
        assert "cannot move" in parlour_.refuses("bookings", released)
    assert listed(released) == RELEASED_BOOKINGS


def test_a_second_old_store_does_not_replace_the_first(released, listed, parlour_, tmp_path):
    newer = book_in(released, "Jade Steps")
    shutil.copytree(RELEASED, released, dirs_exist_ok=True)
    assert "are different stores" in parlour_.refuses("bookings", released)
    assert listed((released / "dialogues.sqlite").rename(tmp_path / "old")) == RELEASED_BOOKINGS
    assert listed(released) == [*RELEASED_BOOKINGS, newer]


def test_a_moved_run_keeps_its_store_and_a_copy_gets_its_own(listed, parlour_, tmp_path):
    run = new_run(tmp_path / "first")
    assert "has no store yet" in parlour_.refuses("bookings", run)
    before = book_in(run, "Assam")
    moved = run.rename(tmp_path / "moved")
    assert listed(moved) == [before]
    after = book_in(moved, "Oolong")

    copy = shutil.copytree(moved, tmp_path / "copy")
    assert f"is a copy of {moved}" in parlour_.refuses("bookings", copy)
    for other in (copy, new_run(run)):
        own = book_in(other, "Mint")
        assert listed(other) == [own]
    assert listed(moved) == [before, after]


def test_a_table_is_known_by_its_path(listed, tmp_path, monkeypatch):
    (tmp_path / "shop").mkdir()
    tables = [tmp_path / "teas.csv", tmp_path / "shop" / "teas.csv"]
    for table in tables:
        table.write_text("Name\nAssam\n")
    booked = [book_in(table, "Assam") for table in tables]
    tables[0].unlink()
    tables[0].write_text("Name\nOolong\n")
    monkeypatch.chdir(tmp_path)
    assert [*listed("teas.csv"), *listed("shop/teas.csv")] == booked
    assert files_in(tmp_path / "shop") == ["teas.csv"]


def test_a_shared_run_cannot_choose_where_its_store_goes(parlour_, tmp_path):
    run = new_run(tmp_path / "run")
    (run / "store-id").write_text("../../elsewhere")
    assert "not a store's id" in parlour_.refuses("bookings", run)
