import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from oddsmith.queries.parsing.tokenizer import join_tokens, tokenize


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("+5 1d8+3 ac=15", "number:+5 dice:1d8+3 word:ac sign:= number:15"),
        ("6xGoblin=2:adv", "number:6 times:x word:Goblin sign:= number:2 sign:: word:adv"),
        ("85% 1/6 3-5 10..20 2k", "chance:85% chance:1/6 span:3-5 range:10..20 number:2k"),
        (
            '"Big Bob" vs. d{1, 2}kh1, [fire]',
            'name:"Big_Bob" versus:vs. dice:d{1,_2}kh1 comma:, label:[fire]',
        ),
        ("ogre x2 will-o'-wisp 4dF+1?", "word:ogre times:x number:2 word:will-o'-wisp dice:4dF+1 sign:?"),
        ("adv-d4 5-1d4", "word:adv dice:-d4 number:5 dice:-1d4"),
    ],
)
def test_kinds_of_token(text, expected):
    assert " ".join(f"{token.kind}:{token.text.replace(' ', '_')}" for token in tokenize(text)) == expected


@settings(derandomize=True, database=None, deadline=None, max_examples=500)
@given(st.text("adx12 ,.=+-%/:\"'(){}[]#\n", max_size=16))
def test_tokens_spell_the_text_that_they_came_from(text):
    tokens = tokenize(text)
    assert join_tokens(tokens).rstrip() == text.strip()
    assert all(text[token.start :].startswith(token.text) for token in tokens)
