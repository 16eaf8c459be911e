"""Compare the mean of the 12 classes with Tom Dunn's 2014 class simulations in The Finished Book."""

from statistics import mean

from benchmarks.timing import print_table
from oddsmith.queries import ask
from oddsmith.queries.catalog.creatures.characters import list_assignable_classes

LEVELS = (1, 3, 5, 8, 11, 14, 17, 20)
# The `values` key and label of each statistic, with the baseline's rows for it.
ROWS = {
    ("hp", "Hit points"): {"baseline": (10, 23, 36, 56, 75, 98, 120, 149)},
    ("ac", "AC"): {"baseline": (15.7, 15.4, 16.8, 17.6, 17.8, 18.3, 18.8, 19.4)},
    ("single_target_damage", "Damage"): {
        "baseline, first fight": (10, 15, 28, 35, 49, 57, 67, 71),
        "baseline, over a day": (9, 12, 23, 28, 39, 44, 52, 55),
    },
}


def run():
    """Print the class means against the baseline, and each class's damage by level."""
    sheets = {
        name: [ask(f"character {name} {level}").values for level in LEVELS]
        for name in list_assignable_classes()
    }
    rows = []
    for (key, label), baselines in ROWS.items():
        means = [mean(sheet[key] for sheet in level) for level in zip(*sheets.values(), strict=True)]
        rows.append([f"**{label}**", *(f"{value:.{1 if key == 'ac' else 0}f}" for value in means)])
        rows += [[name, *map(str, figures)] for name, figures in baselines.items()]
    print_table(["Level", *map(str, LEVELS)], rows)
    rows = [
        [name, *(f"{value['single_target_damage']:.0f}" for value in levels)]
        for name, levels in sheets.items()
    ]
    print_table(["Damage at level", *map(str, LEVELS)], rows)


if __name__ == "__main__":
    run()
