"""Candidate lineups for a theme: a boss, a boss with minions, or a band."""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple
from zlib import crc32

import numpy as np

from oddsmith.engine.encounters.difficulty_model import MonsterFeatures
from oddsmith.engine.probability.arrays import Bools, Floats, Ints

SHAPES = ("boss", "minions", "band")
BOSS, MINIONS, BAND = range(len(SHAPES))
_GROUP_SIZES = (2, 3, 4, 5, 6, 7, 8, 10, 12, 14, 16, 20, 24)
_MIXED_GROUP_SIZES = ((2, 2), (2, 3), (2, 4), (2, 6), (3, 3), (3, 4), (3, 6), (4, 4), (4, 8))
# A follower with a smaller fraction of its leader's XP has a negligible effect on the fight.
_MIN_FOLLOWER_XP_RATIO = 1 / 30
# Lineups whose XP is below or above the party's high budget by more than these factors are pruned.
_MAX_FACTOR_BELOW_BUDGET, _MAX_FACTOR_ABOVE_BUDGET = 25, 5
# The pairs of a leader and a follower grow quadratically with a family's size. The SRD gives about 350.
MAX_PAIRS = 1_000


class MonsterSummary(NamedTuple):
    """The attributes of a monster that selection needs, which are available without decoding it fully."""

    name: str
    origin: str
    type: str
    xp: int
    is_legendary: bool
    is_all_modelled: bool
    # Whether its Multiattack and all its damaging actions are modelled.
    is_complete: bool
    is_homebrew: bool
    # Its input to the difficulty model.
    features: MonsterFeatures


class Family(NamedTuple):
    """A set of monsters that can appear in an encounter together."""

    name: str
    themes: Sequence[str]
    members: Sequence[MonsterSummary]
    # The members that can be followers of a stronger member.
    followers: Sequence[MonsterSummary]
    is_peaceful: bool


class Theme(NamedTuple):
    """The monsters that match a theme, by their role in an encounter."""

    leaders: Sequence[MonsterSummary]
    followers: Sequence[MonsterSummary]
    # The monsters that match the theme under any leader of their family, such as goblins under a hobgoblin.
    troops: Sequence[MonsterSummary]


class Candidate(NamedTuple):
    """A lineup of one or two kinds of monster. `shape` is an index into `SHAPES`."""

    shape: int
    leader: MonsterSummary
    leader_count: int
    follower: MonsterSummary
    follower_count: int = 0

    @property
    def members(self) -> list[tuple[MonsterSummary, int]]:
        """Each kind of monster with its count, omitting a count of 0."""
        groups = ((self.leader, self.leader_count), (self.follower, self.follower_count))
        return [(kind, count) for kind, count in groups if count]

    @property
    def size(self) -> int:
        """The total number of monsters."""
        return self.leader_count + self.follower_count

    @property
    def xp(self) -> int:
        """The total XP of the monsters."""
        return self.leader.xp * self.leader_count + self.follower.xp * self.follower_count


def list_candidates(
    theme: Theme, families: Sequence[Family], high_budget: int, shape: int | None, seed: str
) -> list[Candidate]:
    """Return the candidates for `theme` whose XP is near `high_budget`, or all of them if none is.

    If there are more than `MAX_PAIRS` pairs of a leader and a follower, `seed` selects a sample of them.
    """
    generator = np.random.default_rng(crc32(ascii(seed).encode()))
    for low, high in (
        (high_budget / _MAX_FACTOR_BELOW_BUDGET, high_budget * _MAX_FACTOR_ABOVE_BUDGET),
        (0, np.inf),
    ):
        leaders = [kind for kind in theme.leaders if low / _GROUP_SIZES[-1] <= kind.xp <= high]
        candidates = [
            candidate
            for candidate in _iter_candidates(theme._replace(leaders=leaders), families, generator)
            if low <= candidate.xp <= high and shape in (None, candidate.shape)
        ]
        if candidates:
            break
    return candidates


def _iter_candidates(
    theme: Theme, families: Sequence[Family], generator: np.random.Generator
) -> Iterator[Candidate]:
    for leader in theme.leaders:
        yield Candidate(BOSS, leader, 1, leader)
        yield from (Candidate(BAND, leader, count, leader) for count in _GROUP_SIZES)
    pairs = list(dict.fromkeys(_iter_pairs(theme, families, generator)))
    for leader, follower in (pairs[index] for index in _sample_indices(len(pairs), generator)):
        yield from (Candidate(MINIONS, leader, 1, follower, count) for count in (1, *_GROUP_SIZES))
        if 5 * follower.xp >= leader.xp:
            yield from (
                Candidate(BAND, leader, leader_count, follower, follower_count)
                for leader_count, follower_count in _MIXED_GROUP_SIZES
            )


def _iter_pairs(
    theme: Theme, families: Sequence[Family], generator: np.random.Generator
) -> Iterator[tuple[MonsterSummary, MonsterSummary]]:
    """Yield up to `MAX_PAIRS` leader-follower pairs that fit `theme` from each of `families`."""
    leaders, followers, troops = map(set, theme)

    def mask_pairs(
        family: Family, allowed_leaders: set[MonsterSummary], allowed_followers: set[MonsterSummary]
    ) -> Bools:
        """Return the leader-by-follower mask of the pairs in `family` in which both are allowed."""
        return np.outer(
            np.array([kind in allowed_leaders for kind in family.members], bool),
            np.array([kind in allowed_followers for kind in family.followers], bool),
        )

    for family in families:
        leader_xp = np.array([kind.xp for kind in family.members])[:, None]
        follower_xp = np.array([kind.xp for kind in family.followers])
        fits_theme = mask_pairs(family, leaders, followers) | mask_pairs(family, followers, troops)
        pairs = np.argwhere(
            fits_theme & (_MIN_FOLLOWER_XP_RATIO * leader_xp <= follower_xp) & (follower_xp < leader_xp)
        )
        for leader_index, follower_index in pairs[_sample_indices(len(pairs), generator)]:
            yield family.members[leader_index], family.followers[follower_index]


def _sample_indices(pair_count: int, generator: np.random.Generator) -> Ints:
    """Return up to `MAX_PAIRS` distinct indices below `pair_count`, in ascending order."""
    return np.sort(generator.choice(pair_count, min(pair_count, MAX_PAIRS), replace=False))


def compute_penalties(candidates: Sequence[Candidate], party_size: int, seed: str) -> Floats:
    """Return a penalty for each of `candidates`, on the scale of a log probability.

    Large groups, pairs, extra legendary monsters and unmodelled features are penalized. A random offset
    derived from `seed` varies the offers.
    """
    kinds = {kind for candidate in candidates for kind in (candidate.leader, candidate.follower)}
    random_offsets = {
        kind: np.random.default_rng(crc32(ascii((seed, kind.name)).encode())).random() for kind in kinds
    }
    kind_penalties = {kind: _compute_kind_penalty(kind) for kind in kinds}
    manageable_size = max(party_size, 4)

    def compute_penalty(candidate: Candidate) -> float:
        """Return the penalty of `candidate`."""
        leader, follower = candidate.leader, candidate.follower
        penalty = random_offsets[leader] + 0.3 * random_offsets[follower]
        penalty += max(kind_penalties[leader], kind_penalties[follower])
        # A large group is slow to run at the table and to simulate.
        penalty += 1.5 * math.log(max(candidate.size / manageable_size, 1))
        if candidate.size == 2:
            penalty += 0.7
        if leader.is_legendary:
            penalty += candidate.leader_count - 1
        if follower.is_legendary:
            penalty += 0.7 * candidate.follower_count
        return penalty

    return np.array([compute_penalty(candidate) for candidate in candidates])


def _compute_kind_penalty(kind: MonsterSummary) -> float:
    penalty = 0.0 if kind.is_all_modelled else 1.0
    # Homebrew monsters are preferred.
    return penalty - 0.5 if kind.is_homebrew else penalty
