"""Logs as people save them give the same result, or a refusal that names the cause."""

import csv
import io
import zipfile
from pathlib import Path

import pytest

from tests.queries.commands.luck_helpers import build_xlsx, get_answer, get_refusal_message, get_values

SAMPLE = Path(__file__).with_name("shots.csv").read_text()
SHOTS = [
    (name, int(aim), result == "hit") for name, aim, result in list(csv.reader(SAMPLE.splitlines()))[1:31]
]


def format_log(header, row, separator=",", end="\n"):
    rows = [header] * bool(header) + [row(name, aim, hit) for name, aim, hit in SHOTS]
    return "".join(separator.join(map(str, cells)) + end for cells in rows)


def build_plain_row(name, aim, hit):
    return name, aim, "hit" if hit else "miss"


HEADER = ("soldier", "chance", "result")
CLEAN = format_log(HEADER, build_plain_row)
ROWS = [HEADER, *(build_plain_row(*shot) for shot in SHOTS)]
TEXTS = {
    "tabs": format_log(
        HEADER, lambda name, aim, hit: build_plain_row("Big Bob" * (aim > 60), aim, hit), "\t", "\r\n"
    ),
    "decimal commas": format_log(
        ("Wer", "Wert", "Treffer"), lambda name, aim, hit: (name, f"0,{aim}", int(hit)), ";"
    ),
    "quoted decimal commas": format_log(
        HEADER, lambda name, aim, hit: build_plain_row(name, f'"0,{aim}"', hit)
    ),
    "percent signs": format_log(("Hit?", "Hit %"), lambda _, aim, hit: ("Yes" if hit else "NO", f"{aim} %")),
    "no header": format_log((), lambda _, aim, hit: (aim, int(hit))),
    "spaces": format_log((), lambda _, aim, hit: (f"0,{aim}", "H" if hit else "M"), " "),
    "runs of spaces": format_log(HEADER, lambda _, aim, hit: build_plain_row("Big Bob", aim, hit), "    "),
    "title and gaps": "My shots, 2024\n\n" + CLEAN.replace("\nHeavy", "\n,,\n\nHeavy"),
    "rival columns": format_log(
        ("#", "crit chance", "crit", "aim", "damage", "hit"), lambda _, aim, hit: (7, 10, "no", aim, 3, hit)
    ),
    "totals": format_log(HEADER, lambda name, aim, hit: (name, aim, int(hit)))
    + "Total,,19\nAverage:,68.5,0.63\n",
    "a ruled table": format_log(HEADER, build_plain_row, " | ").replace("\n", "\n--- | ---: | ---\n", 1),
    "repeated header": CLEAN.replace("\nHeavy", "\nMission 2\nsoldier,chance,result\nHeavy"),
}
FILES = {
    "byte order mark": CLEAN.encode("utf-8-sig"),
    "utf-16": TEXTS["tabs"].encode("utf-16"),
    "windows-1252": CLEAN.replace("Sniper", "Zoë").encode("cp1252"),
    "xlsx": build_xlsx(ROWS),
    "xlsx with a title": build_xlsx(
        [["Shots"], [], HEADER, *((name, aim / 100, hit) for name, aim, hit in SHOTS)], corner=(2, 3)
    ),
    "several sheets": build_xlsx([["Notes"]], ROWS[:11], [HEADER, *ROWS[11:]], []),
}


@pytest.mark.parametrize("name", [*TEXTS, *FILES])
def test_a_file_gives_the_same_result(name):
    assert get_values("fair", (TEXTS | FILES)[name]) == get_values("fair", CLEAN)


@pytest.mark.parametrize("name", TEXTS)
def test_pasted_text_gives_the_same_result(name):
    assert get_values(f"fair chart ```\n{TEXTS[name]}```") == get_values("fair", CLEAN)


def test_a_log_on_one_line():
    assert get_values("fair " + CLEAN.replace("\n", " ")) == get_values("fair", CLEAN)
    assert get_values(
        "fair " + format_log((), lambda *shot: build_plain_row(*shot)[1:], " ", ", ")
    ) == get_values("fair", CLEAN)


def test_the_rigged_sample_is_caught():
    assert "85% shots" in get_answer("fair", SAMPLE).headline


def test_what_is_skipped_is_named():
    assert "Skipped row 1:" in " ".join(get_answer("fair", TEXTS["title and gaps"]).notes)
    assert "Skipped rows 4, 5" in " ".join(get_answer("fair", TEXTS["repeated header"]).notes)
    assert "Skipped rows 32 and 33" in " ".join(get_answer("fair", TEXTS["totals"]).notes)
    assert "`Sheet1`" in get_answer("fair", FILES["several sheets"]).notes[-1]


@pytest.mark.parametrize(
    ("content", "words"),
    [
        ("chance,result\n85,hit\n\n120,hit", ["Row 4", "`120`"]),
        ("chance,result\n85,hti\n65,hit", ["Row 2", "`hti`"]),
        ("85,hti\n65,hit", ["Row 1", "`hti`"]),
        ("eighty,hit\n65,hit", ["Row 1", "`eighty`"]),
        ("chance,result\n85,hit\n65,", ["Row 3", "no result"]),
        ("chance,result\n85,hit\n0.5,hit\n60,miss", ["Row 3", "0.5"]),
        ("chance,result\n1,hit\n1,hit", ["Row 2", "1% or 100%"]),
        ("result,chance\nhit,0,85\nmiss,0,5", ["Row 2", "comma"]),
        ('who,chance,result\nAl,85,hit\n"Bo,65,hit\nCy,50,miss', ["Row 3", "quotation"]),
        ('who\tchance\tresult\n"Doc" Lee\t85\thit', ["Row 2", "quotation"]),
        ("1,85,hit\n2,65,miss", ["column 1 or column 2"]),
        ("chance,result\n", ["no shots"]),
        ("", ["can't find"]),
        (b"\x89PNG" + bytes(range(256)) * 9, ["not text"]),
        (b"\xd0\xcf\x11\xe0 old", ["xlsx"]),
        (FILES["xlsx"][:900], ["can't open"]),
        (build_xlsx([HEADER, ("Al", "high", "hit"), ("Bo", 50, "hit")], corner=(4, 1)), ["Row 6", "`high`"]),
    ],
    ids=range(17),
)
def test_refusals_name_the_cause(content, words):
    message = get_refusal_message("fair", content)
    assert all(word in message for word in words), message


@pytest.mark.parametrize(
    "content",
    [
        "3\n1\n3\n6\n",
        "3,1,3,6",
        "My die\n\n3 1 3\n6",
        "turn;Roll\n1;3\n2;1\n3;3\n4;6",
        "face,count\n1,1\n2,0\n3,2\n6,1",
        build_xlsx([["Rolls of Friday"], ["who", "roll"], ["Al", 3], ["Bo", 1], ["Al", 3], ["Bo", 6]]),
    ],
    ids=range(6),
)
def test_a_die_s_rolls_from_a_file(content):
    assert get_values("fair d6", content)["counts"] == [1, 0, 2, 0, 0, 1]


def test_a_die_s_file_is_refused_by_row():
    assert get_refusal_message("fair d6", "roll\n3\n7").startswith("Row 3")
    assert "which column" in get_refusal_message("fair d6", "1,3\n2,1\n3,3")


def replace_in_archive(content, part, old, new):
    packed = io.BytesIO()
    with (
        zipfile.ZipFile(io.BytesIO(content)) as source,
        zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as copy,
    ):
        for name in source.namelist():
            assert part not in name or old in source.read(name)
            copy.writestr(name, source.read(name).replace(old, new, 1) if part in name else source.read(name))
    return packed.getvalue()


def test_cells_need_not_say_where_they_are():
    assert get_values("fair", replace_in_archive(FILES["xlsx"], "sheet1.xml", b' r="B2"', b"")) == get_values(
        "fair", CLEAN
    )


def test_an_error_cell_is_named():
    content = replace_in_archive(
        FILES["xlsx"], "sheet1.xml", b'<c r="B2"><v>65</v>', b'<c r="B2" t="e"><v>#N/A</v>'
    )
    assert get_answer("fair", content).notes[-1] == "Skipped row 2: unknown or empty (`#n/a` ×1)."


def test_small_files_that_would_fill_the_memory():
    for cell_reference in (b'r="CA1000000"', b'r="C31" r="CA1000000"', b"s='0' r = 'ca00000000000001000000'"):
        assert "cells" in get_refusal_message(
            "fair", replace_in_archive(FILES["xlsx"], "sheet1.xml", b'r="C31"', cell_reference)
        )
    padded = replace_in_archive(FILES["xlsx"], "sheet1.xml", b"<sheetData>", b"<sheetData>" + b" " * 2**27)
    assert "unpacked" in get_refusal_message("fair", padded)
    repeated = replace_in_archive(build_xlsx([["word"]] * 2000), "sharedStrings", b"word", b"w" * 2**20)
    assert "unpacked" in get_refusal_message("fair", repeated)
    assert "rows" in get_refusal_message("fair", "\n" * 600_000)
    assert "characters" in get_refusal_message("fair", "," * 600_000)
