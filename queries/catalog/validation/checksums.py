"""The checksum on the last line of a complete export.

It shows that the file is unedited, so that its entries were validated when they were saved. A document can
grow over many changes until validating all of it exceeds the budget of one change. The checksum is not a
signature: an entry that evades validation is still parsed, under the query's budget, whenever it is used.
"""

import hashlib

from oddsmith.config.text import decode_text

_PREFIX = "# checksum: "
_DIGEST_BYTES = 8


def append_checksum(text: str) -> str:
    """Return the YAML `text`, which ends in a newline, followed by a comment with its checksum."""
    return f"{text}{_format_checksum_line(text)}\n"


def has_valid_checksum(content: bytes) -> bool:
    """Return whether the file `content` ends in its own checksum. Encoding and line endings are ignored."""
    text, _, last_line = decode_text(content).replace("\r\n", "\n").rstrip().rpartition("\n")
    return last_line.startswith(_PREFIX) and last_line == _format_checksum_line(text)


def _format_checksum_line(text: str) -> str:
    return _PREFIX + hashlib.blake2b(text.strip().encode(), digest_size=_DIGEST_BYTES).hexdigest()
