"""Measure how much harder each monster of a family fights than its XP suggests, for `encounter`'s search.

Run it after a change to the classes, the monsters or the fight: `python scripts/measure_strains.py`.
It takes about two minutes. A stale file makes the search slower, and never makes an answer wrong.
"""

import json
from itertools import product

import numpy as np

from oddsmith.config.entries import EDITION_2014, EDITION_2024, STRAINS_FILE
from oddsmith.engine.encounters.difficulty_model import DifficultyModel, MonsterFeatures
from oddsmith.engine.limits import Budget
from oddsmith.engine.simulation.fight import simulate_fights
from oddsmith.queries.catalog.context import Context
from oddsmith.queries.catalog.creatures.creature_index import CreatureIndex
from oddsmith.queries.catalog.creatures.difficulty import compute_difficulty_2024
from oddsmith.queries.catalog.creatures.families import Bestiary
from oddsmith.queries.catalog.sources import open_catalog
from oddsmith.queries.commands.encounter.builder.trials import observe_results
from oddsmith.queries.commands.encounter.command import COMMAND
from oddsmith.queries.commands.encounter.figures import compute_fight_metrics
from oddsmith.queries.line_parser import LineParser

TARGET_STRAIN, FIGHT_COUNT, PARTY_SIZE = -0.7, 150, 4


def predict_strain(features, monster_count, level):
    """Return the predicted strain of `monster_count` monsters of `features` against a party of `level`."""
    levels = [level] * PARTY_SIZE
    high_budget = compute_difficulty_2024(levels, 0).budget[-1]
    return DifficultyModel(
        np.array([[0]]), np.array([[monster_count]]), [features], levels, high_budget
    ).prior_means[0]


def measure_monster(monster, catalog):
    """Return the mean strain residual of the monster `monster` and, if measured, its mean drop point.

    Simulate a small group and then a larger one, each at the party level predicted to be nearly deadly.
    """
    residuals, drop_points = [], []
    for monster_counts in ((1, 2), (3, 5)) if monster.xp > 100 else ((4, 6), (8, 12)):
        features = MonsterFeatures(
            monster.xp, monster.is_legendary, residuals[0] if residuals else monster.features.residual
        )
        gaps = {
            values: abs(predict_strain(features, *values) - TARGET_STRAIN)
            for values in product(monster_counts, range(1, 21))
        }
        monster_count, level = min(gaps, key=gaps.get)
        if residuals and gaps[monster_count, level] > 1:
            break
        text = f'{PARTY_SIZE}x{level} vs {monster_count}x "{monster.name}"'
        matchup = LineParser(Context(), catalog, Budget()).parse(COMMAND, text).query.matchup
        fights = simulate_fights(matchup.build_setup(), Budget(), FIGHT_COUNT)
        strain, drop_point = observe_results(fights, compute_fight_metrics(fights, matchup), matchup)
        # Clip the residual: the strain of a one-sided fight is extreme and carries little information.
        residuals.append(
            np.clip(strain - predict_strain(features._replace(residual=0), monster_count, level), -1.5, 1.5)
        )
        if drop_point is not None:
            drop_points.append(drop_point)
    return [round(float(np.mean(values)), 2) for values in (residuals, drop_points) if values]


def main():
    """Measure every monster of every family in both editions, and write `STRAINS_FILE`."""
    strains = {}
    for edition in (EDITION_2024, EDITION_2014):
        catalog = open_catalog(Context()).override_setting("rules", edition)
        for family in Bestiary(CreatureIndex(catalog), edition).families:
            for monster in family.members:
                origin_strains = strains.setdefault(monster.origin, {})
                if monster.name not in origin_strains:
                    origin_strains[monster.name] = measure_monster(monster, catalog)
    STRAINS_FILE.write_text(json.dumps(strains, sort_keys=True).replace("], ", "],\n") + "\n")


if __name__ == "__main__":
    main()
