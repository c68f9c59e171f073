"""One grammar of numbers, money, units, durations, dates and times, for speech and for cells.

Text goes in. What comes out is spelt as a world has it: `1234.5`, `19:45`, `2027-01-22`.

Speech. `find_values(text, now)` gives each `Mention` of a value in a turn, with its readings, the
likeliest first. `spell(mention, kind, unit, header)` writes it for one column, in that column's
unit, or gives None if it cannot fit. `spellings` gives every reading that fits.

    [weight] = find_values("under 2 lbs", now)
    spell(weight, "number", "{} g")                      # "907.18474"
    [hour] = find_values("at 9", now)
    spellings(hour, "time")                              # ["09:00", "21:00"]
    spell(hour, "time", within=("17:00", "22:30"))       # "21:00"
    [day] = find_values("on jan 14", now)
    spellings(day, "date", years=[1999, 2004])           # ["1999-01-14", "2004-01-14"]

Cells. `NumberCells(texts, header, mark=, unit=, is_english=)`, `TimeCells(texts, header)` and
`DateCells(texts, header, order=)` look over a column's distinct texts. Then `.read(text)` respells
a cell, gives None for one that is not of the kind, or raises `Ambiguous` with its `.text` and
`.cause`. `NumberCells.unit` is the column's unit, such as "${}" or "{} kg". Durations are numbers,
so try numbers before times. `decimal_marks` and `date_order` let one column settle another's
doubt, `split_moment` parts a date from its time, and `read_time` reads a cell known to be a time.

Units. `measure_of(unit, header)` names a column's unit, and `convert` goes between such names.

A world's own cells. `parse_number`, `parse_time` and `parse_date` read them strictly, and
`format_number` and `format_time` write them.
"""

from .canonical import format_number, format_time, parse_date, parse_number, parse_time
from .cells.dates import DateCells, TimeCells, date_order, read_time, split_moment
from .cells.figures import decimal_marks
from .cells.numbers import NumberCells
from .headers import measure_of
from .mention import Ambiguous, Mention, Value
from .speech.finding import find_values
from .speech.spelling import spell, spellings
from .units import convert

__all__ = [
    "Ambiguous",
    "DateCells",
    "Mention",
    "NumberCells",
    "TimeCells",
    "Value",
    "convert",
    "date_order",
    "decimal_marks",
    "find_values",
    "format_number",
    "format_time",
    "measure_of",
    "parse_date",
    "parse_number",
    "parse_time",
    "read_time",
    "spell",
    "spellings",
    "split_moment",
]
