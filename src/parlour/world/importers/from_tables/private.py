"""The columns that no customer should learn: those that look private, are hidden or are skipped.

A header is read beside the others and the table's name. A lone "cost" is what the customer pays,
but beside a price it is what the owner paid. A restaurant's phone is public, and a supplier's or
a customer's is not.
"""

import re
from dataclasses import replace

from parlour.english import joined, singular, word_set, words_of_name
from parlour.errors import InputError
from parlour.tables.table import Table
from parlour.tables.words import is_word

from .options import ColumnOptions, Option


def _any_of(words: str) -> re.Pattern[str]:
    return re.compile(rf"\b(?:{words})s?\b")


_STAFF = _any_of("staff|employee|emp|personnel|payroll|worker|hr")
_CUSTOMERS = _any_of("customer|cust|client|patient|guest|member|user|subscriber|buyer|tenant|pupil"
                     "|student|stu|passenger|donor|applicant")  # fmt: skip
_SUPPLIERS = _any_of("supplier|vendor|wholesaler|distributor")
_CONTACT = _any_of("e ?mail|(?:tele|cell)?phone|tel|mobile|fax|contact|address|addr|street"
                   "|post(?:al)? ?code|zip(?: ?code)?|whatsapp")  # fmt: skip
_BIRTH = _any_of("dob|birth ?date|birthday|date of birth")
_PAY = _any_of("salary|salaries|wage|pay|bonus|commission|hourly rate")
_REMARKS = _any_of("note|comment|remark|memo")
_PRICE = _any_of(
    "price|rrp|msrp|fare|rent|retail|tariff|(?:nightly|daily|day|room) rate|rate per|prix|preis"
)
_COST = _any_of("cost|cogs")
_FILLER = word_set("list data export table directory profile detail record info final all copy")

_SECRET = _any_of(
    "password|passwd|pwd|passcode|api key|access token|ssn|social security|national insurance"
    "|ni number|passport (?:no|number)|iban|bank account|bank detail|sort code|cvv|confidential"
    "|(?:credit |debit )card (?:no|number)|door code|alarm code|key ?safe|lockbox"
)
_INTERNAL = re.compile(
    r"\b(?:internal|secret|hidden|private|staff|admin|office) (?:note|comment|remark|memo|only)s?\b"
    r"|\bsecret (?:code|price)|\binternal (?!memory|storage|drive|size|dim|width|height|length"
    r"|depth|diam|vol|area|floor|door|mic|speaker|batter|light|pocket|frame|temp|comb|medicine)"
    r"|^(?:internal|secret)$|\b(?:note|comment|remark)s? (?:internal|private|for staff)\b"
    r"|\b(?:do not|don't) (?:share|publish|show)\b"
)
_PERSONAL = re.compile(
    r"\b(?:home|personal|private|emergency|billing|shipping|ship|delivery) "
    r"(?:e ?mail|(?:tele)?phone|tel|mobile|contact|address|post(?:al)? ?code)\b"
    r"|\bnext of kin\b|^ship(?:ping)? to\b"
)
_OWNERS_COST = re.compile(
    r"\bcogs\b|\bcost (?:price|of goods|to us)\b|\b(?:our|landed|supplier|vendor) (?:cost|price)\b"
    r"|\b(?:gross|net|profit|secret|our) margin\b|\bmark ?up\b|\beinkaufspreis\b|\bprix d'achat\b"
)
_PURCHASE = re.compile(r"\b(?:purchase|buy|buying|wholesale|trade|dealer|floor) (?:price|rate)\b")
_PROFIT = _any_of("margin|profit|commission|wholesale|salary|wage")
# Costs that the customer bears on top of the price.
_CUSTOMERS_COST = _any_of(
    "shipping|delivery|postage|freight|running|annual|yearly|monthly|fuel|energy|heating|ticket"
    "|entry|booking|installation|cleaning|parking|service|maintenance|extra|additional|living"
    "|insurance|upgrade|mana|per (?:night|day|person|month|year|hour|serving|use)"
)


def is_about_people(table: Table) -> bool:
    """Whether its rows are the owner's staff or customers."""
    return _is_about(_STAFF, table) or _is_about(_CUSTOMERS, table)


def without_private(name: str, table: Table, options: ColumnOptions) -> Table:
    """The table without them, and with a note on those that the owner did not ask to skip."""
    naming: tuple[Option, ...] = ("keep", "key", "search", "stock")
    named = {c for c in table.columns if any(options.has(option, name, c) for option in naming)}
    skipped = {column for column in table.columns if options.has("skip", name, column)}
    if both := named & skipped:
        raise InputError(f"{table.place}: --skip names {min(both)!r}, and so does another option")
    hidden = [column for column in table.hidden if column not in named | skipped]
    private = [c for c in private_columns(table) if c not in {*named, *skipped, *hidden}]

    notes = [*table.notes]
    for columns, reason in ((hidden, "hidden"), (private, "private-looking")):
        if columns:
            listed = joined([*map(repr, columns)])
            kind = "columns" if columns[1:] else "column"
            notes.append(f"left out the {reason} {kind} {listed}; --keep COLUMN serves one")
    gone = {*skipped, *hidden, *private}
    kept = {own: column for own, column in table.columns.items() if own not in gone}
    if not kept:
        raise InputError(f"{table.place}: no column is left; name one with --keep, or --skip fewer")
    return replace(table, columns=kept, notes=notes)


def private_columns(table: Table) -> list[str]:
    """Those that look like the owner's costs or notes, or like somebody's personal data."""
    headers = {name: words_of_name(name) for name in table.columns}
    has_price = any(map(_is_selling_price, headers.values()))
    is_staff = _is_about(_STAFF, table)
    is_people = is_staff or _is_about(_CUSTOMERS, table)
    is_suppliers = _is_about(_SUPPLIERS, table)

    def is_private(name: str, header: str) -> bool:
        if any(form.search(header) for form in (_SECRET, _INTERNAL, _PERSONAL, _OWNERS_COST)):
            return True
        if has_price and _is_purchase_or_profit(header):
            return True
        of_staff = is_staff or bool(_STAFF.search(header))
        of_person = is_people or of_staff or _names_a_customer(header)
        of_supplier = is_suppliers or bool(_SUPPLIERS.search(header))
        if _CONTACT.search(header) and not header.endswith(" id"):
            return of_person or of_supplier
        if _PAY.search(header):
            return of_staff
        if _REMARKS.search(header):
            return is_people or of_supplier
        if _BIRTH.search(header):
            return of_person
        cells = table.columns[name].texts[:20]
        if header.endswith(("card number", "card no")):  # of a bank's card, not a trading card
            return any(re.fullmatch(r"[\d -]{13,19}", cell) for cell in cells)
        if header == "ship name":  # of whoever an order goes to, unless it is a vessel's
            return "ship address" in headers.values()
        is_name = _is_customers_name(header) and any(map(is_word, cells))
        return is_name and not _is_named_after(_CUSTOMERS, table)

    return [name for name, header in headers.items() if is_private(name, header)]


def _is_selling_price(header: str) -> bool:
    is_owners = _OWNERS_COST.search(header) or _PURCHASE.search(header)
    return bool(_PRICE.search(header)) and not is_owners and not header.endswith("range")


def _is_purchase_or_profit(header: str) -> bool:
    if _COST.search(header):
        return not _CUSTOMERS_COST.search(header)
    return bool(_PURCHASE.search(header) or _PROFIT.search(header))


def _names_a_customer(header: str) -> bool:
    """The phone of customer service is the owner's own, and is there to be told."""
    return bool(_CUSTOMERS.search(header)) and not re.search(r"service|support|care", header)


def _is_customers_name(header: str) -> bool:
    pattern = r"(?:customer|client|patient|buyer|tenant|(?:guest|passenger)(?= ))( \w+)??( ?name)?"
    match = re.fullmatch(pattern, header)
    return match is not None and (bool(match[2]) or not match[1])


def _is_about(party: re.Pattern[str], table: Table) -> bool:
    """By its name, or else by a first column such as employee_id, beside names and no price."""
    first, *others = map(words_of_name, table.columns)
    is_numbered = party.match(first) and re.search(r" (id|no|num|number)$", first)
    has_names = any(header.endswith("name") for header in others)
    has_price = any(map(_is_selling_price, others))
    by_columns = bool(is_numbered) and (has_names or party is _STAFF) and not has_price
    return by_columns or _is_named_after(party, table)


def _is_named_after(party: re.Pattern[str], table: Table) -> bool:
    """As staff_list is, but customer_orders is not."""
    words = [singular(word) for word in words_of_name(table.name).split() if word.isalpha()]
    nouns = [word for word in words if word not in _FILLER]
    return bool(nouns) and party.fullmatch(nouns[-1]) is not None
