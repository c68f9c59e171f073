"""Reaching a database by its URL, so that no message shows its password."""

import re
from typing import Any

from sqlalchemy import URL, Engine, create_engine, make_url
from sqlalchemy.exc import ArgumentError, DBAPIError

from parlour.errors import InputError, needs_extra, printable

_POSTGRESQL = "postgresql+psycopg"
_SECRET_OPTION = re.compile("pass|pwd|secret|token|key|odbc_connect", re.IGNORECASE)


def is_database_url(text: str) -> bool:
    """Whether this names a database, and not a file. A Path leaves one slash of the two."""
    return re.match(r"[\w+]{2,}:/", text) is not None


def parse_url(text: str) -> URL:
    """A URL that cannot be read is not echoed, as nobody knows which part is its password."""
    cure = "write it as postgresql://USER:PASSWORD@HOST/DATABASE, with %40 for an @ in a password"
    try:
        url = make_url(text)
    except (ArgumentError, ValueError):
        raise InputError(f"the database's URL cannot be read; {cure}") from None
    if url.password and text.count("@") > 1:
        raise InputError(f"the database's URL has more than one @; {cure}")
    return url


def shown(url: URL) -> str:
    """The URL without its password, or any option that may hold one."""
    secret_options = [name for name in url.query if _SECRET_OPTION.search(name)]
    return url._replace(password=None).difference_update_query(secret_options).render_as_string()


def open_engine(url: URL, **options: Any) -> Engine:
    """An engine whose errors leave out the values of a statement. It connects when first used."""
    if url.drivername in ("postgres", "postgresql", _POSTGRESQL):
        with needs_extra("postgres"):
            return create_engine(url.set(drivername=_POSTGRESQL), hide_parameters=True, **options)
    try:
        return create_engine(url, hide_parameters=True, **options)
    except ModuleNotFoundError as error:
        raise InputError(f"{shown(url)}: install its driver, {error.name}") from None
    except ArgumentError as error:
        raise InputError(f"{shown(url)}: {cause_of(error, url)}") from None


def cause_of(error: Exception, url: URL) -> str:
    """The first line of the driver's complaint. Later lines may quote what is stored."""
    cause = str(error.orig if isinstance(error, DBAPIError) else error).partition("\n")[0]
    secrets = [url.password] if url.password else []
    for name, values in url.normalized_query.items():
        if _SECRET_OPTION.search(name):
            secrets += filter(None, values)
    for secret in secrets:
        cause = cause.replace(secret, "***")
    return printable(cause)
