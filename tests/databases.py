"""Fixtures for an empty database. PostgreSQL's need ODDSMITH_TEST_POSTGRES: see scripts/with-postgres."""

import os
import uuid

import pytest

from oddsmith.config.settings import Settings
from oddsmith.config.storage.database import close_databases


def connect_to_postgres(url, **options):
    """Open a connection to `url`. psycopg is an optional dependency."""
    return pytest.importorskip("psycopg").connect(url, **options)


@pytest.fixture
def postgres_url():
    """Provide the URL of a new PostgreSQL schema for this test."""
    if not (server := os.environ.get("ODDSMITH_TEST_POSTGRES")):
        pytest.skip("needs PostgreSQL: run the tests through scripts/with-postgres")

    schema = f"test_{uuid.uuid4().hex}"
    with connect_to_postgres(server, autocommit=True) as connection:
        connection.execute(f"CREATE SCHEMA {schema}")
    yield f"{server}{'&' if '?' in server else '?'}options=-csearch_path%3D{schema}"
    close_databases()


@pytest.fixture(params=["sqlite", "postgresql"])
def database_url(request):
    """Provide `Settings.database_url` for each backend. None selects SQLite in the data directory."""

    yield request.getfixturevalue("postgres_url") if request.param == "postgresql" else None
    close_databases()


@pytest.fixture
def stored_settings(database_url, tmp_path):
    return Settings(tmp_path / "config", tmp_path / "data", database_url)
