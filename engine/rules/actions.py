"""The model of actions, traits and lasting effects, as specified in docs/creatures.md."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from oddsmith.engine.dice.nodes import Node
from oddsmith.engine.rules.damage import NO_DEFENCES, CriticalDiceRule, Damage, Defences, LowFaceRule
from oddsmith.engine.rules.enums import (
    Ending,
    Event,
    Lethality,
    RestRecovery,
    SaveRepeat,
    Stat,
    TargetKind,
    TargetLimit,
    Timing,
)
from oddsmith.engine.rules.predicates import Guard, requires_critical


class AttackRoll(NamedTuple):
    """The rules by which an attack's d20 is rolled and interpreted."""

    # The best of this many d20, or if negative, the worst.
    dice: int = 1
    # Halfling Luck: one natural 1 is rerolled.
    lucky: bool = False
    # The lowest face that is critical.
    critical: int = 20
    # Pathfinder 2e's degrees of success, in place of 5e's rules.
    degrees: bool = False
    # How many d20 advantage gives, whenever it comes: 3 with Elven Accuracy.
    advantage_dice: int = 2
    # It has advantage and disadvantage, so that more of either changes nothing.
    is_cancelled: bool = False
    # As against a paralysed target.
    hits_are_critical: bool = False

    def apply_advantage(self, advantage: bool, disadvantage: bool) -> AttackRoll:
        """Return the roll with `advantage` and `disadvantage` added. Any number of one cancels the other."""
        if not (advantage or disadvantage):
            return self
        has_advantage = advantage or self.dice > 1 or self.is_cancelled
        has_disadvantage = disadvantage or self.dice < 0 or self.is_cancelled
        if has_advantage and has_disadvantage:
            return self._replace(dice=1, is_cancelled=True)
        return self._replace(dice=max(self.dice, self.advantage_dice) if has_advantage else -2)


class AttackOptions(NamedTuple):
    """The options that change how attacks are rolled. Damage that has no type takes the weapon's."""

    roll: AttackRoll = AttackRoll()
    # Added to the turn's first hit.
    once: Damage = ()
    savage: bool = False
    # What a miss deals: a flat amount, and anything that is rolled.
    graze: int = 0
    on_miss: Damage = ()
    # Added to a critical, and not doubled.
    on_critical: Damage = ()
    # The attacker's next attack has advantage, in this round or the next.
    advantage_after_hit: bool = False
    advantage_after_miss: bool = False
    # The probability that a hit knocks the target prone for the rest of the round.
    topple_probability: float = 0.0
    # It has disadvantage against a prone target, where any other has advantage.
    is_ranged: bool = False
    # Pathfinder: the sides of these dice, and what a hit leaves the target taking on each of its turns.
    deadly: int = 0
    fatal: int = 0
    persistent: Damage = ()
    # Pathfinder: dealt on anything but a critical failure, and never doubled.
    splash: Damage = ()

    @property
    def carries_over(self) -> bool:
        """Whether one round can affect the next."""
        return self.advantage_after_hit or self.advantage_after_miss or bool(self.persistent)

    @property
    def changes_later_rolls(self) -> bool:
        """Whether an attack's result can change later attack rolls."""
        return self.advantage_after_hit or self.advantage_after_miss or self.topple_probability > 0


DEFAULT_ATTACK_OPTIONS = AttackOptions()


def merge_attack_options(first: AttackOptions, second: AttackOptions) -> AttackOptions:
    """Return the combined `roll`, `once`, `savage` and `graze` options of `first` and `second`."""
    roll = first.roll._replace(
        dice=second.roll.dice if first.roll.dice == 1 else first.roll.dice,
        lucky=first.roll.lucky or second.roll.lucky,
        critical=min(first.roll.critical, second.roll.critical),
    )
    return AttackOptions(
        roll, first.once + second.once, first.savage or second.savage, max(first.graze, second.graze)
    )


class Attack(NamedTuple):
    """An attack roll's bonus, and the damage of a hit."""

    bonus: Node
    damage: Damage
    # Overrides the options of its routine.
    options: AttackOptions | None = None
    # The index of its attacker. First hits and next attacks are tracked separately for each attacker.
    attacker: int = 0
    # What the target has against this attack besides its constant defences, as against a nonmagical weapon.
    defences: Defences = NO_DEFENCES


class Save(NamedTuple):
    """A saving throw that an action forces, and the damage of a failure."""

    dc: int
    ability: str
    damage: Damage
    half: bool = False
    area: bool = False


SIZES = ("tiny", "small", "medium", "large", "huge", "gargantuan")
# The pool that legendary actions are paid from.
LEGENDARY = "legendary"
# What a recovery calls the spell slots of all levels.
SLOTS = "slots"
# Indices into `Creature.actions`, in execution order.
type Plan = tuple[int, ...]


class Modifier(NamedTuple):
    """One line of a trait, such as `attack: advantage` or `ac: +2`. It has a word or an amount."""

    stat: Stat
    # A RollEffect, Restriction, State or ReactionRefresh, a damage type, or the name of a condition.
    word: str = ""
    amount: Damage = ()
    guard: Guard = ()


class Recovery(NamedTuple):
    """How a trait restores a resource between two fights."""

    # A pool, an action that has uses, or SLOTS.
    resource: str
    # The maximum that it restores, once a day. For spell slots, the sum of their levels.
    amount: int = 0
    highest_slot: int = 9
    needs_short_rest: bool = False
    heal: Damage = ()
    # The minimum to which the resource is restored before every fight.
    at_least: int = 0


class Regeneration(NamedTuple):
    """The hit points that a creature regains each turn, and what prevents it."""

    # Regained at the start of each of its turns.
    hit_points: int = 0
    # Damage of these types switches it off for the next turn.
    stopped_by: frozenset[str] = frozenset()
    # It works at 0 hit points too: the creature dies only by starting a turn there without it.
    revives: bool = False


class Fortitude(NamedTuple):
    """A save, against `base_dc` plus the damage, to stay at 1 hit point. A critical hit allows none."""

    bonus: int
    base_dc: int = 5
    bypassed_by: frozenset[str] = frozenset({"radiant"})


class Trait(NamedTuple):
    """A named set of modifiers, triggers and special rules."""

    name: str
    modifiers: tuple[Modifier, ...] = ()
    triggers: tuple[CombatAction, ...] = ()
    regeneration: Regeneration | None = None
    fortitude: Fortitude | None = None
    low_faces: LowFaceRule | None = None
    recovery: Recovery | None = None
    critical_dice: CriticalDiceRule | None = None


class LastingEffect(NamedTuple):
    """A trait that an action gives for a time."""

    trait: Trait
    # Normalized: its own name, and every condition that it includes.
    names: frozenset[str]
    # The conditions that it names outright. Immunity to one of them stops it.
    conditions: frozenset[str] = frozenset()
    # The `names` by which a `cures` ends it: its own, and that of the condition that causes the rest.
    cured_by: frozenset[str] = frozenset()
    until: frozenset[Ending] = frozenset()
    rounds: int = 0
    # When the save is repeated, with its DC and ability.
    repeats: frozenset[SaveRepeat] = frozenset()
    repeat_dc: int = 0
    repeat_ability: str = ""
    worsens: LastingEffect | None = None
    escape_dc: int | None = None
    # The AC and hit points of whatever holds it, such as a web.
    breaks: tuple[int, int] | None = None
    # The damage in one turn that forces its source to save, and the DC.
    regurgitate: tuple[int, int] | None = None
    limit: int = 0
    stacks: Damage = ()
    stacks_per_amount: int = 1
    # The stacks that kill: a number, or an ability whose score it is.
    fatal: int | str = 0


class Automatic(NamedTuple):
    """The delivery of an action that needs neither an attack roll nor a save."""

    damage: Damage = ()


class Uses(NamedTuple):
    """A limited resource: an action's own uses, a pool, or the spell slots of one level."""

    size: int
    # It returns on this or more on a d6 at the start of a turn. 0: it has no recharge.
    recharge: int = 0
    rest: RestRecovery = RestRecovery.LONG


class Response(NamedTuple):
    """The event that fires a trigger or a rider, and how it changes that event."""

    event: Event
    # ALLY or ENEMY, if the event is somebody else's.
    watches: TargetKind | None = None
    add: Damage = ()
    reroll: bool = False
    negates: bool = False
    extra: Damage = ()
    halves: bool = False
    reduces: Damage = ()


class CombatAction(NamedTuple):
    """An action, trigger or rider: its delivery, costs, targets and effects."""

    name: str
    # How it reaches its target, and with what damage.
    delivery: Attack | Save | Automatic
    # Once used, it returns on this or more on a d6 at the start of a turn. 0: it has no recharge.
    recharge: int = 0
    # In one day. 0: no limit.
    uses: int = 0
    rest: RestRecovery = RestRecovery.LONG
    when: Timing = Timing.ACTION
    # A pool and how much of it.
    cost: tuple[str, int] | None = None
    # The level of the slot that it spends, and the level that it is cast at.
    slot: int = 0
    spell_level: int = 0
    once_a_turn: bool = False
    concentration: bool = False
    eager: bool = False
    tags: frozenset[str] = frozenset()
    target: TargetKind = TargetKind.ENEMY
    # In feet; 0 if not given.
    range: int = 0
    reach: int = 0
    # The number of targets in its area; 0 if it has none.
    area_target_count: int = 0
    # The area as written, such as "30 cone" or "yes".
    area: str = ""
    targets: int = 1
    times: int = 1
    guard: Guard = ()
    probability: float = 1.0
    once_per_target: TargetLimit | None = None
    heal: Damage = ()
    heals_from_pool: bool = False
    temporary_hit_points: Damage = ()
    lasting: tuple[LastingEffect, ...] = ()
    lasting_on_self: tuple[LastingEffect, ...] = ()
    cures: frozenset[str] = frozenset()
    drains: str = ""
    leeches: str = ""
    kills: Lethality | None = None
    stabilises: bool = False
    riders: tuple[CombatAction, ...] = ()
    does: Plan = ()
    extra_action: bool = False
    response: Response | None = None

    @property
    def charges(self) -> int:
        """How often it can be used, counting a pool or a slot as once. 0: it never runs out."""
        return self.uses or int(bool(self.recharge or self.slot or (self.cost and self.cost[0] != LEGENDARY)))

    @property
    def is_extra_doubled(self) -> bool:
        """Whether a critical doubles its `extra`: not if only a critical adds it, unless it is a spell."""
        return "spell" in self.tags or not requires_critical(self.guard)

    def get_attack_tags(self) -> frozenset[str]:
        """Return its tags, with `weapon` or `spell`, and `melee` or `ranged`."""
        kind = "spell" if "spell" in self.tags else "weapon"
        return self.tags | {kind, "ranged" if self.range and not self.reach else "melee"}

    def iter_parts(self) -> Iterator[CombatAction]:
        """Yield this action, its riders and the triggers of its effects, recursively."""
        yield self
        for rider in self.riders:
            yield from rider.iter_parts()
        for first in (*self.lasting, *self.lasting_on_self):
            lasting: LastingEffect | None = first
            while lasting:
                for trigger in lasting.trait.triggers:
                    yield from trigger.iter_parts()
                lasting = lasting.worsens


def collect_defences(modifiers: Sequence[Modifier]) -> Defences:
    """Return the defences that `modifiers` give, whatever their guards. Absorption counts as immunity."""

    def collect_types(*stats: Stat) -> frozenset[str]:
        """Return the damage types of the modifiers that have one of `stats`."""
        return frozenset(modifier.word for modifier in modifiers if modifier.stat in stats)

    return Defences(
        collect_types(Stat.RESIST), collect_types(Stat.IMMUNE, Stat.ABSORBS), collect_types(Stat.VULNERABLE)
    )


def format_slot_name(level: int) -> str:
    """Return the name of the pool that holds the spell slots of `level`."""
    return f"level {level} slots"


def format_uses_name(action: CombatAction) -> str:
    """Return the name of the resource for the uses of `action`. Actions of one name share it."""
    return f"uses of {action.name}"


def compute_cantrip_tier(level: int) -> int:
    """Return the multiple of its damage dice that a cantrip deals for a caster of `level`."""
    return 1 + sum(level >= start for start in (5, 11, 17))
