"""Columns of numbers, durations, times and dates. A cell keeps its meaning, or stays text."""

from datetime import date
from decimal import Decimal

import pint
import pytest
from hypothesis import given
from hypothesis import strategies as st

from parlour.tables.values import (
    Ambiguous,
    DateCells,
    NumberCells,
    TimeCells,
    convert,
    format_number,
    format_time,
    parse_date,
    parse_number,
    parse_time,
    split_moment,
)
from parlour.tables.values.units import DIMENSIONS

TODAY = date(2026, 3, 11)


def read(reader, cells):
    """The cells as read, with a ? for each that stays text."""
    return " ".join(reader.read(text) or "?" for text in cells)


@pytest.mark.parametrize(
    "header, cells, unit, numbers",
    [
        ("n", "1,234.50; -7; .5; 1e3; １２; 1,00,000", "", "1234.50 -7 .5 1e3 12 100000"),
        ("n", "1.234,5; 7,25; 1 200; 1'200; 1.200", "", "1234.5 7.25 1200 1200 1200"),
        ("profit", "(3); 4-; −5; (1,200.50)", "", "-3 -4 -5 -1200.50"),
        ("price", "$3.5k; $1.2m; $900; 40; ($2)", "${}", "3500 1200000 900 40 -2"),
        ("price", "1 200 €; 3,50 €; £4", "{} €", "1200 3.50 ?"),
        ("rent", "$20/day; $25/day; $90/week", "${}/day", "20 25 ?"),
        ("visitors", "900; 1.2 million; 3bn", "", "900 1200000 3000000000"),
        ("n", "950000; 800000; 1.2m", "", "950000 800000 1200000"),
        ("listeners", "950; 800; 2.5m", "", "950 800 2500000"),
        ("length", "950; 800; 2.5m", "", "950 800 ?"),
        ("Meters", "950; 800; 2.5m", "{}m", "950 800 2.5"),
        ("race", "5k; 800m; 400m", "{}m", "5000 800 400"),
        ("followers", "12K; 1.5M; 800", "", "12000 1500000 800"),
        ("Sales (millions)", "1.5; 2 billion", "", "1.5 2000"),
        ("height", "1.2m; 3m; 90cm", "{}m", "1.2 3 0.9"),
        ("storage", "512GB; 256GB; 1TB; 8Gb", "{}GB", "512 256 1000 ?"),
        ("mass", "2 kg; 3 kg; 500 g; 1 lb; 7; 2 m", "{} kg", "2 3 0.5 0.453592 ? ?"),
        ("mass (kg)", "2; 3; 500 g", "", "2 3 0.5"),
        ("mass", "2; 3; 500 g", "", "2 3 ?"),
        ("share", "13.5%; 2%", "{}%", "13.5 2"),
        ("size", "12 seats; 4 seats; 1 seat; 2 doors", "{} seats", "12 4 1 ?"),
        ("takes", "1h 30m; 45 min; 2h; 3", "{} min", "90 45 120 ?"),
        ("duration", "2h; 1h30", "{} min", "120 90"),
        ("time", "2:05:30; 59:10", "{} s", "7530 3550"),
        ("time", "1:43.453; 58.9; +4.008", "{} s", "103.453 58.9 ?"),
        ("flight time", "1:30; 11:05", "{} min", "90 665"),
        ("Length (m:ss)", "3:45", "{} s", "225"),
        ("logged", "09:15:42; 17:01:03", "", "? ?"),
        ("opens", "9h; 14h30", "", "? ?"),
        ("screen", "4K; 8K; 1080p", "", "? ? ?"),
        ("year", "1999; (2001); 1998-; 2012 Olympics; 1990s; 44 BC", "", "1999 ? ? ? ? ?"),
        ("x", "3 - 1; 12 (4); 1st; 2 May; 7 pm; 4C; 1.2.3; 2002,; 5+; (3", "", "? " * 9 + "?"),
    ],
)
def test_numbers(header, cells, unit, numbers):
    cells = cells.split("; ")
    reader = NumberCells(cells, header)
    assert (reader.unit, read(reader, cells)) == (unit, numbers)


def test_a_given_unit_is_converted_to_but_a_currency_never_is():
    assert NumberCells(["2000 g"], unit="{} kg").read("2000 g") == "2"
    assert NumberCells(["£2"], unit="${}").read("£2") is None
    assert NumberCells(["2 million"], unit="{} million").read("2 million") == "2"


def test_a_mark_that_may_group_or_divide_is_a_question_unless_something_settles_it():
    with pytest.raises(Ambiguous) as doubt:
        NumberCells(["1.234"], is_english=False).read("1.234")
    assert doubt.value.text == "1.234"
    assert "--decimal" in doubt.value.cause
    assert NumberCells(["1.234"], mark=",", is_english=False).read("1.234") == "1234"
    assert NumberCells(["1.234", "0.5"], mark=",").read("1.234") == "1.234"


@given(st.lists(st.decimals(-(10**9), 10**9, places=2), min_size=1, max_size=5))
def test_a_column_is_read_back_from_either_notation(numbers):
    english = [f"{number:,}" for number in numbers]
    continental = [text.translate(str.maketrans(",.", ".,")) + " €" for text in english]
    for cells in (english, continental, [f"${text}" for text in english]):
        reader = NumberCells(cells, is_english=False)
        assert [Decimal(reader.read(text)) for text in cells] == numbers


@given(st.lists(st.text("0123456789.,:-+()$%ekmhs ", max_size=7), max_size=5))
def test_whatever_is_read_is_canonical(cells):
    for kind, parse in ((NumberCells, parse_number), (TimeCells, parse_time)):
        reader = kind(cells)
        for text in filter(None, map(reader.read, cells)):
            assert parse(text) is not None


def test_every_unit_converts_as_pint_does():
    registry = pint.UnitRegistry()
    firsts = {}
    for name, dimension in DIMENSIONS.items():
        if dimension not in (name, "money", "count"):
            first = firsts.setdefault(dimension, name)
            expected = registry.Quantity(3, name).m_as(first)
            assert float(convert(Decimal(3), name, first)) == pytest.approx(expected)


@pytest.mark.parametrize(
    "header, cells, times",
    [
        ("at", "2:30 pm; 7.15pm; 14h30; 9h; noon; 25:10", "14:30 19:15 14:30 09:00 12:00 25:10"),
        ("at", "7; 2:1; 09:15:42; 13 pm", "? ? ? ?"),
        ("departs", "6:44; 7:12", "06:44 07:12"),
        ("time", "3:41; 4:07", "? ?"),
        ("duration", "1:30; 2:00", "? ?"),
    ],
)
def test_times(header, cells, times):
    cells = cells.split("; ")
    assert read(TimeCells(cells, header), cells) == times


@pytest.mark.parametrize(
    "header, cells, days",
    [
        ("on", "03/04/2020; 25/12/2020; 12/25/2020", "2020-04-03 2020-12-25 ?"),
        ("on", "03/04/2020; 12/25/2020", "2020-03-04 2020-12-25"),
        ("on", "03.04.2020; 20 / 04 / 1985", "2020-04-03 1985-04-20"),
        ("on", "Wed, Jan. 8, 1941; 3rd of May 2001", "1941-01-08 2001-05-03"),
        ("on", "april 20 , 1985; 2020/1/2", "1985-04-20 2020-01-02"),
        ("on", "15/03/65; 13-Apr-07; 15/03/28", "1965-03-15 2007-04-13 2028-03-15"),
        ("date of birth", "15/03/28; 15/03/40", "1928-03-15 1940-03-15"),
        ("expires", "15/03/40", "2040-03-15"),
        ("on", "1.2.10; 30/02/2020; May 2020; 5 May; 3 Mayor 2020", "? ? ? ? ?"),
    ],
)
def test_dates(header, cells, days):
    cells = cells.split("; ")
    assert read(DateCells(cells, header, today=TODAY), cells) == days


@pytest.mark.parametrize("text, cause", [("03/04/2020", "--dates"), ("15/03/40", "1940 or 2040")])
def test_a_date_with_two_readings_is_a_question(text, cause):
    with pytest.raises(Ambiguous, match=cause):
        DateCells([text], today=TODAY).read(text)


@given(st.dates(date(1000, 1, 1)))
def test_a_date_is_read_back_from_each_format(day):
    for order, form in (("day-first", "%d/%m/%Y"), ("month-first", "%m-%d-%Y"), (None, "%d %b %Y")):
        text = day.strftime(form)
        assert parse_date(DateCells([text], order=order).read(text)) == day


def test_a_moment_is_parted_only_if_nothing_is_lost():
    assert split_moment("2020-01-02T09:30:00.000Z") == ("2020-01-02", "09:30:00")
    assert split_moment("5 March 2024, 2:30 pm") == ("5 March 2024", "2:30 pm")
    assert split_moment("2020-01-02T09:30+05:00") is None


@given(st.decimals(-(10**11), 10**11, places=6), st.integers(0, 48 * 60 - 1))
def test_canonical_cells_are_read_back(number, minutes):
    assert parse_number(format_number(number)) == number
    assert parse_time(format_time(minutes)) == minutes


def test_canonical_cells_are_read_strictly():
    assert [parse_number(text) for text in ("1,000", "$1", "nan", "1e12", "")] == [None] * 5
    assert [parse_time(text) for text in ("7", "48:00", "7:60")] == [None] * 3
    assert parse_date("03/04/2020") is None


def test_digits_in_a_headers_word_are_no_scale():
    assert NumberCells(["4", "3k", "5M"], "views (J2000)").read("3k") == "3000"
    assert NumberCells(["4", "3k", "5M"], "views (x1000)").read("3k") == "3"


def test_a_lone_trailing_minus_is_not_a_sign():
    assert NumberCells(["40", "55", "62-"], "points").read("62-") is None
    assert NumberCells(["40", "55-", "62-"], "balance").read("62-") == "-62"
