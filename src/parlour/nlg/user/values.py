"""How a user writes one value: "four", "$20", "7 pm", "3 May 2027"."""

import re
from datetime import date

from parlour.english import singular
from parlour.world.spec import Slot
from parlour.world.spellings import with_unit

from .wordings import Voice

_SMALL_NUMBERS = (
    "zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "eleven",
    "twelve",
)  # fmt: skip


def count_words(number: str, voice: Voice) -> str:
    """A small whole number is sometimes spelt out."""
    if number.isdecimal() and int(number) < len(_SMALL_NUMBERS) and voice.varies(0.4):
        return _SMALL_NUMBERS[int(number)]
    return number


def value_words(spec: Slot, text: str, voice: Voice, beside: str = "") -> str:
    """`beside` is the wording around the value, which may have its unit already."""
    if spec.kind == "number":
        unit = singular(spec.unit.replace("{}", "").strip())
        if unit and unit.lower() not in beside.lower() and not voice.varies(0.5):
            return with_unit(text, spec.unit)
        return count_words(text, voice)
    if spec.kind == "date" and re.fullmatch(r"\d{4}-\d\d-\d\d", text):
        day = date.fromisoformat(text)
        forms = [f"{day.day} {day:%B %Y}", f"{day:%B} {day.day}, {day.year}", text]
        return voice.choice(forms)
    if spec.kind == "time" and re.fullmatch(r"([01]?\d|2[0-3]):\d\d", text):
        return _on_twelve_hours(text) if voice.varies(0.3) else text
    return text.lower() if voice.varies(0.5) else text


def _on_twelve_hours(time: str) -> str:
    hour, minute = map(int, time.split(":"))
    minutes = f":{minute:02}" if minute else ""
    return f"{hour % 12 or 12}{minutes} {'pm' if hour >= 12 else 'am'}"
