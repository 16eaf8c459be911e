"""A stored group reads as it did in version 0.2.0.

`released_groups.json` maps each group's text to the values that 0.2.0 computed: `names` and `mean_place` for
`init crew 0`, and `budget` for `encounter crew`. A key is absent where that version gave no such value.
"""

import json
from contextlib import suppress
from pathlib import Path

import pytest

from oddsmith.config.settings import Settings
from oddsmith.queries import Refusal, ask
from oddsmith.queries.catalog.context import Context

RELEASED_GROUPS = json.loads(Path(__file__).with_name("released_groups.json").read_text())
KEYS_BY_LINE = {"init crew 0": ("names", "mean_place"), "encounter crew": ("budget",)}


@pytest.mark.parametrize(("text", "expected"), RELEASED_GROUPS.items(), ids=RELEASED_GROUPS)
def test_stored_group_reads_as_released(text, expected, tmp_path):
    (tmp_path / "dice.yaml").write_text(f"version: 1\ngroups:\n  crew: {json.dumps(text)}\n")
    context = Context(settings=Settings(tmp_path, tmp_path / "data"))
    actual = {}
    for line, keys in KEYS_BY_LINE.items():
        with suppress(Refusal):
            values = ask(line, context).values
            actual |= {key: values[key] for key in keys if key in values}
    assert actual == {key: pytest.approx(value, abs=1e-6) for key, value in expected.items()}
