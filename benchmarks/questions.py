"""Random line generators for every command: one of the typical size, and one ten times that size."""


def generate_numbers(rng, count, low, high):
    """Return `count` random integers in [`low`, `high`], separated by spaces."""
    return " ".join(str(rng.randint(low, high)) for _ in range(count))


def bind_scales(generate_line):
    """Return `generate_line(rng, scale)` as two functions of `rng`, for scales 1 and 10."""
    return (lambda rng: generate_line(rng, 1)), (lambda rng: generate_line(rng, 10))


def _generate_init(rng, scale):
    return "init " + " ".join(
        f"{rng.randint(-1, 9)}{rng.choice(['', '', ':adv', ':2d10'])}" for _ in range(6 * scale)
    )


def _generate_check(rng, scale):
    return (
        f"check v5 {rng.randint(3 * scale, 8 * scale)} "
        f"hunger={rng.randint(1, 5)} dc={rng.randint(scale, 4 * scale)}"
    )


def _generate_attack(rng, scale):
    target = f"ac={rng.randint(12, 19)} hp={rng.randint(20, 60) * scale}"
    return f"attack {2 * scale}x +{rng.randint(4, 9)} 2d6+{rng.randint(2, 6)} {target}"


def _generate_encounter(rng, scale):
    monsters = f"{rng.randint(1, 2) * scale} ogre, {rng.randint(2, 4) * scale} goblin warrior"
    return f"encounter {4 * scale}x{rng.randint(3, 7)} vs {monsters}"


def _generate_fair(rng, scale):
    return f"fair d20 {generate_numbers(rng, 60 * scale, 1, 20)}"


LINE_GENERATORS = {
    "init": bind_scales(_generate_init),
    "duel": bind_scales(
        lambda rng, scale: f"duel rolltwice try={rng.randint(1, 9)}:reroll die={rng.randint(18, 24) * scale}"
    ),
    "dmg": bind_scales(lambda rng, scale: f"dmg {rng.randint(20 * scale, 60 * scale)}"),
    "odds": bind_scales(
        lambda rng, scale: (
            f"odds {rng.randint(4, 8) * scale}d{rng.choice([6, 8, 10])}kh{3 * scale}+{rng.randint(1, 99)}"
        )
    ),
    "odds, a pool": bind_scales(
        lambda rng, scale: f"odds {rng.randint(4, 6) * scale}d{rng.choice([6, 8, 10])} match"
    ),
    "lucky": bind_scales(lambda rng, scale: f"lucky {8 * scale}d6 {rng.randint(20 * scale, 36 * scale)}"),
    "compare": bind_scales(
        lambda rng, scale: (
            f"compare {rng.randint(4, 8) * scale}d10, "
            f"{rng.randint(9, 15) * scale}d4, {8 * scale}d6+{rng.randint(1, 9)}"
        )
    ),
    "roll": bind_scales(lambda rng, scale: f"roll {rng.randint(4, 8) * scale}d6!+{rng.randint(1, 99)}"),
    "check": bind_scales(_generate_check),
    "check, a range": bind_scales(
        lambda rng, scale: f"check blades {rng.randint(0, 2)}..{rng.randint(5, 7) if scale == 1 else 40}"
    ),
    "shot": bind_scales(
        lambda rng, scale: (
            f"shot {generate_numbers(rng, 3 * scale, 40, 95)} dmg=3-5 hp={rng.randint(5, 8) * scale}"
        )
    ),
    "rapid": bind_scales(
        lambda rng, scale: (
            f"rapid {rng.randint(30, 95)} shots={2 * scale} dmg=3-5 hp={rng.randint(3, 6) * scale}"
        )
    ),
    "streak": bind_scales(
        lambda rng, scale: f"streak {rng.randint(30, 70)} run={rng.randint(4, 8)} in={100 * scale}"
    ),
    "drop": bind_scales(
        lambda rng, scale: (
            f"drop 1/{rng.randint(50, 150) * scale} need={rng.randint(1, 3)} tries={200 * scale}"
        )
    ),
    "scum": bind_scales(
        lambda rng, scale: f"scum {generate_numbers(rng, 3 * scale, 20, 90)} reloads={2 * scale}"
    ),
    "fair": bind_scales(_generate_fair),
    "attack": bind_scales(_generate_attack),
    "save": bind_scales(
        lambda rng, scale: (
            f"save {8 * scale}d6 dc={rng.randint(12, 18)} bonus=2 "
            f"half hp={rng.randint(15, 30) * scale} targets={4 * scale}"
        )
    ),
    "attack, by name": bind_scales(
        lambda rng, scale: f"attack {scale}x fighter {rng.randint(3, 11)} vs ogre"
    ),
    "save, by name": bind_scales(
        lambda rng, scale: f"save fireball dc={rng.randint(12, 18)} vs {6 * scale} goblins"
    ),
    "cr": bind_scales(
        lambda rng, scale: (
            f"cr hp={rng.randint(40, 80) * scale} ac={rng.randint(12, 19)} "
            f"dmg={rng.randint(2, 5) * scale}d10 hit=6"
        )
    ),
    "monster": bind_scales(
        lambda rng, scale: (
            f"monster {rng.choice(['ogre', 'wolf', 'troll'] if scale == 1 else ['lich', 'kraken', 'solar'])}"
        )
    ),
    "encounter": bind_scales(_generate_encounter),
    "dice": bind_scales(
        lambda rng, scale: (
            f"dice show "
            f"{rng.choice(['adv', 'cheat', 'reroll'] if scale == 1 else ['proficiency', 'challenge'])}"
        )
    ),
    "help": bind_scales(
        lambda rng, scale: f"help {rng.choice(['init', 'odds', 'dmg'])}" if scale == 1 else "help"
    ),
}
