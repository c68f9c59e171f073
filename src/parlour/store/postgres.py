"""A store in a schema of a PostgreSQL database, which many servers may share."""

import re
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext

from sqlalchemy import URL, Connection, func, inspect, select
from sqlalchemy.schema import CreateSchema

from parlour.databases import open_engine, shown
from parlour.errors import InputError

from .database import Database
from .schema import COUNTER, FORMAT, counters, create_tables, metadata
from .sqlite_file import APPLICATION_ID, STORE_FORMAT, require_known_format

SCHEMA = "parlour"  # so that the store can share a database with the owner's own tables
# A database that has gone is given up on in seconds. The URL's own options come first.
_CONNECTION_OPTIONS = {"connect_timeout": "5", "tcp_user_timeout": "30000", "keepalives_idle": "30"}
# A server whose machine vanishes would otherwise hold its locks for hours.
_LIMIT_WAITS = """
    SELECT set_config('idle_in_transaction_session_timeout', '30s', true),
        set_config('lock_timeout', '40s', true)
"""


class PostgresDatabase(Database):
    """The URL's option `schema` tells one store of a database from another."""

    max_writers = 4

    def __init__(self, url: URL, must_exist: bool = False) -> None:
        self.name = shown(url)
        self._schema = str(url.query.get("schema", SCHEMA))
        if not re.fullmatch("[a-z_][a-z0-9_]{0,62}", self._schema):
            raise InputError(f"{self.name}: a schema's name is small letters, digits and _")
        url = url.set(query={**_CONNECTION_OPTIONS, **url.query})
        self._engine = open_engine(
            url.difference_update_query(["schema"]),
            pool_pre_ping=True,
            execution_options={"schema_translate_map": {None: self._schema}},
        )
        self._reader = self._engine.execution_options(isolation_level="AUTOCOMMIT")
        try:
            self._prepare(must_exist)
        except BaseException:
            self.close()
            raise

    @contextmanager
    def writing(self, survives_power_cut: bool = True) -> Iterator[Connection]:
        """Each waits for the disk, since the servers go on talking after the database crashes."""
        with self.transaction() as connection:
            connection.exec_driver_sql(_LIMIT_WAITS)
            yield connection

    @contextmanager
    def snapshot(self) -> Iterator[Connection]:
        with self.transaction() as connection:
            connection.exec_driver_sql("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ")
            yield connection

    def scrub(self) -> None:
        """Free the deleted rows. The database's log and backups are beyond a client's reach."""
        tables = ", ".join(f'"{self._schema}".{name}' for name in metadata.tables)
        with self._reporting(), self._reader.connect() as connection:
            connection.exec_driver_sql(f"VACUUM {tables}")

    def server_lock(self) -> AbstractContextManager[None]:
        return nullcontext()

    def _prepare(self, must_exist: bool) -> None:
        with self.transaction() as connection:
            connection.execute(select(func.pg_advisory_xact_lock(APPLICATION_ID)))  # one at a time
            inspector = inspect(connection)
            found = inspector.get_table_names(self._schema)
            if counters.name in found:
                found_format = connection.execute(COUNTER, {"counter": FORMAT}).scalar_one()
                require_known_format(found_format, self.name)
            elif found:
                cure = "name another with ?schema=NAME"
                raise InputError(f"{self.name}: schema {self._schema} has other tables; {cure}")
            elif must_exist:
                cure = "name the one that `parlour serve` printed"
                raise InputError(f"{self.name} has no store; {cure}")
            else:
                if not inspector.has_schema(self._schema):
                    connection.execute(CreateSchema(self._schema))
                create_tables(connection, STORE_FORMAT)
