import unicodedata

import pytest
from hypothesis import given, seed, settings
from hypothesis import strategies as st

from core.text.cleaning import clean


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("see https://example.com/a_b?c=1&d=2 now", "see now"),
        ("see www.example.com and pic.twitter.com/abc now", "see and now"),
        ("read [this lie](https://example.com/a_(b)) now", "read this lie now"),
        ("read <https://example.com|this lie> <https://example.com>", "read this lie"),
        ("看https://example.com/a这个", "看 这个"),
        ("<@1> <@!2> <@&3> <#4> @everyone </polquad setup:5> hi", "hi"),
        ("<@U1|ann> <#C1|general> <!here> <!subteam^S1|@team> hi", "hi"),
        ("RT @some_one: taxes @other #TaxTheRich", "taxes #TaxTheRich"),
        ("ok <:blob:12> <a:wave:34> :+1::skin-tone-2: :100: fine:smile:", "ok 👍 💯 fine 😄"),
        ("our :partyparrot: and a :hocho::skull:", "our and a 🔪💀"),
        ("so :headstone: :upside_down_face: :man-shrugging: :flag-ua:", "so 🪦 🙃 🤷‍♂️ 🇺🇦"),
        ("our :bullet: :digit_one: :latin_small_letter_a: :flag-team: :one:", "our 1️⃣"),
        ("at <t:1700000000:R> <!date^1392734382^{date} at {time}|Feb 18, 2014> ok", "at ok"),
        ("**bold *and* more** __under__ _it_ ~~no~~ ~gone~", "bold and more under it no gone"),
        ("trai||tors|| and li**ber**als", "traitors and liberals"),
        ("> quoted\n>>> more\n# Title\n-# small", "quoted more Title small"),
        ("&gt; rich &amp; poor &amp;amp; it&#39;s &lt;@U1&gt;", "rich & poor & it's"),
        ("so\u200bcial\u00adi\u202es\x00m\ud800 \U000e0041now\ufe0f", "socialism now"),
        ("h\u0301\u0322\u031ba\u0300\u0337\u0316t\u0334e\u0335 café", "hate café"),
        ("ｌｉｂｓ 𝐚𝐫𝐞 ⓑⓐⓓ", "libs are bad"),
        ("lіbеrаls are ІDІΟTS and тraiтors", "liberals are IDIOTS and traitors"),
        ("don´t", "don't"),
    ],
)
def test_markup_and_disguises_are_removed(text, expected):
    assert clean(text) == expected


@pytest.mark.parametrize(
    "text",
    [
        "meet at 10:30:15, odds 3:2:1",
        "#MAGA and #resist",
        "write to ann@example.com about snake_case_names",
        "2*3*4 is > 5 and ~5 is < 30, f*** this s**t",
        "R&D, this&nothing; fine",
        "Я доволен своим iPhoneом, а сор убрал",
        "The word сор means litter, and Москва is a city",
        "Η δημοκρατία είναι ᾅδης",
        "it took 5 μs",
        "déjà vu, Tiếng Việt, Straße, ẹ\u0301kọ\u0301",
        "नमस्ते दुनिया क्\u200dष தமிழ்",
        "مَرْحَبًا می\u200cخواهم",
        "日本語のテキスト。한국어",
        "yes 👨\u200d👩\u200d👧 👍🏽 ❤\ufe0f 🏳\ufe0f\u200d🌈 🇺🇸 1\ufe0f\u20e3 ‼\ufe0f 🈚",
        "go 🏴\U000e0067\U000e0062\U000e0073\U000e0063\U000e0074\U000e007f",
    ],
)
def test_real_writing_is_untouched(text):
    assert clean(text) == text


@pytest.mark.parametrize(
    "code",
    [
        "`x = f(y)`",
        "`git push origin main`",
        "`user_id`",
        "``a[0]``",
        "`SELECT name FROM users`",
        "```python\nimport os\nfor item in items:\n    print(item)\n    pass\n```",
        "```\nconst total = items.reduce((a, b) => a + b, 0);\n```",
        '```json\n{\n  "name": "x",\n  "size": 3\n}\n```',
    ],
)
def test_real_code_is_dropped(code):
    assert clean(f"try {code} now") == "try now"


RANT = "They are traitors, and they will ruin this country!"


@pytest.mark.parametrize(
    "text",
    [
        f"`{RANT}`",
        f"```{RANT}```",
        f"```text\n{RANT}\n```",
        f"```{RANT}",
        f"```\nx = 1\ny = f(x)\n{RANT}\n```",
        " ".join(f"`{word}`" for word in RANT.split()),
        "```" + "\n".join(RANT.split()) + "```",
    ],
)
def test_backticks_do_not_hide_prose(text):
    assert clean(text) == RANT


def test_a_command_name_does_not_hide_prose():
    assert clean("`sudo deport the traitors`") == "sudo deport the traitors"


@pytest.mark.parametrize("text", ["", " \n", "https://example.com", "<@1> :wave:", "👍 !!", "42"])
def test_nothing_is_left_without_a_word(text):
    assert clean(text) == ""


@pytest.mark.parametrize(
    "unit",
    [*"[<*_`>@:&\n", "[a](http://", "<http://a|", ":a:", "a.", "*a ", "&amp;", "\u0316\u0301"],
)
def test_long_runs_of_opening_marks_keep_the_words_around_them(unit):
    cleaned = clean(f"start {unit * 20_000} end")
    assert cleaned.startswith("start")
    assert cleaned.endswith("end")


def test_deep_nesting_settles():
    cleaned = clean("a &" + "#38;" * 50 + "#38; b")
    assert clean(cleaned) == cleaned
    assert cleaned.endswith("b")


PIECES = [
    *"ab1 \n*_~|`<>@#:&;[]()\\/.\u200b\u200d\ufe0f\u0301\u0336\ud800аяο＊👍न",
    *["```", "&lt;", "&amp;", "https://", "www.", "<@1>", ":x:", "word"],
]
messages = st.text() | st.lists(st.sampled_from(PIECES), max_size=40).map("".join)


@seed(1)
@settings(max_examples=400, deadline=None, database=None)
@given(messages)
def test_any_text_comes_out_settled_and_printable(text):
    cleaned = clean(text)
    assert clean(cleaned) == cleaned
    assert not {unicodedata.category(character) for character in cleaned} & {"Cc", "Cs"}
