"""Fights of many creatures, against a reference simulator that rolls each die of each fight."""

import math
import random
from itertools import product
from types import SimpleNamespace

import numpy as np
import pytest

from oddsmith.engine.limits import Budget
from oddsmith.engine.simulation.fight import FightSetup, simulate_fights

GUARD = "ac: 16, hp: 30, initiative: 1, saves: 2, attacks: 2x +5 1d8+3"
PRIEST = """ac: 12, hp: 22, initiative: 2, saves: 2, actions: {
    Bolt: {hit: 5, range: 60, damage: 2d6 radiant},
    Bless: {when: free, eager: yes, uses: 1, concentration: yes, target: ally, targets: 3,
        effect: {attack: +1d4}},
    Word: {when: bonus, uses: 2, heal: 1d4+3, if: target down}}"""
HOUND = """ac: 12, hp: 16, saves: 3, traits: [pack tactics, undead fortitude], actions: {
    Bite: {hit: 3, damage: 1d6+1, riders: {save: str, dc: 11, effect: prone}},
    Breath: {dc: 11, save: dex, damage: 2d6, half: yes, area: 15 cone, recharge: 6}}"""


class ReferenceFight:
    def __init__(self, roll, focus):
        self.roll, self.focus = roll, focus
        self.heroes = [self.create_creature("guard", 16, 30, 1), self.create_creature("guard", 16, 30, 1)]
        self.priest = self.create_creature("priest", 12, 22, 2)
        self.heroes.append(self.priest)
        self.hounds = [self.create_creature("hound", 12, 16, 0) for _ in range(4)]
        for hound in self.hounds:
            hound.order = self.hounds[0].order
        self.words, self.has_blessed, self.blessed = 2, False, []

    def create_creature(self, kind, ac, hp, initiative):
        order = (self.roll_dice(1, 20) + initiative, initiative, self.roll.random())
        state = {"prone": False, "dead": False, "dropped": False, "saves": [], "foe": None, "breath": True}
        return SimpleNamespace(kind=kind, ac=ac, hp=hp, full=hp, order=order, name=object(), **state)

    def roll_dice(self, count, sides):
        return sum(self.roll.randint(1, sides) for _ in range(count))

    def run_fight(self):
        order = sorted(self.heroes + self.hounds, key=lambda combatant: combatant.order, reverse=True)
        for rounds, actor in product(range(1, 100), order):
            if actor.kind != "hound" and not actor.hp:
                self.roll_death_save(actor)
            if actor.hp:
                actor.prone = False
                getattr(self, f"take_{actor.kind}_turn")(actor)
            if not list_conscious(self.heroes) or not list_conscious(self.hounds):
                falls = (any(getattr(hero, fate) for hero in self.heroes) for fate in ("dropped", "dead"))
                return bool(list_conscious(self.heroes)), *falls, rounds, sum(hero.hp for hero in self.heroes)
        raise AssertionError("The fight did not end.")

    def roll_death_save(self, hero):
        if not hero.dead and hero.saves.count(True) < 3:
            face = self.roll_dice(1, 20)
            hero.saves += [False, False] if face == 1 else [face >= 10]
            hero.hp, hero.dead = int(face == 20), hero.saves.count(False) >= 3

    def take_guard_turn(self, guard):
        target = None
        for _ in range(2):
            if list_conscious(self.hounds):
                target = (
                    target
                    if target and target.hp
                    else min(list_conscious(self.hounds), key=lambda hound: hound.hp)
                )
                self.attack(guard, target, 5, (1, 8, 3))

    def take_priest_turn(self, priest):
        target = min(list_conscious(self.hounds), key=lambda hound: hound.hp)
        if not self.has_blessed:
            self.has_blessed, self.blessed = True, list_conscious(self.heroes)
        fallen = [hero for hero in self.heroes if not hero.hp and not hero.dead]
        if fallen and self.words:
            self.words -= 1
            fallen[0].hp, fallen[0].prone = self.roll_dice(1, 4) + 3, True
        self.attack(priest, target, 5, (2, 6, 0))

    def take_hound_turn(self, hound):
        standing = list_conscious(self.heroes)
        front = [hero for hero in standing if hero.kind == "guard"]
        reached = standing if len(list_conscious(self.hounds)) > len(front) else front
        if self.focus or not (hound.foe and hound.foe.hp):
            hound.foe = min(reached, key=lambda hero: (hero.hp if self.focus else 0, self.roll.random()))
        if hound.breath or self.roll_dice(1, 6) == 6:
            hound.breath, damage = False, self.roll_dice(2, 6)
            for hero in self.roll.sample(standing, min(2, len(standing))):
                self.apply_damage(hero, damage // 2 if self.roll_dice(1, 20) + 2 >= 11 else damage)
        elif self.attack(hound, hound.foe, 3, (1, 6, 1)) and self.roll_dice(1, 20) + 2 < 11:
            hound.foe.prone = True

    def attack(self, attacker, target, bonus, damage):
        helped = target.prone or (attacker.kind == "hound" and len(list_conscious(self.hounds)) > 1)
        face = max(self.roll_dice(1, 20) for _ in range(2 if helped else 1))
        if attacker in self.blessed:
            bonus += self.roll_dice(1, 4)
        hits = face == 20 or (face > 1 and face + bonus >= target.ac)
        if hits:
            count, sides, flat = damage
            dealt = self.roll_dice(count * (2 if face == 20 else 1), sides) + flat
            self.apply_damage(target, dealt)
            may_rise = target.kind == "hound" and not target.hp and face < 20 and attacker.kind != "priest"
            if may_rise and self.roll_dice(1, 20) + 3 >= 5 + dealt:
                target.hp = 1
        return hits

    def apply_damage(self, target, damage):
        if damage >= target.hp:
            target.dropped, target.saves, target.dead = True, [], damage - target.hp >= target.full
        target.hp = max(target.hp - damage, 0)
        if target is self.priest and (not target.hp or self.roll_dice(1, 20) + 2 < max(10, damage // 2)):
            self.blessed = []


def list_conscious(side):
    return [creature for creature in side if creature.hp]


@pytest.mark.parametrize("focus", [False, True])
def test_a_whole_fight_agrees_with_a_plain_simulator(band, focus):
    party = [band(GUARD, 2, is_character=True), band(PRIEST, is_character=True)]
    results = simulate_fights(FightSetup(party, [band(HOUND, 4)], focus), Budget(), 20_000)
    state = results.party
    figures = (
        results.won,
        results.dropped.any(axis=0),
        state.dead.any(axis=0),
        results.rounds,
        state.hit_points.sum(axis=0),
    )
    roll = random.Random(1)
    plain = np.array([ReferenceFight(roll, focus).run_fight() for _ in range(5_000)], float)
    errors = plain.std(axis=0) * math.sqrt(1 / len(plain) + 1 / len(results.won))
    assert 0.2 < results.won.mean() < 0.95
    assert (abs(np.mean(figures, axis=1) - plain.mean(axis=0)) / errors).max() < 4
