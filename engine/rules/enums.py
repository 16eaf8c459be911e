"""The closed vocabularies of the rule model. Each member's value is its spelling in YAML."""

from enum import StrEnum


class Stat(StrEnum):
    """What a modifier changes."""

    ATTACK = "attack"
    ATTACKED = "attacked"
    SAVE = "save"
    CHECK = "check"
    AC = "ac"
    DC = "dc"
    DAMAGE = "damage"
    RESIST = "resist"
    IMMUNE = "immune"
    VULNERABLE = "vulnerable"
    ABSORBS = "absorbs"
    CONDITION_IMMUNE = "condition_immune"
    CANNOT = "cannot"
    STATE = "state"
    REACTIONS = "reactions"


# The stats whose modifiers name a damage type.
DEFENCE_STATS = (Stat.RESIST, Stat.IMMUNE, Stat.VULNERABLE, Stat.ABSORBS)


class RollEffect(StrEnum):
    """The keyword of an `attack`, `attacked` or `save` modifier."""

    ADVANTAGE = "advantage"
    DISADVANTAGE = "disadvantage"
    NO_ADVANTAGE = "no advantage"
    CRITICAL = "critical"
    HIT = "hit"
    MISS = "miss"
    FAIL = "fail"
    SUCCEED = "succeed"
    EVASION = "evasion"
    # Halfling Luck. Only a command option gives it.
    LUCKY = "lucky"
    # Heroic Inspiration: one d20 of a failed roll is rerolled. Only a command option gives it.
    REROLL = "reroll"


class Restriction(StrEnum):
    """The keyword of a `cannot` modifier."""

    ACT = "act"
    ACTION = "action"
    BONUS = "bonus"
    BOTH = "both"
    MULTIATTACK = "multiattack"
    REACT = "react"
    CAST = "cast"
    MOVE = "move"
    HEAL = "heal"
    HARM_SOURCE = "harm source"


class State(StrEnum):
    """The keyword of a `state` modifier."""

    OUT = "out"
    AWAY = "away"
    INSIDE = "inside"
    CONTROLLED = "controlled"
    FLYING = "flying"


class ReactionRefresh(StrEnum):
    """The keyword of a `reactions` modifier."""

    EVERY_TURN = "every turn"


class Event(StrEnum):
    """The event that fires a trigger or a rider."""

    STARTS_FIGHT = "starts fight"
    STARTS_TURN = "starts turn"
    ENDS_TURN = "ends turn"
    SOURCE_STARTS_TURN = "source starts turn"
    SOURCE_ENDS_TURN = "source ends turn"
    CASTS = "casts"
    TAKES_DAMAGE = "takes damage"
    DEALS_DAMAGE = "deals damage"
    DIES = "dies"
    KILLS = "kills"
    HITS = "hits"
    MISSES = "misses"
    IS_HIT = "is hit"
    FAILS_SAVE = "fails save"
    DROPS = "drops"


class Timing(StrEnum):
    """The part of a turn that an action spends: its `when`."""

    ACTION = "action"
    BONUS = "bonus"
    REACTION = "reaction"
    LEGENDARY = "legendary"
    FREE = "free"
    # It is taken only as a step of a multiattack.
    MULTIATTACK = "multiattack"


class TargetKind(StrEnum):
    """Whom an action affects, or whose event a trigger watches."""

    ENEMY = "enemy"
    ALLY = "ally"
    SELF = "self"
    # The other creature of the event that fired a trigger.
    OTHER = "other"
    # The creature that gave the effect.
    SOURCE = "source"


class Ending(StrEnum):
    """What ends a lasting effect: its `until`."""

    START_OF_ITS_NEXT_TURN = "start of its next turn"
    END_OF_ITS_NEXT_TURN = "end of its next turn"
    START_OF_SOURCES_NEXT_TURN = "start of source's next turn"
    END_OF_SOURCES_NEXT_TURN = "end of source's next turn"
    END_OF_TURN = "end of turn"
    STANDS = "stands"
    DAMAGED = "damaged"
    HEALED = "healed"
    ATTACKS = "attacks"
    ATTACKED = "attacked"
    ATTACKED_BY_SOURCE = "attacked by source"
    SAVES = "saves"
    USED = "used"
    INCAPACITATED = "incapacitated"
    SOURCE_INCAPACITATED = "source incapacitated"
    SOURCE_DROPS = "source drops"
    # Implied by the action's `concentration`; `until` does not accept it.
    CONCENTRATION = "concentration"


TURN_END_ENDINGS = frozenset(
    {Ending.END_OF_TURN, Ending.END_OF_ITS_NEXT_TURN, Ending.END_OF_SOURCES_NEXT_TURN}
)
TURN_ENDINGS = TURN_END_ENDINGS | {Ending.START_OF_ITS_NEXT_TURN, Ending.START_OF_SOURCES_NEXT_TURN}
# The endings that depend on the effect's source.
SOURCE_ENDINGS = frozenset(
    {
        Ending.START_OF_SOURCES_NEXT_TURN,
        Ending.END_OF_SOURCES_NEXT_TURN,
        Ending.END_OF_TURN,
        Ending.ATTACKED_BY_SOURCE,
        Ending.SOURCE_INCAPACITATED,
        Ending.SOURCE_DROPS,
        Ending.CONCENTRATION,
    }
)


class SaveRepeat(StrEnum):
    """When the holder of an effect repeats its saving throw: its `repeat_save`."""

    END_OF_TURN = "end of turn"
    START_OF_TURN = "start of turn"
    DAMAGED = "damaged"


class RestRecovery(StrEnum):
    """What a short rest restores of a resource: its `rest`."""

    # Nothing; only a long rest restores it.
    LONG = "long"
    # Every use.
    SHORT = "short"
    ONE = "one"


class Lethality(StrEnum):
    """What an action's `kills` does to its target."""

    KILLS = "yes"
    DROPS = "drops"


class TargetLimit(StrEnum):
    """When `once_per_target` exempts a creature from further uses of an action."""

    AFTER_SUCCESS = "success"
    AFTER_USE = "yes"
