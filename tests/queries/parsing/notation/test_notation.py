import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from oddsmith.queries import Refusal, ask
from oddsmith.render.json_line import serialize_answer
from oddsmith.render.message import render_answer, render_refusal
from tests.engine.dice.test_distributions import seeded


@pytest.mark.parametrize(
    ("source_text", "canonical"),
    [
        ("`1D20 + 5`", "d20+5"),
        ("2d6\\*2", "2*(2d6)"),
        ("2d6 × 2 ÷ 3 − 1", "(2d6*2)/3-1"),
        ("4d6 k3", "4d6dl1"),
        ("4d6d+1", "4d6kh3+1"),
        ("[[1d20+5]]", "d20+5"),
        ("/roll 2d6", "2d6"),
        ("4d6ph1", "4d6kl3"),
        ("5d6dl1dh1", "5d6km3"),
        ("4d6kh3mi2", "4d6min2kh3"),
        ("2d6ro1ro2", "2d6ro<=2"),
        ("d6rr1rr2", "d6ir2"),
        ("3d6e5e6", "3d6ie5"),
        ("3d6x", "3d6!"),
        ("6d10 t7 f2", "6d10cs>=7f<=2"),
        ("6d10cs >= 7", "6d10t7"),
        ("4df", "4d3-8"),
        ("d{1 2 -4}", "d{1,2,-4}"),
        ("d{1..3,3}", "d{1,2,3,3}"),
        ("{2d6+d8}kh2", "{2d6,d8}kh2"),
        ("{d20+5,d20+3}kh1", "max(d20+5,d20+3)"),
        ("3 adv kh1", "6d20kh1"),
        ("-d6/2", "(0-d6)/2"),
        ("ceil(d6/2)", "d3"),
        ("max + min", "21"),
        ("reroll die=6", "d6ro<=3"),
        ("reroll die=5", "d5ro<=2"),
        ("cheat die=4", "d{2,3,4,4}"),
        ("d1,000", "d1000"),
        ("4d6k>=5", "4d{0,0,0,0,5,6}"),
        ("2d4rr1d<3", "2d{0,3,4}"),
        ("(2d2)rr<3", "d{3,3,4}"),
        ("(10 <= d20 < 15) + 0", "d{0,0,0,1}"),
        ("r=d6: r - r + r", "d6"),
        ("n=d2, p=(n)d1: p + n", "d{2,4}"),
        ("P=2d6: p kh1 - p kl1", "abs(d6-d6)"),
        ("d8 [cold] + 3[str] # hits, with die=6", "d8+3"),
    ],
)
def test_notations_agree(source_text, canonical):
    assert ask(f"odds {source_text}").values["pmf"] == pytest.approx(
        ask(f"odds {canonical}").values["pmf"], abs=1e-14
    )


def test_a_touching_comparison_belongs_to_its_modifier():
    assert ask("odds d8!>=7").values["mean"] == pytest.approx(6)
    assert ask("odds d8! >= 7").values["chance"] == pytest.approx(0.25)
    assert ask("odds 2d20kh1>=20").values["chance"] == pytest.approx(0.0975)
    assert ask("odds d6≠3").values["chance"] == pytest.approx(5 / 6)


def test_the_reading_settles_what_other_rollers_disagree_on():
    assert "reroll 1 or 2 once" in ask("odds 2d6ro<3").reading
    assert "`rr`" in ask("odds d20r1").reading
    assert ask("odds 5d10>8").suggestions[1].line == "odds 5d10cs>=8"
    assert "`(d8!,d6!)`" in ask("odds {d8!,d6!}kh1").reading
    assert "directly inside" in ask("odds ceil(d6/2+1)").reading
    assert not ask("odds 5d10>30").suggestions


@pytest.mark.parametrize(
    ("source_text", "advice"),
    [
        ("1d1e1", "never stop"),
        ("d2rr1!", "never stop"),
        ("4d6kh3ro1", "`4d6ro1kh3`"),
        ("5d10cs>=8!", "`5d10!cs>=8`"),
        ("3d6!=10", "`3d6! = 10`"),
        ("3d6 e6", "`3d6e6`"),
        ("2d6d8", "`2d6+d8`"),
        ("d6*1.5", "*3/2"),
        ("roltwice", "`rolltwice`"),
        ("(d4-2)d6", "negative"),
        ("d6/(d6!-500)", "zero"),
        ("4d6km1", "middle"),
        ("1 < d6 > 5", "one comparison"),
        ("d6 and d8", "comparisons"),
        ("d{1-6}", "1..6"),
        ("{2d6+1,2d8}kh1", "round"),
        ("10d10f1", "success"),
        ("d20+5 d8+3", "`d20+5+d8+3`"),
        ("4d6 d1", "`4d6d1`"),
        ("2#d20+5", "`roll 2x d20+5`"),
        ("13 (2d8 + 4)", "Only the dice"),
        ("2(d6+1)", "`2*(d6+1)`"),
        ("3d6x10", "`*10`"),
        ("4d6kh3 x6", "`4d6kh3*6`"),
        ("{1,1,2,3}", "`d{1,1,2,3}`"),
        ("4d6!k>3", "by value"),
        ("r=d6, r=d8: r", "another name"),
        ("d20+", "end too soon"),
        ("d1000*d1000*d1000", "limit"),
        ("100000d1000", "limit"),
        ("5000d100kh2500", "limit"),
        ("d4!kh999999999999999", "limit"),
        ("99999d%!pkl1000", "limit"),
        ("d1000!>1", "limit"),
        ("999999999999999*999999999999999", "limit"),
        ("d" + "9" * 1900, "limit"),
        ("-" * 1900 + "1", "limit"),
        ("1" + "*1" * 900, "limit"),
    ],
)
def test_refusals_give_advice(source_text, advice):
    with pytest.raises(Refusal) as exc_info:
        ask(f"odds {source_text}")
    assert advice in str(exc_info.value)


PIECES = """
    d d6 2d20 4dF d% 1 0 3 99 1000 kh kl km dl d1 ro rr r ir ! !! !p x xo e ie mi ma cs t f
    + - * / ( ) { } [ ] , .. < > = >= != and or not min max abs ceil( round( adv X # :
    ability success @everyone ` " ² é 🎲 vs 6x chart
"""
dice_like = st.lists(st.sampled_from([*PIECES.split(), " ", " ", "\n"]), max_size=9).map("".join)


@settings(seeded, max_examples=1500)
@given(
    st.sampled_from(["odds", "odds 4d6", "roll", "roll 2d6", "compare d6,", "init 1:"]),
    dice_like | st.text(max_size=12),
)
def test_any_text_gives_an_answer_or_our_own_error(command, text):
    try:
        answer = ask(f"{command}{' ' * command.isalpha()}{text}")
    except Refusal as refusal:
        message = render_refusal(refusal)
    else:
        assert serialize_answer(answer).startswith('{"ok": true')
        message = render_answer(answer)
    assert 0 < len(message.content) <= 2000
    assert "@everyone" not in message.content
