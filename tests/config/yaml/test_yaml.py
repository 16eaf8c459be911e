import subprocess
import sys
import unicodedata
from pathlib import Path

import pytest
import yaml
from hypothesis import example, given, settings
from hypothesis import strategies as st

from oddsmith.config.entries import normalize_name
from oddsmith.config.yaml.reader import MAX_BYTES, parse_yaml
from oddsmith.config.yaml.writer import serialize_yaml

CLEAN = "dice:\n  épée: 2d4\n  fate:\n    weights: {1: 3, 2-19: 1}\n"
BOMB = "a: &a [x, x]\n" + "".join(f"k{n}: &a [*a, *a, *a, *a, *a, *a, *a, *a, *a]\n" for n in range(30))


@pytest.mark.parametrize(
    "content",
    [
        CLEAN.encode("utf-8-sig"),
        CLEAN.encode("utf-16"),
        CLEAN.replace("\n", "\r\n").encode(),
        CLEAN.replace("\n", "\r").encode(),
        CLEAN.replace("  ", "\t").encode(),
        f"```yaml\n{CLEAN}```".encode(),
        CLEAN.upper().encode(),
        CLEAN.replace("é", "e").encode(),
        unicodedata.normalize("NFD", CLEAN).encode(),
        CLEAN.replace(" ", "\xa0").encode(),
        CLEAN.replace("1: 3, 2-19: 1", "1:3,2-19:1").encode(),
        f"# Ours\n---\nversion: 1\n{CLEAN}groups:\n---\n".encode(),
    ],
)
def test_a_file_as_people_save_it_gives_the_same_dice(gm, content):
    gm.ask("dice import", content)
    assert gm.get_mean("Épée") == gm.get_mean("epee") == pytest.approx(5)
    assert gm.get_mean("fate") == pytest.approx((3 + sum(range(2, 20))) / 21)


def test_scalars_mean_what_was_typed(gm):
    gm.ask("dice import", "dice:\n  octal: [010, 0]\n  no: 010\n  on: [yes, no, on, null]\n")
    assert (gm.get_mean("octal"), gm.get_mean("no")) == (5, 10)
    assert list(gm.ask("dice show on").values["faces"]) == ["yes", "no", "on", "null"]
    assert "Line 2" in gm.get_refusal_message("dice import", "dice:\n  clock: 8:20\n")


def test_a_plain_alias_repeats_its_anchor(gm):
    gm.ask("dice import", "dice:\n  one: &faces [1, 5]\n  two: *faces\n")
    assert gm.get_mean("two") == 3


@pytest.mark.parametrize(
    ("text", "line", "cause"),
    [
        ("dice:\n  a: d6\n  b: d4\n  Á: d8\n", 4, "duplicate: line 2"),
        ("dice:\n  a: d6\ndice:\n  b: d6\n", 3, "duplicate"),
        ("dice:\n  a:\n    weights: {1: 1, 1: 2}\n", 3, "duplicate"),
        ("dice:\n  a: d6\ndise:\n  b: d6\n", 3, "Did you mean `dice`"),
        ("wild: d6\n", 1, "section such as `dice:`"),
        ("- d6\n", 1, "section such as `dice:`"),
        ("dice:\n  a:d6\n", 1, "space after"),
        ("dice:\n  a:\n    about: x\n    fases: [1]\n", 4, "`fases`"),
        ("dice:\n  a:\n    roll: d6\n    faces: [1]\n", 2, "exactly one"),
        ("dice:\n  a:\n    weights:\n      1: 1\n      2: -1\n", 5, "weight"),
        ("dice:\n  a:\n    weights:\n      1: .nan\n", 4, "weight"),
        ("dice:\n  a:\n    weights: {1: 0}\n", 3, "above 0"),
        ("dice:\n  a:\n    weights:\n      1-6: 1\n      3: 2\n", 5, "two weights"),
        ("dice:\n  a: []\n", 2, "something in it"),
        ("dice:\n  a: b\n  b: a + 1\n", 3, "a → b → a"),
        ("dice:\n  a: d6\n  d20: d6\n", 3, "`d20` reads as dice notation"),
        ("dice:\n  a: d1!\n", 2, "never stop"),
        ("dice:\n  a: 1 / (d2 - 1)\n", 2, "zero"),
        ("dice:\n  a: !!python/object/apply:len [[]]\n", 2, "tags"),
        ("dice:\n  a: {2d12,d8}kh2\n", 2, "quotes"),
        ("dice:\n  a:\n\troll: d6\n", 3, "tabs"),
        ("dice:\n  a: [1, 2\n  b: d6\n", 2, "bracket"),
        ("dice:\n  a: d6\n  b: d\x01\n", 3, "control character"),
        ("dice:\n  a: d6\n---\ndice:\n  b: d6\n", 4, "second document"),
        ("version: 2\nspells: {}\n", 1, "newer Oddsmith"),
        ("cancels:\n- [a, b]\n- [a, a]\n", 3, "different symbols"),
        ("cancels:\n- [a, b]\n- [B, a]\n", 3, "duplicate"),
        ("groups:\n  a: 3 b\n  b: 4 a\n", 2, "itself"),
        ("settings:\n  gm_role: 5\n", 1, "`settings`"),
        ("dice: &a\n  b: *a\n", 2, "alias"),
        pytest.param(BOMB, 3, "alias", id="alias bomb"),
        pytest.param(f"a: &a [{'x,' * 20_000}]\nb: [{'*a,' * 50_000}]", 2, "alias", id="wide alias bomb"),
        pytest.param("dice: " + "[" * 20 + "]" * 20, 1, "nested", id="deep"),
        pytest.param("dice: " + "[" * 100_000, 1, "", id="bottomless"),
        pytest.param("dice:\n  épée: d6\n".encode("cp1252"), 2, "UTF-8", id="cp1252"),
    ],
)
def test_a_fault_is_refused_with_its_line_and_cause(gm, text, line, cause):
    for command in ("dice import", "validate"):
        message = gm.get_refusal_message(command, text)
        assert message.startswith(f"Line {line}: ")
        assert cause in message
    assert not gm.settings.data_dir.exists()


def test_a_file_past_the_limit_is_refused(gm):
    assert "500 kB" in gm.get_refusal_message("dice import", "#" * (MAX_BYTES + 1))


_TEXT = st.text("aZ09 :-#,[]{}'\"!&*|>%@`\\\n\téñ🎲?=+.~", max_size=8) | st.sampled_from(
    ["yes", "010", "8:20"]
)
_DATA = st.recursive(
    _TEXT,
    lambda inner: (
        st.lists(inner, max_size=3)
        | st.lists(st.tuples(_TEXT, inner), max_size=3, unique_by=lambda pair: normalize_name(pair[0])).map(
            dict
        )
    ),
    max_leaves=8,
)


@settings(derandomize=True, deadline=None, max_examples=200)
@given(_DATA)
@example({"8:20": ""})
def test_what_is_written_reads_back_here_and_in_pyyaml(data):
    document = {"dice": {"name": {"key": data}}}
    text = serialize_yaml(document)
    assert parse_yaml(text.encode()).data == document == yaml.load(text, yaml.BaseLoader)


@pytest.mark.skipif(sys.platform != "linux", reason="the caps are Linux's")
def test_mangled_files_give_an_answer_or_a_refusal_under_caps():
    fuzzer = Path(__file__).with_name("fuzz.py")
    done = subprocess.run([sys.executable, fuzzer, "1500"], capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stderr
    accepted, refused = map(int, done.stdout.split())
    assert min(accepted, refused) > 50
