"""Planning a fight: budgets, offers, and how many. The lines in words are model-written."""

from fnmatch import fnmatch
from functools import cache

import pytest

from oddsmith.config.entries import EDITION_2014, EDITION_2024, load_bundled_document, load_srd_monsters
from oddsmith.engine.limits import Budget
from oddsmith.queries import Refusal, ask
from oddsmith.queries.catalog.context import Context
from oddsmith.queries.catalog.creatures.creature_index import CreatureIndex
from oddsmith.queries.catalog.sources import open_catalog
from oddsmith.queries.commands.encounter.builder.head_counts import MonsterCountQuery
from oddsmith.queries.commands.encounter.builder.offers import OffersQuery, format_monster_count
from oddsmith.queries.commands.encounter.command import COMMAND
from oddsmith.queries.commands.encounter.query import EncounterQuery
from oddsmith.queries.line_parser import LineParser

answer_to = cache(ask)


def parse_encounter(text):
    return LineParser(Context(), open_catalog(Context()), Budget()).parse(COMMAND, text).query


def parse_foes(line):
    return [
        resolved_creature
        for resolved_creature, _ in parse_encounter(line.removeprefix("encounter ")).matchup.foes
    ]


def get_suggested_lines(answer):
    return [suggestion.line for suggestion in answer.suggestions]


@pytest.mark.parametrize(
    ("text", "budget"),
    [
        ("4x5", [2000, 3000, 4400]),
        ("xp budget for four level 5 characters", [2000, 3000, 4400]),
        ("fighter 1, wizard 3", [200, 300, 500]),
        ("4x5 rules=2014", [1000, 2000, 3000, 4400]),
    ],
)
def test_a_party_alone_gives_its_budgets(text, budget):
    assert ask(f"encounter {text}").values["budget"] == budget


@pytest.mark.parametrize("danger", ["easy", "medium", "hard", "deadly"])
def test_asking_an_offer_gives_the_danger_that_was_wanted(danger):
    lines = get_suggested_lines(answer_to(f"encounter 4x2 {danger} undead"))
    # Undead spread their attacks, so few of their fights are hard without being deadly.
    assert len(set(lines)) == 3 or (danger == "hard" and lines)
    assert [ask(line).values["danger"] for line in lines] == [danger] * len(lines)
    assert {resolved_creature.creature.type for line in lines for resolved_creature in parse_foes(line)} == {
        "undead"
    }


@pytest.mark.parametrize(
    "text",
    [
        "4x3 deadly troll items=1",
        "4x1 surprised moderate focus rules=2014",
        "4x1 low boss surprised=monsters",
        "4x2 high band wolf",
        "3x1, wolf vs goblin boss hp=5, goblins",
        "kobolds ambushing vs 4x1",
    ],
)
def test_offered_line_gives_the_metrics_of_its_trial(server, text):
    ask_server = server("groups: {wolves: 2 ogres}")
    answer = ask_server(f"encounter {text}")
    trials = {trial["line"]: trial for trial in answer.values.get("offers") or answer.values["tried"]}
    full_sample_count = 0
    for line in get_suggested_lines(answer):
        trial, expected = trials[line], ask_server(line).values
        assert (trial["danger"], trial["xp"]) == (expected["danger"], expected["xp"])
        if trial["fights"] == expected["fights"]:
            full_sample_count += 1
            keys = trial.keys() - {"line", "shape", "count"}
            assert {key: trial[key] for key in keys} == {key: expected[key] for key in keys}
    assert full_sample_count


def test_offers_come_in_three_shapes_and_are_seeded():
    first, second = (ask("encounter 4x1 hard").values for _ in range(2))
    assert first == second
    assert [offer["shape"] for offer in first["offers"]] == ["boss", "minions", "band"]


def test_three_more_are_never_the_same_ones():
    answer, seen = answer_to("encounter 4x2 medium undead"), []
    for _ in range(2):
        seen += get_suggested_lines(answer)
        answer = ask(answer.actions[0].line)
        assert answer.values["found"]
        assert set(seen).isdisjoint(get_suggested_lines(answer))


@pytest.mark.parametrize(
    ("text", "grade"), [("low", "low"), ("high", "high"), ("moderate rules=2014", "medium")]
)
def test_the_books_words_go_by_its_budget(text, grade):
    assert [ask(line).values["difficulty"] for line in get_suggested_lines(ask(f"encounter 4x1 {text}"))] == [
        grade
    ] * 3


def test_where_there_is_no_such_fight_it_gives_the_nearest():
    answer = ask("encounter 4x1 easy tarrasque")
    assert not answer.values["found"]
    assert answer.headline.startswith("I found no easy fight")
    assert get_suggested_lines(answer) == ["encounter 4x1 vs tarrasque"]


def test_a_boss_is_served_by_its_own_family():
    for line in get_suggested_lines(ask("encounter 4x2 deadly minions goblins")):
        names = [resolved_creature.name for resolved_creature in parse_foes(line)]
        assert len(names) == 2 and any(name.startswith("Goblin") for name in names)
        assert all("oblin" in name or name.startswith(("Bugbear", "Worg")) for name in names)


def test_a_servers_own_monsters_are_offered_there_alone(server):
    asked = server("monsters: {Bone King: {cr: 2, type: undead}, Grub 9: {cr: 1}}")
    lines = get_suggested_lines(asked("encounter 4x2 hard Bone King"))
    assert all("Bone King" in line for line in lines) and any("," in line for line in lines)
    assert asked(get_suggested_lines(asked("encounter 4x2 deadly Grub 9"))[0]).values["danger"] == "deadly"
    with pytest.raises(Refusal):
        asked("encounter 4x2 hard Bone King", server=2)


def test_a_plural_with_no_number_says_how_many():
    answer = ask("encounter 4x1 vs goblins")
    counts = answer.values["counts"]
    assert get_suggested_lines(answer) == [
        f"encounter 4x1 vs {count} goblins" for count in counts.values() if count
    ]
    reachable_dangers = [danger for danger, count in counts.items() if count]
    assert [ask(line).values["danger"] for line in get_suggested_lines(answer)] == reachable_dangers
    every_number = {ask(f"encounter 4x1 vs {number} goblins").values["danger"] for number in range(1, 8)}
    assert set(reachable_dangers) == every_number - {"overwhelming"}


def test_a_danger_that_no_number_gives_is_named():
    answer = ask("encounter 4x1 vs ogres")
    assert answer.values["counts"]["easy"] is None
    assert answer.notes[0].startswith("No number is easy")
    assert "even 1 is overwhelming" in ask("encounter 4x1 vs trolls").headline


def test_a_curve_has_every_number_and_its_danger():
    answer = ask("encounter 4x3 vs 4..12 goblins")
    points = answer.values["sweep"]
    assert [point["value"] for point in points] == list(range(4, 13))
    assert [row[3] for row in answer.tables[0].rows] == [point["danger"] for point in points]
    (plot,) = answer.chart.panels
    assert "Goblin Warrior" in plot.title and [line.label for line in plot.series] == ["Wins", "A drop"]


def test_a_long_curve_is_thinned_and_not_refused():
    numbers = [point["value"] for point in ask("encounter 4x3 vs 1..40 goblins").values["sweep"]]
    assert (numbers[0], numbers[-1]) == (1, 40) and 5 <= len(numbers) < 40


@pytest.mark.parametrize(
    ("text", "levels", "expected_dangers", "terms", "shape"),
    [
        ("build me a hard fight for 4 level 5s with undead", [5] * 4, "hard", ["undead"], None),
        ("hard undead encounter for a party of 4 level 5 characters", [5] * 4, "hard", ["undead"], None),
        ("4x5 hard vs undead", [5] * 4, "hard", ["undead"], None),
        ("a medium encounter for 3 level 2s in a cave", [2] * 3, "medium", ["cave"], None),
        ("4x5 difficulty=hard undead or fiends", [5] * 4, "hard", ["undead", "fiends"], None),
        ("4x5 hard vs a horde of zombies", [5] * 4, "hard", ["zombies"], "band"),
        ("4x5 vs fiends", [5] * 4, "medium", ["fiends"], None),
        ("5,5,4 deadly goblins", [5, 5, 4], "deadly", ["goblins"], None),
        ("give me an easy forest fight for 3 level 2", [2] * 3, "easy", ["forest"], None),
        ("deadly boss fight for 4x8", [8] * 4, "deadly", [], "boss"),
        ("4x8 hard boss with minions, demons", [8] * 4, "hard", ["demons"], "minions"),
        ("fighter 3, druid 3 low red dragon", [3, 3], "low", ["red", "dragon"], None),
    ],
)
def test_a_wish_for_a_fight_in_words(text, levels, expected_dangers, terms, shape):
    query = parse_encounter(text)
    assert isinstance(query, OffersQuery)
    request = query.criteria
    assert (request.party.levels, request.target_difficulty, request.theme_terms, request.shape) == (
        levels,
        expected_dangers,
        terms,
        shape,
    )


@pytest.mark.parametrize(
    ("text", "foes"),
    [
        ("how many goblins can 4 level 3 take", {"Goblin Warrior": 7}),
        ("how many wolves for a hard fight for 4x3", {"Wolf": 7}),
        ("4x3 vs how many ogre", {"Ogre": 7}),
        ("goblins vs 4x3", {"Goblin Warrior": 7}),
        ("4x3 goblins", {"Goblin Warrior": 7}),
        ("4x3 vs 2 ogres and goblins", {"Ogre": 2, "Goblin Warrior": 7}),
        ("4x3, 2 wolves vs goblin boss, goblins, worgs", {"Goblin Boss": 1, "Goblin Warrior": 7, "Worg": 7}),
    ],
)
def test_how_many_in_words(text, foes):
    query = parse_encounter(text)
    assert isinstance(query, MonsterCountQuery)
    assert {
        resolved_creature.name: size
        for resolved_creature, size in parse_encounter(query.format_arguments("7")).matchup.foes
    } == foes


@pytest.mark.parametrize(
    ("text", "foes"),
    [
        ("is this too hard: 4x5 vs 2 trolls", {"Troll": 2}),
        ("is 3 trolls deadly for 4 level 6", {"Troll": 3}),
        ("is a troll too hard for 4 level 3", {"Troll": 1}),
        ("4x5 vs trolls x2", {"Troll": 2}),
        ("4x5 vs 2x trolls", {"Troll": 2}),
        ("4x5 vs swarm of bats", {"Swarm of Bats": 1}),
        ("4x5 vs troll deadly", {"Troll": 1}),
    ],
)
def test_a_fight_that_is_named_in_full_is_just_fought(text, foes):
    query = parse_encounter(text)
    assert isinstance(query, EncounterQuery)
    assert {resolved_creature.name: size for resolved_creature, size in query.matchup.foes} == foes


@pytest.mark.parametrize(
    "text",
    [
        "4x5 hard no undead",
        "4x5 hard 3 ogres",
        "4x5 hard goblins x2",
        "4x5 hard blorps",
        "4x5 easy hard",
        "4x5 vs high priest",
        "4x5 hard without undead",
    ],
)
def test_no_word_of_a_wish_is_dropped(text):
    with pytest.raises(Refusal):
        parse_encounter(text)


def test_saved_names_keep_their_meaning(server):
    asked = server("monsters: {Medium: {cr: 1}}\ngroups: {low: 2x1, band: 2 wolves}")
    assert [asked(f"encounter low vs {foes}").values["xp"] for foes in ("Medium", "band")] == [200, 100]


def test_pathfinder_may_be_asked_whether_a_fight_is_hard():
    assert ask("encounter pf2e is this too hard: 4x4 vs 2 level 4").values["xp"] == 80


def test_a_misspelled_theme_is_corrected():
    with pytest.raises(Refusal) as exc_info:
        ask("encounter 4x1 easy undaed")
    assert get_suggested_lines(exc_info.value) == ["encounter 4x1 easy undead"]


def test_every_name_in_a_family_fits_a_monster():
    names = [name.lower() for edition in (EDITION_2024, EDITION_2014) for name in load_srd_monsters(edition)]
    families = load_bundled_document("monster_families").values()
    patterns = {pattern for keys in families for pattern in (*keys["members"], *keys.get("leaders", ()))}
    unmatched = {pattern for pattern in patterns if not any(fnmatch(name, pattern) for name in names)}
    assert unmatched == {"orc *", "*demon*", "*necromancer*"}


def test_every_monster_reads_back_as_it_is_offered():
    creature_index = CreatureIndex(open_catalog(Context()))
    names = [entry.name for entry in creature_index.list_monsters()]
    for count in (1, 2):
        for start in range(0, len(names), 50):
            some = names[start : start + 50]
            foes = parse_encounter(
                "4x1 vs " + ", ".join(format_monster_count(name, count, creature_index) for name in some)
            ).matchup.foes
            assert [(resolved_creature.name, size) for resolved_creature, size in foes] == [
                (name, count) for name in some
            ]


@pytest.mark.parametrize("text", ["4x1 vs trolls vs", "4x1 vs vs trolls"])
def test_count_query_with_a_second_versus_is_refused(text):
    with pytest.raises(Refusal, match="Give the party"):
        ask(f"encounter {text}")
