"""Whether a customer's name, email address or phone number is sound, and how it is kept."""

import unicodedata

from parlour.world.spec import Slot

MAX_NAME = 80  # characters
MIN_DIGITS = 7  # of a phone number whose country is not known
MAX_DIGITS = 15
_IN_NAMES = " .'\N{RIGHT SINGLE QUOTATION MARK}-&"
_IN_NUMBERS = "0123456789 ().-/"


def checked_contact(slot: Slot, text: str) -> str | None:
    """The form in which it is kept, or None if it is not what the slot asks for."""
    text = " ".join(text.split())
    if slot.contact == "email":
        return _email(text)
    return _phone(text, slot.phone_region) if slot.contact == "phone" else _name(text)


def is_phone_region(code: str) -> bool:
    """Whether it is a country's code, such as GB."""
    import phonenumbers

    return code in phonenumbers.SUPPORTED_REGIONS


def _name(text: str) -> str | None:
    """Letters and marks of any script."""
    is_plain = all(c in _IN_NAMES or unicodedata.category(c)[0] in "LM" for c in text)
    return text if is_plain and text[:1].isalpha() and len(text) <= MAX_NAME else None


def _email(text: str) -> str | None:
    """Only its form is checked: a turn does not wait for DNS."""
    from email_validator import EmailNotValidError, validate_email

    try:
        return validate_email(text, check_deliverability=False).normalized
    except EmailNotValidError:
        return None


def _phone(text: str, region: str) -> str | None:
    """In E.164 if its country is known, and otherwise as it was written."""
    import phonenumbers

    if not set(text.removeprefix("+")) <= set(_IN_NUMBERS):
        return None
    if not (region or text.startswith("+")):
        return text if MIN_DIGITS <= sum(map(str.isdigit, text)) <= MAX_DIGITS else None
    try:
        number = phonenumbers.parse(text, region or None)
    except phonenumbers.NumberParseException:
        return None
    reason = phonenumbers.is_possible_number_with_reason(number)
    if reason != phonenumbers.ValidationResult.IS_POSSIBLE:  # a local number is not enough
        return None
    return phonenumbers.format_number(number, phonenumbers.PhoneNumberFormat.E164)
