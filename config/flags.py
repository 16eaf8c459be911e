"""The arguments of the `oddsmith` command: optional flags, followed by a query."""

import argparse
import re
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple


class Flags(NamedTuple):
    """The parsed command-line arguments."""

    command: str
    text: Sequence[str]
    json: bool = False
    chart: Path | None = None
    config: Path | None = None
    env: Path | None = None
    server: int | None = None
    file: Path | None = None
    explain: bool = False


def parse_flags(arguments: Sequence[str]) -> Flags:
    """Parse `arguments`, or print the usage and exit if they are invalid."""

    def parse_server_id(text: str) -> int:
        """Parse `text` as a Discord id that fits a signed 64-bit integer."""
        if not re.fullmatch(r"[0-9]{1,19}", text) or int(text) >= 2**63:
            raise argparse.ArgumentTypeError("a server's ID is a number, such as 111")
        return int(text)

    parser = argparse.ArgumentParser(
        prog="oddsmith",
        description="Exact tabletop odds. With no arguments, starts the Discord bot.",
        epilog="`oddsmith help` lists the commands. `oddsmith shell` answers a line at a time.",
    )
    parser.add_argument("--json", action="store_true", help="print one line of JSON for each question")
    parser.add_argument("--explain", action="store_true", help="print how a line is parsed, not its answer")
    parser.add_argument("--chart", type=Path, metavar="FILE", help="write the answer's picture, a PNG")
    parser.add_argument("--config", type=Path, metavar="DIR", help="the folder of homebrew files")
    parser.add_argument("--env", type=Path, metavar="FILE", help="read settings from this, not from .env")
    parser.add_argument("--server", type=parse_server_id, metavar="ID", help="use this server's homebrew")
    parser.add_argument("--file", type=Path, metavar="FILE", help="stands for a Discord attachment")
    parser.add_argument("command", metavar="COMMAND")
    parser.add_argument("text", nargs=argparse.REMAINDER, metavar="…", help="the question").required = False
    return Flags(**vars(parser.parse_args(arguments)))
