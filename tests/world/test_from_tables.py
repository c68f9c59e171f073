import gzip
import json
import re
import sqlite3
from contextlib import closing
from datetime import date

import openpyxl
import pyarrow
import pytest
from helpers import cellar_rows, goals_met, rows_of, write_csv
from pyarrow import parquet

from parlour import World
from parlour.agent.policies import RULE
from parlour.evaluation.evaluate import evaluate

THREE_DAYS = "2024-03-05|2023-01-02|2020-02-29"


@pytest.fixture
def made(parlour_, tmp_path):
    """The only domain of a world made from a file or from CSV text: its description and rows."""
    folders = (tmp_path / f"world{n}" for n in range(99))

    def make(source, *flags):
        if isinstance(source, str):
            (tmp_path / "things.csv").write_text(source, encoding="utf-8")
            source = tmp_path / "things.csv"
        parlour_("world", "new", source, "--out", folder := next(folders), *flags)
        make.world = world = World.open(folder)
        ((name, domain),) = world.spec.domains.items()
        return domain, rows_of(world, name)

    return make


def test_each_column_is_known_for_what_it_is(made, tmp_path):
    domain, rows = made(write_csv(tmp_path / "wines.csv", cellar_rows()))
    slots, first = domain.slots, cellar_rows()[0]
    assert (domain.key, domain.words, len(rows)) == ("Name", "wine", 240)
    assert (slots["Price"].kind, slots["Price"].unit, slots["Bottled"].kind) == (
        "number",
        "${}",
        "date",
    )
    assert slots["Organic"].aliases == {"TRUE": "yes", "FALSE": "no"} and slots["Grapes"].separator
    assert "SKU" in domain.requested and "SKU" not in domain.searched
    assert rows[0] == first | {
        "Price": first["Price"][1:],
        "Organic": {"TRUE": "yes", "FALSE": "no"}[first["Organic"]],
        "Grapes": first["Grapes"].replace(";", ","),
    }
    assert made.world.shown_row("wines", 0) == first | {"Grapes": rows[0]["Grapes"]}
    assert [row["Note"] for row in rows] == [row["Note"] for row in cellar_rows()]
    assert ",=1+1" not in (made.world.folder / "wines.csv").read_text()


def as_sheet(path, rows):
    book = openpyxl.Workbook()
    book.active.append(["Stock of wines"])
    book.active.append([])
    for cells in [list(rows[0]), *(list(row.values()) for row in rows)]:
        book.active.append([int(c) if c.isdecimal() and c[0] != "0" else c for c in cells])
    for cell in book.active["H"][3:]:
        cell.value = date.fromisoformat(cell.value)
    for cell in book.active["J"]:
        cell.data_type = "s"
    book.create_sheet("Read me").append(["Nothing here"])
    book.active.title = "wines"
    book.save(path)


def as_database(path, rows):
    with closing(sqlite3.connect(path)) as database, database:
        database.execute(f"CREATE TABLE wines ({', '.join(rows[0])})")
        database.executemany(
            f"INSERT INTO wines VALUES ({','.join('?' * 10)})", [[*r.values()] for r in rows]
        )


def as_lines(path, rows):
    records = [
        {k: v.split("; ") if k == "Grapes" else v for k, v in row.items() if v} for row in rows
    ]
    path.write_text("".join(json.dumps(record) + "\n" for record in records))


def as_wrapped(path, rows):
    path.write_text(json.dumps({"count": len(rows), "wines": rows}, indent=1))


def as_parquet(path, rows):
    typed = [r | {"Rating": int(r["Rating"]), "Grapes": r["Grapes"].split("; ")} for r in rows]
    parquet.write_table(pyarrow.Table.from_pylist(typed), path)


def as_report(path, rows):
    text = write_csv(path, rows, delimiter=";").read_text("utf-8").replace("\n", "\n\n", 3)
    text = f"Stock of wines;;\nExported by;someone\n\n{text};;\nTotal;;;$900\nSource: our books\n"
    path.write_bytes(text.encode("cp1252"))


@pytest.mark.parametrize(
    ("name", "write"),
    [
        ("WINES.TSV", lambda path, rows: write_csv(path, rows, delimiter="\t")),
        ("wines.xlsx", as_sheet),
        ("wines.sqlite", as_database),
        ("wines.jsonl", as_lines),
        ("wines.json", as_wrapped),
        ("wines.parquet", as_parquet),
        ("wines.txt", as_report),
    ],
)
def test_every_format_gives_the_same_world(made, tmp_path, name, write):
    domain, rows = made(write_csv(tmp_path / "wines.csv", cellar_rows(40)))
    write(path := tmp_path / name, cellar_rows(40))
    (packed := tmp_path / f"{name}.gz").write_bytes(gzip.compress(path.read_bytes()))
    assert made(path) == made(packed) == (domain, rows)


@pytest.mark.parametrize(
    ("cells", "flags", "kind", "expected"),
    [
        ("1.234,5|12,50|7", "", "number", "1234.5|12.50|7"),
        ("1,234.5|(3)|\u22122", "", "number", "1234.5|-3|-2"),
        ("１２．５|3.75-|4", "", "number", "12.5|-3.75|4"),
        ("1 200 €|15 €|n/a", "", "number", "1200|15|"),
        ("1,234|5,678|12", "--decimal comma", "number", "1.234|5.678|12"),
        ("1,234|5,678|12", "--decimal point", "number", "1234|5678|12"),
        ("12 kg|3 kg|500 g", "", "number", "12|3|0.5"),
        ("64GB|2TB|32GB", "", "number", "64|2000|32"),
        ("700|2.5 million|90", "", "number", "700|2500000|90"),
        ("1h 15m|45 min|2h", "", "number", "75|45|120"),
        ("17/06/61|30/01/88|14/12/03", "", "date", "1961-06-17|1988-01-30|2003-12-14"),
        ("$5|€7|£9", "", "text", None),
        ("007|120|33", "", "text", "007|120|33"),
        ("1.00000001|1.00000002|3", "", "text", "1.00000001|1.00000002|3"),
        ("2:30 pm|09:15|7h05", "", "time", "14:30|09:15|07:05"),
        ("25/12/2024|01/02/2024|", "", "date", "2024-12-25|2024-02-01|"),
        ("03/04/2024|01/02/2024|", "--dates month-first", "date", "2024-03-04|2024-01-02|"),
        ("5 March 2024|Jan 2, 2023|2020-02-29 00:00", "", "date", THREE_DAYS),
        ("5 March 2024|Jan 2, 2023|2020/2/9", "", "date", "2024-03-05|2023-01-02|2020-02-09"),
        ("Paris, France|Rome, Italy|Nice, France", "", "text", None),
        ("['a', 'b']|[\"b\"]|[]", "", "text", "a, b|b|"),
        ("12|13|14", "--as-text x", "text", None),
    ],
)
def test_cells_are_read_as_they_were_meant(made, cells, flags, kind, expected):
    lines = (
        f'{name};"{cell.replace(chr(34), chr(34) * 2)}"'
        for name, cell in zip("ABC", cells.split("|"), strict=True)
    )
    domain, rows = made("\n".join(["name;x", *lines]), *flags.split())
    assert domain.slots["x"].kind == kind
    assert "|".join(row["x"] for row in rows) == (expected or cells)


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ("name,due\nA,01/02/2024\nB,03/04/2024", "line 2, column 'due': '01/02/2024' .* --dates"),
        ("name;size\nA;12\nB;1.234", "line 3, column 'size': '1.234' .* --decimal"),
        ("A,1,2\nB,3,4\nC,5,6", "line 1: '1' looks like a value.* --header 0"),
        ("name,x\nA,1\nB,2,3\nC,4", "line 3: 3 cells under a header of 2"),
        ("name,x,y,z\nA,1,2,3\nB,2,3,4\nC,4", "line 4: 2 cells .* cut short"),
        ('name,x\nA,"1\nB,2', "not a table"),
        ("name,x\n", "needs a header and a row"),
        ("name,fee\nA,1\nB,2\n\ntutor,wage\nC,900", "line 5: a second table begins"),
        ("name,kind\nA,x\nB,y\n\nDrinks\nname,origin\nC,z", "line 6: a second table begins"),
        (",".join(f"c{n}" for n in range(201)) + "\n" + "a," * 200 + "a", "more than 200 columns"),
    ],
)
def test_a_doubtful_table_is_refused_with_the_way_out(parlour_, tmp_path, text, complaint):
    (tmp_path / "t.csv").write_text(text)
    said = parlour_.refuses("world", "new", tmp_path / "t.csv", "--out", tmp_path / "w")
    assert re.search(f"t.csv.*{complaint}", said) and not (tmp_path / "w").exists()


def test_no_row_is_lost(made):
    text = (
        "name,city,size,kind\nA,Oslo,1,x\n,Rome,2,y\nname,city,size,kind\nTotal,Bern,3,x\n\nB,,,\n"
    )
    assert [row["name"] for row in made(text)[1]] == ["A", "thing 2", "Total", "B"]
    domain, rows = made("1,2\n3,4\n3,4\n", "--header", 0)
    assert (domain.key, domain.venue, len(rows)) == ("", False, 3)


def test_awkward_names_and_any_script(made):
    text = 'Название,"Цена, ₽",Ref,none,城市,城市\nЧай,10,a,b,北京,x\nКофе,20,c,d,上海,y\n'
    domain, _ = made(text)
    assert domain.key == "Название" and len(domain.slots) == 6
    assert made.world.find("things", {"城市": "上海", "Цена ₽": 20}) == [1]
    assert goals_met(made.world, 200) == 1


def test_a_row_of_units_joins_the_header(made):
    domain, rows = made("name,price,seats,weight\n,$,-,(kg)\nA,1,2,3\nB,4,5,6\n")
    assert [*domain.slots] == ["name", "price ($)", "seats", "weight (kg)"] and len(rows) == 2


def test_a_moment_becomes_a_date_and_a_time(made):
    _, rows = made("name,starts\nA,2024-05-01 19:30\nB,2024-05-02T08:00:00\n")
    assert rows[1] == {"name": "B", "starts": "2024-05-02", "starts (time)": "08:00"}


def test_several_tables_make_several_domains(parlour_, tmp_path):
    write_csv(tmp_path / "wines.csv", cellar_rows(30))
    (tmp_path / "cheeses.csv").write_text("name,milk,price\nBrie,cow,4\nFeta,sheep,3\n")
    flags = ["--skip", "wines.price", "note", "--book", "size=small,large"]
    domains = parlour_("world", "new", tmp_path, "--out", tmp_path / "w", *flags)["domains"]
    assert [(name, own["rows"], own["book"]) for name, own in domains.items()] == [
        ("cheeses", 2, ["size"]),
        ("wines", 30, ["size"]),
    ]
    assert "price" in domains["cheeses"]["search"] and "Price" not in domains["wines"]["request"]
    said = parlour_.refuses(
        "world", "new", tmp_path / "wines.csv", "--out", tmp_path / "x", "--key", "nme"
    )
    assert "--key: unknown column 'nme'" in said


@pytest.mark.parametrize(
    ("name", "rows", "key"),
    [
        ("geoplaces2.csv.gz", 130, "name"),
        ("MY2015-Fuel-Consumption-Ratings.csv.gz", 1_132, "MODEL"),
        ("etablissements-cinematographiques.csv.gz", 2_061, "nom"),
        ("XWines_Test_100_wines.csv.gz", 100, "WineName"),
        ("all_alpha_18.xlsx", 2_138, "Model"),
    ],
)
def test_real_tables_work_as_they_are(made, data, name, rows, key):
    domain, found = made(data / "tables" / name)
    assert (len(found), domain.key) == (rows, key)
    assert goals_met(made.world, 500) > 0.995
    assert evaluate(made.world, RULE, 500)["success"] > 0.95


def test_a_run_plays_on_newer_rows(parlour_, cellar, cellar_run, tmp_path):
    newer = [{"Extra": "x"} | row | {"Name": f"New {n}"} for n, row in enumerate(cellar_rows(900))]
    write_csv(tmp_path / "stock.csv", newer)
    shown = parlour_(
        "world", "new", tmp_path / "stock.csv", "--like", cellar.folder, "--out", tmp_path / "w"
    )
    assert shown["domains"]["wines"]["rows"] == 900
    own, expert = (parlour_("eval", a, "--world", tmp_path / "w") for a in (cellar_run, "rule"))
    assert own["success"] > expert["success"] - 0.03 > 0.9
    assert len(World(tmp_path / "w", most_rows=100).find("wines")) == 100
    (tmp_path / "less.csv").write_text("Name,Colour\nA,Red\n")
    said = parlour_.refuses(
        "world", "new", tmp_path / "less.csv", "--like", cellar.folder, "--out", tmp_path / "x"
    )
    assert "lacks the column 'Country'" in said
