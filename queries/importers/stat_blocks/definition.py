"""Assembly of a stat block's header and passages into a monster definition in the homebrew format."""

import re
from collections.abc import Container, Iterator, Sequence
from copy import deepcopy
from typing import Any, NamedTuple

from oddsmith.config.entries import Data
from oddsmith.queries.importers.stat_blocks.block import (
    ACTIONS,
    BONUS_ACTIONS,
    LEGENDARY_ACTIONS,
    REACTIONS,
    TRAITS,
    Passage,
    StatBlock,
    UnparsedSentence,
)
from oddsmith.queries.importers.stat_blocks.clauses import Keys, UnsupportedPhraseError, load_phrase_document
from oddsmith.queries.importers.stat_blocks.completeness import (
    has_lost_damage,
    has_usage_limit,
    is_attack,
    is_damaging,
    is_noncombat,
    is_unsafe_action,
    parse_limits,
)
from oddsmith.queries.importers.stat_blocks.drafts import iter_outcomes, merge_keys
from oddsmith.queries.importers.stat_blocks.header import compute_ability_modifier, parse_header
from oddsmith.queries.importers.stat_blocks.multiattack import ActionNameIndex, MultiattackParser
from oddsmith.queries.importers.stat_blocks.option_groups import OptionGroup, find_option_groups
from oddsmith.queries.importers.stat_blocks.passages import ParsedPassage, get_passage_name, get_spell_keys
from oddsmith.queries.importers.stat_blocks.sentences import SentenceNormalizer, split_sentences
from oddsmith.queries.parsing.ratings import ChallengeRating
from oddsmith.queries.responses.errors import Refusal


def _link_action(name: str, actions: dict[str, Keys], action_index: ActionNameIndex) -> None:
    """Resolve the references that `actions[name]` makes to other actions, in place.

    Raise `UnsupportedPhraseError` if `action_index` cannot resolve one.
    """
    action = actions[name]

    def find_action(reference: str) -> Keys:
        """Return the first other action that `reference` names."""
        matches = [
            actions[candidate]
            for candidate in action_index.find_actions(reference)
            if candidate in actions and candidate != name
        ]
        if not matches:
            raise UnsupportedPhraseError(reference)
        return matches[0]

    for outcome in iter_outcomes(action):
        if "does" in outcome:
            outcome["does"] = " or ".join(
                candidate for candidate in action_index.find_actions(outcome["does"]) if candidate != name
            )
            if not outcome["does"]:
                raise UnsupportedPhraseError(name)
    if "copies" in action:
        attack = find_action(action.pop("copies"))
        action |= _get_attack_keys(attack)
    if "rides_on" in action:
        attack = find_action(action.pop("rides_on"))
        for outcome in iter_outcomes(action):
            # An attack cannot refer to itself, so the repeated attack is inlined.
            if actions.get(outcome.get("does", "")) is attack:
                del outcome["does"]
                outcome.update(_get_attack_keys(attack))
        attack.setdefault("riders", []).append(actions.pop(name))


def _get_attack_keys(attack: Keys) -> Keys:
    return {key: attack[key] for key in ("hit", "reach", "damage", "tags") if key in attack}


_TIMING_BY_HEADING = {
    TRAITS: "",
    ACTIONS: "",
    BONUS_ACTIONS: "bonus",
    REACTIONS: "reaction",
    LEGENDARY_ACTIONS: "legendary",
}
_MAX_BLOCK_LENGTH = 20_000
_LORE_HEADING = "description"
_OPTION_INTRODUCTION = re.compile(r"uses one of the following (\w+)[\w ]*[.:] ?")
_LIMIT_KEYS = ("uses", "rest", "recharge")
_HEAD_COUNT = re.compile(r"has (\w+) heads")


class ParsedMonster(NamedTuple):
    """A monster definition, with the sentences of its stat block that could not be parsed."""

    name: str
    definition: dict[str, Data]
    unparsed_sentences: Sequence[UnparsedSentence]


def parse_monster(block: StatBlock, excluded_names: Container[str] = ()) -> ParsedMonster:
    """Convert `block` to a definition, whose `unmodelled` key names whatever could not be parsed.

    The passages and spells in `excluded_names`, which are lower case, are listed there too.
    """
    if sum(len(passage.title) + len(passage.text) for passage in block.passages) > _MAX_BLOCK_LENGTH:
        raise Refusal(f"That stat block is too long: the limit is {_MAX_BLOCK_LENGTH:,} characters.")
    return _MonsterBuilder(block, excluded_names).build()


class _MonsterBuilder:
    def __init__(self, block: StatBlock, excluded_names: Container[str]) -> None:
        self._excluded_names = excluded_names
        self._block, self._normalizer = block, SentenceNormalizer(block)
        self._keys, self._unparsed_sentences = parse_header(block)
        self._actions: dict[str, Keys] = {}
        self._spells: dict[str, Keys] = {}
        self._spellcasting_keys: Keys = {}
        self._texts: dict[str, str] = {}
        # Names for `unmodelled` that were parsed but have no rule in a fight.
        self._unmodelled: list[str] = []
        # Names for `missing_actions`.
        self._missing_actions: list[str] = []
        # By passage name: the spells that it casts, or the actions that are its options.
        self._names_by_title: dict[str, list[str]] = {
            get_passage_name(passage): [] for passage in block.passages
        }

    def build(self) -> ParsedMonster:
        """Parse every passage, resolve the references between actions, and return the monster."""
        passages = list(_split_options(self._block.passages))
        multiattack_passages = [
            passage for passage in passages if get_passage_name(passage).lower() == "multiattack"
        ]
        groups = {option: group for group in find_option_groups(passages) for option in group.options}
        parents = {group.parent for group in groups.values()}
        for passage in passages:
            if passage.heading not in _TIMING_BY_HEADING:
                self._mark_unparsed(passage.heading.title(), f"{passage.title}. {passage.text}".lstrip(". "))
            elif get_passage_name(passage).lower() in self._excluded_names:
                self._mark_unparsed(get_passage_name(passage), passage.text)
            elif passage not in multiattack_passages:
                parsed_passage = ParsedPassage(passage, self._normalizer)
                if passage in groups:
                    self._add_option(parsed_passage, passage, groups[passage])
                elif passage not in parents or parsed_passage.draft.build_actions():
                    self._add_passage(parsed_passage, passage.text)
                else:
                    self._unparsed_sentences += [
                        UnparsedSentence(parsed_passage.name, sentence)
                        for sentence in parsed_passage.unparsed_sentences
                    ]
        self._link_actions()
        if "multiattack" not in self._excluded_names:
            for passage in multiattack_passages:
                self._parse_multiattack(passage)
        return ParsedMonster(
            self._block.name, _simplify_value(self._finalize_keys()), self._unparsed_sentences
        )

    def _mark_unparsed(self, name: str, text: str) -> None:
        self._unparsed_sentences += [UnparsedSentence(name, sentence) for sentence in split_sentences(text)]
        headings = {passage.heading for passage in self._block.passages if get_passage_name(passage) == name}
        normalized_text = self._normalizer.normalize(text)
        is_action = not headings.isdisjoint(_TIMING_BY_HEADING.keys() - {TRAITS, REACTIONS})
        if (
            name.lower() == "multiattack"
            or (is_action and is_damaging(normalized_text))
            or is_attack(normalized_text)
        ):
            self._missing_actions.append(name)

    def _add_option(self, parsed_passage: ParsedPassage, passage: Passage, group: OptionGroup) -> None:
        """Add `passage`, one option of `group`, under the limits of the group's parent."""
        parent = ParsedPassage(group.parent, self._normalizer)
        if group.is_random or parent.unparsed_limits or self._has_unparsed_limit(parent):
            self._mark_unparsed(parsed_passage.name, passage.text)
            return
        inherited = {key: value for key, value in parent.limits.items() if key not in _LIMIT_KEYS}
        parsed_passage.limits = inherited | self._create_pool(parent) | parsed_passage.limits
        if group.is_sequence:
            parsed_passage.limits |= group.build_sequence_keys(passage)
        self._add_passage(parsed_passage, passage.text)
        if parsed_passage.name in self._actions:
            self._names_by_title[parent.name].append(parsed_passage.name)

    def _has_unparsed_limit(self, parsed_passage: ParsedPassage) -> bool:
        return has_usage_limit(
            [self._normalizer.normalize(sentence) for sentence in parsed_passage.unparsed_sentences]
        )

    def _is_unsafe(self, parsed_passage: ParsedPassage, actions: Sequence[Keys], text: str) -> bool:
        """Return whether the `actions` parsed from `text` could be stronger than the stat block says."""
        draft, normalize = parsed_passage.draft, self._normalizer.normalize
        if parsed_passage.unparsed_limits:
            return True
        if not actions and (
            draft.trait or draft.creature.keys() - {"legendary_resistance", "legendary_uses"}
        ):
            # A trait is always active, so it cannot have a usage limit.
            return bool(parsed_passage.limits.keys() - {"once"}) or self._has_unparsed_limit(parsed_passage)
        sentences, unparsed = (
            list(map(normalize, split_sentences(text))),
            list(map(normalize, parsed_passage.unparsed_sentences)),
        )
        return any(is_unsafe_action(action, sentences, unparsed) for action in actions) or (
            bool(parsed_passage.spells) and not parsed_passage.casting_stats and has_usage_limit(unparsed)
        )

    def _add_passage(self, parsed_passage: ParsedPassage, text: str) -> None:
        draft, actions = parsed_passage.draft, parsed_passage.draft.build_actions()
        is_partly_parsed = bool(actions or draft.trait or parsed_passage.spells)
        is_empty_trait = parsed_passage.heading == TRAITS and not is_partly_parsed and not draft.creature
        if is_empty_trait and is_noncombat(self._normalizer.normalize(text)):
            return
        if parsed_passage.unparsed_limits and parsed_passage.name.lower() in self._spells:
            # It restates a spell of the monster's list, which already has its cost.
            return
        if self._is_unsafe(parsed_passage, actions, text):
            self._unparsed_sentences += [
                UnparsedSentence(parsed_passage.name, limit) for limit in parsed_passage.unparsed_limits
            ]
            self._mark_unparsed(parsed_passage.name, text)
            return
        timing = _TIMING_BY_HEADING[parsed_passage.heading]
        is_timed = [bool(action.keys() & {"trigger", "rides_on", "when"}) for action in actions]
        if parsed_passage.heading in (TRAITS, REACTIONS) and not all(is_timed):
            # The text gives no trigger or timing.
            self._mark_unparsed(parsed_passage.name, text)
            return
        try:
            merge_keys(self._keys, draft.creature)
        except UnsupportedPhraseError:
            self._mark_unparsed(parsed_passage.name, text)
        label = f"{parsed_passage.name} effects" if is_partly_parsed else parsed_passage.name
        self._unparsed_sentences += [
            UnparsedSentence(label, sentence) for sentence in parsed_passage.unparsed_sentences
        ]
        unparsed = [self._normalizer.normalize(sentence) for sentence in parsed_passage.unparsed_sentences]
        is_damage_lost = has_lost_damage(actions, unparsed) if actions else is_damaging(". ".join(unparsed))
        if parsed_passage.has_unparsed_spells or (
            is_damage_lost and parsed_passage.heading not in (TRAITS, REACTIONS)
        ):
            self._missing_actions.append(label)
        if parsed_passage.is_unmodelled and not is_partly_parsed:
            self._unmodelled.append(parsed_passage.name)
        if draft.trait:
            self._keys.setdefault("traits", []).append({parsed_passage.name: draft.trait})
        costs = {"when": timing} | parsed_passage.limits if timing else parsed_passage.limits
        for action in actions:
            keys = costs | action
            if "if" in costs:
                keys["if"] = [costs["if"], *action.get("if", ())]
            self._add_action(parsed_passage.name, keys, text, draft.alternative_damage)
        self._add_spells(
            parsed_passage, costs | {key: draft.action[key] for key in ("recharge",) if key in draft.action}
        )

    def _add_action(self, name: str, action: Keys, text: str, alternative_damage: Keys | None = None) -> None:
        if name.lower() in map(str.lower, self._actions):
            name = f"{name} ({action.get('when', len(self._actions))})"
        self._actions[name], self._texts[name] = action, text
        if alternative_damage:
            predicate, variant = alternative_damage["if"], deepcopy(action)
            variant["damage"] = " + ".join([alternative_damage["damage"], *action["damage"].split(" + ")[1:]])
            merge_keys(variant, {"if": predicate})
            merge_keys(action, {"if": f"not {predicate}"})
            self._add_action(f"{name} ({predicate.split()[-1]})", variant, text)

    def _create_pool(self, parsed_passage: ParsedPassage) -> Keys:
        """Create a pool from the uses or recharge of `parsed_passage`. Return the keys that spend it."""
        limits = {key: value for key, value in parsed_passage.limits.items() if key in _LIMIT_KEYS}
        if not limits:
            return {}
        self._keys.setdefault("pools", {})[parsed_passage.name.lower()] = {"uses": "1"} | limits
        return {"cost": parsed_passage.name.lower()}

    def _add_spells(self, parsed_passage: ParsedPassage, costs: Keys) -> None:
        casting_stats = parsed_passage.casting_stats
        self._spellcasting_keys = casting_stats | self._spellcasting_keys
        if casting_stats.get("dc", "") not in ("", self._spellcasting_keys.get("dc")):
            costs = costs | {"dc": casting_stats["dc"]}
        if len(parsed_passage.spells) > 1 and (pool := self._create_pool(parsed_passage)):
            costs = {key: value for key, value in costs.items() if key in ("when", "dc")} | pool
        for name, keys in parsed_passage.spells.items():
            keys = keys | costs
            if name in self._excluded_names:
                self._names_by_title[name] = []
                self._unparsed_sentences.append(
                    UnparsedSentence(name.title(), f"The spell {name}, which I don't know.")
                )
            elif name in self._spells or parsed_passage.heading == LEGENDARY_ACTIONS:
                keys.pop("paid", None)
                self._add_action(parsed_passage.name, {"spell": name} | keys, "")
            else:
                self._spells[name] = keys
                self._names_by_title.setdefault(parsed_passage.name, []).append(name)

    def _build_action_index(self) -> ActionNameIndex:
        regular_actions = {
            name: keys for name, keys in self._actions.items() if keys.get("when") != "legendary"
        }
        return ActionNameIndex(regular_actions, self._spells, self._names_by_title)

    def _link_actions(self) -> None:
        """Resolve the references between actions, and drop as unparsed any action for which that fails."""
        action_index = self._build_action_index()
        for name, action in list(self._actions.items()):
            try:
                _link_action(name, self._actions, action_index)
                if action.keys() == {"when", "does"} and action["when"] == "legendary":
                    self._keys.setdefault("legendary", []).append(self._actions.pop(name)["does"])
            except UnsupportedPhraseError:
                self._mark_unparsed(name, self._texts[name])
                del self._actions[name]
                for options in self._names_by_title.values():
                    if name in options:
                        options.remove(name)

    def _parse_multiattack(self, passage: Passage) -> None:
        if any(parse_limits(passage.title)):
            self._mark_unparsed("Multiattack", f"{passage.title}. {passage.text}")
            return
        parser = MultiattackParser(self._build_action_index())
        is_incomplete = False
        head_count_match = _HEAD_COUNT.search(
            " ".join(other_passage.text for other_passage in self._block.passages)
        )
        for sentence in split_sentences(passage.text):
            normalized_text = self._normalizer.normalize(sentence)
            if head_count_match:
                normalized_text = re.sub(
                    r"as many (.+) as it has heads", rf"{head_count_match[1]} \1", normalized_text
                )
            try:
                parser.parse_sentence(normalized_text)
            except UnsupportedPhraseError:
                parser.keep_first_alternative(normalized_text)
                self._unparsed_sentences.append(UnparsedSentence("Multiattack", sentence))
                # A restriction that is ignored does not weaken the routine.
                is_incomplete = is_incomplete or "can't" not in normalized_text
        self._keys.setdefault("multiattack", []).extend(parser.format_routines())
        for name, steps in parser.bonus_steps.items():
            if not self._add_bonus_steps(name, steps):
                self._unparsed_sentences.append(UnparsedSentence("Multiattack", passage.text))
                is_incomplete = True
        if not parser.format_routines() and any(
            name == "Multiattack" for name, _ in self._unparsed_sentences
        ):
            self._missing_actions.append("Multiattack")
        elif is_incomplete:
            self._missing_actions.append("Multiattack effects")

    def _add_bonus_steps(self, name: str, steps: str) -> bool:
        """Make the bonus action `name` perform `steps`. Return False if it is absent or already defined."""
        for passage in self._block.passages:
            title, limits = get_passage_name(passage), parse_limits(passage.title)
            is_undefined = (
                passage.heading == BONUS_ACTIONS and title not in self._actions and not limits.unparsed
            )
            if title.lower() == name and is_undefined:
                self._add_action(title, {"when": "bonus", **limits.keys, "does": steps}, passage.text)
                self._unmodelled = [
                    unmodelled_name for unmodelled_name in self._unmodelled if unmodelled_name != title
                ]
                return True
        return False

    def _finalize_keys(self) -> Keys:
        keys = self._keys
        if keys.pop("magic_weapons", None):
            for action in self._actions.values():
                if "hit" in action:
                    merge_keys(action, {"tags": "magical"})
        if "hp" not in keys.get("regeneration", {"hp"}):
            self._unparsed_sentences.append(UnparsedSentence("Regeneration", "How much it regains."))
            del keys["regeneration"]
        if self._spells or any("spell" in action for action in self._actions.values()):
            keys["spellcasting"] = self._build_spellcasting()
        keys["spells"] = {
            name: _build_spell_entry(spell, "slots" in self._spellcasting_keys)
            for name, spell in self._spells.items()
        }
        keys["actions"] = self._actions
        if not any(
            action.keys().isdisjoint(("trigger", "when", "cost", *_LIMIT_KEYS))
            for action in self._actions.values()
        ):
            keys["attacks"] = "none"
        keys["other_traits"] = self._classify_other_traits()
        keys["unmodelled"] = list(
            dict.fromkeys([*(name for name, _ in self._unparsed_sentences), *self._unmodelled])
        )
        if keys["unmodelled"]:
            keys["missing_actions"] = self._list_missing_actions() or "none"
        return keys

    def _list_missing_actions(self) -> list[str]:
        """List the omitted Multiattack and damaging actions, or all omissions if no damage was parsed."""
        missing = self._missing_actions
        if "'damage'" not in str([self._actions, *map(get_spell_keys, self._spells)]):
            missing = [
                *missing,
                *(name for name, _ in self._unparsed_sentences if not name.endswith(" in some cases")),
            ]
        return list(dict.fromkeys(missing))

    def _build_spellcasting(self) -> Keys:
        """Return the spellcasting keys, deriving any that are absent: a DC is the attack bonus plus 8."""
        casting = dict(self._spellcasting_keys)
        score = self._keys.get("abilities", {}).get(casting.pop("ability", "")[:3])
        if score:
            casting["mod"] = str(compute_ability_modifier(score))
            proficiency = ChallengeRating().parse(self._keys["cr"], "cr").proficiency
            casting.setdefault("dc", str(8 + proficiency + compute_ability_modifier(score)))
        if "dc" in casting:
            casting.setdefault("hit", f"{int(casting['dc']) - 8:+}")
        return casting

    def _classify_other_traits(self) -> Keys:
        traits = [name for entry in self._keys.get("traits", ()) if isinstance(entry, dict) for name in entry]
        names = dict.fromkeys([*map(get_passage_name, self._block.passages), *traits])
        traits_by_category = {
            category: [name for name in names if re.search(pattern, name.lower())]
            for category, pattern in load_phrase_document()["other_traits"].items()
        }
        variant_names = [name.partition(" (")[0] for name in self._actions if "(" in name]
        traits_by_category["attacking"] += [
            f"{name} special cases"
            for name, action in self._actions.items()
            if "hit" in action
            and (
                name in (*traits, *variant_names) or any("extra" in entry for entry in iter_outcomes(action))
            )
        ]
        return traits_by_category | {"rating": ["Flight"] if "flies" in self._keys else []}


def _split_options(passages: Sequence[Passage]) -> Iterator[Passage]:
    """Yield `passages` without lore, splitting inline options, such as two breaths, into passages."""
    for passage in passages:
        choice = _OPTION_INTRODUCTION.search(passage.text)
        if choice:
            introduction, *options = re.split(rf"(?<=[.:]) ([A-Z]\w+ {choice[1].title()})\. ", passage.text)
            yield passage._replace(text=introduction)
            yield from (
                Passage(passage.heading, *title_and_text)
                for title_and_text in zip(options[::2], options[1::2], strict=True)
            )
        elif passage.heading != _LORE_HEADING:
            yield passage


def _build_spell_entry(keys: Keys, has_slots: bool) -> Data:
    payment: str = keys.get("paid", "at will")
    overrides = {key: value for key, value in keys.items() if key not in ("paid", "cantrip")}
    if overrides and has_slots and keys.get("paid") == "at will" and "cantrip" not in keys:
        # A spell with overrides spends a slot unless it has a `slot` key, which is set to its own level here.
        overrides.setdefault("slot", "$slot")
    return overrides or payment


def _simplify_value(value: Any) -> Any:
    """Return `value` with empty items removed and one-item lists unwrapped, recursively."""
    if isinstance(value, dict):
        simplified = {key: _simplify_value(item) for key, item in value.items()}
        return {key: item for key, item in simplified.items() if item}
    if isinstance(value, list):
        items = [item for item in map(_simplify_value, value) if item]
        return items[0] if len(items) == 1 else items
    return value
