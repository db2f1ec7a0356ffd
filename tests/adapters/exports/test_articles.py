import pytest

from adapters.exports.articles import read_article

TEXT = "The council voted on Monday to raise the levy, and critics called it reckless."


@pytest.mark.parametrize("saved", [f"{TEXT}\0", f"\x1b[32m{TEXT}\x1b[0m"])
def test_a_stray_control_character_is_not_part_of_the_article(saved):
    assert read_article(saved.encode()).text == TEXT
