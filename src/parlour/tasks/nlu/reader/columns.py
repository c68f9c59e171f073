"""Columns that agents read out and shoppers never search by, such as postcodes."""

import re
import string
from collections.abc import Callable
from random import Random
from typing import NamedTuple

from parlour.nlu.example import SlotSchema

from ..generated.tables import InventedColumn
from ..generated.templates import parse

_STREETS = "Mill|Quay|Elm|Castle|Regent|Baker's|Station|Orchard|King|Harbour|North|Saint Anne's"


class Code(NamedTuple):
    """A sort of column whose cells follow a pattern."""

    headers: str
    patterns: tuple[str, ...]
    """A 9 stands for any digit, an @ for any capital, and (a|b) for one of these."""
    idiom: str = "it is #"


CODES = (
    Code("postcode|post code|postal code|zip code", ("@@9 9@@", "@@99@@", "99999", "@9@ 9@9")),
    Code(
        "phone|phone number|telephone|contact number",
        ("09999 999999", "09999999999", "999-999-9999", "+44 99 9999 9999", "555 9999"),
        "(you can (call|reach|ring|contact) (them|it) (on|at)|call|their number is|ring them on) #",
    ),
    Code(
        "address|street address|location",
        (f"(9|99|999) ({_STREETS}) (Road|Street|Lane|Row|Walk|Avenue|Way)",),
        "(it is at|you'll find it at|it's located at|head to|they are on|it stands at) #",
    ),
    Code("email|website|url", ("(info|hello|desk).@@@@@.(com|org)", "www.@@@@@@.(com|net)")),
    Code("sku|code|id|isbn|licence plate|badge|serial number", ("@@-9999", "9999", "@999@@")),
    Code(
        "fare|entrance fee|ticket price|admission|fee",
        ("(9|99|9.90|99.90) pounds", "(9|99) crowns", "(9|99) euros"),
        "(it costs|tickets are|entry is|you'll pay|it's|a ticket costs) # [to get in|each]",
    ),
    Code("travel time|duration", ("(99|199) minutes",), "(it|the (trip|journey)) (takes|lasts) #"),
    Code(
        "car|vehicle|car type",
        ("(black|white|red|green|grey|silver) (van|saloon|estate|Ford|Skoda|hatchback)",),
        "(look out for a|a driver will come in a|you'll be picked up by a|it will be a) #",
    ),
)
KEY = Code("number|service|id|code|train number|flight number", ("@@9999", "@999", "@@ 999"))
REFERENCES = (
    *("@@9@@@9@", "@@@@@@@@", "9@@@9@@9", "@9@@@@", "00000999", "@@@-99999", "999999", "@@999999"),
    *("@@@@9@@@", "99@@@@@9", "@@-9@9@-99"),
)


def filled(pattern: str, rng: Random) -> str:
    """Draw a text of this pattern."""
    chosen = re.sub(r"\((.*?)\)", lambda group: rng.choice(group[1].split("|")), pattern)
    alphabets = {"9": string.digits, "@": string.ascii_uppercase}
    return "".join(rng.choice(alphabets.get(mark, mark)) for mark in chosen)


def code_column(code: Code, rng: Random, is_key: bool = False) -> InventedColumn:
    """A column of that sort. Its cells are said in other formats too."""
    header = rng.choice(code.headers.split("|"))
    pattern = rng.choice(code.patterns)
    cases: list[Callable[[str], str]] = [str, str, str.lower]
    case = rng.choice(cases)
    cells = list(dict.fromkeys(case(filled(pattern, rng)) for _ in range(8)))
    spellings = {cell: "/".join([cell, *_formats(cell)]) for cell in cells}
    absent = tuple(rng.choice(_formats(filled(pattern, rng))) for _ in range(4))
    is_supplied = not is_key and rng.random() < 0.1  # as a taxi's phone number is
    schema = SlotSchema(header, header, values=() if is_supplied else cells, is_key=is_key)
    rules = {"col": parse(code.headers), "header": (header,), "idiom_said": parse(code.idiom)}
    tags = {"key"} if is_key else {"any", "text", "idiom_said"}
    return InventedColumn(schema, frozenset(tags), rules, spellings, absent)


def _formats(cell: str) -> list[str]:
    if cell.endswith(("pounds", "euros")):
        return [cell, ("£" if cell.endswith("pounds") else "€") + cell.split()[0]]
    if cell.endswith("minutes"):
        return [cell, cell.replace("minutes", "min")]
    if re.search("[A-Za-z]{3} |[a-z]{4}", cell):
        return [cell, cell.title()]
    joined = re.sub("[ -]", "", cell).upper()
    return [cell.upper(), joined, f"{joined[:-3]} {joined[-3:]}", cell.replace(" ", "-")]
