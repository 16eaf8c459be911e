import tracemalloc

import pytest

from oddsmith.config.yaml.reader import MAX_BYTES

THOUSAND_FACES = f"[{'1,' * 999}1]"
CHECK = (
    "{example: +1, parameters: {bonus: 0}, rolls: {total: 2d6 + bonus}, success: [hit],"
    " outcomes: {hit: total >= 10, mixed: total >= 7, miss: otherwise}}"
)


def build_document(section, count, definition):
    return f"{section}:\n" + "".join(f"  name{number}x: {definition}\n" for number in range(count))


@pytest.mark.parametrize("line", ["dice import", "dice import mine"])
@pytest.mark.parametrize(
    ("section", "definition"),
    [
        ("dice", "4d6kh3 + adv"),
        ("dice", list(range(1, 21))),
        ("groups", "Aria=8:rolltwice Bram=1 Cato=0 2xogre"),
        ("monsters", "{cr: 3, ac: 15, hp: 60, initiative: 2, attacks: 2x +6 2d6+4 slashing}"),
        pytest.param("checks", CHECK, id="checks"),
    ],
)
def test_500_ordinary_entries_import(gm, line, section, definition):
    gm.ask("dice add wild d3")
    assert len(gm.ask(line, build_document(section, 500, definition)).values["added"]) == 500


TOO_BIG = {
    "values": build_document("dice", 240, THOUSAND_FACES),
    "entries": build_document("dice", 19_000, "d6"),
    "text": build_document("dice", 2_000, "+".join(["d6"] * 60)),
    "large dice": build_document("dice", 2_000, "d999999"),
    "arithmetic": build_document("dice", 2_000, "100d20kh50"),
    "groups": build_document("groups", 2_000, "1:d999999 2:d999998"),
    "groups within groups": "groups:\n  g0: 1\n" + "".join(f"  g{n + 1}: g{n} 1\n" for n in range(480)),
    "one die read again and again": build_document("dice", 1_900, "base") + f"  base: {THOUSAND_FACES}\n",
}


@pytest.mark.parametrize("kind", TOO_BIG)
def test_an_import_that_is_too_big_is_refused(gm, kind):
    assert len(TOO_BIG[kind]) < MAX_BYTES
    assert "the limit is" in gm.get_refusal_message("dice import", TOO_BIG[kind])
    assert not gm.settings.data_dir.exists()


@pytest.mark.parametrize("kind", ["large dice", "groups"])
def test_it_is_refused_in_little_memory(gm, kind):
    tracemalloc.start()
    try:
        gm.get_refusal_message("dice import", TOO_BIG[kind])
        assert tracemalloc.get_traced_memory()[1] < 300e6
    finally:
        tracemalloc.stop()


def test_entries_that_pass_alone_share_one_budget(gm):
    gm.ask("dice import", build_document("dice", 1, "100d20kh50"))
    assert "too costly to check at once" in gm.get_refusal_message(
        "dice import", build_document("dice", 500, "100d20kh50")
    )


def test_an_operators_file_may_cost_more_than_an_import(gm):
    text = build_document("dice", 100, "d999999")
    gm.get_refusal_message("dice import", text)
    gm.write("dice.yaml", text)
    assert gm.get_mean("name99x") == pytest.approx(500_000)
