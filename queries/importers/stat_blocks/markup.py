"""Conversion of Markdown, Homebrewery, HTML and PDF typography to plain lines."""

import html
import re
import unicodedata

# Prefixes a line whose title was marked up as one, so that no heuristic is needed to recognize it.
TITLE_MARK = "\x01"
_TYPOGRAPHY = str.maketrans(
    {**dict.fromkeys("‐‑‒–−﹣", "-"), **dict.fromkeys("‘’ʼ", "'"), **dict.fromkeys("“”", '"')}
    | {"―": "—", "⁄": "/", "•": " ", "\t": " ", TITLE_MARK: "", "\u200b": "", "\ufeff": "", "\xad": ""}
)
_BREAK_TAG = re.compile(r"</?(?:br|p|div|tr|li|h[1-6r])\b[^<>]{0,200}>", re.IGNORECASE)
_TAG = re.compile(r"</?[a-z][^<>]{0,200}>|<!--.{0,500}?-->", re.IGNORECASE | re.DOTALL)
_LINK = re.compile(r"\[\[(?:[^][|]{1,200}\|)?([^][]{1,200})\]\]|\[([^][]{1,200})\]\([^()]{0,500}\)")
_LINE_START = re.compile(r"(?:> ?)*(?:[-+*] (?![0-9]+\)))?")
_LAYOUT_MARKUP = re.compile(r"[-_*:| ]*|\{\{[^ ]*|\}\}|```.*|\\(?:page|column)\w*")
_BOLD_TITLE = re.compile(
    r"(?:\*\*\*|\*\*_|_\*\*|___)([^*_]{1,80})[*_]{3}[.:]?|\*\*([^*_]{1,80})(?:\.\*\*|\*\*\.)"
)
_NUMBERED = re.compile(r"[0-9]")


def normalize_typography(text: str) -> str:
    """Return `text` with its dashes, quotes, spaces and ligatures in canonical form."""
    # A PDF may encode one hyphen as three characters.
    text = re.sub("-\xad‐?", "-", text)
    return unicodedata.normalize("NFKC", text).translate(_TYPOGRAPHY)


def extract_plain_lines(text: str) -> list[str]:
    """Return the lines of `text` without markup. A heading keeps one `#`; a bold title gets `TITLE_MARK`."""
    text = _TAG.sub(" ", _BREAK_TAG.sub("\n", text))
    text = _LINK.sub(lambda link: link[1] or link[2], normalize_typography(html.unescape(text)))
    return [_strip_line_markup(" ".join(line.split())) for line in text.splitlines()]


def remove_emphasis(text: str) -> str:
    """Return `text` without Markdown emphasis, backticks or escapes, and with its whitespace collapsed."""
    return " ".join(re.sub(r"[*_`\\]", "", text).split())


def _strip_line_markup(line: str) -> str:
    line = _LINE_START.sub("", line, count=1).strip()
    if _LAYOUT_MARKUP.fullmatch(line):
        return ""
    if title := _BOLD_TITLE.match(line):
        words = (title[1] or title[2]).strip(" .:")
        if not _NUMBERED.match(words) and words.lower() not in ("hit", "at will"):
            line = f"{TITLE_MARK}{words}. {line[title.end() :]}"
    return remove_emphasis(re.sub(r"^#+ ?", "#", line).replace("::", " ").replace("|", " "))
