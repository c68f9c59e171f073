"""Rows from a database, and newer rows without a restart."""

import sqlite3
from contextlib import closing

import pytest
from sqlalchemy import NullPool
from talking import TEAS, Talk, agent_for

import parlour
from parlour import InputError
from parlour.databases import open_engine, parse_url

SHOP = [
    "DROP TABLE IF EXISTS lamps",
    "DROP TABLE IF EXISTS makers",
    "CREATE TABLE makers (id integer PRIMARY KEY, name text)",
    "CREATE TABLE lamps (id integer PRIMARY KEY, name text, colour text, price numeric(6, 2),"
    " made_by integer REFERENCES makers (id))",
    "INSERT INTO makers VALUES (1, 'Northlight'), (2, 'Glim')",
    "INSERT INTO lamps VALUES (1, 'Anglepod', 'red', 40, 1), (2, 'Beacon', 'blue', 25.5, 2),"
    " (3, 'Corona', 'red', 60, 2)",
]


def execute(url, *statements):
    with open_engine(parse_url(url), poolclass=NullPool).begin() as connection:
        for statement in statements:
            connection.exec_driver_sql(statement)


@pytest.fixture(params=["sqlite", "postgres"])
def url(request, tmp_path):
    url = f"sqlite:///{tmp_path}/shop.db"
    if request.param == "postgres":
        url = request.getfixturevalue("postgres").url
    execute(url, *SHOP)
    return url


def test_tables_are_joined_and_reloaded_under_a_live_dialogue(url):
    agent = parlour.load(url, table=["lamps", "makers"], book=["quantity"])
    talk = Talk(agent)
    assert "Glim" in talk("Inform/name/Corona; Request/made by name")
    assert agent.renewed() is None

    execute(url, "DELETE FROM lamps WHERE id = 1", "UPDATE lamps SET price = 55 WHERE id = 3")
    newer = agent.renewed()
    assert "55" in Talk(newer, saved=talk.dialogue.save())("Request/price")
    assert "60" in talk("Request/price")
    assert newer.renewed() is None


def test_a_query_is_a_table_and_cannot_write(url):
    agent = parlour.load(url, query="SELECT name, price FROM lamps WHERE colour LIKE 'r%'")
    assert agent.world.describe()["domains"]["lamps"]["rows"] == 2
    with pytest.raises(InputError, match=r"read-?only"):
        parlour.load(url, query="DELETE FROM lamps RETURNING name, price")


def test_nothing_is_read_unasked(url):
    with pytest.raises(InputError, match=r"give --table .*lamps, makers"):
        parlour.load(url)
    with pytest.raises(InputError, match="did you mean 'lamps'"):
        parlour.load(url, table="lamp")


def test_a_password_is_in_no_world_and_no_message(postgres, parlour_, tmp_path):
    execute(postgres.url, *SHOP)
    world = tmp_path / "world"
    assert parlour_.run("world", "new", postgres.url, "--table", "lamps", "--out", world) == 0
    said = [parlour_.out, parlour_.err, *(file.read_text() for file in world.iterdir())]
    for words in (
        ["talk", postgres.url, "--query", "SELECT nothing"],
        ["talk", postgres.url, "--world", world],
        ["talk", postgres.url.replace("shop:", "nobody:"), "--table", "lamps"],
        ["talk", postgres.url.replace("@", "@@"), "--table", "lamps"],
        ["talk", world, "--rows", postgres.url, "--table", "makers"],
    ):
        said.append(parlour_.refuses(*words))
    assert not any(postgres.password in text for text in said)


def test_a_missing_sqlite_file_is_not_made(tmp_path):
    with pytest.raises(InputError, match="no such file"):
        parlour.load(f"sqlite:///{tmp_path}/none.db", table="lamps")
    assert not list(tmp_path.iterdir())


def test_rows_in_a_sqlite_files_log_are_noticed(tmp_path):
    with closing(sqlite3.connect(tmp_path / "shop.db", isolation_level=None)) as database:
        database.executescript(";".join(["PRAGMA journal_mode = WAL", *SHOP]))
        agent = parlour.load(tmp_path / "shop.db", table="lamps")
        database.execute("DELETE FROM lamps WHERE id = 1")
        assert agent.renewed().world.describe()["domains"]["lamps"]["rows"] == 2


def test_bad_rows_are_refused_once_and_mended_rows_are_taken(tmp_path):
    agent = agent_for(tmp_path, TEAS)
    (tmp_path / "teas.csv").write_text(TEAS.replace("price", "worth"))
    with pytest.raises(InputError, match=r"teas.csv: it lacks the column 'price' of the world$"):
        agent.renewed()
    assert agent.renewed() is None
    (tmp_path / "teas.csv").write_text(TEAS.replace("$6", "$7"))
    assert "$7" in Talk(agent.renewed())("Inform/name/Hojicha; Request/price")


def test_a_worlds_own_files_are_reloaded_unless_its_slots_change(cellar, tmp_path):
    cellar.copy_to(tmp_path / "world")
    agent = parlour.load(tmp_path / "world")
    table = tmp_path / "world" / "wines.csv"
    table.write_text(table.read_text().replace("Amber Ridge", "Amber Falls"))
    newer = agent.renewed()
    assert newer.world.row("wines", 0)["Name"] == "Amber Falls"
    assert newer.world.actions == agent.world.actions

    spec = tmp_path / "world" / "world.toml"
    spec.write_text(spec.read_text().replace("\nSKU =", "\n# SKU ="))
    with pytest.raises(InputError, match="needs a restart"):
        newer.renewed()
