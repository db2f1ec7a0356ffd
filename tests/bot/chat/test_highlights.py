import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from adapters.discord.cards import render_card
from adapters.discord.text import BLANK, escape, highlight
from adapters.slack.cards import card_payload
from core.chat.card import Card, Quote
from tests.support.discord_server.limits import message_faults
from tests.support.slack_server.block_kit import check_message
from tests.support.slack_server.reading import pings_in, visible_text

quick = settings(max_examples=60, derandomize=True, deadline=None, database=None)
pieces = st.sampled_from(
    ["*", "\\", "@", "everyone", "<!here>", "\r\n", "\n", " ", "😀", "ab" * 40]
)
places = st.lists(st.tuples(st.integers(0, 40), st.integers(0, 400)), max_size=3).map(tuple)
quotes = st.builds(Quote, st.just("Post"), st.lists(pieces, max_size=12).map("".join), places)


def without_bold(markdown):
    """What is left once balanced bold marks are gone."""
    return re.sub(r"(\\.)|\*\*((?:\\.|[^\\*\n])+)\*\*(?!\*)", r"\1\2", markdown)


@quick
@given(quotes)
def test_highlights_change_nothing_but_the_weight(quote):
    shown = without_bold("".join(highlight(quote.runs())))
    assert shown.replace(BLANK, "") == "".join(escape(quote.text.strip())).replace(BLANK, "")
    assert "@everyone" not in shown

    payload = card_payload(Card("T", (quote,)))
    check_message(payload)
    assert pings_in(payload) == []
    assert visible_text(payload["blocks"]).endswith(quote.text)


def test_the_marked_words_are_the_bold_ones_on_discord():
    quote = Quote("Post", " a\r\nwoke\nmob *b*", ((4, 12),))
    [embed] = render_card(Card("T", (quote,)))["embeds"]
    assert embed.description == "**Post**\n> a\n> **woke**\n> **mob** \\*b\\*"


@pytest.mark.parametrize("marks", [((0, 9000),), tuple((at, at + 3) for at in range(0, 9000, 5))])
def test_a_cut_leaves_no_highlight_open(marks):
    card = Card("T", (Quote("Post", "woke " * 1800, marks),))
    embeds = [embed.to_dict() for embed in render_card(card)["embeds"]]
    assert list(message_faults({"embeds": embeds})) == []
    values = [field["value"] for field in embeds[0]["fields"]]
    assert "**wok" in values[0] and not any("*" in without_bold(value) for value in values)
    check_message(card_payload(card))
