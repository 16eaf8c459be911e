"""Incremental construction of one passage's actions, trait and effects from its clauses, in order."""

import re
from collections.abc import Iterator, Mapping
from copy import deepcopy
from typing import Any

from oddsmith.queries.importers.stat_blocks.clauses import Clause, Keys, UnsupportedPhraseError

# Keys that accumulate a list of values. Any other key has a single value.
_LIST_KEYS = {
    "if",
    "tags",
    "until",
    "repeat_save",
    "condition",
    "cannot",
    "also",
    "traits",
    "stopped_by",
    "absorbs",
    "cures",
}
_END_CONDITION_KEYS = {"until", "repeat_save", "escape", "breaks", "regurgitate", "fatal", "outlasts_fight"}
# Keys that say what an action does, as opposed to its targets and costs.
_CONSEQUENCE_KEYS = {
    "damage",
    "extra",
    "heal",
    "temp_hp",
    "effect",
    "kills",
    "stabilises",
    "riders",
    "does",
    "add",
    "reduces",
    "negates",
}
# Conditions that need no explicit end condition.
_CONDITIONS_WITH_IMPLICIT_END = {"prone", "swallowed", "burning", "petrified"}
_DAMAGE = re.compile(r"([0-9]+)(d[0-9]+)([^ ]*)")


class ActionDraft:
    """A partly parsed passage. A clause's `step` selects the outcome or effect that receives later keys."""

    def __init__(self) -> None:
        self.action: Keys = {}
        self.trait: Keys = {}
        self.creature: Keys = {}
        # Actions that the passage described before this one.
        self.previous_actions: list[Keys] = []
        # A predicate, and the damage that replaces the action's first dice while it holds.
        self.alternative_damage: Keys = {}
        # Whether the rest of the passage describes events after combat.
        self.is_after_combat = False
        # The current outcome, the outcome to which a new sentence returns, and the latest saving throw.
        self._outcome = self._section = self.action
        self._latest_save: Keys | None = None
        self._effects: list[tuple[Keys, Keys]] = []
        # Whether further conditions belong to the latest effect, and whether this sentence began it.
        self._is_joining = self._is_new_effect = False

    def start_sentence(self) -> None:
        """Reset the state that lasts for one sentence."""
        self._is_joining = self._is_new_effect = False
        # A rider that has only predicates or a save stays current until it has a consequence.
        if self._outcome.keys() & _CONSEQUENCE_KEYS:
            self._outcome = self._section

    def add_clause(self, clause: Clause) -> None:
        """Apply the step of `clause` and merge its keys. Raise `UnsupportedPhraseError` on a conflict."""
        keys = clause.keys
        if clause.step == "other damage":
            self._add_alternative_damage(keys["outcome"])
            return
        if clause.step == "aside":
            merge_keys(self._create_rider(self._outcome), keys["outcome"])
            return
        self._apply_step(clause.step)
        merge_keys(self.action, keys.get("action", {}))
        merge_keys(self._outcome, keys.get("outcome", {}))
        merge_keys(self.trait, keys.get("trait", {}))
        merge_keys(self.creature, keys.get("creature", {}))
        if "effect" in keys:
            self._add_effect(keys["effect"])

    def drop_unbounded_effects(self) -> None:
        """Discard each effect that has no end condition yet, since an unparsed sentence may give it one."""
        for _, effect in self._effects:
            # "For 1 minute" is nearly always followed by an earlier end condition.
            if _is_open_ended({key: value for key, value in effect.items() if value != ["10 rounds"]}):
                effect.clear()

    def build_actions(self) -> list[Keys]:
        """Return the finished actions, without their empty effects and riders."""
        for _, effect in self._effects:
            effect.pop("outlasts_fight", None)
        if self._effects and "limit" in self.action:
            self._effects[-1][1]["limit"] = self.action["limit"]
        self.action.pop("limit", None)
        return [action for action in map(_prune_outcome, [*self.previous_actions, self.action]) if action]

    def _apply_step(self, step: str) -> None:
        match step:
            case "rider":
                self._outcome = self._create_rider(self._section)
            case "narrow":
                self._move_effect_to_rider()
            case "otherwise":
                self._start_else_rider()
            case "save":
                if self._outcome.keys() & {"hit", "save", "rides_on", *_CONSEQUENCE_KEYS}:
                    self._outcome = self._create_rider(self._outcome)
                self._latest_save = self._outcome
            case "failure" if self._effects and "repeat_save" in self._effects[-1][1]:
                self._start_worsened_effect()
            case "failure" | "success":
                self._outcome = self._get_latest_save()
            case "failure section":
                self._outcome = self._section = self._get_latest_save()
            case "worse failure":
                self._outcome = self._section = self._create_rider(self._get_latest_save())
            case "second failure":
                self._start_worsened_effect()
            case "damage" if "damage" in self._outcome:
                raise UnsupportedPhraseError("a second damage")
            case "leech":
                self._outcome["leeches"] = self._outcome.get("drains", "all")
            case "new effect":
                self._create_effect()
            case "while":
                self._join_effects()
            case "after the fight":
                self.is_after_combat = True
            case "another action" if self.action:
                self.previous_actions.append(self.action)
                self.action = self._outcome = self._section = {}

    def _get_latest_save(self) -> Keys:
        if self._latest_save is None:
            raise UnsupportedPhraseError("no save")
        return self._latest_save

    def _create_rider(self, parent: Keys) -> Keys:
        rider: Keys = {}
        parent.setdefault("riders", []).append(rider)
        self._is_new_effect = self._is_joining = False
        return rider

    def _move_effect_to_rider(self) -> None:
        """Move the latest effect into a rider, so that a predicate after it applies only to that effect."""
        if not self._is_new_effect:
            raise UnsupportedPhraseError("a test of nothing")
        owner, effect = self._effects.pop()
        owner["effect"].pop()
        self._outcome = self._create_rider(owner)
        self._outcome["effect"] = [effect]
        self._effects.append((self._outcome, effect))

    def _start_else_rider(self) -> None:
        riders = self._section.get("riders", [])
        if not riders or len(riders[-1].get("if", ())) != 1 or "damage" in riders[-1]:
            raise UnsupportedPhraseError("otherwise")
        predicate = riders[-1]["if"][0]
        self._outcome = self._create_rider(self._section)
        self._outcome["if"] = [f"not {predicate}"]

    def _create_effect(self) -> Keys:
        effect: Keys = {}
        self._outcome.setdefault("effect", []).append(effect)
        self._effects.append((self._outcome, effect))
        self._is_new_effect, self._is_joining = True, False
        return effect

    def _add_effect(self, keys: Keys) -> None:
        latest_effect = self._effects[-1][1] if self._effects else None
        if keys.keys() <= {"worsens", *_END_CONDITION_KEYS}:
            if latest_effect is None:
                raise UnsupportedPhraseError("the end of no effect")
            # A duration at the start of a sentence applies to the rest of that sentence.
            self._is_joining = self._is_joining or (not latest_effect and self._is_new_effect)
        elif latest_effect is None or not self._should_extend_effect(latest_effect, keys):
            latest_effect = self._create_effect()
        if "repeat_save" in keys:
            self._get_latest_save()
        merge_keys(latest_effect, keys)

    def _should_extend_effect(self, latest_effect: Keys, keys: Keys) -> bool:
        # Recurring damage lasts as long as the effect that precedes it.
        return (
            self._is_joining
            or keys.keys() == {"actions"}
            or (self._is_new_effect and _is_open_ended(latest_effect))
        )

    def _join_effects(self) -> None:
        """Apply "while poisoned" or "until the grapple ends", before or after the effect that it governs."""
        if not self._effects:
            raise UnsupportedPhraseError("while nothing")
        if self._is_new_effect and len(self._effects) > 1 and _is_open_ended(self._effects[-1][1]):
            (earlier_owner, earlier), (owner, effect) = self._effects[-2:]
            if owner is earlier_owner:
                merge_keys(earlier, effect)
                self._effects.pop()[1].clear()
            else:
                # The effect belongs to another outcome, so it stays separate and shares only the end
                # conditions.
                merge_keys(effect, {key: earlier[key] for key in earlier if key in _END_CONDITION_KEYS})
        self._outcome, self._is_joining = self._effects[-1][0], True

    def _start_worsened_effect(self) -> None:
        if not self._effects or "repeat_save" not in self._effects[-1][1]:
            raise UnsupportedPhraseError("no repeated save")
        owner, effect = self._effects[-1]
        effect["worsens"] = {}
        self._effects.append((owner, effect["worsens"]))
        self._is_joining = True

    def _add_alternative_damage(self, keys: Keys) -> None:
        base_dice, alternative_dice = (
            _DAMAGE.match(outcome.get("damage", "")) for outcome in (self.action, keys)
        )
        if keys["if"] != "advantage":
            self.alternative_damage = keys
        elif (
            base_dice
            and alternative_dice
            and base_dice.groups()[1:] == alternative_dice.groups()[1:]
            and int(alternative_dice[1]) > int(base_dice[1])
        ):
            extra = f"{int(alternative_dice[1]) - int(base_dice[1])}{alternative_dice[2]}"
            merge_keys(self._create_rider(self.action), {"if": "advantage", "extra": extra})
        else:
            raise UnsupportedPhraseError("other dice with advantage")


def merge_keys(target: Keys, keys: Mapping[str, Any]) -> None:
    """Merge `keys` into `target`, a part of a definition. Raise `UnsupportedPhraseError` on a conflict."""
    for key, value in deepcopy(keys).items():
        if key in _LIST_KEYS:
            items = value.split(", ") if isinstance(value, str) else value
            target.setdefault(key, []).extend([item for item in items if item not in target.get(key, [])])
        elif isinstance(value, dict) and key != "effect":
            merge_keys(target.setdefault(key, {}), value)
        elif key == "effect":
            target.setdefault(key, []).append(value)
        elif key == "damage" and key in target:
            target[key] += f" + {value}"
        elif target.setdefault(key, value) != value:
            raise UnsupportedPhraseError(f"a second {key}")


def iter_outcomes(action: Keys) -> Iterator[Keys]:
    """Yield `action` and all of its riders, recursively."""
    yield action
    for rider in action.get("riders", ()):
        yield from iter_outcomes(rider)


def _is_open_ended(effect: Keys) -> bool:
    return not effect.keys() & _END_CONDITION_KEYS and _CONDITIONS_WITH_IMPLICIT_END.isdisjoint(
        effect.get("condition", ())
    )


def _prune_outcome(outcome: Keys) -> Keys:
    """Return a copy of `outcome` without empty effects and riders, or {} if it has no consequence."""
    pruned = {
        **outcome,
        "effect": [
            effect
            for effect in outcome.get("effect", ())
            if effect.keys() - _END_CONDITION_KEYS - {"name", "limit"}
        ],
        "riders": [rider for rider in map(_prune_outcome, outcome.get("riders", ())) if rider],
    }
    pruned = {key: value for key, value in pruned.items() if value}
    return pruned if pruned.keys() & {"drains", *_CONSEQUENCE_KEYS} else {}
