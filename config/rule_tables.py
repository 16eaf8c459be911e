"""The bundled tables of challenge ratings and XP."""

import json
from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import Any


@cache
def load_rule_tables() -> Mapping[str, Any]:
    """Return the cached contents of rule_tables.json."""
    tables: dict[str, Any] = json.loads((Path(__file__).parent / "bundled" / "rule_tables.json").read_bytes())
    return tables
