"""Resolving a lineup: looking up its names and expanding its saved groups."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

from oddsmith.config.entries import Entry, normalize_name
from oddsmith.engine.limits import Budget
from oddsmith.queries.catalog.catalog import Catalog
from oddsmith.queries.catalog.creatures.creature_index import (
    CHARACTERS,
    MONSTERS,
    CreatureIndex,
    CreatureMatch,
    split_class_name,
)
from oddsmith.queries.catalog.name_index import CREATURE_NAMES, NameIndex
from oddsmith.queries.catalog.schema import Field
from oddsmith.queries.parsing.lineups import (
    NO_OVERRIDES,
    BareNumber,
    CreatureOverrides,
    LineupItem,
    LineupParser,
    NameKind,
    check_lineup_size,
    merge_name_bonus_pairs,
)
from oddsmith.queries.parsing.options import Arguments
from oddsmith.queries.parsing.tokenizer import Tokens, unquote
from oddsmith.queries.parsing.typos import refuse_mistyped_option
from oddsmith.queries.responses.errors import Refusal, build_unknown_word_error
from oddsmith.queries.responses.formatting import format_inline_code, join_with_limit
from oddsmith.queries.responses.spans import Span, merge_spans

_MAX_LISTED_NAMES = 8


class Member(NamedTuple):
    """A lineup item that is not a group. Its copy count is multiplied by those of its enclosing groups."""

    item: LineupItem
    # The monster or character that it names, if it names one.
    match: CreatureMatch | None = None
    # The saved group that lists it, if one does.
    group: Field | None = None
    # The span in the requester's line of the outermost group that lists it.
    group_span: Span | None = None

    @property
    def span(self) -> Span:
        """The span of the name in the requester's line that added it: its own or its group's."""
        return self.group_span or self.item.subject_span

    @property
    def name(self) -> str:
        """Its label, else its creature's name, else its number."""
        return self.item.label or (self.match.entry.name if self.match else self.item.number)

    def apply_changes(self, changes: CreatureOverrides) -> Member:
        """Return the member with `changes` applied over its existing ones."""
        return self._replace(item=self.item._replace(overrides=changes.apply_to(self.item.overrides)))


def _is_member_reference(item: LineupItem, members: Sequence[Member], creature_index: CreatureIndex) -> bool:
    """Return whether `item` is only a name, and that name matches one of `members`."""
    is_name_only = bool(item.name) and not item.label and item.overrides == NO_OVERRIDES
    return (
        is_name_only and item.die is None and bool(_find_member_indexes(item.name, members, creature_index))
    )


def _remove_members(
    item: LineupItem, members: Sequence[Member], creature_index: CreatureIndex
) -> list[Member]:
    """Return `members` without as many copies as `item` names. A plural with no count removes them all."""
    name = item.name or item.number
    indexes = _find_member_indexes(name, members, creature_index)
    words = name.split()
    if not indexes and len(words) > 1 and _find_member_indexes(words[0], members, creature_index):
        # In `without Aria and Bram`, two labels were parsed as one name.
        rest = _remove_members(LineupItem(words[0], name=words[0]), members, creature_index)
        span = item.subject_span._replace(start=item.subject_span.start + len(words[0]) + 1)
        return _remove_members(
            item._replace(name=" ".join(words[1:]), subject_span=span), rest, creature_index
        )
    if item.overrides != NO_OVERRIDES:
        raise Refusal(
            f"{format_inline_code(name)} is left out, "
            f"so {format_inline_code(item.overrides.canonical_text)} changes nothing."
        )
    available_count = sum(members[index].item.copies for index in indexes)
    if available_count < item.copies:
        names = list(dict.fromkeys(member.name for member in members))
        names_text = join_with_limit(_MAX_LISTED_NAMES, names) if names else "nobody"
        message = f"I can't leave out {format_inline_code(item.source_text)}: before it I have {names_text}."
        if available_count:
            raise Refusal(message, name)
        raise build_unknown_word_error(message, name, item.subject_span, names)
    match = creature_index.find(name)
    count = available_count if match and match.is_plural and item.source_text == name else item.copies
    remaining = list(members)
    for index in reversed(indexes):
        member_item = remaining[index].item
        remaining[index] = remaining[index]._replace(
            item=member_item._replace(copies=max(member_item.copies - count, 0))
        )
        count = max(count - member_item.copies, 0)
    remaining = [member for member in remaining if member.item.copies]
    if not remaining:
        raise Refusal(f"Without {format_inline_code(item.source_text)}, nobody is left.", name)
    return remaining


def _update_group_character(
    item: LineupItem, members: Sequence[Member], creature_index: CreatureIndex
) -> list[Member] | None:
    """Return `members` with the changes of `item` applied to the group member that it names.

    Return None unless `item` names a character that a saved group has already added.
    """
    if item.overrides == NO_OVERRIDES or not item.name or item.label or item.copies > 1:
        return None
    match = creature_index.find(item.name)
    if match and match.is_countable:
        return None
    indexes = [
        index for index in _find_member_indexes(item.name, members, creature_index) if members[index].group
    ]
    if not indexes:
        return None
    return [
        member.apply_changes(item.overrides) if index in indexes else member
        for index, member in enumerate(members)
    ]


def _find_member_indexes(name: str, members: Sequence[Member], creature_index: CreatureIndex) -> list[int]:
    """Return the indexes of the `members` that match `name` by label or creature, or else by class."""
    match, key = creature_index.find(name), normalize_name(unquote(name))
    indexes = [
        index
        for index, member in enumerate(members)
        if normalize_name(member.name) == key
        or (match and member.match and member.match.entry == match.entry)
    ]
    if indexes or not (class_name := creature_index.resolve_class_name(name)):
        return indexes
    return [
        index
        for index, member in enumerate(members)
        if _get_class_name(member, creature_index) == normalize_name(class_name)
    ]


def _get_class_name(member: Member, creature_index: CreatureIndex) -> str:
    match = member.match or creature_index.find(member.name)
    data = match.entry.data if match and match.section == CHARACTERS else None
    pairs = data.items() if isinstance(data, dict) else ()
    return next((normalize_name(str(value)) for key, value in pairs if normalize_name(key) == "class"), "")


# A label that is one of these, or a typo of one, is probably meant as that option.
INITIATIVE_OPTION_NAMES = ("die", "ties", "try", "group", "chart")


class LineupResolver:
    """A resolver for the creatures of one query, or of one side if sides interpret numbers differently."""

    def __init__(
        self,
        catalog: Catalog,
        bare_number: BareNumber,
        command_words: Sequence[str] = (),
        *,
        budget_for_changes: Budget | None = None,
    ) -> None:
        """`command_words` are the command's keywords, of which an unknown word may be a typo.

        With `budget_for_changes`, `to=5` overrides a creature. Otherwise, as in a group, it is a label.
        """
        self.budget_for_changes = budget_for_changes
        self._catalog, self.bare_number, self._command_words = catalog, bare_number, command_words
        self._name_index = NameIndex(catalog)
        self._kinds: dict[str, NameKind | None] = {}
        self._group_stack: list[str] = []
        self._resolved_groups: dict[str, list[Member]] = {}
        # The origin of each saved group, for the footer.
        self.sources: dict[str, None] = {}

    @cached_property
    def creature_index(self) -> CreatureIndex:
        """The creature index. It prefers monsters if a bare number is a count, and otherwise characters."""
        return CreatureIndex(self._catalog, MONSTERS if self.bare_number == "count" else CHARACTERS)

    @property
    def resolved_member_count(self) -> int:
        """The number of members in all resolved groups, counted once for each enclosing group."""
        return sum(map(len, self._resolved_groups.values()))

    def classify_name(self, name: str) -> NameKind | None:
        """Return the kind of entity that `name` refers to, or None if it is unknown."""
        if name not in self._kinds:
            self._kinds[name] = self._lookup_kind(unquote(name))
        return self._kinds[name]

    def parse_items(self, tokens: Tokens, *, is_opposed: bool = True) -> list[LineupItem]:
        """Parse `tokens` into lineup items, without expanding groups."""
        takes_changes = self.budget_for_changes is not None
        return LineupParser(
            tokens,
            self.bare_number,
            self.classify_name,
            is_opposed=is_opposed,
            accepts_overrides=takes_changes,
        ).parse_items()

    def parse_members(self, tokens: Tokens) -> list[Member]:
        """Parse `tokens`, and resolve the items into members."""
        return self.resolve_members(self.parse_items(tokens))

    def resolve_members(self, items: Sequence[LineupItem]) -> list[Member]:
        """Return the members for `items`, with groups expanded and exclusions applied."""
        return self._resolve_members(items, None)

    def collect_members(self, source: Iterable[Member]) -> list[Member]:
        """Return the members of `source` as a list, raising as soon as the lineup is too large."""
        members = []
        size = 0
        for member in source:
            size += member.item.copies
            check_lineup_size(size)
            members.append(member)
        return members

    def iter_group_members(self, entry: Entry, copies: int = 1) -> Iterator[Member]:
        """Yield the members of the saved group `entry`, with their counts multiplied by `copies`."""
        field, key = Field(entry.data, ("groups", entry.name)), normalize_name(entry.name)
        if key in self._group_stack:
            raise field.build_error("This group contains itself.")
        if key not in self._resolved_groups:
            self._group_stack.append(key)
            self.sources[f"{entry.name}: {entry.origin}"] = None
            with field.locate_errors():
                self._resolved_groups[key] = self._resolve_members(self._parse_group_items(field), field)
            self._group_stack.pop()
        for member in self._resolved_groups[key]:
            yield member._replace(item=member.item._replace(copies=member.item.copies * copies))

    def _parse_group_items(self, field: Field) -> list[LineupItem]:
        parts = field.decode_list() if isinstance(field.data, list) else [field]
        text = ", ".join(part.decode_text() for part in parts)
        tokens, vocabulary, _ = self._name_index.normalize_line(text, "lineups", CREATURE_NAMES)
        tokens, *other_sides = Arguments(tokens, (), vocabulary).sides
        parser = LineupParser(tokens, self.bare_number, self.classify_name, is_stored=True)
        items = [] if other_sides else parser.parse_items()
        if other_sides or any(
            item.source_text.lower().startswith(f"{option_name}=")
            for item in items
            for option_name in INITIATIVE_OPTION_NAMES
        ):
            raise field.build_error("A group lists creatures only. Give `vs` and options when you ask.")
        if not items:
            raise field.build_error("A group needs at least one creature, such as `Aria=3`.")
        # For compatibility with saved groups, a known name followed by a number is two creatures.
        if any(item.has_implicit_label for item in items):
            return merge_name_bonus_pairs(items, self.classify_name)
        return items

    def _resolve_members(self, items: Sequence[LineupItem], group: Field | None) -> list[Member]:
        items = self._apply_shared_level(items)
        members: list[Member] = []
        size, is_excluding = 0, False
        for index, item in enumerate(items):
            if item.is_excluded or (
                is_excluding and _is_member_reference(item, members, self.creature_index)
            ):
                members, is_excluding = _remove_members(item, members, self.creature_index), True
                size = sum(member.item.copies for member in members)
                continue
            is_excluding = False
            if updated_members := _update_group_character(item, members, self.creature_index):
                members = updated_members
                continue
            for member in self._resolve_item(item, items[index - 1] if index else None, group):
                size += member.item.copies
                check_lineup_size(size)
                members.append(member)
        return members

    def _resolve_item(
        self, item: LineupItem, previous: LineupItem | None, group: Field | None
    ) -> Iterable[Member]:
        if item.label and (group is None or self.bare_number == "bonus"):
            refuse_mistyped_option(
                item.label,
                item.source_text,
                item.span,
                INITIATIVE_OPTION_NAMES if group else self._command_words,
            )
        if not item.name:
            return [Member(item, None, group)]
        saved_group = self._catalog.find("groups", unquote(item.name))
        if saved_group and not item.label and item.die is None:
            return (
                member.apply_changes(item.overrides)._replace(group_span=item.subject_span)
                for member in self.iter_group_members(saved_group, item.copies)
            )
        if match := self.creature_index.find(item.name):
            return [Member(item, match, group)]
        raise self._build_unknown_name_error(item, previous)

    def _apply_shared_level(self, items: Sequence[LineupItem]) -> Sequence[LineupItem]:
        """Return `items` with one level applied to every class, as in `level 5 fighter, cleric and rogue`."""
        if not any(self._is_bare_class(item.name) for item in items if item.name and not item.is_excluded):
            return items
        creature_index = self.creature_index
        names = (split_class_name(item.name) for item in items)
        levels = {name.level for name in names if name and creature_index.resolve_class_name(name.word)}
        if len(levels) != 1:
            return items
        return [
            item._replace(name=f"level {min(levels)} {item.name}")
            if not item.is_excluded and self._name_index.is_class_name(item.name)
            else item
            for item in items
        ]

    def _is_bare_class(self, name: str) -> bool:
        """Return whether `name` is only a class, with no level. In `init` that is a label."""
        if self.bare_number == "bonus" or self.creature_index.find(name):
            return False
        return bool(self.creature_index.resolve_class_name(name))

    def _lookup_kind(self, name: str) -> NameKind | None:
        if self._catalog.find("groups", name):
            return NameKind.GROUP
        match = self.creature_index.find(name)
        if match is None and self._catalog.find("dice", name):
            return NameKind.DIE
        if match is None:
            return NameKind.SINGULAR if self._is_bare_class(name) else None
        if not match.is_countable:
            return NameKind.PERSON
        return NameKind.PLURAL if match.is_plural else NameKind.SINGULAR

    def _build_unknown_name_error(self, item: LineupItem, previous: LineupItem | None) -> Refusal:
        extra_candidates = [*self._catalog.list_names("groups"), "vs", *self._command_words]
        # In `goblin bos`, the typo is in a name whose prefix is also a name.
        if previous and previous.name and not item.follows_comma:
            full_name = f"{previous.name} {item.name}"
            # A match with no more words than the previous name would only drop the unknown word.
            word_count = len(previous.name.split())
            if any(
                len(name.split()) > word_count for name in self.creature_index.find_similar_names(full_name)
            ):
                span = merge_spans([previous.subject_span, item.subject_span])
                return self.creature_index.build_unknown_name_error(full_name, extra_candidates, span)
        refusal = self.creature_index.build_unknown_name_error(item.name, extra_candidates, item.subject_span)
        if self.bare_number == "bonus" and not refusal.edits:
            refusal.message += f" Give its bonus, as in {format_inline_code(f'{item.name} +3')}."
        return refusal
