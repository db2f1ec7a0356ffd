import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pytest import approx

from core.errors import BadReplyError, InputError, ProviderError
from core.lens import detector
from core.lens.article import PART_CHARACTERS, SENTENCE_CHARACTERS, Article, accept, sentences_of
from core.lens.framing_map import Claim, Grade, Technique
from core.lens.reader import Lens
from core.models import Pick
from core.usage import Meter
from tests.support import lens_samples as sample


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


async def mapped(text, model=None):
    article, lens = accept(text), Lens(model or Model())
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
    assert findings.techniques == (
        Technique("Loaded language", "cruel, Heartless", 0),
        Technique("Appeal to fear", sample.FEAR, 2),
    )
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
    assert heard == [model.calls[-1]] and "Riders' incomes." in heard[0][0].request


@pytest.mark.parametrize("quote", ["a wicked plot", "rue", "...", BadReplyError("Cut off.")])
async def test_a_quote_that_is_not_in_the_sentence_gives_way_to_the_sentence(quote):
    result = await mapped(sample.ARTICLE, Model(Sentence=quote))
    assert result.findings.techniques[0].quote == sample.LOADED


async def test_an_omission_that_the_article_covers_and_an_invented_summary_are_dropped():
    model = Model(Progressive="Fares hurt. Missing: when in May it starts.", agree="It costs $9.")
    result = await mapped(sample.ARTICLE, model)
    assert result.findings.framings[0].omissions == ()
    assert result.summary == sample.FACT


async def test_no_line_is_both_a_fact_and_a_contested_claim():
    both = f"{sample.FACT} {sample.CLAIM}"
    findings = (await mapped(sample.ARTICLE, Model(happened=both, dispute=both))).findings
    assert (findings.facts, [c.text for c in findings.claims]) == ((sample.FACT,), [sample.CLAIM])


async def test_a_long_article_is_read_to_its_end_in_short_calls():
    model, text = Model(), sample.long_article(5)
    result = await mapped(text, model)
    assert result.findings.parts == 5
    assert result.findings.sentences_checked == len(sentences_of(text))
    assert result.findings.techniques[-1].quote == "The very last line is cruel."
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
    abuse, model = "Those people are vermin, every last one of them.", Model()
    result = await mapped(abuse, model)
    assert result.findings.techniques == (Technique(detector.ABUSE, abuse, 0),)
    assert (result.summary, result.divergence, result.findings.abusive_parts) == (None, None, 1)
    assert len(model.calls) == 1
    assert (await mapped(f'{sample.ARTICLE} One man shouted "vermin".')).summary == sample.SUMMARY


@pytest.mark.parametrize(("likelihood", "found"), [(0.3, ["Loaded language"]), (0.6, [])])
async def test_an_unlikely_none_gives_way_to_the_likeliest_technique(likelihood, found):
    class Unsure(Model):
        async def choose(self, prompts, options, meter):
            return [Pick(options[0], likelihood) for _ in prompts]

    techniques = await detector.detect(Article(sample.LOADED), range(1), Unsure(), Meter())
    assert [technique.name for technique in techniques] == found


@pytest.mark.parametrize(("option", "found"), [("hate", ["Name-calling"]), ("authority", [])])
async def test_the_answers_that_a_small_model_overuses_must_be_sure(option, found):
    class Unsure(Model):
        async def choose(self, prompts, options, meter):
            return [Pick(option, 0.6) for _ in prompts]

    techniques = await detector.detect(Article(sample.LOADED), range(1), Unsure(), Meter())
    assert [technique.name for technique in techniques] == found


def test_each_answer_of_the_detector_starts_with_a_letter_of_its_own():
    assert len({option[0] for option in detector.OPTIONS}) == len(detector.OPTIONS)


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
