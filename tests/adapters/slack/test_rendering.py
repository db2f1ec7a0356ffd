import json

from hypothesis import HealthCheck, example, given, settings
from hypothesis import strategies as st

from adapters.slack.cards import card_payload
from adapters.slack.forms import form_view
from core.chat.card import (
    Button,
    Card,
    ChannelLink,
    Choice,
    Emphasis,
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
from tests.support.slack_server.block_kit import check_message, check_view
from tests.support.slack_server.reading import nodes, pings_in, visible_text, would_unfurl

MARKUP = "<!channel> <@U123> <!subteam^S1> @here *a* `b` :wave: <https://example.org|c> &amp;"

quick = settings(
    max_examples=60,
    derandomize=True,
    database=None,
    deadline=None,
    suppress_health_check=list(HealthCheck),
)


def tuples(elements, most):
    return st.lists(elements, max_size=most).map(tuple)


pieces = st.text(max_size=12) | st.sampled_from([MARKUP, " ", "\n", "&", "😀", "\ud800", "\0"])
texts = st.builds(lambda piece, times: piece * times, pieces, st.sampled_from([1, 1, 30, 5000]))
maybe_texts = st.none() | texts
ids = st.integers(0, 30).map("v1:action:{}".format)
spans = (
    texts
    | st.builds(ChannelLink, st.just("C123") | texts)
    | st.builds(Link, texts, texts | texts.map("https://example.org/{}".format))
)
sections = (
    st.builds(Paragraph, tuples(spans, 4), maybe_texts)
    | st.builds(Quote, texts, texts)
    | st.builds(Facts, tuples(st.tuples(texts, spans), 12))
)
buttons = st.builds(Button, ids, texts, st.sampled_from(Emphasis))
cards = st.builds(Card, texts, tuples(sections, 8), maybe_texts, tuples(buttons, 6))

options = tuples(st.builds(Option, ids, texts, maybe_texts), 25)
fields = (
    st.builds(TextInput, ids, texts, texts, st.booleans(), st.booleans(), maybe_texts)
    | st.builds(Choice, ids, texts, options, st.none() | ids, hint=maybe_texts)
    | st.builds(Picker, ids, texts, st.sampled_from(Picks), st.booleans(), tuples(ids, 3))
)
field_lists = st.lists(fields, min_size=1, max_size=5, unique_by=lambda field: field.name)
forms = st.builds(Form, ids, texts, field_lists.map(tuple), texts)


@quick
@given(cards)
@example(Card(MARKUP, (paragraph("x"),) * 200))
@example(Card("", (Quote("😀" * 999, "😀" * 9999),) * 60, "\0" * 9999))
@example(Card("Title", buttons=tuple(Button(f"{n:100}", "\0" * 99) for n in range(40))))
def test_any_card_is_valid_and_disturbs_no_one(card):
    payload = card_payload(card)

    check_message(payload)
    assert json.dumps(payload, ensure_ascii=False).encode()
    assert pings_in(payload) == []
    assert not would_unfurl(payload)
    assert all(node.get("type") != "mrkdwn" for node in nodes(payload))


@quick
@given(forms, options)
def test_any_form_is_valid_and_holds_no_markup(form, groups):
    view = form_view(form, groups=groups, private_metadata="")

    check_view(view)
    assert all(node.get("type") != "mrkdwn" for node in nodes(view))


def test_the_largest_form_is_valid():
    groups = [Option(f"S{n:010}", "名" * 100) for n in range(2000)]
    pickers = tuple(Picker(f"field{n}", "Groups", Picks.GROUPS, many=True) for n in range(5))
    view = form_view(Form("v1:x:", "Title", pickers), groups=groups, private_metadata="")

    check_view(view)
    assert len(view["blocks"]) == 5


def test_a_card_reads_literally_and_in_order():
    card = Card(
        MARKUP,
        (
            paragraph("In ", ChannelLink("C1"), heading="Where"),
            Quote("Post", MARKUP),
            Facts((("Author", MARKUP), ("Link", Link("Open", "https://example.org/1")))),
        ),
        footer="Case 7",
        buttons=(Button("v1:dismiss:7", "Dismiss"),),
    )

    assert visible_text(card_payload(card)["blocks"]).splitlines() == [
        MARKUP,
        "Where",
        "In <#C1>",
        "Post",
        MARKUP,
        f"Author: {MARKUP}",
        "Link: Open (https://example.org/1)",
        "Case 7",
        "Dismiss",
    ]


def test_long_quotes_are_cut_before_anything_is_dropped():
    quotes = tuple(Quote(f"Quote {n}", "word " * 2000) for n in range(6))
    card = Card("Case", (*quotes, paragraph("The end")), buttons=(Button("v1:a:1", "Dismiss"),))
    text = visible_text(card_payload(card)["blocks"])

    assert text.count("…") == 6
    assert text.count("word") > 1500
    assert text.endswith("The end\nDismiss")
