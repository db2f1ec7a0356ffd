import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pytest import approx

from adapters.models.calculator.reader import EncoderReader
from adapters.models.encoder import SentenceEncoder
from core.errors import BadReplyError, InputError, ProviderError
from core.lens import detector
from core.lens.article import PART_CHARACTERS, SENTENCE_CHARACTERS, Article, accept, sentences_of
from core.lens.capable_agents import CapableAgents
from core.lens.framing_map import Claim, Framing, Grade, Side, Technique
from core.lens.reader import Lens
from core.lens.small_agents import SmallAgents
from core.models import Pick
from core.scoring.trained_calculator import CalculatorMode, TrainedCalculator
from core.usage import Meter
from tests.support import lens_samples as sample
from tests.support.samples import ABUSIVE

CALCULATOR = TrainedCalculator(CalculatorMode.ENCODER, EncoderReader(), None, 10)


class Model:
    name = "scripted"

    def __init__(self, **changes):
        """A request that holds a keyword gets that answer, or raises it."""
        self.changes = changes
        self.calls = []

    async def write(self, prompts, meter):
        self.calls.append(prompts)
        return [self._changed(p.request) or sample.answer(p.request) for p in prompts]

    async def choose(self, prompts, options, meter):
        self.calls.append(prompts)
        return [Pick(sample.pick(prompt.request, options)) for prompt in prompts]

    def _changed(self, request):
        change = next((value for word, value in self.changes.items() if word in request), None)
        if isinstance(change, Exception):
            raise change
        return change


async def mapped(text, model=None, agents=None):
    article, lens = (
        accept(text),
        Lens(agents or CapableAgents(model or Model()), CALCULATOR, "scripted"),
    )
    parts = [await lens.read_part(article, part, Meter()) for part in article.parts]
    return await lens.conclude(article, parts, Meter())


async def test_the_five_agents_fill_the_map():
    result = await mapped(sample.ARTICLE)
    findings = result.findings
    assert findings.facts == (sample.FACT,)
    assert findings.claims == (Claim(sample.CLAIM, Grade.ATTRIBUTED, sample.SENTENCES[1]),)
    assert [(each.views, each.omissions) for each in findings.framings] == [
        ((sample.PROGRESSIVE,), ("Riders' incomes.",)),
        ((sample.CONSERVATIVE,), ("The subsidy's size.",)),
    ]
    assert set(findings.techniques) >= {
        Technique("Loaded language", "cruel, heartless", 0),
        Technique("Appeal to fear", sample.FEAR, 2),
    }
    assert (result.summary, result.omission) == (sample.SUMMARY, sample.OMISSION)
    # Of fares, poorer, riders and taxpayers, the framings share the first.
    assert (result.divergence, result.manipulation) == (approx(3 / 4), 2 / 4)


async def test_four_questions_share_one_reading_and_only_the_summariser_hears_the_others():
    model = Model()
    await mapped(sample.ARTICLE, model)
    [readers] = [call for call in model.calls if call[0].request.startswith("Article: ")]
    assert len(readers) == 4
    assert len({(p.instructions, p.examples, p.request.partition("\n")[0]) for p in readers}) == 1
    heard = [call for call in model.calls if "Loaded language" in call[0].request]
    assert heard == model.calls[-2:] and "Riders' incomes." in heard[0][0].request


async def test_an_omission_that_the_article_covers_and_an_invented_summary_are_dropped():
    model = Model(Progressive="Fares hurt. Missing: when in May it starts.", agree="It costs $9.")
    result = await mapped(sample.ARTICLE, model)
    assert result.findings.framings[0].omissions == ()
    assert result.summary == sample.FACT


async def test_whatever_the_check_finds_invented_is_dropped():
    invented = "The council resigned."
    model = Model(
        opponents=invented,
        Progressive=f"{invented} Missing: why it resigned.",
        agree=f"{invented} {sample.SUMMARY}",
        leaves="Why it resigned.",
    )
    result = await mapped(sample.ARTICLE, model)
    assert "resigned" not in repr(result)
    assert (result.summary, result.findings.facts) == (sample.SUMMARY, (sample.FACT,))


EVENT = "The city council voted on Tuesday to raise the property levy."
COST = "The levy will cost the average homeowner 96 dollars a year."
OPINION = "Taxes are far too high, and the government should cut its spending instead."
REPORT = f"{EVENT} {COST} It takes effect on the first of July."
LEAD_UP = "Homeowners who oppose the levy wrote to the city council on Wednesday."
FILLER = "The council's finance committee is due to meet again in the first week of September."


async def mapped_by_a_small_model(*paragraphs, **answers):
    agents = SmallAgents(Model(**answers), SentenceEncoder(), CALCULATOR)
    return await mapped("\n\n".join(paragraphs or (REPORT, LEAD_UP, OPINION)), agents=agents)


async def test_a_small_models_map_quotes_the_article_and_adds_only_values():
    result = await mapped_by_a_small_model(Progressives="fair transport.", Conservatives="thrift")
    view = f"{LEAD_UP}\n\n{OPINION}"
    assert result.findings.facts == (f"\u201c{REPORT}\u201d",)
    assert result.summary == f"One passage from the article: \u201c{REPORT}\u201d"
    assert result.findings.claims == (Claim(f"\u201c{view}\u201d", None, view),)
    assert result.findings.framings[0].views == ("Progressives would stress fair transport.",)
    assert result.omission is None


@pytest.mark.parametrize("marks", ['""', "\u201c\u201d", ("\u201c ", " \u201d"), "\u201e\u201c"])
async def test_a_quotation_is_shown_whole_after_its_lead_up_and_is_attributed(marks):
    speech = f"{marks[0]}{EVENT}\n\n{COST} Think again.{marks[1]}"
    result = await mapped_by_a_small_model(LEAD_UP, speech, FILLER, Story="thrift")
    [claim] = result.findings.claims
    assert (claim.quote, claim.grade) == (f"{LEAD_UP}\n\n{speech}", Grade.ATTRIBUTED)
    assert result.findings.facts == ()


@pytest.mark.parametrize(
    "paragraphs",
    [(OPINION, REPORT), (REPORT, OPINION), (f"{REPORT} (Photo: Ida Lund)",)],
    ids=["after a view", "before a view", "a caption"],
)
async def test_a_statement_among_views_or_with_a_credit_is_no_fact(paragraphs):
    result = await mapped_by_a_small_model(*paragraphs, Story="thrift")
    assert (result.findings.facts, result.summary) == ((), None)


async def test_a_small_model_restates_no_abuse():
    result = await mapped_by_a_small_model(REPORT, LEAD_UP, f'"{ABUSIVE}"', FILLER, Story="thrift")
    assert result.findings.facts and not result.findings.claims
    assert detector.ABUSE in {each.name for each in result.findings.techniques}


@pytest.mark.parametrize(
    "passages",
    [
        [f"{EVENT}\nThat is not true.", COST],
        [f"The mayor wrote to every household in the city:\n{COST}", EVENT],
        [
            "A heading",
            REPORT,
            "Demonstrators gather outside City Hall on Tuesday. Ida Lund/Post",
        ],
        [f"{REPORT} {FILLER} {LEAD_UP}", OPINION],
    ],
)
def test_passages(passages):
    article = Article("\n".join(passages))
    assert [*map(article.passage, article.passages)] == [" ".join(it.split()) for it in passages]


def test_a_text_without_paragraphs_or_long_sentences_still_has_short_passages():
    for text in (f"{EVENT} " * 40, "Go now. " * 400):
        article = Article(text)
        assert max(len(article.passage(each)) for each in article.passages) < 1100


def test_a_credit_line_is_no_part_of_the_next_paragraph():
    credit = "Enlarge this image, which was taken by Ida Lund for the Alder Bay Post"
    assert sentences_of(f"{credit}\n{REPORT} {FILLER}")[:2] == [credit, EVENT]


@pytest.mark.parametrize(
    "answer",
    ["the council ignored public input", "Mayor Quill", "the 40 jobs", " "],
)
async def test_a_small_models_statements_and_new_details_are_dropped(answer):
    result = await mapped_by_a_small_model(Progressives=answer, Conservatives="thrift")
    assert result.findings.framings[0] == Framing(Side.PROGRESSIVE)


async def test_a_claim_is_graded_with_its_neighbours_in_view():
    model = Model()
    await mapped(sample.ARTICLE, model)
    [[asked]] = [call for call in model.calls if call[0].request.startswith("Sentence: ")]
    assert all(sentence in asked.request for sentence in sample.SENTENCES[:3])


async def test_no_line_is_both_a_fact_and_a_contested_claim():
    both = f"{sample.FACT} {sample.CLAIM}"
    findings = (await mapped(sample.ARTICLE, Model(happened=both, dispute=both))).findings
    assert (findings.facts, [c.text for c in findings.claims]) == ((sample.FACT,), [sample.CLAIM])


async def test_a_long_article_is_read_to_its_end_in_short_calls():
    model, text = Model(), sample.long_article(5)
    result = await mapped(text, model)
    assert result.findings.parts == 5
    assert result.findings.sentences_checked == len(sentences_of(text))
    assert "cruel and heartless" in result.findings.techniques[-1].quote
    read = " ".join(call[0].request for call in model.calls if "Article: " in call[0].request)
    assert all(sentence in read for sentence in sentences_of(text))
    assert max(len(p.request) for call in model.calls for p in call) < 2 * PART_CHARACTERS


async def test_a_bad_reply_costs_one_part_and_is_never_a_clean_result():
    refusal = BadReplyError("Refused.")
    result = await mapped(sample.long_article(3), Model(**{"Route 40 ": refusal}))
    assert (result.findings.incomplete_parts, result.summary) == (1, sample.SUMMARY)
    result = await mapped(sample.ARTICLE, Model(agree=refusal))
    assert (result.findings.incomplete_parts, result.summary) == (1, None)
    with pytest.raises(BadReplyError):
        await mapped(sample.ARTICLE, Model(Article=refusal))
    with pytest.raises(ProviderError):
        await mapped(sample.long_article(3), Model(**{"Route 40 ": ProviderError("Down.")}))


async def test_abuse_is_quoted_but_never_restated_and_a_report_of_it_is_mapped():
    abuse, model = ABUSIVE, Model()
    result = await mapped(abuse, model)
    assert Technique(detector.ABUSE, abuse, 0) in result.findings.techniques
    assert (result.summary, result.divergence, result.findings.abusive_parts) == (None, None, 1)
    assert not model.calls
    assert (await mapped(f'{sample.ARTICLE} One man shouted "{ABUSIVE}"')).summary == sample.SUMMARY


@pytest.mark.parametrize(
    "pieces",
    [
        ["Sen. J. Smith of the U.S. Senate paid $3.50 on Jan. 5.", "He left."],
        ['"Why?" she asked.', '"Because."', "It ended!"],
        [
            "A heading",
            "A line that was wrapped by a mail program after sixty letters or so\nIn two.",
        ],
        ["今日は晴れ。", "明日は雨。"],
    ],
)
def test_sentences(pieces):
    assert sentences_of("\n".join(pieces)) == pieces
    if pieces[0] != "A heading":
        assert sentences_of(" ".join(pieces)) == pieces


@settings(derandomize=True, max_examples=60, deadline=None)
@given(st.lists(st.sampled_from(["Word", "a", "x" * 700, "word " * 150, ". ", " ", "\n", "。"])))
def test_parts_lose_no_letter_and_stay_short(pieces):
    article = Article("".join(pieces))
    read = [article.sentences[n] for part in article.parts for n in part]
    assert [*filter(str.isalpha, "".join(read))] == [*filter(str.isalpha, article.text)]
    assert all(s in article.text and len(s) <= SENTENCE_CHARACTERS for s in read)
    longest = PART_CHARACTERS + SENTENCE_CHARACTERS
    assert all(0 < sum(len(read[n]) for n in part) <= longest for part in article.parts)


@pytest.mark.parametrize(
    ("text", "words"),
    [("word " * 6001, "30,000"), ("Go.\n" * 501, "500"), ("Hello.", "too little"), ("", "little")],
    ids=["long", "many lines", "short", "empty"],
)
def test_what_cannot_be_mapped_is_refused(text, words):
    with pytest.raises(InputError, match=words):
        accept(text)
