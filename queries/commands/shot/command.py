"""The options and the parser of `shot`, for shots with known hit probabilities."""

from collections.abc import Sequence
from typing import Literal

from oddsmith.engine.shots.volley import Justice, Shot
from oddsmith.queries.catalog.name_index import NameScope
from oddsmith.queries.command import Command, Example, Request, Topic
from oddsmith.queries.commands.shared.shot_options import (
    MAX_HP,
    HitDamageText,
    ShotCount,
    accept_shot_list,
    build_operand_query,
)
from oddsmith.queries.commands.shot.presenter import CountCondition
from oddsmith.queries.commands.shot.query import DamageQuery, ShotDamage, VolleyQuery
from oddsmith.queries.parsing.argument_types import Choice, Flag, Integer, ListOf, Probability
from oddsmith.queries.parsing.options import Option
from oddsmith.queries.parsing.probabilities import (
    BARE_NUMBER_NOTE,
    MISS_PROBABILITY_MARKER,
    NUMERIC_KINDS,
    format_input_probability,
    format_percentage_points,
    format_probability_list,
    is_integer_up_to,
    is_marker,
    require_option,
)
from oddsmith.queries.parsing.shot_lists import (
    MAX_LIKELY_SHOT_COUNT,
    MAX_SHOTS,
    SHOTS_WORD,
    ProbabilityList,
    ShotList,
    format_shot_groups,
    parse_shot_list,
    parse_shot_terms,
)
from oddsmith.queries.parsing.tokenizer import (
    TokenKind,
    Tokens,
    find_joined_end,
    get_kind_at,
    get_span,
    get_text_at,
    join_tokens,
    split_tokens,
    to_fragments,
    tokenize,
    tokenize_fragments,
    unquote,
)
from oddsmith.queries.responses.errors import Refusal
from oddsmith.queries.responses.formatting import format_count, format_inline_code, join_footer
from oddsmith.queries.responses.spans import TextEdit

MAX_TARGETS = 12
# It marks a phrase such as `30% chance to miss twice`, which asks about misses whatever the 30% is.
_MISS_COUNT_MARKER = "miss-count"
_CRIT_WORDS = ("crit", "crits", "critical")
_DAMAGE_WORDS = ("dmg", "damage", "dam")


class _DamageList(ListOf[str]):
    """Damage dice for each shot. Only commas separate the items, because dice may contain spaces."""

    def parse(self, text: str, name: str) -> tuple[str, ...]:
        """Return the comma-separated items of `text`."""
        items = split_tokens(TokenKind.COMMA, tokenize(unquote(text)))
        return tuple(unquote(join_tokens(item)) for item in items if item) or (text,)


class _HitPointList(ListOf[int]):
    """Hit points for each target. A small number after a space is another item, not a probability."""

    def find_value_end(self, tokens: Tokens, start: int, stop: int) -> int:
        """Return the end index of the list that begins at `start` in `tokens`."""
        end = super().find_value_end(tokens, start, stop)
        # The last number before another option's name may belong to that option.
        limit = stop if stop == len(tokens) or get_text_at(tokens, stop + 1) == "=" else stop - 1
        while (
            end < limit
            and is_integer_up_to(tokens[end].text, MAX_LIKELY_SHOT_COUNT)
            and find_joined_end(tokens, end) == end + 1
        ):
            if get_text_at(tokens, end + 1) == SHOTS_WORD or get_kind_at(tokens, end + 1) is TokenKind.TIMES:
                break
            end += 1
        return end


_DAMAGE_LIST = _DamageList(HitDamageText(), MAX_SHOTS)

NEED = Option("need", ShotCount(1, MAX_SHOTS), "The chance of at least this many hits", 1)
EXACTLY = Option("exactly", Integer(0, MAX_SHOTS), "The chance of exactly this many hits", 0)
AT_MOST = Option("at_most", Integer(0, MAX_SHOTS), "The chance of at most this many hits", 0)
ALL = Option("all", Flag(), "The chance that every shot hits", False)
MISSES = Option("misses", Flag(), "Count misses, not hits. Alone, the chance that every shot misses", False)
MISSED = Option("missed", ShotCount(0, MAX_SHOTS), "This many shots, from the first, have already missed", 0)
DMG = Option("dmg", _DAMAGE_LIST, "Damage of a hit: 3-5 or dice. One for all shots, or one each", ())
HP = Option(
    "hp", _HitPointList(Integer(1, MAX_HP), MAX_TARGETS), "Hit points of the target, or of several: 4,6", ()
)
GOAL = Option("goal", Choice("all", "most"), "With several targets: kill them all, or most on average", "all")
CRIT = Option("crit", ProbabilityList(), "The critical chance shown. One for all shots, or one each", (0.0,))
CRITDMG = Option("critdmg", _DAMAGE_LIST, "Whole damage of a critical hit (6-8), or what it adds (+2)", ())
GAME = Option(
    "game",
    Choice("eu", "xcom2"),
    "Whose critical hits: Enemy Unknown's or XCOM 2's",
    "eu",
    is_positional=True,
)
JUSTICE = Option("justice", Probability(), "Points that a miss adds to the next shots, until one hits", 0.0)
AT = Option("at", Probability(), "Only a miss shown at this chance or more earns justice (90)", 0.9)

_RELATIONS: Sequence[tuple[Option[int], Literal["At least", "Exactly", "At most"]]] = (
    (NEED, "At least"),
    (EXACTLY, "Exactly"),
    (AT_MOST, "At most"),
)


def _parse_query(request: Request) -> VolleyQuery:
    shot_list = _parse_shots(request)
    _validate_options(request)
    groups = shot_list.probability_groups
    if len(shot_list.probabilities) == 1:
        # A single probability is repeated for as many shots as the options imply: `85% need 2`, `85% missed
        # 2`.
        groups = [groups[0] * (request[MISSED] + request[NEED])]
    probabilities = [probability for group in groups for probability in group]
    if request[MISSED] >= len(probabilities):
        query = request.build_query().remove_option(MISSED.name).set_option(MISSES.name, "yes")
        raise Refusal(
            f"`missed={request[MISSED]}` leaves no shot to fire. List the shots to come as well.", MISSED.name
        ).add_edits(query.to_suggestion("The chance that they all miss"))
    crit_probabilities = _broadcast_to_shots(request[CRIT], groups, CRIT.name)
    damages = _broadcast_to_shots(request[DMG] or ["1"], groups, DMG.name)
    critical_damages = _broadcast_to_shots(request[CRITDMG] or [""], groups, CRITDMG.name)
    weapons = list(zip(damages, critical_damages, strict=True))
    index_by_weapon = {weapon: index for index, weapon in enumerate(dict.fromkeys(weapons))}
    return VolleyQuery(
        shots=list(
            map(
                Shot,
                probabilities,
                crit_probabilities,
                map(index_by_weapon.__getitem__, weapons),
                strict=False,
            )
        ),
        missed_count=request[MISSED],
        count_condition=_parse_count_condition(request, len(probabilities) - request[MISSED]),
        justice=Justice(request[JUSTICE], request[AT]),
        has_crits=CRIT in request,
        crit_of_hits=request[GAME] == "eu",
        damage=_parse_damage_query(request, list(index_by_weapon))
        if DMG in request or HP in request
        else None,
        footer=join_footer(
            format_probability_list(probabilities),
            BARE_NUMBER_NOTE if shot_list.has_bare_number else "",
            *_describe_rules(request),
        ),
    )


def _parse_shots(request: Request) -> ShotList:
    """Return the shots of `request`, each with its probability of a hit."""
    all_terms = parse_shot_terms(request.tokens)
    miss_markers = [term for term in all_terms if is_marker(term, MISS_PROBABILITY_MARKER)]
    count_markers = [term for term in all_terms if is_marker(term, _MISS_COUNT_MARKER)]
    markers = {*miss_markers, *count_markers}
    shot_list = parse_shot_list(request, [term for term in all_terms if term not in markers], "shot")
    if not shot_list.groups:
        raise Refusal("Give each shot's chance to hit.")
    if miss_markers:
        shot_list = _resolve_miss_markers(request, shot_list, len(miss_markers), bool(count_markers))
    accept_shot_list(request, shot_list)
    if not miss_markers and request[MISSES] and len(shot_list.groups) == 1:
        probability = shot_list.probabilities[0]
        if 0 < probability < 0.5:
            query = build_operand_query(request, format_shot_groups(shot_list.complement(1).groups))
            request.add_alternative(
                query.to_suggestion(f"With {format_input_probability(probability)} to miss")
            )
    return shot_list


def _resolve_miss_markers(
    request: Request, shot_list: ShotList, marker_count: int, counts_misses: bool
) -> ShotList:
    """Return the hit probabilities of `shot_list`, in which `marker_count` phrases speak of a miss.

    `30% miss chance` states the probability of a miss. `95% miss chance`, with nothing else to ask, asks
    how often a 95% shot misses. The interpretation that is not chosen is offered.
    """
    if MISSES in request:
        return shot_list.complement(marker_count)
    has_other_question = bool(request.filter_given((NEED, EXACTLY, AT_MOST, ALL, MISSED, DMG, HP)))
    is_question = (
        marker_count == 1
        and min(shot_list.probabilities) >= 0.5
        and (counts_misses or not has_other_question)
    )
    if counts_misses or is_question:
        request.bind_implied_value("yes", MISSES)
    if is_question and len(shot_list.groups) > 1:
        return shot_list
    complement = shot_list.complement(marker_count)
    chosen, other = (shot_list, complement) if is_question else (complement, shot_list)
    query = build_operand_query(request, format_shot_groups(other.groups)).set_option(MISSES.name, "yes")
    probability_text = format_input_probability(shot_list.probabilities[0])
    if marker_count == 1 and (counts_misses or not has_other_question):
        request.add_alternative(
            query.to_suggestion(f"With {probability_text} to {'miss' if is_question else 'hit'}")
        )
    return chosen


def _name_critical_probability(tokens: Tokens) -> Tokens:
    """Return `tokens` with `20% crit dmg 4-6` as `crit=20% dmg 4-6`, where it cannot mean `critdmg`.

    That option needs both a critical chance and a normal damage elsewhere in the line.
    """
    words = [token.text.lower() for token in tokens]
    pairs: list[tuple[int, int]] = []
    crit_indices = [index for index, word in enumerate(words) if word in _CRIT_WORDS]
    for index in crit_indices:
        end = index + 1 + (get_text_at(tokens, index + 1) in ("chance", "rate"))
        if get_text_at(tokens, end) in _DAMAGE_WORDS:
            pairs.append((index, end))
    if not pairs or len(pairs) < len(crit_indices):
        return tokens
    index, end = pairs[0]
    if get_kind_at(tokens, index - 1) not in NUMERIC_KINDS or not tokens[index - 1].gap:
        return tokens
    if sum(word in _DAMAGE_WORDS for word in words) > len(pairs):
        return tokens
    value = tokens[index - 1]
    option_fragments = [(" crit=", get_span(tokens[index:end])), (value.text, value.span)]
    return tokenize_fragments(
        [*to_fragments(tokens[: index - 1]), *option_fragments, *to_fragments(tokens[end:])]
    )


def _validate_options(request: Request) -> None:
    if max(request[HP], default=1) > 1:
        require_option(
            request, HP, DMG, "the damage of a hit, such as `dmg=3-5`. With `dmg=1`, it counts hits"
        )
    require_option(request, CRITDMG, CRIT, "the chance of a critical hit")
    require_option(request, CRITDMG, DMG, "the damage of a plain hit")
    require_option(request, AT, JUSTICE, "it says which misses earn that bonus")
    if GOAL in request and len(request[HP]) < 2:
        raise Refusal("`goal` needs several targets, as in `hp=4,6`.", GOAL.name)
    if JUSTICE in request and request[JUSTICE] < 0.005:
        raise Refusal("`justice` is in points of aim, from 0.5 to 100, such as `justice=10`.", JUSTICE.name)


def _parse_count_condition(request: Request, shot_count: int) -> CountCondition | None:
    conditions = [
        CountCondition(relation, request[option], request[MISSES])
        for option, relation in _RELATIONS
        if option in request
    ]
    # With several targets, `all` refers to the targets and not to the shots.
    if (request[ALL] and len(request[HP]) < 2) or (request[MISSES] and not conditions):
        conditions.append(CountCondition("At least", shot_count, request[MISSES]))
    if len(set(conditions)) > 1:
        raise Refusal("Ask for one count at a time: `need=`, `exactly=`, `at_most=` or `all`.")
    if conditions and conditions[0].number > shot_count:
        raise Refusal(f"That asks for {conditions[0].number:,} of only {format_count(shot_count, 'shot')}.")
    return conditions[0] if conditions else None


def _broadcast_to_shots[T](
    values: Sequence[T], groups: Sequence[Sequence[float]], option_name: str
) -> list[T]:
    """Return a value per shot from `values`: one for all, one per shot, or one per group such as `3x85`."""
    shot_count = sum(map(len, groups))
    if len(values) in (1, shot_count):
        return list(values) * (shot_count // len(values))
    if len(values) == len(groups):
        return [value for value, group in zip(values, groups, strict=True) for _ in group]
    raise Refusal(
        f"{format_inline_code(option_name)} has {len(values):,} values "
        f"for {format_count(shot_count, 'shot')}. Give one, or one each.",
        option_name,
    )


def _parse_damage_query(request: Request, weapons: Sequence[tuple[str, str]]) -> DamageQuery:
    extra_damage_edit = TextEdit(
        get_span(request.get_value_tokens(CRITDMG)),
        ",".join(f"+{text.removeprefix('+')}" for text in request[CRITDMG]),
        "As extra damage",
    )
    damages = (ShotDamage.from_text(request.catalog, *weapon) for weapon in weapons)
    return DamageQuery(
        [damage._replace(critical_edits=(extra_damage_edit,)) for damage in damages],
        request[HP],
        prioritizes_all_kills=request[GOAL] == "all",
        has_crits=CRIT in request,
        crit_adds_flat_bonus=request[GAME] == "xcom2",
    )


def _describe_rules(request: Request) -> list[str]:
    descriptions = []
    if missed_count := request[MISSED]:
        descriptions.append(
            "the first shot missed" if missed_count == 1 else f"the first {missed_count:,} shots missed"
        )
    if CRIT in request:
        basis_text = "of hits (Enemy Unknown)" if request[GAME] == "eu" else "of all shots (XCOM 2)"
        descriptions.append(f"critical: {format_probability_list(request[CRIT], 80)} {basis_text}")
    if JUSTICE in request:
        descriptions.append(
            f"a miss shown at {format_input_probability(request[AT])} or more, bonus included, "
            f"adds {format_percentage_points(request[JUSTICE])} until a hit"
        )
    return descriptions


COMMAND = Command(
    name="shot",
    topic=Topic.LUCK,
    aliases=("shots", "xcom"),
    summary="The chance that shots hit or kill, and the best order to fire them",
    usage="CHANCE…",
    parse=_parse_query,
    options=(NEED, EXACTLY, AT_MOST, ALL, MISSES, MISSED, DMG, HP, GOAL, CRIT, CRITDMG, GAME, JUSTICE, AT),
    examples=(
        Example("shot 85 75 65", "all, none, any and each count"),
        Example("shot 4x60 need 2 hits", "at least two of four"),
        Example("shot 85 75 65 missed=2", "the third shot, after two misses"),
        Example("shot 65 85 75 dmg=3-5 hp=6", "the kill, and the order that saves shots"),
        Example("shot 85 75 65 50 dmg=3-5 hp=4,6", "who fires at which target"),
        Example("shot 80 crit=25 dmg=3-5 critdmg=+2 hp=6 game=xcom2", "with critical hits"),
        Example("shot 3x90 justice=10 at=90", "a bonus after each bad miss"),
    ),
    names=NameScope(rewrite_tokens=lambda tokens, _: _name_critical_probability(tokens)),
    details=("A chance is `85`, `85%`, `0.5%` or `1/6`. `25x85` is 25 shots at 85%.",),
)
