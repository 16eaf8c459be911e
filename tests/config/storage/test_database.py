import os
import shutil
import subprocess
import tempfile
import time
import uuid
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

import pytest
import sqlalchemy as sa

from oddsmith.config.errors import DatabaseError
from oddsmith.config.settings import Settings
from oddsmith.config.storage.database import (
    SCHEMA_VERSION,
    Database,
    close_databases,
    open_database,
    schema_version,
)
from tests.databases import connect_to_postgres


def load_schema_versions(database):
    with database.begin_read() as connection:
        return connection.scalars(schema_version.select()).all()


def test_many_can_create_the_schema_at_once(stored_settings):
    databases = [Database(stored_settings) for _ in range(6)]
    with ThreadPoolExecutor(len(databases)) as pool:
        assert list(pool.map(load_schema_versions, databases)) == [[SCHEMA_VERSION]] * len(databases)
    for database in databases:
        database.engine.dispose()


def test_a_newer_schema_is_refused(stored_settings):
    with open_database(stored_settings).begin_write() as connection:
        connection.execute(schema_version.update().values(version=SCHEMA_VERSION + 1))
    close_databases()
    with pytest.raises(DatabaseError, match="newer"):
        load_schema_versions(open_database(stored_settings))


def test_a_failed_transaction_leaves_nothing(stored_settings):
    database = open_database(stored_settings)
    with pytest.raises(sa.exc.IntegrityError), database.begin_write() as connection:
        connection.execute(schema_version.delete())
        connection.execute(schema_version.insert().values(version=None))
    assert load_schema_versions(database) == [SCHEMA_VERSION]


@pytest.mark.parametrize(
    "url",
    [
        "nonsense",
        "mysql://user:secret@/x",
        "sqlite://",
        "postgresql://user:my@secret@/x",
        "postgresql://user:secret/x",
    ],
)
def test_an_unusable_address_is_named_but_not_shown(tmp_path, url):
    with pytest.raises(DatabaseError, match="ODDSMITH_DATABASE_URL") as exc_info:
        open_database(replace(Settings(tmp_path, tmp_path), database_url=url))
    assert "secret" not in str(exc_info.value)


@pytest.mark.parametrize("stamps", [[SCHEMA_VERSION - 1], []])
def test_an_older_schema_is_refused_and_keeps_its_stamp(stored_settings, stamps):
    with open_database(stored_settings).begin_write() as connection:
        connection.execute(schema_version.delete())
        for stamp in stamps:
            connection.execute(schema_version.insert().values(version=stamp))
    close_databases()
    database = open_database(stored_settings)
    with pytest.raises(DatabaseError, match="older"):
        load_schema_versions(database)
    with database.engine.connect() as connection:
        assert connection.scalars(schema_version.select()).all() == stamps


@pytest.mark.parametrize(
    "url", ["postgresql://user:secret@/x?host={}", "postgresql:///x?password=secret&host={}"]
)
def test_a_failed_connection_shows_no_password(tmp_path, caplog, url):
    pytest.importorskip("psycopg")
    database = Database(Settings(tmp_path, tmp_path, url.format(tmp_path)))
    with pytest.raises(DatabaseError, match="out of reach"):
        load_schema_versions(database)
    assert str(tmp_path) in caplog.text
    assert "secret" not in caplog.text + database.name


@pytest.fixture(params=["session", "transaction"])
def pgbouncer_url(request, postgres_url):
    """A PgBouncer on a private socket, whose clients must share one connection in transaction mode."""
    if not (program := shutil.which("pgbouncer") or shutil.which("pgbouncer", path="/usr/sbin")):
        pytest.skip("needs PgBouncer")

    host, database = sa.make_url(postgres_url).query["host"], f"test_{uuid.uuid4().hex}"
    with connect_to_postgres(postgres_url, autocommit=True) as connection:
        connection.execute(f"CREATE DATABASE {database}")
    with tempfile.TemporaryDirectory() as name:
        directory = Path(name)
        (directory / "users").write_text('"postgres" ""')
        (directory / "ini").write_text(
            f"[databases]\npostgres = host={host} dbname={database}\n"
            f"[pgbouncer]\nunix_socket_dir = {directory}\nauth_type = trust\nauth_file = {directory}/users\n"
            f"pool_mode = {request.param}\ndefault_pool_size = {1 if request.param == 'transaction' else 5}\n"
        )
        # It refuses to run as root.
        user = "postgres" if os.geteuid() == 0 else None
        if user:
            shutil.chown(directory, user)
        with subprocess.Popen([program, "-q", directory / "ini"], user=user) as process:
            while not (directory / ".s.PGSQL.6432").exists():
                assert process.poll() is None
                time.sleep(0.01)
            yield f"postgresql://postgres@/postgres?host={directory}&port=6432"
            close_databases()
            process.kill()


def test_postgresql_works_behind_pgbouncer_and_keeps_its_timeout(gm, pgbouncer_url):
    gm = gm.copy_with(settings=replace(gm.settings, database_url=pgbouncer_url))
    for size in (3, 5):
        gm.ask(f"dice add wild d{size}")
        # Often enough for the driver to prepare the query, which the next client could then not prepare.
        assert [gm.get_mean("wild") for _ in range(8)] == pytest.approx([(size + 1) / 2] * 8)
        with open_database(gm.settings).begin_read() as connection:
            assert connection.exec_driver_sql("SHOW statement_timeout").scalar() == "2s"
        close_databases()
