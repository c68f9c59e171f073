"""Numbers, units, times and dates as people say them."""

from datetime import date, datetime, time, timedelta
from decimal import Decimal

import inflect
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from parlour.tables.values import find_values, format_number, spell, spellings

NOW = datetime(2026, 3, 11, 9)  # a Wednesday
WORDS = inflect.engine()


def only(text):
    """The one mention, which must take the whole text."""
    [mention] = find_values(text, NOW)
    assert (mention.start, mention.end) == (0, len(text))
    return mention


def spans(text):
    return [text[mention.start : mention.end] for mention in find_values(text, NOW)]


def table(rows):
    return [tuple(cell.strip() for cell in row.split("|")) for row in rows.strip().splitlines()]


@pytest.mark.parametrize(
    "text, number",
    table("""
    two hundred and fifty | 250
    one hundred thousand | 100000
    two and a half thousand | 2500
    a million and a half | 1500000
    a quarter of a million | 250000
    eighteen hundred | 1800
    2 million 300 thousand | 2300000
    three point oh five | 3.05
    point five | 0.5
    2 grand | 2000
    1.5k | 1500
    1,234,567.5 | 1234567.5
    1.234,50 | 1234.5
    12 000 | 12000
    2½ | 2.5
    １２ | 12
    minus ten | -10
    −3.5 | -3.5
    -4 | -4
    six below zero | -6
    two dozen | 24
    half a dozen | 6
    a couple | 2
    a pair | 2
    a couple of hundred | 200
    nineteen eighty-four | 1984
    me and two friends | 3
    my wife and I | 2
    me, my sister and our parents | 4
    three adults and a child | 4
    just me | 1
    both of us | 2
    """),
)
def test_numbers(text, number):
    assert spell(only(text), "number") == number


@pytest.mark.parametrize(
    "text, unit, header, number",
    table("""
    a hundred and fifty euros | €{} | | 150
    30 bucks | ${} | | 30
    30 USD | ${} | | 30
    30 dollars | €{} | |
    C$30 | US${} | |
    75p | £{} | | 0.75
    -£4 | £{} | | -4
    $1.2m | ${} | | 1200000
    20 pounds | £{} | | 20
    20 pounds | {} kg | | 9.071847
    20 pounds | | Weight (pounds) | 20
    0.8 kilos | {} g | | 800
    half a kilo | | weight_g | 500
    2 lbs | | weightKg | 0.907185
    2 lb 4 oz | {} oz | | 36
    5'10" | {} cm | | 177.8
    450 metres | | Distance (km) | 0.45
    450 metres | {} kg | |
    2 kg | | price per kg |
    $5 | | price per kg | 5
    $5 | | weight |
    2 TB | {}GB | | 2000
    32 gigs | | RAM (GB) | 32
    50 degrees fahrenheit | {}°C | | 10
    12 per cent | {}% | | 12
    60 mph | {} km/h | | 96.56064
    a fortnight | | nights | 14
    a week | | stay | 7
    a week | | people |
    an hour and a half | {} min | | 90
    1h 20m | | duration_min | 80
    2 hours | | players_min | 2
    4 people | {} seats | | 4
    4 kg | {} seats | |
    3 million | | Population (millions) | 3
    3 | | Population (millions) | 3
    £250k | | Turnover (£m) | 0.25
    """),
)
def test_a_quantity_is_spelt_in_the_columns_unit_or_not_at_all(text, unit, header, number):
    assert spell(only(text), "number", unit, header) == (number or None)


@pytest.mark.parametrize(
    "text, times",
    table("""
    6 | 18:00 06:00
    6:30 | 18:30 06:30
    9 | 09:00 21:00
    9.15 | 09:15 21:15
    06:30 | 06:30
    19h30 | 19:30
    0730 | 07:30
    7 o'clock | 19:00 07:00
    730pm | 19:30
    11 p.m. | 23:00
    12am | 00:00
    quarter to eight | 19:45 07:45
    quarter to one in the morning | 00:45
    half past ten in the morning | 10:30
    half seven | 19:30 07:30
    twenty past seven | 19:20 07:20
    twenty-five to nine | 08:35 20:35
    seven oh five | 19:05 07:05
    eight thirty pm | 20:30
    evening 6:30 | 18:30
    two at night | 02:00
    noon | 12:00
    midnight | 24:00 00:00
    a couple |
    7 people |
    """),
)
def test_times(text, times):
    assert spellings(only(text), "time") == times.split()


def test_the_column_and_the_rest_of_the_turn_choose_the_half_of_the_day():
    assert spell(only("9"), "time", within=("17:00", "22:30")) == "21:00"
    assert spell(only("9am"), "time", within=("17:00", "22:30")) == "09:00"
    assert spell(find_values("dinner at 9", NOW)[0], "time") == "21:00"
    assert spell(find_values("good morning, at 6", NOW)[0], "time") == "18:00"


@pytest.mark.parametrize(
    "text, days",
    table("""
    tomorrow | 2026-03-12
    yesterday | 2026-03-10
    the day after tomorrow | 2026-03-13
    in three days | 2026-03-14
    in a fortnight | 2026-03-25
    two weeks ago | 2026-02-25
    a week from tomorrow | 2026-03-19
    a week on Friday | 2026-03-20
    Friday | 2026-03-13
    Wednesday | 2026-03-11 2026-03-18
    next Friday | 2026-03-13 2026-03-20
    next Monday | 2026-03-16
    next Wednesday | 2026-03-18
    last Wednesday | 2026-03-04
    Thursday next week | 2026-03-19
    the 22nd of April | 2026-04-22
    jan 14 | 2027-01-14
    29 February | 2028-02-29
    the thirty-first | 2026-03-31
    the 5th | 2026-04-05
    4th of this month | 2026-03-04
    Friday the 20th | 2026-03-20
    May 5, 1999 | 1999-05-05
    2030-01-02 | 2030-01-02
    25/12 | 2026-12-25
    01/02/2030 | 2030-02-01 2030-01-02
    """),
)
def test_dates_are_read_against_the_clock(text, days):
    assert spellings(only(text), "date") == days.split()


def test_a_date_with_no_year_can_match_any_year():
    assert spellings(only("29 Feb"), "date", years=[1999, 2004]) == ["2004-02-29"]
    assert spellings(only("1 Feb 2001"), "date", years=[1999]) == ["2001-02-01"]


def test_one_span_has_all_its_readings():
    assert [value.kind for value in only("the 20th").readings] == ["ordinal", "date", "weekday"]
    assert spell(only("tomorrow"), "weekday") == "thursday"
    assert spell(only("Sat"), "weekday") == "saturday"


@pytest.mark.parametrize(
    "text, place",
    table("""
    2nd | 2
    the twenty-third | 23
    the third one | 3
    the last one | -1
    second to last | -2
    last but one | -2
    the third from the end | -3
    """),
)
def test_positions(text, place):
    assert spell(only(text), "ordinal") == place


@pytest.mark.parametrize(
    "text, kind, unit, low, high",
    table("""
    1-2k | number | | 1000 | 2000
    500-2k | number | | 500 | 2000
    $1-2m | number | ${} | 1000000 | 2000000
    300-900 dollar | number | ${} | 300 | 900
    1 to 1.5 kilos | number | {} g | 1000 | 1500
    between two and three hundred | number | | 200 | 300
    between one hundred and two hundred | number | | 100 | 200
    between 50 and 20 | number | | 20 | 50
    -10 to -5 | number | | -10 | -5
    the 90s | number | | 1990 | 1999
    between 7 and 8pm | time | | 19:00 | 20:00
    9-10 in the evening | time | | 21:00 | 22:00
    from 11 to 1pm | time | | 11:00 | 13:00
    9-5 | time | | 09:00 | 17:00
    3-5 June | date | | 2026-06-03 | 2026-06-05
    from 30 Dec to 2 Jan | date | | 2026-12-30 | 2027-01-02
    Monday to Thursday | date | | 2026-03-16 | 2026-03-19
    next week | date | | 2026-03-16 | 2026-03-22
    in February 2024 | date | | 2024-02-01 | 2024-02-29
    in 2019 | date | | 2019-01-01 | 2019-12-31
    between 2015 and 2019 | date | | 2015-01-01 | 2019-12-31
    """),
)
def test_the_ends_of_a_range_share_scale_unit_and_half_of_day(text, kind, unit, low, high):
    ends = [(own.bound, spell(own, kind, unit)) for own in find_values(text, NOW)]
    assert sorted(end for end in ends if end[1]) == [("high", high), ("low", low)]


@pytest.mark.parametrize(
    "text, kind, values",
    table("""
    two or three hundred | number | 200 300
    8 or 9pm | time | 20:00 21:00
    change it from 7 to 9 | number | 7 9
    before March 2020 | date | 2020-03-01
    after 2019 | date | 2019-12-31
    after 2019 | number | 2019
    """),
)
def test_what_is_no_range(text, kind, values):
    found = [(own.bound, spell(own, kind)) for own in find_values(text, NOW)]
    assert found == [(None, value) for value in values.split()]


@pytest.mark.parametrize(
    "text, expected",
    [
        ("İstanbul for 2 jan 14 at 7", ["2", "jan 14", "7"]),
        ("may 4 people come", ["4 people"]),
        ("4 in the centre at $50 a night", ["4", "$50"]),
        ("for 2 people and I want a view", ["2 people"]),
        ("Friday the 14th", ["Friday", "the 14th"]),  # which is a Saturday
        ("five to seven", ["five", "five to seven", "seven"]),
        ("31 February", []),
        ("which one of the red ones is A4, may I ask", []),
        ("me and my friends", []),
    ],
)
def test_spans(text, expected):
    assert spans(text) == expected


@given(st.integers(-(10**11), 10**11))
def test_a_whole_number_is_read_from_words_and_from_digits(number):
    for text in (WORDS.number_to_words(number).replace(",", ""), f"{number:,}"):
        assert spell(only(text), "number") == str(number)


@given(st.decimals(0, 10**6, places=3))
def test_a_mass_converts_exactly(kilos: Decimal):
    assert spell(only(f"{kilos} kg"), "number", "{} g") == format_number(1000 * kilos)


@given(st.times())
def test_a_time_is_read_from_either_clock(clock: time):
    for text in (f"{clock:%I:%M %p}".lstrip("0"), f"{clock:%I.%M%p}", f"{clock:%H:%M}"):
        assert spell(only(text), "time") == f"{clock:%H:%M}"


@given(st.integers(0, 364))
def test_a_day_within_the_year_is_read_from_each_wording(ahead):
    day: date = NOW.date() + timedelta(ahead)
    nth = WORDS.ordinal(day.day)
    spelt = WORDS.number_to_words(nth)
    for text in (f"{day:%b} {day.day}", f"{day:%A} {nth} {day:%B}", f"the {spelt} of {day:%B}"):
        assert spell(only(text), "date") == day.isoformat()


PIECES = """a the and half quarter to past between or - , . : / ' " $ £ % 0 00 1 7 12 24 31 99 2019
    7:30 1/2 ½ ² 9999999999999 0th 2nd twenty hundred million trillion dozen point oh minus k m h s
    in ft pm noon midnight next last week years from ago may feb friday tomorrow me of than 五"""


@settings(max_examples=400)
@given(st.lists(st.sampled_from(PIECES.split()) | st.text(max_size=2), max_size=9), st.booleans())
def test_any_words_give_spans_of_the_text_that_can_be_spelt(pieces, is_spaced):
    text = (" " if is_spaced else "").join(pieces)
    for mention in find_values(text, NOW):
        assert 0 <= mention.start < mention.end <= len(text)
        assert mention.readings
        for day in spellings(mention, "date"):
            assert date.fromisoformat(day)
        for number in spellings(mention, "number", "{} g"):
            assert abs(float(number)) < 10**12
