"""Files as people save them give the rows that their owners see."""

import json
import sqlite3
from contextlib import closing
from datetime import date, timedelta
from decimal import Decimal

import openpyxl
import pyarrow
import pytest
import xlwt
from pyarrow import parquet
from tables.sheets import ods_row, open_document

from parlour import InputError
from parlour.tables.formats import grids_in
from parlour.tables.formats.number_formats import formatted
from parlour.tables.reader import table_in


def tables_of(path, encoding=None):
    return [table_in(grid) for grid in grids_in([path], encoding)]


def lines_of(table):
    rows = zip(*table.columns.values(), strict=True)
    return [",".join(cells) for cells in [table.columns, *rows]]


@pytest.fixture
def read(tmp_path):
    def table_of(content, name="a.csv", encoding=None):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        (table,) = tables_of(tmp_path / name, encoding)
        return table

    return table_of


@pytest.mark.parametrize(
    "text",
    [
        "code,dish,fee\n,Soup,Free\nA1,Pie,4\nA2,Tart,5",
        "dish,fee,room\nSoup,POA,east\nPie,4,east\nTart,5,west",
        "brand,litre\nEsso,1.7\nTotal,1.8\nShell,1.9",
        "brand,litre\nEsso,1.7\nShell,1.9\nTotal,1.8",
        "film,stars,year\nAlien,4,1979\nTotal Recall,4,1990\nHeat,5,1995",
        "town,2021,2022\nOslo,7,8\nBern,5,6",
        "rider,1,2,3\nAda,7,8,1\nBo,5,6,2",
        "grape\nMerlot\nSyrah",
        "tags\nred;dry\nsweet\nred;old\nwhite;dry",
        "name,fee\nAda,1",
    ],
)
def test_every_record_stays_a_row(read, text):
    assert lines_of(read(text)) == text.splitlines()


@pytest.mark.parametrize(
    ("text", "kept"),
    [
        ("dish,fee\nSoup,$3.50\nPie,$4\nTOTAL:,$7.50", "Soup Pie"),
        (
            "dish,room,fee\nSoup,a,3\nPie,a,4\nSub-total,,7\nTart,b,5\nGrand total,,12",
            "Soup Pie Tart",
        ),
        ("dish,room,fee\nSoup,a,3\nPie,a,4\nRoom a total,,7\nTart,b,5", "Soup Pie Tart"),
        ("dish,fee\nSoup,3\nPie,4\nTart,5\n,12", "Soup Pie Tart"),
        ("dish,fee\nSoup,3\nPie,4\n\nTotal,7\nAverage,3.5\nSource: our till", "Soup Pie"),
    ],
)
def test_totals_are_left_out_and_reported(read, text, kept):
    table = read(text)
    assert [*table.columns["dish"]] == kept.split()
    assert any("totals" in note for note in table.notes)


def test_a_backslash_escapes_a_quote_only_where_nothing_else_would_do(read):
    assert read('name,size\n"Ant","12\\" wide"\n"Bee","7\\""').columns["size"][1] == '7"'
    assert read('name,path\n"Ant","C:\\"\n"Bee","D:\\"').columns["path"][1] == "D:\\"


def test_a_name_that_spans_columns_joins_those_below_it(read):
    table = read("car,fuel,,seats\n,city,road,\nAnt,7,5,2\nBee,9,6,4")
    assert [*table.columns] == ["car", "fuel city", "fuel road", "seats"]
    table = read("Car,Car,Fuel,Fuel\nname,make,city,road\nAnt,Ford,7,5\nBee,Kia,9,6")
    assert [*table.columns] == ["name", "make", "Fuel city", "Fuel road"]


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("Блюдо;Цена\nБорщ;5\nКаша;3", "cp1251"),
        ("dish,fee\n饺子,5\n面条,3\n米饭,2", "gbk"),
        ("dish,fee\nすし,5\nみそ,3", "shift_jis"),
        ("dish,fee\n김치,5\n비빔밥,3", "euc_kr"),
        ("dish,fee\nΣαλάτα,5\nΨωμί,3", "cp1253"),
        ("dish,fee\nkiełbasa,5\ngołąbki,3", "cp1250"),
        ("město,cena\nPlzeň,5\nDěčín,3\nTřebíč,4", "cp1250"),
        ("étel,ár\nFőzelék,5\nTöltött fűszeres szőlő,3", "cp1250"),
        ("yemek,fiyat\nŞiş kebap,5\nKarnıyarık,3\nYoğurt,2", "cp1254"),
        ("pilsēta,cena\nRīga,5\nJūrmala,3\nLiepāja,4", "cp1257"),
        ("dish,fee\nsoufflé,5\npurée,3", "mac_roman"),
    ],
)
def test_another_encoding_is_refused_until_it_is_named(read, text, encoding):
    with pytest.raises(InputError, match=r"a\.csv: .*save it as UTF-8, or give --encoding"):
        read(text.encode(encoding))
    expected = text.replace(";", ",").splitlines()
    assert lines_of(read(text.encode(encoding), encoding=encoding)) == expected


def test_windows_text_is_read_and_a_mixture_is_not(read):
    text = "dish,fee,band\nCrème brûlée,£5,€€€€\n“Smørrebrød”,£3,€\nÞýðing ½,£2,€€"
    table = read(text.encode("cp1252"))
    assert lines_of(table) == text.splitlines() and "Windows-1252" in table.notes[0]
    with pytest.raises(InputError, match="mixes two"):
        read(text.encode("cp1252") + "\nPurée,£1,€".encode())
    with pytest.raises(InputError, match="unknown encoding 'klingon'"):
        read(text, encoding="klingon")


@pytest.mark.parametrize(
    ("value", "code", "shown"),
    [
        (0.075, "0.0%", "7.5%"),
        (1234.5, '"$"#,##0.00', "$1,234.50"),
        (-4, "[$£-809]#,##0.00;[Red](#,##0.00)", "-£4.00"),
        (2.675, '#,##0.00\\ "€"', "2.68 €"),
        (9, '_("$"* #,##0.00_);_("$"* \\(#,##0.00\\)', "$9.00"),
        (731, "00000", "00731"),
        (2.5, '0.0#" kg"', "2.5 kg"),
        (5550123, "000\\-0000", "555-0123"),
        (1500000, '0.0,,"M"', "1500000"),
        (0.25, "# ?/?", "0.25"),
        (1200, "0.00E+00", "1200"),
    ],
)
def test_a_number_is_read_as_its_format_shows_it(value, code, shown):
    assert formatted(value, code) == shown


def as_xlsx(path):
    book = openpyxl.Workbook()
    sheet = book.active
    for row in (["tea", "paid", "off"], ["Assam", 2, 0.25], ["Old", 3, 0.5], ["Mint", 4, 0.1]):
        sheet.append([None, *row])
    for cell in sheet["D"]:
        cell.number_format = "0%"
    sheet.column_dimensions["C"].hidden = True
    sheet.row_dimensions[3].hidden = True
    book.save(path)


def as_xls(path):
    book = xlwt.Workbook()
    sheet = book.add_sheet("a")
    rows = (["tea", "paid", "off"], ["Assam", 2, 0.25], ["Old", 3, 0.5], ["Mint", 4, 0.1])
    for row, cells in enumerate(rows):
        for column, cell in enumerate(cells):
            sheet.write(
                row, column, cell, xlwt.easyxf(num_format_str=["General", "0%"][column == 2])
            )
    sheet.col(1).hidden = True
    sheet.row(2).hidden = True
    book.save(path)


def as_ods(path):
    share = 'office:value-type="percentage" office:value="{}"'.format
    path.write_bytes(
        open_document(
            '<table:table-column/><table:table-column table:visibility="collapse"/>'
            + ods_row("tea", "paid", "off")
            + ods_row("Assam", "2", share(0.25))
            + ods_row("Old", "3", share(0.5), attributes='table:visibility="filter"')
            + ods_row("Mint", "4", share(0.1))
        )
    )


@pytest.mark.parametrize(("ending", "write"), [("xlsx", as_xlsx), ("xls", as_xls), ("ods", as_ods)])
def test_a_spreadsheet_is_read_as_it_is_shown(tmp_path, ending, write):
    write(tmp_path / f"a.{ending}")
    (table,) = tables_of(tmp_path / f"a.{ending}")
    assert lines_of(table) == ["tea,paid,off", "Assam,2,25%", "Mint,4,10%"]
    assert (table.hidden, table.notes) == (["paid"], ["left out the hidden row 3"])


def test_a_merged_cell_fills_all_that_it_covers(tmp_path):
    book = openpyxl.Workbook()
    for row in (["Rates"], ["room", "low", "high"], ["Attic", 5], ["Barn"], ["Loft", 7, 9]):
        book.active.append(row)
    book.active.merge_cells("A1:C1")
    book.active.merge_cells("B3:C4")
    book.save(tmp_path / "a.xlsx")
    (table,) = tables_of(tmp_path / "a.xlsx")
    assert lines_of(table) == ["room,low,high", "Attic,5,5", "Barn,5,5", "Loft,7,9"]


TEAS = [{"tea": "Assam", "fee": 2}, {"tea": "Mint", "fee": 3}]


@pytest.mark.parametrize(
    "document",
    [
        TEAS,
        {"page": 1, "teas": TEAS},
        {"meta": {"page": 1}, "data": {"teas": TEAS}},
        {"tea": ["Assam", "Mint"], "fee": [2, 3]},
    ],
)
@pytest.mark.parametrize("indent", [None, 2])
def test_json_gives_the_rows_wherever_it_keeps_them(read, document, indent):
    table = read(json.dumps(document, indent=indent), "a.json")
    assert lines_of(table) == ["tea,fee", "Assam,2", "Mint,3"]


def test_a_corpus_of_dialogues_is_no_table(read):
    with pytest.raises(InputError, match="holds dialogues, not a table"):
        read(json.dumps([{"id": 1, "turns": [{"text": "Hi"}]}] * 2), "a.json")


def test_parquet_keeps_the_meaning_of_its_types(tmp_path):
    columns = {
        "stars": pyarrow.array([4.1, None], pyarrow.float32()),
        "fee": [Decimal("2.50"), Decimal("3.00")],
        "since": [date(2020, 2, 1), None],
        "brew": [timedelta(seconds=210), timedelta(hours=1)],
    }
    parquet.write_table(pyarrow.table(columns), tmp_path / "a.parquet")
    (table,) = tables_of(tmp_path / "a.parquet")
    assert lines_of(table)[1:] == ["4.1,2.50,2020-02-01,3 min 30 s", ",3.00,,1 h"]


def test_a_database_gives_only_its_own_tables(tmp_path):
    with closing(sqlite3.connect(tmp_path / "a.db")) as database:
        database.executescript(
            "CREATE TABLE tea (name); INSERT INTO tea VALUES ('Mint');"
            "CREATE VIEW teas AS SELECT * FROM tea; CREATE VIRTUAL TABLE words USING fts5(name)"
        )
    assert [table.name for table in tables_of(tmp_path / "a.db")] == ["tea"]
