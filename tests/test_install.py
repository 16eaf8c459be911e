import tomllib
from pathlib import Path

ROOT = Path(__file__).parents[1]
LAYERS = ("cogs", "config", "engine", "queries", "render")


def test_the_wheel_misses_no_package():
    listed = tomllib.loads((ROOT / "pyproject.toml").read_text())["tool"]["setuptools"]["packages"]
    directories = {path.parent.relative_to(ROOT) for layer in LAYERS for path in (ROOT / layer).rglob("*.py")}
    assert sorted(listed) == sorted(
        ["oddsmith", *(".".join(("oddsmith", *directory.parts)) for directory in directories)]
    )
