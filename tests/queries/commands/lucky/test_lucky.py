"""The `lucky` command, and `odds` lines about a roll that has been made."""

import pytest

from oddsmith.queries import ask


@pytest.mark.parametrize(
    ("line", "total", "at_least"),
    [
        ("lucky nat 20 with disadvantage", 20, 1 / 400),
        ("lucky 23 on d20+5 adv", 23, 1 - 0.85**2),
        ("lucky 4d6 drop lowest got 18", 18, 21 / 1296),
        ("lucky fireball only did 8 on 8d6", 8, 1),
        ("lucky 2d6 12", 12, 1 / 36),
        ("lucky 6 6 5 on 3d6", 17, 4 / 216),
        ("lucky 2d6-5 rolled -2", -2, 35 / 36),
        ("lucky crit did 27 on 4d6+3", 27, 1 / 1296),
        ("lucky max on 4d6", 24, 1 / 1296),
        ("lucky stats 18 18 18 18 18 18", 108, (21 / 1296) ** 6),
        ("odds d20+5 rolled 19", 19, 0.35),
        ("odds i got a 3 with advantage", 3, 0.99),
        ("odds **Result**: 1d20 (17) + 5\n**Total**: 22", 22, 0.2),
        ("odds Result: 2d20kh1 (3, 17) + 5\nTotal: 22", 22, 0.36),
        ("lucky 1d20 (17) + 5 = 22", 22, 0.2),
        ("odds Request: `[2d6+3]` Roll: `[6, 5]` Result: `14`", 14, 3 / 36),
        ("odds stealth (d20+5): 22, in the top 20%.", 22, 0.2),
    ],
)
def test_a_roll_that_has_been_made(line, total, at_least):
    values = ask(line).values
    assert (values["total"], values["at_least"]) == (total, pytest.approx(at_least))
