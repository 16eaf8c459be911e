import pytest

from oddsmith.config.entries import Entry
from oddsmith.queries.catalog.catalog import Catalog
from oddsmith.queries.catalog.context import Context
from oddsmith.queries.catalog.game_settings import GAME, RULES, resolve_ruleset
from oddsmith.queries.catalog.layers import SETTINGS, Layer
from oddsmith.queries.parsing.normalizer import normalize_line
from oddsmith.queries.parsing.options import Arguments
from oddsmith.queries.responses.errors import Refusal


class SavedSettings:
    files = ()

    def __init__(self, settings):
        entries = {name: Entry(name, value, "this server") for name, value in settings.items()}
        self.saved = [Layer({SETTINGS: entries})]


def resolve_rules(text, **settings):
    line = normalize_line(text, "games", ["game", "rules"], lambda tokens: tokens, lambda tokens: tokens)
    given = Arguments(line.tokens, [GAME, RULES], line.vocabulary)
    given.refuse_unbound_tokens()
    return resolve_ruleset(given, Catalog(Context(), SavedSettings(settings)))


@pytest.mark.parametrize(
    ("text", "settings", "expected"),
    [
        ("", {}, ("5e", "2024")),
        ("pf2e", {}, ("pf2e", "2024")),
        ("Pathfinder 2e", {}, ("pf2e", "2024")),
        ("game=pf2e", {}, ("pf2e", "2024")),
        ("", {"game": "pf2e"}, ("pf2e", "2024")),
        ("", {"game": "blades", "rules": "2014"}, ("5e", "2014")),
        ("5e", {"game": "pf2e", "rules": "2014"}, ("5e", "2014")),
        ("rules=2014", {"game": "pf2e"}, ("5e", "2014")),
        ("2014 rules", {}, ("5e", "2014")),
        ("dnd 5e 2014", {}, ("5e", "2014")),
        ("5.5e", {"rules": "2014"}, ("5e", "2024")),
    ],
)
def test_the_line_comes_before_the_servers_settings(text, settings, expected):
    assert resolve_rules(text, **settings) == expected


def test_pathfinder_has_no_edition_of_5e():
    with pytest.raises(Refusal, match="edition of 5e"):
        resolve_rules("pf2e rules=2014")
