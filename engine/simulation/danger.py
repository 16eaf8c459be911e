"""The five danger levels of a fight, from the probabilities of a win, a drop to 0 hit points and a death."""

from statistics import NormalDist

DANGER_LEVELS = ("easy", "medium", "hard", "deadly", "overwhelming")
# Below these win probabilities, a fight is deadly, and overwhelming.
DEADLY_WINS, OVERWHELMING_WINS = 0.9, 0.5
# From these probabilities that someone drops, it is medium, and hard.
MEDIUM_DROPS, HARD_DROPS = 0.15, 0.5
# From these probabilities that someone dies, it is hard, and deadly.
HARD_DEATHS, DEADLY_DEATHS = 0.1, 0.25
# Below this drop probability a fight is classified as easy, but is trivial.
TRIVIAL_DROPS = 0.01


def classify_danger(party_wins: float, anyone_drops: float, anyone_dies: float) -> str:
    """Return the highest danger level that `party_wins`, `anyone_drops` or `anyone_dies` implies."""
    if party_wins < OVERWHELMING_WINS:
        return "overwhelming"
    if party_wins < DEADLY_WINS or anyone_dies >= DEADLY_DEATHS:
        return "deadly"
    if anyone_drops >= HARD_DROPS or anyone_dies >= HARD_DEATHS:
        return "hard"
    return "medium" if anyone_drops >= MEDIUM_DROPS else "easy"


def compute_probit(probability: float) -> float:
    """Return the clamped probit of `probability`, which is about linear in the monsters' strength."""
    return NormalDist().inv_cdf(min(max(probability, 0.001), 0.999))


def compute_danger_margin(danger: str, party_wins: float, anyone_drops: float, anyone_dies: float) -> float:
    """Return the distance in probits from a fight to the nearest boundary of `danger`; negative outside."""
    wins, drops, deaths = (
        compute_probit(party_wins),
        compute_probit(anyone_drops),
        compute_probit(anyone_dies),
    )
    # For each of `DANGER_LEVELS`, how far the fight is past the threshold at which that level starts.
    excesses = (
        drops - compute_probit(TRIVIAL_DROPS),
        drops - compute_probit(MEDIUM_DROPS),
        max(drops - compute_probit(HARD_DROPS), deaths - compute_probit(HARD_DEATHS)),
        max(compute_probit(DEADLY_WINS) - wins, deaths - compute_probit(DEADLY_DEATHS)),
        compute_probit(OVERWHELMING_WINS) - wins,
    )
    index = DANGER_LEVELS.index(danger)
    return min(excesses[index], -max(excesses[index + 1 :]))
