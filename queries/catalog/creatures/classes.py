"""Expanding a class at a level into a self-contained creature definition."""

from collections.abc import Iterable, Mapping

from oddsmith.config.entries import BUNDLED, Data, Entry, normalize_name
from oddsmith.engine.combat.creatures import ABILITIES
from oddsmith.engine.rules.enums import Stat
from oddsmith.queries.catalog.catalog import Catalog
from oddsmith.queries.catalog.creatures.creature_index import CLASSES
from oddsmith.queries.catalog.creatures.progressions import (
    LEVEL,
    compute_proficiency,
    list_reached_steps,
    merge_data,
    resolve_at_level,
)
from oddsmith.queries.catalog.rules.inspection import iter_values
from oddsmith.queries.catalog.schema import Field
from oddsmith.queries.parsing.argument_types import Choice, Integer
from oddsmith.queries.responses.errors import suggest_closest_match
from oddsmith.queries.responses.formatting import format_inline_code

FEATURES = "features"
_ABILITY = Choice(*ABILITIES)
_SCORE = Integer(1, 30)
_MAX_INCREASED_SCORE = 20
_POINTS_PER_INCREASE = 2
_DEFAULT_INCREASE_LEVELS = (4, 8, 12, 16, 19)
_CLASS_KEYS = (
    *("about", "subclass", "hit_die", "hp_per_level", "abilities", "increases", "increases_at"),
    *("ability_bonuses", "saves", "armor", "initiative_die", "casts_with", "slots", "slots_spent"),
    *("spells", "features", "once", "unmodelled"),
)
# These keys have the same meaning as in any creature definition.
_CREATURE_KEYS = ("line", "actions", "multiattack", "pools", "numbers", "spellcasting")


class ClassAtLevel:
    """One class's statistics at `level`. `score_overrides` replace its ability scores before derivation."""

    def __init__(
        self,
        entry: Entry,
        level: int,
        catalog: Catalog,
        score_overrides: Field | None = None,
        item_bonus: int = 0,
    ) -> None:
        self.name, self._level, self._catalog, self._item_bonus = entry.name, level, catalog, item_bonus
        self._keys = _decode_class_keys(entry)
        # The origin for the footer. Empty for a bundled class.
        self.source = "" if entry.origin == BUNDLED else f"{entry.name}: {entry.origin}"
        self._scores = self._compute_scores() | (_decode_scores(score_overrides) if score_overrides else {})
        self._proficiency = compute_proficiency(level)

    def build_base_definition(self) -> dict[str, Data]:
        """Return the scores, AC, hit points, initiative, saves and weapons, without any feature."""
        hit_die, constitution = self._keys["hit_die"].decode_as(Integer(2, 20)), self._get_modifier("con")
        gains = [hit_die + constitution, *[hit_die // 2 + 1 + constitution] * (self._level - 1)]
        hit_points = sum(max(gain, 1) for gain in gains) + self._level * self._decode_int("hp_per_level")
        proficient = {word.decode_as(_ABILITY) for word in self._collect_names("saves")}
        armor = self._resolve_field("armor")
        return {
            "abilities": {ability: str(score) for ability, score in self._scores.items()},
            "ac": f"$({armor.decode_text() if armor else '10 + dex'} + {self._item_bonus})",
            "hp": str(hit_points),
            "hit_dice": f"{self._level}d{hit_die}",
            "initiative": str(self._get_modifier("dex")),
            "saves": {
                ability: str(
                    self._get_modifier(ability) + (self._proficiency if ability in proficient else 0)
                )
                for ability in ABILITIES
            },
            "numbers": merge_data(
                self._resolve_creature_keys("numbers").get("numbers", {}), {"items": str(self._item_bonus)}
            ),
            **self._resolve_creature_keys("actions", "multiattack"),
        }

    def build_definition(
        self, without_once: bool = False, without_hit_bonuses: bool = False
    ) -> dict[str, Data]:
        """Return the complete definition.

        `without_once` omits the feature that the `once` key names, and `without_hit_bonuses` omits the
        features that add an amount to attack rolls, such as Archery.
        """
        definition = (
            self.build_base_definition()
            | self._resolve_creature_keys("line", "pools")
            | self._build_spellcasting()
        )
        if die := self._resolve_field("initiative_die"):
            definition["initiative"] = f"{definition['initiative']}:{die.decode_text()}"
        once = self._resolve_field("once") if without_once else None
        names = [
            name
            for name in self._collect_names("features")
            if not once or normalize_name(name.decode_text()) != normalize_name(once.decode_text())
        ]
        if traits := [
            trait
            for trait in self.expand_features(names)
            if not (without_hit_bonuses and _has_hit_bonus(trait))
        ]:
            definition["traits"] = traits
        if unmodelled := self.list_unmodelled():
            definition["unmodelled"] = [*unmodelled]
        return definition

    def list_unmodelled(self) -> list[str]:
        """Return the names of the unmodelled features up to this level."""
        return [name.decode_text() for name in self._collect_names("unmodelled")]

    def expand_features(self, names: Iterable[Field]) -> list[Data]:
        """Return the features `names` as traits at this level. Any other name is kept as a trait's name."""
        traits: list[Data] = []
        for name in names:
            feature = self._catalog.find(FEATURES, name.decode_text())
            if feature is None:
                traits.append(name.decode_text())
            elif trait := resolve_at_level(Field(feature.data, (FEATURES, feature.name)), self._level):
                traits.append({feature.base_name: self._apply_item_bonus(trait)})
        return traits

    def _compute_scores(self) -> dict[str, int]:
        keys = self._keys
        scores = dict.fromkeys(ABILITIES, 10) | _decode_scores(keys["abilities"])
        order = [word.decode_as(_ABILITY) for word in self._collect_names("increases")]
        levels = [
            level_field.decode_as(LEVEL) for level_field in self._collect_names("increases_at")
        ] or _DEFAULT_INCREASE_LEVELS
        points = _POINTS_PER_INCREASE * sum(start <= self._level for start in levels)
        for ability in order:
            spent = min(points, max(_MAX_INCREASED_SCORE - scores[ability], 0))
            scores[ability] += spent
            points -= spent
        bonuses = self._resolve_field("ability_bonuses")
        for ability, bonus in _decode_scores(bonuses).items() if bonuses else ():
            scores[ability] += bonus
        return scores

    def _build_spellcasting(self) -> dict[str, Data]:
        if "casts_with" not in self._keys:
            if "spells" in self._keys or "slots" in self._keys:
                raise self._keys.get("spells", self._keys["hit_die"]).build_error("Spells need `casts_with`.")
            return self._resolve_creature_keys("spellcasting")
        modifier = self._get_modifier(self._keys["casts_with"].decode_as(_ABILITY))
        casting: dict[str, Data] = {
            "dc": str(8 + self._proficiency + modifier),
            "hit": f"{self._proficiency + modifier + self._item_bonus:+}",
            "mod": str(modifier),
            "level": str(self._level),
        }
        if slots := self._compute_slot_counts():
            casting["slots"] = [str(count) for count in slots]
        definition = {
            "spellcasting": merge_data(
                casting, self._resolve_creature_keys("spellcasting").get("spellcasting", {})
            )
        }
        spells: Data = {}
        for step in list_reached_steps(self._keys["spells"], self._level) if "spells" in self._keys else ():
            if isinstance(step.data, dict):
                spells = merge_data(spells, resolve_at_level(step, self._level) or {})
            else:
                spells = merge_data(spells, {name.decode_text(): "slots" for name in split_names(step)})
        assert isinstance(spells, dict)
        return (
            definition | {"spells": _select_edition(spells, self._catalog.edition)} if spells else definition
        )

    def _compute_slot_counts(self) -> list[int]:
        table = self._keys.get("slots")
        if table and isinstance(table.data, str):
            table = _decode_class_keys(require_class(table, self._catalog)).get("slots", table)
        steps = list_reached_steps(table, self._level) if table else []
        slots = [count.decode_as(Integer(0, 20)) for count in steps[-1].decode_list()] if steps else []
        if slots:
            slots[0] = max(slots[0] - self._decode_int("slots_spent"), 0)
        return slots

    def _get_modifier(self, ability: str) -> int:
        return (self._scores[ability] - 10) // 2

    def _resolve_field(self, key: str) -> Field | None:
        """Return the value of `key` at this level, or None if it has none."""
        field = self._keys.get(key)
        data = resolve_at_level(field, self._level) if field else None
        return Field(data, field.path) if field and data is not None else None

    def _decode_int(self, key: str) -> int:
        field = self._resolve_field(key)
        return field.decode_as(Integer(0, 20)) if field else 0

    def _resolve_creature_keys(self, *keys: str) -> dict[str, Data]:
        return {
            key: self._apply_item_bonus(field.data) for key in keys if (field := self._resolve_field(key))
        }

    def _collect_names(self, key: str) -> list[Field]:
        """Return all the names that `key` lists up to this level."""
        steps = list_reached_steps(self._keys[key], self._level) if key in self._keys else []
        return [item for step in steps for item in split_names(step)]

    def _apply_item_bonus(self, data: Data) -> Data:
        """Return `data` with the magic item bonus added to every weapon in it."""
        if not self._item_bonus or not isinstance(data, dict):
            return data
        updated = {key: self._apply_item_bonus(value) for key, value in data.items()}
        return {"plus": str(self._item_bonus), **updated} if isinstance(data.get("weapon"), str) else updated


def _has_hit_bonus(trait: Data) -> bool:
    """Return whether `trait` has an `attack` modifier that is a bonus."""
    return any(
        value.startswith(("+", "$")) or value[:1].isdigit() for value in iter_values(trait, Stat.ATTACK)
    )


def require_class(name: Field, catalog: Catalog) -> Entry:
    """Return the entry of the class `name` in `catalog`, or raise `ValidationError`."""
    entry = catalog.find(CLASSES, name.decode_text())
    if entry is None:
        hint = suggest_closest_match(name.decode_text(), catalog.list_names(CLASSES))
        raise name.build_error(f"There is no class {format_inline_code(name.decode_text())}.{hint}")
    return entry


def _decode_class_keys(entry: Entry) -> Mapping[str, Field]:
    root = Field(entry.data, (CLASSES, entry.name))
    return root.decode_keys(*_CLASS_KEYS, *_CREATURE_KEYS, required=["hit_die", "abilities"])


def _select_edition(spells: Mapping[str, Data], edition: str) -> dict[str, Data]:
    """Replace each of `spells` by its `NAME (edition)` variant, and drop the variants of other editions."""
    selected = {}
    for name, casting in spells.items():
        base_name, separator, _ = name.partition(" (")
        if not separator or base_name not in spells:
            selected[name] = spells.get(f"{name} ({edition})", casting)
    return selected


def _decode_scores(field: Field) -> dict[str, int]:
    return {ability: score.decode_as(_SCORE) for ability, score in field.decode_keys(*ABILITIES).items()}


def split_names(field: Field) -> list[Field]:
    """Return the items of `field`, which is a list or a comma-separated string."""
    if isinstance(field.data, list):
        return field.decode_list()
    return [Field(name.strip(), field.path) for name in field.decode_text().split(",")]
