"""What people call units and currencies, and how to convert between them.

Pint does the converting. It takes 0.4 s to load, so the names and dimensions are listed here, and
it is loaded only when two units of one dimension differ by more than a metric prefix.
"""

from collections import defaultdict
from decimal import Decimal
from functools import cache
from typing import Any

# Each line has a unit's name (Pint's, for a physical one) and then its spellings. A spelling of
# three letters or more also takes a plural s, and _ is a space. A currency such as dollar/US is
# one of the family before the slash. A unit named as its dimension is any unit of that dimension.
_UNITS = {
    "money": """
        money
        dollar $ dollar buck
        dollar/US us$ usd us_dollar
        dollar/CA c$ ca$ cad canadian_dollar
        dollar/AU a$ au$ aud australian_dollar
        dollar/NZ nz$ nzd
        dollar/HK hk$ hkd
        dollar/SG s$ sgd
        sterling £ gbp pound quid sterling pounds_sterling
        euro € eur euro
        yen ¥
        yen/JP jpy yen
        yen/CN cny rmb yuan
        rupee ₹ inr rs rupee
        franc chf franc
        won ₩ krw
        rouble ₽ rouble ruble
        real r$ brl reais
        peso peso mxn ₱
        zloty zł pln zloty
        krone kr krone kroner krona kronor
        krone/SE sek
        krone/NO nok
        krone/DK dkk
        rand zar rand
        lira ₺ lira
        cent ¢ cent
        penny p pence penny""",
    "mass": """
        mass
        milligram mg milligram
        gram g gr gram gramme
        kilogram kg kgs kilo kilogram kilogramme
        tonne t tonne ton
        ounce oz ounce
        pound lb lbs pound
        stone stone""",
    "length": """
        length
        millimeter mm millimeter millimetre
        centimeter cm cms centimeter centimetre
        meter m meter metre
        kilometer km kms kilometer kilometre
        inch in inch inches " \u2033 \u201d
        foot ft foot feet \u2032
        yard yd yds yard
        mile mi mile""",
    "area": """
        meter**2 m2 m² sqm sq_m square_meter square_metre
        kilometer**2 km2 km² sq_km square_kilometer square_kilometre
        foot**2 ft2 ft² sqft sq_ft square_foot square_feet
        mile**2 mi2 mi² sq_mi square_mile
        hectare ha hectare
        acre acre""",
    "volume": """
        milliliter ml cc milliliter millilitre
        centiliter cl centiliter centilitre
        liter l ltr liter litre""",
    "time": """
        millisecond ms millisecond
        second s sec second
        minute m min minute
        hour h hr hrs hour
        day day night
        week wk wks week
        month month
        year yr yrs year""",
    "data": """
        kilobyte kb kilobyte
        megabyte mb meg megabyte
        gigabyte gb gig gigabyte
        terabyte tb terabyte""",
    "data rate": """
        megabit/second mbps mbit/s
        gigabit/second gbps gbit/s""",
    "speed": """
        kilometer/hour km/h kmh kph kilometers_per_hour kilometres_per_hour km_per_hour
        mile/hour mph miles_per_hour miles_an_hour
        meter/second m/s
        knot knot""",
    "power": """
        watt w watt
        kilowatt kw kilowatt
        horsepower hp bhp horsepower""",
    "energy": """
        kilocalorie kcal cal calorie
        kilojoule kj kilojoule
        watt_hour wh
        kilowatt_hour kwh""",
    "frequency": """
        hertz hz hertz
        kilohertz khz
        megahertz mhz megahertz
        gigahertz ghz gigahertz""",
    "temperature": """
        temperature ° degree deg
        degC °c ℃ c celsius centigrade degrees_c degrees_celsius degrees_centigrade
        degF °f ℉ f fahrenheit degrees_f degrees_fahrenheit""",
    "charge": "milliampere_hour mah",
    "voltage": "volt v volt",
    "share": "percent % percent per_cent pct",
    "count": "person person people guest adult ppl pax",
}
_SECONDS = {"millisecond": Decimal("0.001"), "second": Decimal(1), "minute": Decimal(60)}
_SECONDS |= {"hour": Decimal(3600), "day": Decimal(86400), "week": Decimal(7 * 86400)}
_PREFIXES = {"milli": -3, "centi": -2, "kilo": 3, "mega": 6, "giga": 9, "tera": 12}
_HUNDREDTHS = {"cent": ("dollar", "euro", "money"), "penny": ("sterling", "money")}

SCALES = {"hundred": 100, "thousand": 10**3, "million": 10**6, "billion": 10**9, "dozen": 12}
SCALES |= {"k": 10**3, "grand": 10**3, "lakh": 10**5, "crore": 10**7, "trillion": 10**12}
SCALES |= {"mn": 10**6, "mln": 10**6, "mil": 10**6, "bn": 10**9}
MONEY_SCALES = {"m": 10**6, "b": 10**9}  # only a currency tells these from metres and bytes

DIMENSIONS: dict[str, str] = {}
_NAMED: dict[str, list[str]] = defaultdict(list)
for _dimension, _lines in _UNITS.items():
    for _name, *_spellings in map(str.split, _lines.strip().splitlines()):
        DIMENSIONS[_name] = _dimension
        for _spelling in _spellings:
            _NAMED[_spelling.replace("_", "")].append(_name)


def units_named(spelling: str) -> list[str]:
    """The units that a word or symbol may stand for: "pounds" is money or a mass."""
    key = spelling.lower().replace(" ", "").replace(".", "")
    if key not in _NAMED and len(key) > 3:
        key = key.removesuffix("s")
    return _NAMED.get(key, [])


def convert(amount: Decimal, source: str, target: str) -> Decimal | None:
    """Give an amount in another unit, or None for another dimension or another currency."""
    dimension = DIMENSIONS[source]
    if dimension != DIMENSIONS[target]:
        return None
    if target.partition("/")[0] in _HUNDREDTHS.get(source, ()):
        return amount / 100
    if source == target or dimension in (source, target):
        return amount
    if source.partition("/")[0] in _HUNDREDTHS.get(target, ()):
        return amount * 100
    if dimension == "money":
        is_same = source.partition("/")[0] == target or target.partition("/")[0] == source
        return amount if is_same else None
    if source in _SECONDS and target in _SECONDS:
        return amount * _SECONDS[source] / _SECONDS[target]
    factor, offset = _line(source, target)
    return amount * factor + offset


@cache
def _line(source: str, target: str) -> tuple[Decimal, Decimal]:
    """The factor and offset of a conversion, so that a column asks Pint once."""
    source_power, source_base = _without_prefix(source)
    target_power, target_base = _without_prefix(target)
    if source_base == target_base:
        return Decimal(10) ** (source_power - target_power), Decimal(0)
    zero, one = (_registry().Quantity(Decimal(n), source).m_as(target) for n in (0, 1))
    return one - zero, zero


def _without_prefix(unit: str) -> tuple[int, str]:
    for prefix, power in _PREFIXES.items():
        if unit.startswith(prefix) and "**" not in unit:
            return power, unit.removeprefix(prefix)
    return 0, unit


@cache
def _registry() -> Any:
    import pint

    return pint.UnitRegistry(non_int_type=Decimal)
