"""Opening the index: transactions, the schema's version, and migration."""

import os
import sqlite3
from collections.abc import Collection, Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from urllib.parse import quote

import sqlalchemy as sa

from curate.project import schema
from smokekit.errors import SmokepairError

MIGRATIONS = Path(__file__).with_name("migrations")

_BUSY_TIMEOUT_S = 30
_CAUSES = {
    sqlite3.SQLITE_BUSY: f"another program has been holding it for {_BUSY_TIMEOUT_S} s",
    sqlite3.SQLITE_READONLY: "the project is read-only, so copy it to where you may write",
    sqlite3.SQLITE_CANTOPEN: "it is gone, or its folder is read-only",
    sqlite3.SQLITE_FULL: "the disk is full",
    sqlite3.SQLITE_IOERR: "the disk is full, unplugged or failing",
}


class Database:
    """One index file. Any thread may use it: each transaction has its own connection."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._engine = sa.create_engine(
            "sqlite://",
            creator=lambda: sqlite3.connect(path, _BUSY_TIMEOUT_S, isolation_level=None),
            poolclass=sa.NullPool,
        )

    @contextmanager
    def _transaction(self, *preamble: str) -> Iterator[sa.Connection]:
        try:
            with self._engine.begin() as connection:
                for statement in preamble:
                    connection.exec_driver_sql(statement)
                yield connection
        except sa.exc.DatabaseError as error:
            code = getattr(error.orig, "sqlite_errorcode", 0) & 0xFF
            cause = _CAUSES.get(code, error.orig)
            raise SmokepairError(f"{self.path} cannot be used: {cause}.") from error

    @contextmanager
    def read(self) -> Iterator[sa.Connection]:
        """Give one consistent view of the index."""
        with self._transaction("BEGIN") as connection:
            yield connection

    @contextmanager
    def write(self) -> Iterator[sa.Connection]:
        """Give a transaction that is stored whole when the block ends, or not at all."""
        with self._transaction("PRAGMA foreign_keys = ON", "BEGIN IMMEDIATE") as connection:
            yield connection

    def _create(self) -> None:
        """Make today's tables, unless another program just has."""
        with self.write() as connection:
            if _stored_version(connection) is None:
                if sa.inspect(connection).get_table_names():
                    raise SmokepairError(f"{self.path} is not a Smokepair index.")
                schema.metadata.create_all(connection)
                connection.exec_driver_sql(
                    "CREATE TABLE alembic_version (version_num VARCHAR(32) NOT NULL PRIMARY KEY)"
                )
                connection.exec_driver_sql(
                    "INSERT INTO alembic_version VALUES (?)", (schema.VERSION,)
                )

    def bring_up_to_date(self) -> None:
        """Fill an empty index, migrate an older one after a backup, and refuse a newer one."""
        with self.read() as connection:
            version = _stored_version(connection)
        if version == schema.VERSION:
            return
        if version is None:
            self._create()
            return
        if not any((MIGRATIONS / "versions").glob(f"{version}_*.py")):
            raise SmokepairError(
                f"{self.path} was written by a newer Smokepair (format {version}); "
                "update Smokepair to open it."
            )
        self.migrate(backup=self.path.with_name(f"index-{version}.backup.sqlite"))

    def copy_to(self, path: Path, leaving_out: Collection[sa.Table]) -> "Database":
        """Copy the index as it is at one moment into a new file, with some tables left empty."""
        copy = Database(path)
        copy.bring_up_to_date()
        with self._transaction() as connection:
            connection.exec_driver_sql("ATTACH ? AS copy", (os.fsencode(path),))
            connection.exec_driver_sql("PRAGMA copy.synchronous = OFF")
            connection.exec_driver_sql("BEGIN")
            for table in set(schema.metadata.tables.values()) - set(leaving_out):
                names = ", ".join(f'"{column.name}"' for column in table.c)
                connection.exec_driver_sql(
                    f"INSERT INTO copy.{table.name} ({names}) SELECT {names} FROM main.{table.name}"
                )
        return copy

    def back_up(self, backup: Path) -> None:
        """Copy through SQLite. Closing the file by any other way drops this process's locks."""
        backup.unlink(missing_ok=True)
        try:
            with (
                closing(
                    sqlite3.connect(
                        f"file:{quote(os.fsencode(self.path))}?mode=ro", _BUSY_TIMEOUT_S, uri=True
                    )
                ) as source,
                closing(sqlite3.connect(backup)) as target,
            ):
                source.backup(target)
        except sqlite3.Error as error:
            raise SmokepairError(f"{self.path} cannot be copied: {error}.") from error

    def migrate(self, backup: Path | None = None) -> None:
        """Run every migration that is due, in one transaction."""
        from alembic import command
        from alembic.config import Config

        # With foreign keys on, rebuilding a table would empty the tables that cascade from it.
        with self._transaction("PRAGMA foreign_keys = OFF", "BEGIN IMMEDIATE") as connection:
            if backup and _stored_version(connection) != schema.VERSION:
                self.back_up(backup)
            config = Config(attributes={"connection": connection})
            config.set_main_option("script_location", os.fspath(MIGRATIONS).replace("%", "%%"))
            command.upgrade(config, "head")
            if connection.exec_driver_sql("PRAGMA foreign_key_check").first():
                raise SmokepairError(f"{self.path} has broken links, so it was left as it was.")


def _stored_version(connection: sa.Connection) -> str | None:
    if not sa.inspect(connection).has_table("alembic_version"):
        return None
    return connection.exec_driver_sql("SELECT version_num FROM alembic_version").scalar()
