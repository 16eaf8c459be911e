"""The name index: which tokens of a line name a creature, a rule, a die, a deck, a check or a group.

The longest name that starts at a token wins. Among meanings of the same length, the precedence is:

1. an option's name before `=`, and a command's `NameScope.reserved_words`;
2. a saved name;
3. a bundled creature or check;
4. a word of the command's language (`NameScope.get_keywords`);
5. any other bundled name.

Within one rank, the order of `EntityKind` decides.
"""

from bisect import bisect_left
from collections.abc import Callable, Collection, Container, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import cache, cached_property, lru_cache
from typing import NamedTuple

from oddsmith.config.entries import BUNDLED, SRD_ORIGINS, Entry, load_bundled_section, normalize_name
from oddsmith.queries.catalog.catalog import Catalog
from oddsmith.queries.parsing.entities import CREATURE_KINDS, RULE_KINDS, Entity, EntityKind
from oddsmith.queries.parsing.normalizer import MAX_WORD_COUNT, NormalizedLine, normalize_line
from oddsmith.queries.parsing.rewrite_rules import Rewrite
from oddsmith.queries.parsing.tokenizer import (
    TokenKind,
    Tokens,
    get_kind_at,
    get_text_at,
    is_joined,
    join_tokens,
    merge_tokens,
    tokenize,
    unquote,
)
from oddsmith.queries.responses.errors import UnavailableError
lazy from oddsmith.queries.catalog.creatures.creature_index import (
    CHARACTERS,
    RATED_NAME,
    ClassName,
    CreatureIndex,
    to_name_key,
)

MAX_NAME_TOKENS = 16
# A longer line is a list or a pasted log, and has no label to validate.
MAX_ANNOTATED_TOKENS = 500
# A span of this many tokens is extended only if it is the prefix of some name. `cr1/8` has three.
_PREFIX_TEST_LENGTH = 3
# These are always one word, and the notation and lineup parsers look them up, so they stay `WORD` tokens.
_WORD_KINDS = frozenset((EntityKind.GROUP, EntityKind.DIE, EntityKind.DECK))
_CHECK_KINDS = frozenset((EntityKind.CHECK,))
# These match token for token, since `sr 5` is not `sr5`. The others match however they are spaced.
_EXACT_KINDS = _WORD_KINDS | _CHECK_KINDS
_TABLE_KINDS = _EXACT_KINDS | RULE_KINDS | {EntityKind.SKILL}
_KIND_RANKS = {kind: rank for rank, kind in enumerate(EntityKind)}


class NameScope(NamedTuple):
    """The entity kinds that one command accepts, and the command's keywords that compete with their names."""

    kinds: frozenset[EntityKind] = frozenset()
    # No name is made of these words alone, not even a saved one.
    reserved_words: Container[str] = ()
    # Returns the words of which no bundled rule's name is made alone. It is called only if one might be.
    get_keywords: Callable[[], Container[str]] = frozenset
    # Rejects an entity that is of one of `kinds` but of no use to the command.
    accepts_entity: Callable[[Entity, Catalog], bool] | None = None
    # Whether `wizard 3` is a label and a bonus, and not a class at a level.
    numbers_are_bonuses: bool = False
    # Whether a named entity declares keywords, as a check does, so that `+2 edge` may not count a saved die.
    has_own_keywords: bool = False
    # The command's grammar over the marked tokens. It runs before each pass of the vocabulary's phrases.
    rewrite_tokens: Callable[[Tokens, Catalog], Tokens] | None = None


NO_NAMES = NameScope()
CREATURE_NAMES = NameScope(CREATURE_KINDS)


class NameMatch(NamedTuple):
    """A span of tokens, from `start` up to `end`, that names `entity`."""

    start: int
    end: int
    entity: Entity


class _NameTable(NamedTuple):
    """The names of one kind."""

    entities: Mapping[str, Entity]
    # Each name's `to_name_key`, for prefix tests.
    sorted_keys: Sequence[str]


class NameIndex:
    """An index of the names in one requester's `catalog`. Each source is loaded at its first lookup."""

    def __init__(self, catalog: Catalog) -> None:
        self._catalog = catalog
        self._saved_tables: dict[EntityKind, _NameTable] = {}
        self._entities: dict[tuple[str, frozenset[EntityKind]], list[Entity]] = {}

    def find_entities(self, text: str, kinds: frozenset[EntityKind]) -> list[Entity]:
        """Return the entities of `kinds` that `text` names, in order of precedence."""
        if (text, kinds) not in self._entities:
            name = unquote(text)
            entities = [*self._iter_creatures(name, kinds), *self._iter_table_entities(name, kinds)]
            entities.sort(key=lambda entity: (not entity.is_saved, _KIND_RANKS[entity.kind]))
            self._entities[text, kinds] = entities
        return self._entities[text, kinds]

    def is_class_name(self, text: str) -> bool:
        """Return whether `text` names a class, and no saved entity that outranks the class."""
        entities = self.find_entities(text, frozenset(EntityKind))
        is_class = any(entity.kind is EntityKind.CLASS for entity in entities)
        return is_class and (entities[0].kind is EntityKind.CLASS or not entities[0].is_saved)

    def iter_matches(self, tokens: Tokens, scope: NameScope) -> Iterator[NameMatch]:
        """Yield the names of `scope` in `tokens`, from left to right and without overlap."""
        start = 0
        while scope.kinds and start < len(tokens):
            match = self._match_longest(tokens, start, scope)
            if match:
                yield match
            start = match.end if match else start + 1

    def mark_names(self, tokens: Tokens, scope: NameScope, option_names: Container[str] = ()) -> Tokens:
        """Return `tokens` with each name of `scope` merged into one `NAME` token that carries its entity.

        A saved word of another kind carries its entity too, unless it is one of `option_names`.
        """
        marked = list(tokens)
        for start, end, entity in reversed(list(self.iter_matches(tokens, scope))):
            if entity.kind not in _WORD_KINDS:
                marked[start:end] = [merge_tokens(tokens[start:end], TokenKind.NAME)._replace(entity=entity)]
            elif entity.is_saved:
                kind = TokenKind.NAME if get_text_at(tokens, start) in option_names else tokens[start].kind
                marked[start] = tokens[start]._replace(kind=kind, entity=entity)
        return [
            token._replace(entity=self._find_saved_word(token.text))
            if token.kind is TokenKind.WORD and not token.entity and token.text.lower() not in option_names
            else token
            for token in marked
        ]

    def annotate_names(self, tokens: Tokens, keywords: Container[str]) -> Tokens:
        """Return `tokens` with an entity on each token of every unmarked name, of whatever kind.

        No token is merged or changes its kind. A name made of `keywords` alone is not looked up.
        """
        annotated = list(tokens)
        scope = NameScope(frozenset(EntityKind), keywords)
        start = 0
        while start < len(tokens) <= MAX_ANNOTATED_TOKENS:
            match = None
            if _can_start_title(tokens, start):
                # `Catalog.outage` records the reason, for the reply's warning.
                with suppress(UnavailableError):
                    match = self._match_longest(tokens, start, scope)
            if match:
                annotated[start : match.end] = (
                    token._replace(entity=match.entity) for token in tokens[start : match.end]
                )
            start = match.end if match else start + 1
        return annotated

    def normalize_line(
        self,
        text: str,
        section: str,
        scope: NameScope = NO_NAMES,
        option_names: Collection[str] = (),
        max_words: int = MAX_WORD_COUNT,
        rewrites: list[Rewrite] | None = None,
    ) -> NormalizedLine:
        """Tokenize `text`, mark the names of `scope`, and apply the vocabulary's `section`."""
        rewrite = scope.rewrite_tokens
        return normalize_line(
            text,
            section,
            option_names,
            lambda tokens: self.mark_names(tokens, scope, option_names),
            lambda tokens: rewrite(tokens, self._catalog) if rewrite else tokens,
            max_words,
            rewrites,
        )

    @cached_property
    def _creature_index(self) -> CreatureIndex:
        return CreatureIndex(self._catalog, CHARACTERS)

    @cached_property
    def _has_numbered_names(self) -> bool:
        """Whether a saved name starts with a digit. No bundled one does, except a check's."""
        sections = (entries for layer in self._catalog.layers for entries in layer.definitions.values())
        return any(key[:1].isdigit() for entries in sections for key in entries)

    def _match_longest(self, tokens: Tokens, start: int, scope: NameScope) -> NameMatch | None:
        for end, kinds in reversed(list(self._iter_spans(tokens, start, scope))):
            for entity in self.find_entities(join_tokens(tokens[start:end]), kinds):
                match = NameMatch(start, end, entity)
                if self._is_accepted(match, tokens, scope):
                    return match
        return None

    def _iter_spans(
        self, tokens: Tokens, start: int, scope: NameScope
    ) -> Iterator[tuple[int, frozenset[EntityKind]]]:
        """Yield the end of each span from `start` that could be a name, and the kinds that it could name."""
        if tokens[start].kind is TokenKind.NAME:
            if not tokens[start].entity and get_text_at(tokens, start + 1) != "=":
                yield start + 1, scope.kinds
            return
        is_title = _can_start_title(tokens, start)
        if is_title and tokens[start].kind is TokenKind.NUMBER and not is_joined(tokens, start + 1):
            is_title = self._has_numbered_names
        is_check = EntityKind.CHECK in scope.kinds and _can_start_check(tokens, start)
        has_free_word = False
        for end in range(start + 1, min(start + MAX_NAME_TOKENS, len(tokens)) + 1):
            token = tokens[end - 1]
            is_title = is_title and _can_continue_title(tokens, end - 1)
            if not (is_title or is_check) or token.kind is TokenKind.NAME:
                return
            if token.kind is TokenKind.WORD:
                is_option = get_text_at(tokens, end) == "=" and get_text_at(tokens, end - 1) != "cr"
                has_free_word |= not is_option and token.text.lower() not in scope.reserved_words
            elif is_check and not scope.reserved_words:
                # `2d20` and `40k` have no word.
                has_free_word = True
            if not has_free_word:
                continue
            kinds = scope.kinds - _CHECK_KINDS if is_title and _can_end_title(tokens, end) else frozenset()
            if token.text == "-":
                # Stored groups separate creatures with it: `Aria - Bram`. After a weapon it is a minus sign.
                kinds &= CREATURE_KINDS
            if is_check and _can_end_check(tokens, end):
                kinds |= _CHECK_KINDS
            if kinds:
                yield end, kinds
            possible_kinds = scope.kinds if is_title else _CHECK_KINDS
            is_long = end - start >= _PREFIX_TEST_LENGTH
            if is_long and not self._is_prefix(join_tokens(tokens[start:end]), possible_kinds):
                return

    def _is_prefix(self, text: str, kinds: frozenset[EntityKind]) -> bool:
        key = to_name_key(text)
        for kind in kinds & _TABLE_KINDS:
            for _, keys in (self._get_saved_table(kind), _load_bundled_table(kind)):
                if keys and keys[bisect_left(keys, key) % len(keys)].startswith(key):
                    return True
        return not kinds.isdisjoint(CREATURE_KINDS) and self._creature_index.is_name_prefix(text)

    def _is_accepted(self, match: NameMatch, tokens: Tokens, scope: NameScope) -> bool:
        start, end, entity = match
        if entity.kind is EntityKind.CLASS_LEVEL:
            parts = self._creature_index.parse_class_name(entity.name)
            return parts is not None and not self._is_ambiguous(
                parts, tokens[end : end + MAX_NAME_TOKENS], scope
            )
        if entity.kind in RULE_KINDS and not entity.is_saved:
            keywords = scope.get_keywords()
            words = [token.text.lower() for token in tokens[start:end]]
            # `hand crossbow` and `acid arrow` are names even where each of their words is a keyword.
            if entity.kind in (EntityKind.WEAPON, EntityKind.SPELL):
                words = [" ".join(words)]
            if all(word in keywords for word in words):
                return False
        return scope.accepts_entity is None or scope.accepts_entity(entity, self._catalog)

    def _is_ambiguous(self, parts: ClassName, following: Tokens, scope: NameScope) -> bool:
        """Return whether the class in `parts` is another entity's name, or its number a bonus or a count."""
        if not parts.word:
            return False
        homonyms = self.find_entities(parts.word, CREATURE_KINDS | {EntityKind.GROUP})
        if homonyms and homonyms[0].is_saved:
            return True
        if not parts.has_bare_number:
            return False
        if scope.numbers_are_bonuses or not homonyms:
            return scope.numbers_are_bonuses
        # `druid 2 wolves` is the SRD's druid with two wolves.
        texts = (join_tokens(following[:length]) for length in range(1, len(following) + 1))
        return any(
            match.is_plural
            for text in texts
            if "," not in text and (match := self._creature_index.find_by_name(text))
        )

    def _iter_creatures(self, name: str, kinds: frozenset[EntityKind]) -> Iterator[Entity]:
        if kinds.isdisjoint(CREATURE_KINDS):
            return
        # `cr 99` and `fighter 99` match, so that the error is about the number and not about an unknown word.
        if rating := RATED_NAME.fullmatch(name):
            yield Entity(EntityKind.MONSTER, name, is_plural=bool(rating[2]))
        elif match := self._creature_index.find_by_name(name):
            is_saved = match.entry.origin not in (BUNDLED, *SRD_ORIGINS)
            yield Entity(EntityKind(match.section), match.entry.name, is_saved, match.is_plural)
        elif parts := self._creature_index.parse_class_name(name):
            yield Entity(EntityKind.CLASS_LEVEL, name, is_plural=parts.is_plural)
        if EntityKind.CLASS in kinds and (class_name := self._creature_index.resolve_class_name(name)):
            is_saved = normalize_name(class_name) in self._collect_saved_entries(EntityKind.CLASS)
            yield Entity(EntityKind.CLASS, class_name, is_saved, to_name_key(class_name) != to_name_key(name))

    def _iter_table_entities(self, name: str, kinds: frozenset[EntityKind]) -> Iterator[Entity]:
        for kind in kinds & _TABLE_KINDS:
            key = _make_key(kind, name)
            for entities, _ in (self._get_saved_table(kind), _load_bundled_table(kind)):
                if entity := entities.get(key):
                    yield entity
                elif kind in RULE_KINDS and (entity := entities.get(key.removesuffix("s"))):
                    yield entity._replace(is_plural=True)

    def _find_saved_word(self, word: str) -> Entity | None:
        """Return the homebrew entity named `word`, or None. It never raises: see `Catalog.is_saved`."""
        if not self._catalog.is_saved(word):
            return None
        entries = ((kind, self._collect_saved_entries(kind).get(normalize_name(word))) for kind in EntityKind)
        entities = (Entity(kind, entry.name, is_saved=True) for kind, entry in entries if entry)
        return next(entities, Entity(EntityKind.UNAVAILABLE, word, is_saved=True))

    def _collect_saved_entries(self, kind: EntityKind) -> Mapping[str, Entry]:
        layers = reversed(self._catalog.layers)
        return {key: entry for layer in layers for key, entry in layer.definitions.get(kind, {}).items()}

    def _get_saved_table(self, kind: EntityKind) -> _NameTable:
        if kind not in self._saved_tables:
            self._saved_tables[kind] = _build_table(kind, self._collect_saved_entries(kind).values())
        return self._saved_tables[kind]


def mark_creature_names(text: str, catalog: Catalog) -> Tokens:
    """Tokenize `text`, a lineup that needs no vocabulary, and mark the creatures in `catalog`."""
    return NameIndex(catalog).mark_names(tokenize(text), CREATURE_NAMES)


def iter_aliases(entry: Entry) -> Iterator[str]:
    """Yield the aliases of the check `entry`, without decoding the rest of it."""
    for key, value in entry.data.items() if isinstance(entry.data, dict) else ():
        if normalize_name(key) == "aliases":
            yield from map(str, value if isinstance(value, list) else [value])


@cache
def _load_bundled_table(kind: EntityKind) -> _NameTable:
    return _build_table(kind, load_bundled_section(kind).values())


def _build_table(kind: EntityKind, entries: Iterable[Entry]) -> _NameTable:
    """Index `entries` by their names and their aliases. A name shadows an alias."""
    aliases: dict[str, Entity] = {}
    names: dict[str, Entity] = {}
    for entry in entries:
        names[entry.name] = entity = Entity(kind, entry.name, entry.origin != BUNDLED)
        if kind is EntityKind.CHECK:
            aliases |= dict.fromkeys(iter_aliases(entry), entity)
        elif not entity.is_saved:
            # Each half of `Blindness/Deafness` is an alias.
            aliases |= dict.fromkeys(entry.name.split("/"), entity)
    named_entities = [*aliases.items(), *names.items()]
    entities = {_make_key(kind, name): entity for name, entity in named_entities}
    return _NameTable(entities, sorted(to_name_key(name) for name, _ in named_entities))


def _make_key(kind: EntityKind, name: str) -> str:
    return _join_normalized_tokens(name) if kind in _EXACT_KINDS else to_name_key(name)


@lru_cache(maxsize=4096)
def _join_normalized_tokens(name: str) -> str:
    return " ".join(normalize_name(token.text) for token in tokenize(name))


def _can_start_title(tokens: Tokens, index: int) -> bool:
    """Return whether a name other than a check's can start at `index`. After a colon comes a die."""
    if tokens[index].kind is TokenKind.NUMBER:
        return get_kind_at(tokens, index + 1) is TokenKind.WORD
    return tokens[index].kind is TokenKind.WORD and not (
        get_text_at(tokens, index - 1) == ":" and is_joined(tokens, index)
    )


def _can_continue_title(tokens: Tokens, index: int) -> bool:
    token = tokens[index]
    if token.kind in (TokenKind.NUMBER, TokenKind.PROBABILITY):
        return not token.is_signed or (token.text[0] == "-" and not token.gap)
    is_rating_sign = token.text == "=" and get_text_at(tokens, index - 1) == "cr"
    return token.kind is TokenKind.WORD or token.text in (".", "'", "-", "/") or is_rating_sign


def _can_end_title(tokens: Tokens, end: int) -> bool:
    """Return whether a name can end before `end`: not at `=`, inside a word or at the `x` of a count."""
    if get_text_at(tokens, end) == "=" or tokens[end - 1].text == "=":
        return False
    if not is_joined(tokens, end):
        return True
    is_count = tokens[end].kind is TokenKind.TIMES and tokens[end - 1].kind is TokenKind.NUMBER
    return not is_count and tokens[end].kind is not TokenKind.WORD


def _can_start_check(tokens: Tokens, index: int) -> bool:
    return not is_joined(tokens, index) and get_text_at(tokens, index - 1) != "="


def _can_end_check(tokens: Tokens, end: int) -> bool:
    """Return whether a check's name can end before `end`, as it can in `pbta+1` and `blades: 3`."""
    return get_text_at(tokens, end) != "=" and (not is_joined(tokens, end) or tokens[end].text[0] in "+-:")
