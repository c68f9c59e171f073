"""What becomes of a table's columns: which are served, what each is for, and how it is shown."""

import sqlite3
from contextlib import closing

import openpyxl
import pytest
from helpers import goals_met

from parlour import InputError, World
from parlour.english import plural, singular, with_article
from parlour.world.importers import is_table, open_tables
from parlour.world.importers.choices import Choices


@pytest.fixture
def opened(tmp_path):
    """The world of one table, whose rows are parted by a bar."""

    def open_text(text, name="things", **choices):
        (tmp_path / f"{name}.csv").write_text(text.replace(" | ", "\n"), encoding="utf-8")
        return open_tables([tmp_path / f"{name}.csv"], Choices(**choices))

    return open_text


def domain_of(world):
    return world.schema.domains[0]


def cells_of(world, slot):
    return [*world.tables[0].columns[slot]]


def with_headers(headers):
    width = headers.count(",")
    return " | ".join([headers, *(name + f",{name}x" * width for name in ("Ada", "Bo"))])


@pytest.mark.parametrize(
    ("name", "public", "private"),
    [
        ("lamps", "name,price,supplier", "unit cost,Markup %,supplier_phone,Staff notes,profit"),
        ("lamps", "name,RRP,delivery cost,internal memory", "wholesale price,VendorEmail"),
        ("tours", "name,cost,phone,email,address,notes,private bathroom", "internal ref"),
        ("orders", "item,total,customer service phone", "customer name,client email,ship address"),
        ("staff_list", "name,role,age", "salary,mobile,date of birth,comments,passport no"),
        ("team", "employee_id,first name", "wage,home phone"),
        ("clients", "name,city", "email,address,password"),
        ("suppliers", "name,country", "contact name,fax"),
        ("inns", "name,nightly rate,internal storage", "cost,internal_grade,chef salary"),
        ("vacancies", "title,salary,contact email", "confidential"),
        ("elections", "name,margin,votes,date of birth", "SSN"),
    ],
)
def test_private_columns_are_left_out_unless_they_are_named(opened, name, public, private):
    text = with_headers(f"{public},{private}")
    world = opened(text, name)
    assert domain_of(world).columns == public.split(",")
    assert all(repr(column) in world.notes[0] for column in private.split(","))
    kept = opened(text, name, keep=tuple(private.split(",")))
    assert domain_of(kept).columns == f"{public},{private}".split(",") and not kept.notes


def test_what_is_left_out_is_in_no_file_of_the_world(parlour_, tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["name", "price", "cost", "shelf", "checked"])
    book.active.append(["Lamp", "$9", "$7.77", "ZQ1", "2031-03-04 10:15"])
    book.active.append(["Desk", "$90", "$77.77", "ZQ2", "2031-03-05 11:15"])
    book.active.column_dimensions["D"].hidden = True
    book.save(tmp_path / "a.xlsx")
    parlour_("world", "new", tmp_path / "a.xlsx", "--out", tmp_path / "w", "--skip", "checked")
    assert "'cost'" in parlour_.err and "'shelf'" in parlour_.err
    stored = "".join(file.read_text() for file in (tmp_path / "w").iterdir())
    assert not [secret for secret in ("7.77", "ZQ", "2031", ":15", "checked") if secret in stored]


def test_a_cell_is_shown_as_it_was_written(opened):
    rows = [
        {"Name": "Ant", "Size, net": "1TB", "Fee": "$1,200", "Since": "20/04/1985", "Wifi": "1"},
        {"Name": "Bee", "Size, net": "1000GB", "Fee": "n/a", "Since": "20 April 1985", "Wifi": "0"},
        {"Name": "Cat", "Size, net": "64GB", "Fee": "-$5", "Since": "", "Wifi": ""},
    ]
    world = opened(" | ".join(";".join(cells) for cells in [rows[0], *map(dict.values, rows)]))
    assert [world.shown_row("things", row) for row in range(3)] == rows
    assert [*world.row("thing", 1).values()] == ["Bee", "1000", "", "1985-04-20", "no"]


def test_an_edited_cell_is_not_shown_in_its_old_spelling(opened):
    world = opened('name,fee | Ant,"$1,200" | Bee,$5')
    (world.folder / "things.csv").write_text("name,fee\nAnt,1300\nBee,5\n")
    assert World.open(world.folder).shown("things", 0, "fee") == "$1300"


def test_a_cell_is_found_by_any_name_of_its_domain(opened):
    world = opened("name,fee | Ant,3 | Bee,5", "lamps")
    assert [world.cell(name, 1, "Fee") for name in ("lamps", "Lamp", "lamp")] == ["5"] * 3
    for domain, row, complaint in (("lump", 0, "unknown table 'lump'"), ("lamps", 2, "no row 2")):
        with pytest.raises(InputError, match=complaint):
            world.cell(domain, row, "fee")


@pytest.mark.parametrize(
    ("header", "cells", "kind", "first"),
    [
        ("sizes", "6,8/8,10/10/6,10", "list", "6, 8"),
        ("lengths", "180,200/200,220/90/160,180", "list", "180, 200"),
        ("fee", "12,50/13,75/9/20,50", "number", "12.50"),
        ("visitors", "120,500/340,200/900/15,300", "number", "120500"),
        ("cast", "Al Lee, Bo Yu and Cy Ng/Di Fox/Ed Poe & Jo Orr", "list", "Al Lee, Bo Yu, Cy Ng"),
        ("author", "Lee, Ann/Yu, Bo/Ode, Cy", "text", "Lee, Ann"),
        ("extras", "sauna, gym/parking/cot, iron", "list", "sauna, gym"),
        ("location", "Oslo, Norway/Norway/Bergen, Norway", "text", "Oslo, Norway"),
        ("about", "Warm, dry and big./Small; near the sea./Old, but dry.", "description", None),
        ("stops", "0/1/1", "number", "0"),
        ("vegan", "0/1/1", "flag", "no"),
        ("has_cots", "1/0/0", "flag", "yes"),
        ("fee", "Free/Free/3/4/5", "number", "Free"),
        ("fee", "ask Bo/1/2/3/4/5/6/7/8/see list", "number", "ask Bo"),
        ("phone", "5550123/5550124/5550125", "text", None),
    ],
)  # fmt: skip
def test_a_column_is_known_by_its_header_and_cells(opened, header, cells, kind, first):
    rows = [f'Row {chr(65 + n)},"{cell}"' for n, cell in enumerate(cells.split("/"))]
    world = opened(" | ".join([f"name,{header}", *rows]))
    slot = domain_of(world).slots[header]
    marks = {"list": slot.separator, "flag": slot.flag, "description": slot.description}
    assert next((mark for mark in marks if marks[mark]), slot.kind) == kind
    assert cells_of(world, header)[0] == (first or cells.split("/")[0])


def test_any_column_can_be_searched(opened):
    world = opened("name,sku,address | Ant,007,1 Elm Row | Bee,008,2 Oak Row")
    assert domain_of(world).searched == ["name"]
    assert (
        world.find("things", {"sku": "008"})
        == world.find("things", {"address": "2 oak row"})
        == [1]
    )


@pytest.mark.parametrize("choices", [{}, {"as_text": ("name",)}])
def test_a_row_may_be_called_unknown(opened, choices):
    world = opened("name,fee | Unknown,1 | Nan,2 | Null,3", **choices)
    assert cells_of(world, "name") == ["Unknown", "Nan", "Null"]
    assert world.find("things", {"name": "unknown"}) == [0]


def test_symbols_in_names_and_headers(opened):
    world = opened("name,Floor (m²),NO₂,½ day | Jo\u2019s Loft™,20,1.5,3 | ﬂat №2,30,2.5,4")
    assert world.find("things", {"name": "Flat No2", "Floor (m²)": 30}) == [1]
    assert world.find("things", {"name": "JO'S LOFT™"}) == [0]
    assert goals_met(world, 50) == 1


def test_a_timetable_has_two_ends_and_no_name(opened):
    trips = "Ayr,Bude,Quay,07:15,5 | Bude,Ayr,Pier,09:00,6 | Cobh,Ayr,Mole,11:30,7"
    world = opened(f"from town,to town,from stop,leaves,fare | {trips}", "buses", book=("people",))
    domain = domain_of(world)
    assert (domain.key, domain.venue, domain.words) == ("", False, "bus")
    assert [slot.role for slot in domain.slots.values()][:3] == ["origin", "destination", None]
    assert goals_met(world, 200) == 1


@pytest.mark.parametrize("text", ["name | Ant | Bee", "fee | 3 | 4", "name,fee | Ant,3"])
def test_one_column_or_one_row_makes_a_world(opened, text):
    assert goals_met(opened(text), 50) == 1


@pytest.mark.parametrize(
    ("file", "key", "noun"),
    [
        ("breweries", "name", "brewery"),
        ("refurbished_spares", "name", "spare"),
        ("board_games_2024_final", "title", "board game"),
        ("hotels in Oslo", "PlaceName", "hotel"),
        ("export (3)", "CheeseName", "cheese"),
        ("acme ltd", "name", "item"),
    ],
)
def test_what_a_row_is_called(opened, file, key, noun):
    domain = domain_of(opened(f"id,{key},fee | 1,Ant,3 | 2,Bee,4", file))
    assert (domain.key, domain.words) == (key, noun)


def test_singulars_plurals_and_articles():
    pairs = "bus buses, winery wineries, series series, person people, house houses, menu menus, "
    pairs += "movie movies, shelf shelves, glove gloves, glass glasses, day days, coach coaches, "
    pairs += "quiche quiches, tomato tomatoes, piano pianos, SUV SUVs"
    for one, many in map(str.split, pairs.split(", ")):
        assert (plural(one), plural(many), singular(many), singular(one)) == (many, many, one, one)
    assert plural("bottle of wine") == "bottles of wine"
    assert [*map(with_article, ["hour", "unit", "inn"])] == ["an hour", "a unit", "an inn"]


def test_only_listed_details_are_closed(opened):
    slots = domain_of(opened("name,fee | Ant,3", book=("people=1,2", "nights", "bags=0,1"))).slots
    assert [slots[name].closed for name in ("people", "nights", "bags")] == [True, False, True]
    assert slots["bags"].kind == "number"


def test_a_doubtful_column_is_text_when_a_table_is_served_directly(opened):
    world = opened("name,due | Ant,01/02/2024 | Bee,03/04/2024")
    assert cells_of(world, "due") == ["01/02/2024", "03/04/2024"] and "--dates" in world.notes[0]


def test_dates_that_lost_their_format_are_pointed_out(opened):
    (note,) = opened("name,fee,start date | Ant,45000,45301 | Bee,46000,45420").notes
    assert "'start date' may hold" in note


def test_one_slip_does_not_turn_thousands_into_decimals(opened):
    seats = ["1,250", "2,500", "3,750", "4,000", "5,100"]
    rows = (f'Row {n},"{own}","{own}{"0" * (n == 0)}"' for n, own in enumerate(seats))
    world = opened(" | ".join(["name,capacity,crowd", *rows]))
    assert cells_of(world, "capacity") == ["1250", "2500", "3750", "4000", "5100"]
    assert cells_of(world, "crowd") == ["1,2500", "2500", "3750", "4000", "5100"]


def test_newer_rows_are_converted_or_refused(opened):
    old = opened("name,mass,fee,load (kg) | Ant,2 kg,$3,1 | Bee,3 kg,$4,2")
    header = "name,mass,fee,load (kg)"
    new = opened(f"{header} | Cat,1500 g,$5,1", "new", like=old.folder)
    assert (new.cell("things", 0, "mass"), new.shown("things", 0, "mass")) == ("1.5", "1500 g")
    for row, cell in (("1 kg,€5,1", "€5"), ("1 kg,Free,1", "Free"), ("1 kg,$5,90 cm", "90 cm")):
        with pytest.raises(InputError, match=f"new.csv, line 2, column .*'{cell}' is not"):
            opened(f"{header} | Cat,{row}", "new", like=old.folder)


def test_a_foreign_key_brings_in_what_is_public(tmp_path):
    with closing(sqlite3.connect(tmp_path / "shop.db")) as database:
        database.executescript("""
            CREATE TABLE aisles (id INTEGER PRIMARY KEY, name);
            CREATE TABLE suppliers (id INTEGER PRIMARY KEY, name, country, phone);
            CREATE TABLE goods (name, aisle_id REFERENCES aisles, maker REFERENCES suppliers (id));
            INSERT INTO aisles VALUES (1, 'Fish'), (2, 'Fruit');
            INSERT INTO suppliers VALUES (7, 'Nets', 'Norway', '555 0101');
            INSERT INTO goods VALUES ('Cod', 1, 7), ('Fig', 2, NULL), ('Eel', 1, 7);
        """)
    world = open_tables([tmp_path / "shop.db"])
    assert [*world.spec.domains] == ["goods", "suppliers"] and domain_of(world).key == "name"
    assert world.find("goods", {"aisle": "fish", "maker country": "Norway"}) == [0, 2]
    assert "555" not in "".join(file.read_text() for file in world.folder.iterdir())


def test_so_does_a_column_that_plainly_refers_to_another_table(tmp_path):
    (tmp_path / "books.csv").write_text("title,GenreID,customer_id\nEmma,2,1\nDune,1,1\n")
    (tmp_path / "genres.csv").write_text("GenreID,GenreName\n1,Space\n2,Romance\n")
    (tmp_path / "customers.csv").write_text("id,name,town\n1,Ada,Oslo\n")
    world = open_tables([tmp_path])
    assert is_table(tmp_path) and is_table(tmp_path / "books.csv") and not is_table(world.folder)
    assert world.find("books", {"genre": "Space"}) == [1]
    assert "Ada" not in world.row("books", 0).values()
    renewed = open_tables([tmp_path], Choices(like=world.folder))
    assert renewed.row("books", 0) == world.row("books", 0)
