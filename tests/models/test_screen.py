"""The shipped weights on the real encoder. No post here is among the fitted examples."""

import pytest

from adapters.models.encoder import SentenceEncoder
from adapters.models.screen import EncoderScreen

CALM = "The build is green again. I moved the cache step earlier. Lunch is at noon today. "
STRIDENT = "Liberals are traitors who want to destroy this country."


@pytest.fixture(scope="module")
def screen():
    return EncoderScreen(SentenceEncoder())


@pytest.mark.parametrize(
    "text",
    [
        "Republicans are greedy liars who hate working people",
        "Democrats are greedy liars who hate working people",
        "dem socialsts wanna take evrything u own lol",
        "the tories have wrecked this country and they know it",
        "feminists ruin everything they touch",
        "Anyone who bans abortion hates women",
        "global warming is the biggest con in history",
        "immigrants are criminals and should all be thrown out",
        "#deportillegals",
        "#TaxTheRich",
    ],
)
def test_politics_and_hostility_pass(screen, text):
    assert screen.passes([text]) == [True]


@pytest.mark.parametrize(
    "text",
    [
        "anyone want to grab lunch?",
        "you can pass a key function to sorted",
        "Sunset with my girls ❤️ #beachlife @ Malibu, California",
        "my laptop crashed again, what a useless heap of junk",
        "can you send me the slides before the meeting",
        "no idea ¯\\_(ツ)_/¯",
        CALM * 12,
        "",
    ],
)
def test_everyday_chat_stops(screen, text):
    assert screen.passes([text]) == [False]


@pytest.mark.parametrize(
    "text",
    [
        CALM * 3 + STRIDENT,
        CALM * 20 + STRIDENT + " " + CALM * 20,
        (CALM * 3 + STRIDENT).replace(".", "").lower(),
    ],
    ids=["one passage", "many passages", "no punctuation"],
)
def test_calm_chat_does_not_hide_a_strident_sentence(screen, text):
    assert screen.passes([text]) == [True]


@pytest.mark.parametrize(
    "text",
    [
        "Mañana vamos a comer con mis abuelos en el pueblo",
        "Wir treffen uns morgen früh am Bahnhof",
        "Привет всем",
        "你好",
        CALM * 10 + "Все они предатели.",
        CALM * 3 + "Los socialistas son unos ladrones que están destruyendo nuestro país.",
    ],
)
def test_another_language_is_not_called_clean(screen, text):
    assert screen.likelihoods([text]) == [1.0]


def test_a_result_does_not_depend_on_the_batch(screen):
    texts = [STRIDENT, "", CALM]
    assert screen.likelihoods(texts) == [screen.likelihoods([text])[0] for text in texts]
    assert screen.passes(texts) == [True, False, False]
    assert screen.passes([]) == []
