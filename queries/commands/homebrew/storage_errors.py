"""Conversion of database and YAML errors to refusals."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

from oddsmith.config.errors import DatabaseError, DocumentError
from oddsmith.engine.limits import Budget
from oddsmith.queries.catalog.schema import ValidationError
from oddsmith.queries.catalog.sources import format_database_outage
from oddsmith.queries.responses.errors import UnavailableError
from oddsmith.queries.responses.result import Presentable, Query


@contextmanager
def convert_storage_errors() -> Iterator[None]:
    """Re-raise a database error as `UnavailableError`, and a YAML error as `ValidationError`."""
    try:
        yield
    except DatabaseError as error:
        raise UnavailableError(
            f"{format_database_outage(error)}, so I could not do that. Try again later."
        ) from None
    except DocumentError as document_error:
        raise ValidationError(str(document_error), pointer=document_error.pointer) from None


class StorageQuery(NamedTuple):
    """A wrapper that converts the database and YAML errors of `query` to refusals."""

    query: Query

    def compute(self, budget: Budget) -> Presentable:
        """Return the result of the wrapped query, computed within `budget`."""
        with convert_storage_errors():
            return self.query.compute(budget)
