"""A stored `attacks` string has the meaning that it had in version 0.2.0."""

import json

import pytest

from oddsmith.config.settings import Settings
from oddsmith.queries import ask
from oddsmith.queries.catalog.context import Context, Requester
from oddsmith.queries.responses.answer import File
from tests.queries.commands.phrase_tables import parse_rows

SAVED_DICE = {"sneaky": "3d6", "sword": "1d8+1", "bless": "1d8"}
# The stored string, and what version 0.2.0 answered against AC 15 and 30 HP: the first attack's hit
# probability, the mean damage of a round, and the mean number of rounds to a kill.
ROUTINES = """
+5 1d8+3 | 0.55 | 4.35 | 7.79962045
5 1d8+3 | 0.55 | 4.35 | 7.79962045
-1 1d4 | 0.25 | 0.75 | 41.8888875
0 1 | 0.3 | 0.3 | 100
+4 7 | 0.5 | 3.5 | 10
d20+4 1d6+2 | 0.5 | 2.925 | 11.2116143
+5+1d4 1d8+3 | 0.675 | 5.2875 | 6.40592493
+ 5 1d8 + 3 | 0.55 | 4.35 | 7.79962045
+5 1d8 +3 | 0.55 | 4.35 | 7.79962045
+5 3-5 | 0.55 | 2.4 | 13.2985529
2x +7 2d6+4 | 0.65 | 15 | 2.63773551
+7 2d6+4 x2 | 0.65 | 15 | 2.63773551
2 x +7 2d6+4 | 0.65 | 15 | 2.63773551
2* +4 1d6 | 0.5 | 3.85 | 8.557767
3x5 1d6 | 0.55 | 6.3 | 5.40610242
+7 1d8+4 twice | 0.65 | 11.5 | 3.23510184
+7 1d8+4 extra attack | 0.65 | 11.5 | 3.23510184
two attacks, +7 to hit, 1d8+4 damage | 0.65 | 11.5 | 3.23510184
1d8+3 +5 | 0.55 | 4.35 | 7.79962045
+6 2d8+5, 2x +3 1d4+4 | 0.6 | 14.95 | 2.68071341
+6 2d8+5; +3 1d4+4 | 0.6 | 11.9 | 3.25298081
+6 2d8+5 and +3 1d4+4 | 0.6 | 11.9 | 3.25298081
+6 2d8+5 +3 1d4+4 | 0.6 | 11.9 | 3.25298081
+4 5, 4 6 | 0.5 | 5.5 | 6.2441701
+4 5,4 6 | 0.5 | 5.5 | 6.2441701
+7 1,000 3 | 0.65 | 1.55 | 19.9729373
+6 1d8+4, 1x 1d6 | 0.6 | 7.6 | 4.63540992
+5 1d8+3 slashing + 1d6 fire | 0.55 | 6.45 | 5.58115646
+5 1d8+3 slashing 1d6 fire | 0.55 | 6.45 | 5.58115646
+5 1d8[cold]+3 | 0.55 | 4.35 | 7.79962045
+5 (1d8+3 + 1d6) fire | 0.55 | 6.45 | 5.58115646
+5 2d6ro1+3 | 0.55 | 6.35 | 5.57231524
+5 4d6kh3 | 0.55 | 7.34675926 | 5.09096699
+5 2d6*2 | 0.55 | 8.4 | 4.50324876
+5 max(1d8,3) | 0.55 | 2.88828125 | 11.3010718
+5 1d8+3 adv | 0.7975 | 6.42 | 5.30088188
+5 1d8+3 dis, +5 1d6 | 0.3025 | 3.3475 | 10.0790103
+5 1d8+3 elven | 0.908875 | 7.458375 | 4.57764374
+5 1d8+3 lucky | 0.5775 | 4.5675 | 7.42820995
+5 1d8+3 crit=19 | 0.55 | 4.575 | 7.47941459
+5 1d8+3 crit 19-20 | 0.55 | 4.575 | 7.47941459
+5 1d10 improved critical | 0.55 | 3.575 | 9.46865509
+5 2d6+3 savage | 0.55 | 6.63262472 | 5.38441888
+5 2d6+3 graze=3 | 0.55 | 7.2 | 4.79311016
2x +7 1d6+4 once=3d6 | 0.65 | 20.0225 | 2.14240652
2x +7 1d6+4 + 3d6 sneak attack | 0.65 | 20.0225 | 2.14240652
2x +7 1d6+4 once=2d8 adv radiant | 0.8775 | 23.6949375 | 1.8718304
+5 1d8+3 reckless | 0.7975 | 6.42 | 5.30088188
+5 sneaky | 0.55 | 6.3 | 5.71794511
+5 1d8 + sneaky | 0.55 | 9 | 4.25615516
+5 1d8+4 sneaky | 0.55 | 27.9 | 1.82331582
+5 2 sneaky | 0.55 | 12.6 | 3.46619792
+5 sword | 0.55 | 3.25 | 10.1781547
+5+bless 1d6 | 0.775 | 2.8875 | 11.0402917
"""


@pytest.mark.parametrize("row", parse_rows(ROUTINES), ids=lambda row: row[0])
def test_stored_routine_has_its_released_values(row, tmp_path):
    attacks, *expected = row
    homebrew = {"dice": SAVED_DICE, "monsters": {"Brute": {"cr": 1, "ac": 12, "hp": 20, "attacks": attacks}}}
    context = Context(Requester(server=1, manager=True), Settings(tmp_path / "config", tmp_path / "data"))
    ask("dice import", context._replace(attachment=File("homebrew.yaml", json.dumps(homebrew).encode())))
    values = ask("attack brute ac=15 hp=30", context).values
    actual = [values["hit"], values["mean"], values["mean_rounds"]]
    assert actual == pytest.approx([float(value) for value in expected], rel=1e-6)
