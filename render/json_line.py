"""Serialization of an Answer or a Refusal as one line of JSON."""

import json

from oddsmith.queries.responses.answer import Answer
from oddsmith.queries.responses.errors import Refusal
from oddsmith.render.message import render_answer


def serialize_answer(answer: Answer) -> str:
    """Return `answer` as one line of JSON."""
    text = render_answer(answer).content
    reply = {"ok": True, "reading": answer.reading, "text": text, "values": answer.values}
    reply["suggestions"] = [suggestion.line for suggestion in answer.suggestions]
    return json.dumps(reply, allow_nan=False)


def serialize_refusal(refusal: Refusal) -> str:
    """Return `refusal` as one line of JSON."""
    suggestions = [suggestion.line for suggestion in refusal.suggestions]
    return json.dumps({"ok": False, "error": str(refusal), "suggestions": suggestions})
