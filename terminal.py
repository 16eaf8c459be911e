"""The terminal interface: one query from the arguments, or one for each line of an interactive shell."""

import io
import json
import os
import re
import sys
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from oddsmith.config.errors import SettingsError
from oddsmith.config.flags import Flags, parse_flags
from oddsmith.config.settings import load_settings
from oddsmith.config.text import sanitize_text
from oddsmith.queries import Answer, Refusal, ask
from oddsmith.queries.catalog.context import MAX_ATTACHMENT_BYTES, Context, Requester
from oddsmith.queries.responses.answer import File
from oddsmith.render.terminal import format_terminal_text
lazy from oddsmith.queries.explanation import explain_line
lazy from oddsmith.render.json_line import serialize_answer, serialize_refusal
lazy from oddsmith.render.picture import render_png

_EXIT_REFUSED = 2
_EXIT_INTERNAL_ERROR = 1
_SPACED_NAME = re.compile(r"(\d+x)?([^\W\d][^=\"]*\s[^=\"\s]+)(=[+-]?\d[^\s=]*)")
_SPACED_VALUE = re.compile(r"([a-z]+=)([^=\"]+\s[^=\"]+)", re.IGNORECASE)


def run_terminal(arguments: Sequence[str]) -> int:
    """Answer the query in `arguments`, or each line of a shell, and return the exit status."""
    for stream in (sys.stdin, sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace")
    flags = parse_flags(arguments)
    with suppress(KeyboardInterrupt, BrokenPipeError):
        if flags.command.lower() != "shell" or flags.text:
            return _run_query(" ".join([flags.command, *_restore_quotes(flags.text)]), flags)
        for line in _iter_input_lines():
            _run_query(line, flags)
    return 0


def _restore_quotes(words: Sequence[str]) -> Iterator[str]:
    """Restore the quotes that the system shell removed from `"Big Bob"=1` or `target="dire wolf"`."""
    for word in words:
        if len(words) > 1 and (name := _SPACED_NAME.fullmatch(word)):
            yield f'{name[1] or ""}"{name[2]}"{name[3]}'
        elif len(words) > 1 and (value := _SPACED_VALUE.fullmatch(word)):
            yield f'{value[1]}"{value[2]}"'
        else:
            yield word


def _iter_input_lines() -> Iterator[str]:
    if not sys.stdin.isatty():
        yield from sys.stdin
        return
    with suppress(ImportError):
        import readline  # noqa: F401, PLC0415  (importing it gives `input` history and editing)
    with suppress(EOFError):
        while (line := input("oddsmith> ")).strip().lower() not in ("exit", "quit"):
            if line.strip():
                yield line


def _run_query(line: str, flags: Flags) -> int:
    try:
        if flags.explain:
            return _print_explanation(line, flags)
        answer = ask(line, _build_context(flags))
        if flags.chart:
            _write_chart(answer, flags.chart)
        _print_answer(answer, flags.json)
    except Refusal as refusal:
        _print_refusal(refusal, flags.json)
        return _EXIT_REFUSED
    except SettingsError as error:
        _print_refusal(Refusal(str(error)), flags.json)
        return _EXIT_REFUSED
    except BrokenPipeError:
        raise
    except OSError as error:
        _print_refusal(Refusal(f"I can't use the file {error.filename}: {error.strerror}."), flags.json)
        return _EXIT_REFUSED
    except Exception as error:
        # Avoid `repr`, which for some errors contains the whole file that was being read.
        message = f"That is a bug in Oddsmith, not in your question: {type(error).__name__}: {error}"
        _print_refusal(Refusal(message), flags.json)
        return _EXIT_INTERNAL_ERROR
    return 0


def _print_explanation(line: str, flags: Flags) -> int:
    """Print the stages of parsing `line`, as far as they got, and return the exit status."""
    stages, refusal = explain_line(line, _build_context(flags))
    if flags.json:
        error = {"error": refusal.message} if refusal else {}
        print(json.dumps({"ok": refusal is None, **stages, **error}), flush=True)
    else:
        for title, rows in stages.items():
            print(
                f"{title}:", *(f"  {sanitize_text(row)}" for row in rows or ["(none)"]), sep="\n", flush=True
            )
        if refusal:
            _print_refusal(refusal, as_json=False)
    return _EXIT_REFUSED if refusal else 0


def _build_context(flags: Flags) -> Context:
    if flags.env and not flags.env.is_file():
        raise Refusal(f"There is no file {flags.env}.")
    settings = load_settings(flags.env) if flags.env else load_settings()
    if flags.config:
        if not flags.config.is_dir():
            raise Refusal(f"There is no folder {flags.config}.")
        settings = replace(settings, config_dir=flags.config)
    attachment = _load_attachment(flags.file) if flags.file else None
    return Context(
        Requester(server=flags.server, manager=True), settings, attachment, "!" if flags.json else ""
    )


def _load_attachment(path: Path) -> File:
    with path.open("rb") as file:
        content = file.read(MAX_ATTACHMENT_BYTES + 1)
    if len(content) > MAX_ATTACHMENT_BYTES:
        raise Refusal(f"That file is too big: the limit is {MAX_ATTACHMENT_BYTES // 2**20} MB.")
    return File(path.name, content)


def _write_chart(answer: Answer, path: Path) -> None:
    if answer.chart is None:
        print(f"This answer has no chart, so {path} was not written.", file=sys.stderr)
        return
    path.write_bytes(render_png(answer.chart))


def _print_answer(answer: Answer, as_json: bool) -> None:
    if as_json:
        print(serialize_answer(answer), flush=True)
    elif answer.files:
        # Only the file goes to standard output, so that `oddsmith dice export > dice.yaml` works.
        print(format_terminal_text(answer), file=sys.stderr)
        print(*(file.content.decode() for file in answer.files), sep="\n", end="", flush=True)
    else:
        print(format_terminal_text(answer, styled=_supports_ansi_styles()), flush=True)


def _supports_ansi_styles() -> bool:
    """Return whether standard output renders the ANSI escape codes for bold and dim text."""
    # The classic Windows console prints them raw. Windows Terminal, which sets this variable, does not.
    is_classic_console = sys.platform == "win32" and "WT_SESSION" not in os.environ
    is_plain = os.environ.get("NO_COLOR") or os.environ.get("TERM") == "dumb"
    return sys.stdout.isatty() and not is_classic_console and not is_plain


def _print_refusal(refusal: Refusal, as_json: bool) -> None:
    if as_json:
        print(serialize_refusal(refusal), flush=True)
    else:
        print(refusal, file=sys.stderr, flush=True)
