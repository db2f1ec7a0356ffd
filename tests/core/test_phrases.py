import pytest

from core.text import phrases

OURS = ["stolen election"]


@pytest.mark.parametrize("clap", [" :clap: ", ":clap: ", "👏", " 👏🏽 ", " ❤️ ", " 🇺🇸 "])
def test_emoji_between_its_words_do_not_hide_a_watched_phrase(clap):
    assert phrases.first_in(f"a Stolen{clap}election", OURS) == "Stolen election"


def test_a_phrase_that_has_an_emoji_needs_it():
    assert phrases.first_in("go home :wave:", ["go home 👋"]) == "go home 👋"
    assert phrases.first_in("go home", ["go home 👋"]) is None


def test_an_allowed_phrase_shields_no_emoji_between_its_words():
    assert phrases.without("stolen :knife: election", OURS) == "stolen :knife: election"
