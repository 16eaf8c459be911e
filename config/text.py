"""Decoding of user files, and sanitization of text for display."""

import json
import re

_BIDI_CONTROLS = "\u061c\u200e\u200f\u202a\u202b\u202c\u202d\u202e\u2066\u2067\u2068\u2069"
_UNSAFE_CHARACTER = re.compile(f"[\0-\x08\x0b-\x1f\x7f-\x9f\u2028\u2029\ud800-\udfff{_BIDI_CONTROLS}]")
_REPLACEMENTS = dict.fromkeys(f"\r{_BIDI_CONTROLS}", "") | dict.fromkeys("\v\f\x85\u2028\u2029", " ")
REPLACEMENT_CHARACTER = "\ufffd"


def decode_text(content: bytes, errors: str = "replace") -> str:
    """Decode `content` as UTF-8, UTF-16 or UTF-32, with or without a byte order mark."""
    return content.decode(json.detect_encoding(content), errors)


def sanitize_text(text: str) -> str:
    """Remove bidirectional controls from `text`, and replace control characters except tab and newline."""
    return _UNSAFE_CHARACTER.sub(lambda match: _REPLACEMENTS.get(match[0], REPLACEMENT_CHARACTER), text)
