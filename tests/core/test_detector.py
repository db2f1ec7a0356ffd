import pytest

from adapters.models.calculator.reader import EncoderReader
from core.lens import detector
from core.lens.article import Article
from core.lens.framing_map import Technique
from core.models import Tactic
from core.scoring.trained_calculator import CalculatorMode, TrainedCalculator

CALCULATOR = TrainedCalculator(CalculatorMode.ENCODER, EncoderReader(), None, 10)


def detected(text):
    article = Article(text)
    return detector.detect(article, range(len(article.sentences)), CALCULATOR)


def test_each_technique_has_its_own_quote_as_it_was_written():
    attack = "Democrats are **corrupt LIARS** who want to destroy this country!"
    found = detected(f"The vote is on Friday. {attack}")
    assert Technique(Tactic.NAME_CALLING, "corrupt LIARS", 1) in found
    assert Technique(Tactic.SMEAR, attack, 1) in found
    assert {each.sentence for each in found} == {1}


@pytest.mark.parametrize(
    ("text", "tactic"),
    [
        ("This is the worst law in the history of the world.", Tactic.EXAGGERATION),
        ("Why should we trust a word these so-called experts say?", Tactic.DOUBT),
        ("If they win, your family will never be safe again.", Tactic.FEAR),
        ("True patriots stand for our flag and our great nation.", Tactic.FLAG_WAVING),
        ("Our streets, our fight, our future!", Tactic.SLOGAN),
        (
            "They moan about our debt, but where were they when their man doubled it?",
            Tactic.WHATABOUTISM,
        ),
        ("Either you back this bill or you side with the criminals.", Tactic.BLACK_AND_WHITE),
    ],
)
def test_a_plain_case_is_named(text, tactic):
    assert tactic in {each.name for each in detected(text)}


@pytest.mark.parametrize(
    "text",
    [
        "The storm was a threat to the harbour.",
        'The mayor called the rise "cruel and heartless" on Monday.',
    ],
)
def test_plain_reporting_has_no_technique(text):
    assert detected(text) == []


@pytest.mark.parametrize("heading", ["A Cruel Disgrace", "## Who are the crooks?", "THE FIASCO:"])
@pytest.mark.parametrize("gap", ["\n", "\n\n", "\r\n\r\n"])
def test_no_heading_is_marked(heading, gap):
    lines = [
        heading,
        "It starts in May.",
        heading,
        "The council meets again in the first week of June.",
    ]
    assert detected(gap.join(lines)) == [] != detected(heading)


REPORT = "The council's finance committee is due to meet again in the first week of June.\n" * 8
ATTACK = "The same zealots who wrecked the grid now demand a bigger hammer."


def test_an_article_is_marked_only_where_its_writer_is_surely_biased():
    assert Technique(Tactic.NAME_CALLING, "zealots", 8) in detected(REPORT + ATTACK)
    speech = f'"We had no choice. {ATTACK} They must go," the mayor said.'
    assert detected(REPORT + speech) == [] != detected(speech)
    faint = "Justice Irene Marsh was skeptical."
    assert detected(REPORT + faint) == [] != detected(faint)
