"""A reference implementation of 5e attacks in icepool, with exact fractions."""

from typing import NamedTuple

import icepool


class AttackSpec(NamedTuple):
    bonus: object
    dice: icepool.Die
    flat: int = 0
    rider: icepool.Die = icepool.Die([0])
    # Overrides of the keyword arguments of `compute_round_damage`, for this attack only.
    overrides: dict | None = None


def build_natural_roll(dice=1, lucky=False):
    keep = max if dice > 0 else min
    if not lucky:
        return icepool.d20.highest(dice) if dice > 0 else icepool.d20.lowest(-dice)

    def reroll_natural_one(faces):
        return (
            icepool.d20.map(lambda new_face: keep([new_face, *faces[1:]])) if faces[0] == 1 else keep(faces)
        )

    return icepool.d20.pool(abs(dice)).expand().map(reroll_natural_one, star=False)


def compute_round_damage(
    attacks, ac, *, dice=1, lucky=False, crit=20, once=None, savage=False, graze=0, resist=False
):
    def get_rule(attack, name):
        return ({"dice": dice, "lucky": lucky, "crit": crit, "graze": graze} | (attack.overrides or {}))[name]

    def count_damage_rolls(face, bonus, crit):
        return 2 if face >= crit else int(face > 1 and face + bonus >= ac)

    def apply_resistance(damage):
        return damage.map(lambda amount: max(amount, 0) // (2 if resist else 1))

    def compute_attack_damage(attack, times, first):
        if not times:
            return apply_resistance(icepool.Die([get_rule(attack, "graze")]))
        weapon = times @ attack.dice
        damage = (weapon.highest(2, 1) if savage and first else weapon) + times @ attack.rider + attack.flat
        return apply_resistance(damage + times @ once if first and once is not None else damage)

    total = icepool.Die([icepool.Vector((0, 0))])
    for attack in attacks:
        natural = build_natural_roll(get_rule(attack, "dice"), get_rule(attack, "lucky"))
        outcome = icepool.map(count_damage_rolls, natural, attack.bonus, get_rule(attack, "crit"))
        later = outcome.map(
            lambda times, attack=attack: icepool.vectorize(compute_attack_damage(attack, times, False), 0)
        )
        first = outcome.map(
            lambda times, attack=attack: icepool.vectorize(
                compute_attack_damage(attack, times, True), int(times > 0)
            )
        )
        total = total.map(
            lambda state, later=later, first=first: (later if state[1] else first) + state, star=False
        )
    return total.marginals[0]


def compute_kill_probabilities(damage, hit_points, rounds):
    total = icepool.Die([0])
    probabilities = []
    for _ in range(rounds):
        total = (total + damage).clip(max_outcome=hit_points)
        probabilities.append(float(total.probability(hit_points)))
    return probabilities


def to_pmf(die):
    return {outcome: float(die.probability(outcome)) for outcome in die.outcomes() if die.quantity(outcome)}
