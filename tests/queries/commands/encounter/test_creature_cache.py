LINE = "encounter wizard 1 vs animated armor"


def test_a_servers_spell_changes_its_own_fights_alone(server):
    plain = server("dice: {unused: 1d6}")(LINE).values
    assert server("groups: {horde: 6 goblins}")(LINE).values == plain
    feeble = server("spells: {magic missile: {level: 1, damage: 0, range: 120}}")(LINE).values
    assert feeble != plain
