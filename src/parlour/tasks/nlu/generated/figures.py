"""How people write numbers, times and dates."""

from datetime import date
from random import Random

_SMALL = [
    *("zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten"),
    *("eleven", "twelve", "thirteen", "fourteen", "fifteen", "sixteen", "seventeen"),
    *("eighteen", "nineteen"),
]
_TENS = ["twenty", "thirty", "forty", "fifty", "sixty", "seventy", "eighty", "ninety"]


def spelt(number: int) -> str:
    """A whole number below a million, in words."""
    if number < 20:
        return _SMALL[number]
    if number < 100:
        head, rest = _TENS[number // 10 - 2], number % 10
        return f"{head} {spelt(rest)}" if rest else head
    size, word = (100, "hundred") if number < 1000 else (1000, "thousand")
    head, rest = f"{spelt(number // size)} {word}", number % size
    if not rest:
        return head
    return f"{head} and {spelt(rest)}" if rest < 100 else f"{head} {spelt(rest)}"


def say_number(figure: str, rng: Random, in_words: bool = True) -> str:
    if figure.startswith("-") and rng.random() < 0.4:
        return f"minus {say_number(figure[1:], rng, in_words)}"
    if not figure.isdigit():
        return figure
    number = int(figure)
    if 1900 < number < 2040 and number != 2000:  # probably a year
        return figure
    if in_words and number < 10**6 and rng.random() < (0.4 if number <= 10 else 0.1):
        return spelt(number)
    if number > 2000 and number % 500 == 0:
        return rng.choice([figure, f"{number:,}", f"{number / 1000:g}k"])
    return figure


def say_time(figure: str, rng: Random) -> str:
    hour, minute = map(int, figure.split(":"))
    dial = hour % 12 or 12
    half = "am" if hour < 12 else "pm"
    part = "morning" if hour < 12 else "afternoon" if hour < 18 else "evening"
    clock = f"{dial}:{minute:02}" if minute else str(dial)
    forms = [figure, f"{clock}{half}", f"{clock}{half}", f"{clock} {half}"]
    forms += [f"{clock} in the {part}", f"{dial}.{minute:02}{half}"]
    spoken = {
        0: [f"{dial} o'clock", f"{spelt(dial)} {half}"],
        15: [f"quarter past {spelt(dial)}", clock],
        30: [f"half past {spelt(dial)}", f"half {dial}", f"{spelt(dial)} thirty", clock],
        45: [f"quarter to {spelt(dial % 12 + 1)}", clock],
    }
    if 8 <= hour < 20:  # otherwise a listener could not tell the half of the day
        forms += spoken[minute]
    if figure == "12:00":
        forms += ["noon", "midday", "noon"]
    return rng.choice(forms)


def say_date(figure: str, today: date, rng: Random) -> str:
    day = date.fromisoformat(figure)
    suffix = "th" if 10 < day.day < 14 else {1: "st", 2: "nd", 3: "rd"}.get(day.day % 10, "th")
    nth = f"{day.day}{suffix}"
    forms = [f"{day:%B} {nth}", f"the {nth} of {day:%B}", f"{day.day} {day:%B}", f"{nth} {day:%b}"]
    forms += [f"{day:%b} {day.day}", f"{day:%A} {day.day} {day:%B}", figure]
    if day.month == today.month:
        forms += [f"the {nth}"] * 3
    return rng.choice(forms)
