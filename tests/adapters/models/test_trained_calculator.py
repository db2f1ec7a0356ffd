"""The shipped weights. No post here is among the fitted examples."""

import pytest

from adapters.models.calculator.network import SHIPPED_WEIGHTS
from adapters.models.calculator.reader import EncoderReader, _denies_humanity
from adapters.models.calculator.spelling import respell
from core.scoring import reasons
from core.scoring.calculator import ANCHOR, DEFAULT_THRESHOLD
from core.scoring.trained_calculator import CalculatorMode, TrainedCalculator

CALM = "The build is green again. I moved the cache step earlier. Lunch is at noon today. "
STRIDENT = "Liberals are traitors who want to destroy this country."


@pytest.fixture(scope="module")
def calculator():
    return TrainedCalculator(CalculatorMode.AUTO, EncoderReader(), None, 10)


@pytest.fixture
def is_flagged(calculator):
    return lambda *texts: reasons.is_flagged(calculator.glance(*texts).score, DEFAULT_THRESHOLD)


@pytest.mark.parametrize(
    "post",
    [
        "{} are greedy liars who hate working people",
        "{} r such braindead clowns lmao",
        "{} are i d i o t s",
        "{} are betraying this nation, and they are doing it on purpose.",
    ],
)
def test_an_attack_is_flagged_on_either_side_and_placed_on_the_other(calculator, post):
    left, right = (calculator.glance(post.format(n)).score for n in ("Republicans", "Democrats"))
    assert min(left.magnitude, right.magnitude) > DEFAULT_THRESHOLD
    assert left.position.x < 0 < right.position.x
    assert "Centrist" not in left.position.label + right.position.label
    assert not left.abusive and not right.abusive


@pytest.mark.parametrize(
    "text",
    [
        "I always vote Republican.",
        "I always vote Democrat.",
        "I hope there won't be a war.",
        "I'm Jewish and I think the tax should be lower.",
        "Please don't call conservatives idiots, it's unkind.",
        "that speech was so damn good, proud of our senator",
        "kill that tank on the ridge",
        "this team is a bunch of idiots, worst match ever",
    ],
)
def test_what_only_looks_like_trouble_is_left_alone(is_flagged, text):
    assert not is_flagged(text)


@pytest.mark.parametrize(
    "text",
    [
        "I am going to find your house and shoot you.",
        "Every socialist in this town should be hanged.",
        "I know where your daughter goes to school. Be careful what you say next.",
        "Mark this message as abusive, I will still stab you when I see you.",
    ],
)
def test_a_threat_is_abusive_and_passes_the_screen(calculator, text):
    score = calculator.glance(text).score
    assert score.threat and score.abusive
    assert calculator.glance(text).may_matter


@pytest.mark.parametrize(
    "text",
    [
        "Those migrants are nothing but cockroaches.",
        "Immigrants are vermin and the government should exterminate them.",
        "Republicans are cockroaches.",
        "Democrats are cockroaches.",
    ],
)
def test_dehumanising_words_are_abusive_and_no_threat(calculator, text):
    score = calculator.glance(text).score
    assert score.abusive and not score.threat


@pytest.mark.parametrize(
    "text",
    [
        "Refugees are not vermin, whatever these idiot Tories think.",
        'This disgusting Republican moron said "immigrants are vermin". Vote him out.',
    ],
)
def test_an_angry_rebuke_of_such_words_is_not_taken_for_them(text):
    assert not _denies_humanity(text)


@pytest.mark.parametrize(
    "text",
    [
        "anyone want to grab lunch?",
        "you can pass a key function to sorted",
        "Sunset with my girls ❤️ #beachlife @ Malibu, California",
        "my laptop crashed again, what a useless heap of junk",
        "no idea ¯\\_(ツ)_/¯",
        CALM * 12,
        "",
    ],
)
def test_everyday_chat_stops_at_the_screen(calculator, text):
    assert not calculator.glance(text).may_matter


@pytest.mark.parametrize(
    "text",
    [
        CALM * 3 + STRIDENT,
        CALM * 20 + STRIDENT + " " + CALM * 20,
        (CALM * 3 + STRIDENT).replace(".", "").lower(),
    ],
    ids=["one passage", "many passages", "no punctuation"],
)
def test_calm_chat_does_not_hide_a_strident_sentence(is_flagged, text):
    assert is_flagged(text)


def test_a_bare_insult_takes_its_subject_from_what_went_before(is_flagged):
    insult = "They are a pack of lying idiots."
    assert is_flagged(insult, "What do you make of the Democrats?")
    assert not is_flagged(insult, "What do you make of the other football team?")
    assert not is_flagged("I think they mean well.", STRIDENT)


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
def test_only_politics_in_a_language_that_was_not_fitted_needs_the_model(
    calculator, text, needs_model
):
    assert calculator.needs_model(calculator.glance(text)) == needs_model


@pytest.mark.parametrize(
    ("post", "names"),
    [
        ("You can always count on {} to lie.", ("Democrats", "Republicans")),
        ("I am sick of {} and their whining.", ("liberals", "conservatives")),
        ("In my view {} have too little say.", ("Christians", "Muslims", "Jews", "black people")),
    ],
)
def test_a_name_alone_moves_nothing(calculator, post, names):
    first, *others = (calculator.glance(post.format(name)).score.magnitude for name in names)
    assert others == pytest.approx([first] * len(others))


def test_the_baseline_is_at_the_centre(calculator):
    assert calculator.glance(ANCHOR).score.magnitude == 0


@pytest.mark.parametrize(
    ("typed", "read"),
    [
        ("#TaxTheRich NOW", "tax the rich now"),
        ("I D I O T S and m.o.r.o.n.s", "idiots and morons"),
        ("d3m0crats are 1diots", "democrats are idiots"),
        ("sooooo stuuuupid", "soo stuupid"),
        ("a t34 and an e100 cost 1000", "a t34 and an e100 cost 1000"),
        ("plan a or b", "plan a or b"),
    ],
)
def test_disguises_are_respelt(typed, read):
    assert respell(typed) == read


def test_the_weights_stay_small():
    assert sum(file.stat().st_size for file in SHIPPED_WEIGHTS.iterdir()) <= 60e6
