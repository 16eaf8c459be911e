from oddsmith.queries.catalog.sources import open_catalog


def test_forget_asks_first_and_erases_one_owner(any_gm):
    other = any_gm.copy_with(server=222)
    for person, line in (
        (any_gm, "dice add wild d3"),
        (other, "dice add wild d5"),
        (other, "dice add mine o 4"),
    ):
        person.ask(line)
    stale = any_gm.ask("dice forget").actions[0]
    any_gm.ask("settings ties=coin")
    editor = any_gm.ask("dice edit").editor
    any_gm.get_refusal_message(stale.line)
    assert stale.dangerous
    assert any_gm.get_mean("wild") == 2
    any_gm.ask(any_gm.ask("dice forget").actions[0].line)
    assert any_gm.ask("dice history").values["changes"] == []
    assert open_catalog(any_gm.context).get_setting("ties") is None
    any_gm.get_refusal_message("odds wild")
    assert "Start again" in any_gm.get_refusal_message(editor.line, editor.text)
    assert other.get_mean("wild + o") == 7
    other.ask("dice forget mine confirm")
    assert other.ask("dice").values["dice"] == ["wild"]


def test_what_is_forgotten_leaves_the_disk(gm):
    gm.ask("dice add unmistakable d3")
    gm.ask("dice forget confirm")
    assert not any(b"unmistakable" in path.read_bytes() for path in gm.settings.data_dir.iterdir())


def test_an_erasure_says_what_went_and_tells_only_the_operator_where(any_gm):
    settings = any_gm.settings
    database = "postgres on " if settings.database_url else str(settings.database_file)
    for person in (any_gm, any_gm.copy_with(user=None)):
        person.ask("dice import", "dice: {a: d4, b: d6}\ngroups: {party: 1 2}")
        answer = person.ask("dice forget confirm")
        assert answer.values == {"erased": True}
        assert answer.headline.endswith("the history, with 2 dice and 1 group.")
        assert (database in " ".join(answer.notes)) == (person.user is None)


def test_finding_nothing_is_no_erasure(any_gm):
    operator = any_gm.copy_with(user=None)
    for _ in ("no database", "another server's homebrew"):
        answer = operator.ask("dice forget confirm")
        assert answer.values == {"erased": False}
        assert "nothing to erase" in answer.headline
        assert answer.notes[0].startswith("Database: ")
        operator.copy_with(server=222).ask("dice add wild d3")
