import json

import pytest

from core.calculator import Calculator
from core.compass import Position, Score
from core.loop import Limits, Neutralizer, Retry
from core.result import Attempt, Edit, Verdict
from core.revision import sentences_of
from core.strategies import Full, Naive
from core.usage import Meter
from tests.core.fakes import MemoryStore, ScriptedModel

SCORES = {"RANT": (9, 0), "RUDE": (8, 0), "SHARP": (6, 0), "FIRM": (5.5, 0), "EDGY": (7.5, 0)}
HOSTILITY = {"RANT": 0.9, "RUDE": 0.8, "SHARP": 0.5, "FIRM": 0.3, "EDGY": 0.15}
NAIVE = Naive()


class Editor(ScriptedModel):
    """Answers each sentence with its queued edits, and names `insults` when asked."""

    def __init__(self, edits, insults="none"):
        super().__init__(SCORES)
        self.edits, self.insults, self.asked = edits, insults, []

    async def write(self, prompts, meter):
        if prompts[0].request.rpartition("\n")[2].startswith("Insults"):
            return [self.insults] + ["none"] * (len(prompts) - 1)
        self.asked += prompts
        return [(self.edits.get(each.source) or [each.source]).pop(0) for each in prompts]


class RejectsLies:
    async def faults(self, original, rewrite, meter):
        return ("It adds a lie.",) if "lie" in rewrite else ()


def hostility(text):
    return next((value for marker, value in HOSTILITY.items() if marker in text), 0.01)


async def run(text, editor, strategy=NAIVE, retry=None):
    calculator = Calculator(editor, MemoryStore())
    neutralizer = Neutralizer(calculator, editor, RejectsLies(), Limits(), hostility=hostility)
    return await neutralizer.neutralize(text, strategy, Meter(), retry=retry)


@pytest.mark.parametrize(
    "sentences",
    [
        ["Rep. Lee and Dr. Roe lied about the U.S. border.", "why?!", "Vote."],
        ['He said "no."', "Then: 1. fares rose 2.5 times...", "[1]"],
        ["no stops at all"],
    ],
)
def test_a_post_is_split_at_the_ends_of_its_sentences(sentences):
    assert sentences_of(" ".join(sentences)) == sentences


async def test_calm_sentences_stay_word_for_word_and_never_reach_the_judge():
    editor = Editor({"The mayor is RANT!": ["The mayor is wrong."]})
    result = await run("<@4> fares dubbled. The mayor is RANT! See https://example.com/a", editor)
    assert result.best.text == "<@4> fares dubbled. The mayor is wrong. See https://example.com/a"
    assert [(each.source, each.may_decline) for each in editor.asked] == [
        ("The mayor is RANT!", True)
    ]


async def test_only_the_sentence_whose_edit_failed_is_edited_again():
    editor = Editor({"Fares are RANT.": ["Fares are high."], "RUDE buses.": ["A lie.", "Late."]})
    result = await run("Fares are RANT. RUDE buses.", editor)
    assert [each.text for each in result.attempts] == [
        "Fares are high. RUDE buses.",
        "Fares are high. Late.",
    ]
    assert len(editor.asked) == 3 and "It adds a lie." in editor.asked[-1].request


async def test_no_rewrite_is_offered_while_a_sentence_keeps_it_flagged():
    editor = Editor({"Fares are RANT.": ["Fares are high."], "EDGY buses.": ["A lie."] * 3})
    result = await run("Fares are RANT. EDGY buses.", editor)
    assert (result.verdict, result.best) == (Verdict.NO_IMPROVEMENT, None)


async def test_the_last_attempt_edits_the_whole_post_if_there_is_no_rewrite_yet():
    post = "Fares are RANT. EDGY buses."
    editor = Editor({post: ["Fares and buses are poor."]})
    assert (await run(post, editor)).best.text == "Fares and buses are poor."
    assert [each.source for each in editor.asked] == ["Fares are RANT."] * 2 + [post]


async def test_a_sentence_that_is_only_an_insult_is_cut_but_not_its_mention():
    result = await run("<@4> you RANT! Fares rose.", Editor({"@1 you RANT!": ["NOTHING"]}))
    assert result.best.text == "<@4> Fares rose."


async def test_a_sentence_with_a_claim_is_not_cut():
    claim = "The RUDE mayor doubled fares."
    result = await run(f"{claim} Vote.", Editor({claim: ["NOTHING", "The mayor doubled fares"]}))
    assert result.best.text == "The mayor doubled fares. Vote."


async def test_a_post_of_nothing_but_insults_has_no_point():
    result = await run("You RANT! RUDE!", Editor({"You RANT!": ["NOTHING"], "RUDE!": ["NOTHING"]}))
    assert result.verdict is Verdict.NO_POINT


async def test_a_longer_post_is_never_cut_down_to_nothing():
    sentences = ["RANT mayor.", "RUDE council.", "RUDE drivers.", "RUDE voters.", "RUDE press."]
    editor = Editor({each: ["NOTHING"] * 2 for each in [*sentences, " ".join(sentences)]})
    result = await run(" ".join(sentences), editor)
    assert result.verdict is Verdict.NO_IMPROVEMENT
    assert all("has a point" in attempt.faults[0] for attempt in result.attempts)


@pytest.mark.parametrize(
    ("sentence", "insults"), [("Ask those morons.", "none"), ("Ask those zorbs.", "zorbs")]
)
async def test_an_insult_that_the_list_or_an_agent_knows_is_edited_too(sentence, insults):
    editor = Editor({"Fares are RANT.": ["Fares are high."], sentence: ["Ask them."]}, insults)
    result = await run(f"Fares are RANT. {sentence} None came.", editor, Full())
    assert result.best.text == "Fares are high. Ask them. None came."
    heard = [json.dumps(insults) in each.request for each in editor.asked]
    assert heard == [False, insults != "none"]


async def test_a_later_attempt_must_gain_a_point_to_replace_a_closer_one():
    result = await run("Fares are RANT.", Editor({"Fares are RANT.": ["SHARP fares.", "FIRM."]}))
    assert result.best.text == "SHARP fares."


async def test_trying_again_never_offers_the_same_wording():
    shown = Attempt("Fares are high. Vote.", Score(Position(3, 0)))
    editor = Editor({"Fares are RANT.": ["Fares are high.", "Fares are steep."]})
    result = await run("Fares are RANT. Vote.", editor, retry=Retry(Edit.LIGHTER, shown))
    assert result.best.text == "Fares are steep. Vote."


async def test_a_post_in_another_language_is_edited_whole():
    post = "Die Regierung ist eine Bande von RANT. Die Mieten steigen jedes Jahr weiter."
    editor = Editor({post: ["Die Mieten steigen."]})
    assert (await run(post, editor)).best.text == "Die Mieten steigen."
    assert not editor.asked[0].may_decline
