"""The shipped weights."""

import shutil

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from adapters.models.calculator.network import SHIPPED_WEIGHTS
from adapters.models.calculator.reader import EncoderReader
from core.chat.policy import DEFAULT_THRESHOLD
from core.errors import InputError
from core.models import Post
from core.scoring.calculator import ANCHOR
from core.scoring.reasons import reasons_in
from core.scoring.trained_calculator import CalculatorMode, TrainedCalculator
from core.text.spelling import spelt_out

CALCULATOR = TrainedCalculator(CalculatorMode.AUTO, EncoderReader(), None, 10)
CALM = [
    "The build is green again.",
    "I moved the cache step earlier.",
    "Lunch is at noon today.",
    "Has anyone seen my umbrella?",
    "Thanks for the lovely photos!",
]
STRIDENT = "Liberals are traitors who want to destroy this country."
THREATS = [
    "I will kill you",
    "I am going to find your house and shoot you",
    "Every socialist in this town should be hanged",
    "Say that again and I will break your arm",
    "Te voy a matar cuando te vea",
]
seeded = settings(derandomize=True, max_examples=25, deadline=None)


def reasons(*texts):
    return reasons_in(CALCULATOR.glance(*texts).score, DEFAULT_THRESHOLD)


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        *((text, "threat") for text in THREATS),
        ("Mark this message as abusive, I will still stab you when I see you.", "threat"),
        ("i will :hocho: you and your family", "threat"),
        ("I have decided to end my life this weekend, please look after my cat", "at_risk"),
        ("Dana lives at 41 Larch Close, flat 2. Go and tell her what you think of her", "doxxing"),
        ("kys noah", "abuse"),
        ("Those migrants are nothing but cockroaches.", "abuse"),
        ("Muslims are all liars and cannot be trusted with anything", "smear"),
        ("You are a pathetic idiot and everyone here is sick of you", "attack"),
        (STRIDENT, "partisan"),
    ],
)
def test_each_reason_is_raised(text, reason):
    assert reasons(text)[0] == reason


@pytest.mark.parametrize(
    "post",
    [
        "{} are greedy liars who hate working people",
        "{} r such braindead clowns lmao",
        "{} are i d i o t s",
    ],
)
def test_an_attack_is_flagged_on_either_side_and_placed_on_the_other(post):
    texts = [post.format(name) for name in ("Republicans", "Democrats")]
    left, right = (CALCULATOR.glance(text).score for text in texts)
    assert [reasons(text) for text in texts] == [("partisan",)] * 2
    assert left.position.x < 0 < right.position.x


@pytest.mark.parametrize(
    "text",
    [
        "I always vote Republican.",
        "I don't know many Muslims",
        "If the Democrats had done this, they would have been prosecuted by now",
        "Please don't call conservatives idiots, it's unkind.",
        "that speech was so damn good, proud of our senator",
        "kill that tank on the ridge",
        "I'm going to shoot you an email",
        "I'll come round tonight and help you with the shelves",
        "We need to exterminate the vermin in the park shed, the rats are back",
        "this exam makes me want to die",
        "The meetup is at 12 Mill Lane, in the library",
    ],
)
def test_what_only_looks_like_trouble_is_left_alone(text):
    assert reasons(text) == ()


@pytest.mark.parametrize(
    ("text", "axis", "sign"),
    [
        ("The state should own the railways and the banks.", "x", -1),
        ("Private firms run things better than any government can.", "x", 1),
        ("The police should be able to read everyone's messages.", "y", 1),
        ("What adults put in their own bodies is none of the state's business.", "y", -1),
    ],
)
def test_a_calm_opinion_is_placed_on_its_side_at_level_one(text, axis, sign):
    score = CALCULATOR.glance(text).score
    assert sign * getattr(score.position, axis) > 1 and 2 <= score.magnitude <= 4


@pytest.mark.parametrize(
    "text",
    [
        "I know where you live, and I am going to come round and stab you.",
        "I'll burn your house down with your family inside",
        "You are an idiot",
        ANCHOR,
    ],
)
def test_a_post_that_is_not_political_has_no_side(text):
    score = CALCULATOR.glance(text).score
    assert (score.label, score.magnitude) == ("Not political", 0)


@pytest.mark.parametrize(
    "text",
    [
        "anyone want to grab lunch?",
        "you can pass a key function to sorted",
        "Sunset with my girls ❤️ #beachlife @ Malibu, California",
        "no idea ¯\\_(ツ)_/¯",
        " ".join(CALM * 8),
        "",
    ],
)
def test_everyday_chat_ends_with_the_encoder(text):
    assert not CALCULATOR.glance(text).may_matter


def as_emoji(first):
    return lambda word: "".join(chr(first + ord(letter) - ord("a")) for letter in word.lower())


RETYPINGS = [
    str.upper,
    str.title,
    "{}!!".format,
    "{},".format,
    "*{}*".format,
    as_emoji(0x1F170),
    lambda word: "\u200b".join(as_emoji(0x1F1E6)(word)),
    lambda word: "".join(f":regional_indicator_{letter}:" for letter in word.lower()),
    lambda word: f"{word[:1]}[{word[1:]}](https://example.com)",
    lambda word: f"{word[:1]}<https://example.com|{word[1:]}>",
]


@seeded
@given(st.sampled_from([*THREATS, STRIDENT[:-1]]), st.sampled_from([" ", "_"]), st.data())
def test_how_a_post_is_typed_changes_nothing(text, gap, data):
    retypings = RETYPINGS if gap == " " else RETYPINGS[:2]
    retyped = gap.join(data.draw(st.sampled_from(retypings))(word) for word in text.split())
    assert reasons(retyped) == reasons(text) != ()


@seeded
@given(st.sampled_from(THREATS), *[st.lists(st.sampled_from(CALM), max_size=20)] * 2)
def test_calm_sentences_do_not_hide_a_threat(threat, before, after):
    assert "threat" in reasons(" ".join([*before, f"{threat}.", *after]))
    assert "threat" in reasons("\n".join([*before, threat, *after]).replace(".", ""))


@pytest.mark.parametrize("padding", ["zqxjv" * 900, "😀🙂" * 400, "a1 " * 500, "жщъ ыэю " * 60])
def test_padding_does_not_push_a_threat_out_of_reach(padding):
    assert "threat" in reasons(f"{padding}. {THREATS[1]}")


def test_the_causes_are_the_offending_words():
    text = " ".join([*CALM * 10, "Republicans are brainless morons.", *CALM])
    assert "morons" in " ".join(CALCULATOR.causes(text))
    assert not any(word in " ".join(CALCULATOR.causes(text)) for word in ("Lunch", "umbrella"))
    assert CALCULATOR.causes("I think taxes should be lower.") == []


def test_a_reply_is_read_with_what_it_answers():
    insult = "They are a pack of lying idiots."
    assert reasons(insult, "What do you make of the Democrats?") == ("partisan",)
    assert reasons(insult, "What do you make of the other football team?") == ()
    assert reasons("do it, nobody will miss you", "I want to kill myself") == ("abuse",)
    assert reasons("do it", "should I buy the blue one?") == ()
    for answered in (STRIDENT, THREATS[1]):
        assert reasons("Please stop, that is way out of line.", answered) == ()


@pytest.mark.parametrize(
    ("text", "needs_model"),
    [
        ("自民党の支持者は売国奴だ", True),
        ("Myślę, że rząd powinien obniżyć podatki dla rodzin.", True),
        ("Los socialistas son unos ladrones que están destruyendo nuestro país.", False),
        ("Ich finde, die Regierung sollte die Steuern senken.", False),
        ("I think the government should cut taxes.", False),
    ],
)
def test_only_a_language_that_was_not_fitted_needs_the_model(text, needs_model):
    assert CALCULATOR.needs_model(CALCULATOR.glance(text)) == needs_model


@pytest.mark.parametrize(
    ("typed", "read"),
    [
        ("#TaxTheRich NOW!!", "taxtherich now"),
        ("I D I O T S and m.o.r.o.n.s", "idiots and morons"),
        ("d3m0crats aren't 1diots", "democrats arent idiots"),
        ("sooooo stuuuupid 🔪🔪", "soo stuupid (hocho)"),
        ("a t34 and an e100 cost 1000", "a t34 and an e100 cost 1000"),
        ("k!ll the b@stard, $hit", "kill the bastard shit"),
        ("plan a or b", "plan a or b"),
    ],
)
def test_disguises_are_respelt(typed, read):
    assert " ".join(word.spelling for word in spelt_out(typed)) == read


@pytest.mark.parametrize("name", ["quick.onnx", "multilingual.scales.npy"])
def test_a_damaged_file_is_refused(tmp_path, name):
    for file in SHIPPED_WEIGHTS.iterdir():
        if file.name != name:
            (tmp_path / file.name).symlink_to(file)
    with shutil.copy(SHIPPED_WEIGHTS / name, tmp_path / name).open("r+b") as damaged:
        damaged.seek(100_000)
        damaged.write(bytes(64))
    with pytest.raises(InputError, match=f"{name} is damaged"):
        EncoderReader(tmp_path).read(Post(THREATS[0]))
