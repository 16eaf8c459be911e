"""The query API: `ask` takes a line of text and returns an `Answer`."""

from oddsmith.queries.pipeline import ask
from oddsmith.queries.responses.answer import Answer
from oddsmith.queries.responses.errors import Refusal

__all__ = ["Answer", "Refusal", "ask"]
