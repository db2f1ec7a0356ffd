import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from simcord.components import validate_modal

from adapters.discord.cards import render_card
from adapters.discord.forms import render_form
from adapters.discord.text import cut, escape
from core.chat.card import (
    Button,
    Card,
    ChannelLink,
    Choice,
    Facts,
    Form,
    Link,
    Option,
    Paragraph,
    Picker,
    Picks,
    Quote,
    TextInput,
    paragraph,
)
from tests.support.discord_server.limits import message_faults, modal_faults
from tests.support.discord_sim import shown_embeds

quick = settings(max_examples=40, derandomize=True, deadline=None, database=None)

AWKWARD = [
    "\\",
    "*",
    "`",
    "😀",
    "\n",
    " ",
    "\ud83d",
    "@everyone",
    "<@1>",
    "[a](http://b)",
    "# ",
    "a",
]
snippets = st.lists(st.sampled_from(AWKWARD) | st.text(max_size=4), max_size=4).map("".join)
texts = st.builds(lambda text, times: text * times, snippets, st.sampled_from([1, 1, 40, 700]))
maybe_texts = st.none() | texts


def tuples(items, least=0, most=4):
    return st.lists(items, min_size=least, max_size=most).map(tuple)


spans = texts | st.builds(ChannelLink, snippets) | st.builds(Link, texts, snippets)
sections = (
    st.builds(Paragraph, tuples(spans), maybe_texts)
    | st.builds(Quote, texts, texts)
    | st.builds(Facts, tuples(st.tuples(texts, spans)))
)
buttons = st.builds(Button, st.integers(0, 9).map("v1:go:{}".format), texts)
cards = st.builds(Card, texts, tuples(sections), maybe_texts, tuples(buttons, most=7))


@st.composite
def forms(draw):
    def field(name):
        common = {"label": texts, "hint": maybe_texts, "required": st.booleans()}
        ids = st.integers(0, 30).map(lambda count: tuple(map(str, range(1, count))))
        option = st.builds(Option, st.just("value"), texts, maybe_texts).map(lambda one: (one,))
        return draw(
            st.builds(TextInput, st.just(name), initial=texts, multiline=st.booleans(), **common)
            | st.builds(Choice, st.just(name), options=option, **common)
            | st.builds(
                Picker,
                st.just(name),
                picks=st.sampled_from(Picks),
                many=st.booleans(),
                initial=ids,
                **common,
            )
        )

    return Form("v1:form:", draw(texts), tuple(map(field, "abcde"[: draw(st.integers(1, 5))])))


def payload(card):
    rendered = render_card(card, reference="0123456789ab")
    return {
        "embeds": [embed.to_dict() for embed in rendered["embeds"]],
        "components": rendered["view"].to_components(),
        "allowed_mentions": rendered["allowed_mentions"].to_dict(),
    }


def markdown_parts(message):
    for embed in message["embeds"]:
        yield from (embed.get("title", ""), embed.get("description", ""))
        for field in embed.get("fields", ()):
            yield from (field["name"], field["value"])


@quick
@given(cards)
def test_any_card_is_valid_literal_and_pings_no_one(card):
    message = payload(card)

    assert list(message_faults(message)) == []
    assert message["allowed_mentions"] == {"parse": []}
    for part in markdown_parts(message):
        assert not re.search(r"@(everyone|here|[!&]?\d)", part)
        unescaped = re.sub(r"\\[^\w\s…]|\\_", "x", part)
        without_ours = re.sub(r"^> |^\*\*(.*)\*\*$|<#\d+>", r"\1", unescaped, flags=re.MULTILINE)
        assert not re.search(r"[\\*_~|`\[\]<>#]", without_ours)


@quick
@given(forms())
def test_any_form_is_valid(form):
    modal = render_form(form).to_dict()
    assert list(modal_faults(modal)) == []
    assert len(validate_modal(modal)["components"]) == len(form.fields)


@pytest.mark.parametrize(
    ("text", "markdown"),
    [
        ("**loud** ||hidden||", r"\*\*loud\*\* \|\|hidden\|\|"),
        ("[safe](https://example.com)", r"\[safe\](https\://example.com)"),
        ("# big\n-# small\n- item\n1. item", "\\# big\n\\-\\# small\n\\- item\n1\\. item"),
        ("<#1> <t:1> :smile:", r"\<\#1\> \<t:1\> \:smile:"),
        ("@here", "@\u200bhere"),
        ("left-wing, 7.5 at 10:30", "left-wing, 7.5 at 10:30"),
    ],
)
def test_markup_is_escaped_and_prose_is_left_alone(text, markdown):
    assert "".join(escape(text)) == markdown


def test_markup_split_between_spans_is_escaped():
    [embed] = payload(Card("T", (paragraph("@", "everyone"),)))["embeds"]
    assert embed["description"] == "@\u200beveryone"


def test_a_cut_never_splits_an_escape():
    assert "".join(cut(escape("***"), 4)) == "\\*…"


def test_links_stay_links_and_cannot_be_broken_out_of():
    spans = (ChannelLink("12"), Link("a]b", "https://example.com/a) b"), Link("c", "file:///d"))
    [embed] = payload(Card("T", (Paragraph(spans),)))["embeds"]
    assert embed["description"] == r"<#12>[a\]b](https://example.com/a%29%20b)c"


@pytest.mark.parametrize("lead", [(), (Facts((("Magnitude", "8.1"),)),)])
def test_a_long_quote_leaves_the_rewrite_whole(lead):
    rewrite = " ".join(f"word{number}" for number in range(300))
    message = payload(Card("T", (*lead, Quote("Post", "😀*" * 4000), Quote("Rewrite", rewrite))))

    words = shown_embeds(message["embeds"])
    assert list(message_faults(message)) == []
    assert re.findall(r"word\d+", words) == rewrite.split()
    assert words.count("😀") > 700
    assert words.index("…") < words.index("Rewrite")


def test_a_card_with_too_many_parts_is_still_valid():
    card = Card(
        "😀" * 300,
        (Facts((("😀" * 300, "*" * 2000),) * 40), *[Quote("Post", "a\n" * 900)] * 40),
        "😀" * 3000,
        tuple(Button(f"v1:go:{number}", "😀" * 80) for number in range(30)),
    )
    assert list(message_faults(payload(card))) == []


async def test_rendering_leaves_nothing_for_the_library_to_keep():
    assert render_card(Card("T", buttons=(Button("v1:go:7", "Go"),)))["view"].is_finished()
    assert render_form(Form("v1:form:", "T", (TextInput("a", "A"),))).is_finished()
