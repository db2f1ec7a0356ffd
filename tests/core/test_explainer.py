import json
import random

import pytest

from adapters.models.calculator.reader import EncoderReader
from bot import wording
from core.errors import BadReplyError, ProviderError
from core.explaining.explainer import Explainer
from core.explaining.explanation import Bias, Device, Explanation, Kind, Phrase
from core.models import Pick
from core.scoring.trained_calculator import CalculatorMode, TrainedCalculator
from core.text.cleaning import clean
from core.text.locating import Locator, words_of
from core.usage import Meter

CALCULATOR = TrainedCalculator(CalculatorMode.AUTO, EncoderReader(), None, 10)
PLAIN = "The Senate passed the bill on Monday by 52 votes to 48."
SLANTED = "The Senate passed the draconian bill on Monday by 52 votes to 48."
CIVIL = "I believe that taxes on small businesses should be lower."


class Agents:
    """Each answer is a value, or a function of the passage."""

    def __init__(self, checker="opinion", validator="biased"):
        self.answers = {"checker": checker, "validator": validator}
        self.asked = []

    async def choose(self, prompts, options, meter):
        self.asked.append(agent := "checker" if "fact" in options else "validator")
        answer = self.answers[agent]
        if isinstance(answer, Exception):
            raise answer
        if callable(answer):
            answer = answer(json.loads(prompts[0].request.partition(": ")[2]))
        return [answer if isinstance(answer, Pick) else Pick(answer)]


async def explained(post, agents=None, *, is_capable=False, is_flagged=False):
    explainer = Explainer(CALCULATOR, agents, is_capable)
    return await explainer.explain(post, Meter(), is_flagged=is_flagged)


def places(post, phrase):
    return [post[start:end] for start, end in Locator(post).find(phrase)]


@pytest.mark.parametrize(
    ("post", "kind", "words"),
    [
        (PLAIN, Kind.FACT, []),
        (SLANTED, Kind.FACT, ["draconian"]),
        (SLANTED.replace("draconian", "**DRAC\u200bONIAN**"), Kind.FACT, ["DRAC\u200bONIAN"]),
        ('The senator called the bill "a vile disgrace" on Monday.', Kind.FACT, []),
        ("The town lies north of the river, where a storm destroyed a bridge.", Kind.FACT, []),
        (CIVIL, Kind.OPINION, []),
        (
            CIVIL.replace("small businesses", "the rich").replace("lower", "higher"),
            Kind.OPINION,
            [],
        ),
        ("I think the out-of-touch senator should go.", Kind.OPINION, ["out-of-touch"]),
        ("We should vote these crooks out in November.", Kind.OPINION, ["crooks"]),
    ],
)
async def test_the_reader_explains_with_no_language_model(post, kind, words):
    found = await explained(post)
    bias = Bias.HIGH if words else Bias.LOW
    assert (found.kind, found.bias, found.wordings(post)) == (kind, bias, words)


async def test_a_language_that_the_calculator_knows_needs_no_language_model():
    hot = "Diese Regierung besteht nur aus korrupten Verbrechern und Idioten!"
    assert (await explained(hot)).phrases
    assert (await explained("Der Bundestag stimmt am Freitag über das Gesetz ab.")).bias is Bias.LOW


async def test_a_script_that_the_reader_cannot_read_goes_to_any_model():
    agents = Agents(checker="fact")
    found = await explained("这些卖国贼毁了国家", agents)
    assert (found.kind, found.bias) == (Kind.FACT, Bias.HIGH)


@pytest.mark.parametrize(
    ("post", "checker", "validator", "bias", "asked"),
    [
        (PLAIN, "fact", "biased", Bias.LOW, 1),
        (SLANTED, "fact", "biased", Bias.HIGH, 2),
        (SLANTED, "fact", "neutral", Bias.LOW, 2),
        (CIVIL, "opinion", "biased", Bias.HIGH, 2),
    ],
)
async def test_a_capable_model_validates_opinions_and_facts_with_signs_of_slant(
    post, checker, validator, bias, asked
):
    agents = Agents(checker, validator)
    found = await explained(post, agents, is_capable=True)
    assert (found.kind, found.bias, len(agents.asked)) == (checker, bias, asked)


async def test_a_flag_is_explained_and_never_contradicted():
    post, agents = "Democrats are **TRAITORS**.", Agents(validator="neutral")
    found = await explained(post, agents, is_capable=True, is_flagged=True)
    assert wording.explanation_reason(found, post) == 'It insults ("TRAITORS").'
    assert (await explained(PLAIN, is_flagged=True)).bias is Bias.HIGH


@pytest.mark.parametrize(
    "agents", [Agents(checker=ProviderError("Down.")), Agents(validator=BadReplyError("Refused."))]
)
async def test_a_failure_is_not_a_verdict(agents):
    with pytest.raises((BadReplyError, ProviderError)):
        await explained(SLANTED, agents, is_capable=True)


def test_an_emoji_is_quoted():
    found = Explanation(Kind.OPINION, Bias.HIGH, (Phrase(0, 1, Device.LABEL),))
    assert wording.explanation_reason(found, "🤡 again") == 'It uses a loaded label ("🤡").'


async def test_the_end_of_a_long_post_is_read():
    post = " ".join(f"Bill {number} passed on Monday." for number in range(40)) + " Damn crooks."
    found = await explained(post)
    assert found.bias is Bias.HIGH and "crooks" in " ".join(found.wordings(post))


@pytest.mark.parametrize(
    ("post", "phrase", "found"),
    [
        ("Those **socialist** _traitors_!", "socialist traitors", ["socialist** _traitors"]),
        ("those tr\u200baitors!", "traitors", ["tr\u200baitors"]),
        ("(tr\u0430itors), all", "traitors", ["tr\u0430itors"]),
        ("\uff54raitors", "traitors", ["\uff54raitors"]),
        ("tr||ait||ors win", "traitors", ["tr||ait||ors"]),
        ("tax &amp; spend mob", "tax & spend", ["tax &amp; spend"]),
        ("woke <@123> :clown:\n> mob", "woke mob", ["woke <@123> :clown:\n> mob"]),
        ("see <https://a.org/crooks|crooks here>", "crooks here", ["crooks here"]),
        ("[the crooks](https://a.org/crooks)", "crooks", ["crooks"]),
        ("They\u2019re 100% crooks", "they're 100% crooks", ["They\u2019re 100% crooks"]),
        ("far-left/far-left", "far left", ["far-left", "far-left"]),
        ("这些卖国贼毁了国家", "卖国贼", ["卖国贼"]),
        ("Democrats", "rats", []),
        ("see https://a.org/crooks or @crooks", "crooks", []),
        ("greedy old crooks", "greedy crooks", []),
        ("crooks!!!", "!!!", []),
    ],
)
def test_a_phrase_is_found_in_the_post_as_written(post, phrase, found):
    assert places(post, phrase) == found


def test_any_words_of_the_cleaned_text_are_found_in_the_original():
    rng = random.Random(6)
    disguises = ["{}", "**{}**", "_{}_", "||{}||", "{},", "{} <@1>", "{}\n", "<https://a.org|{}>"]
    for _ in range(200):
        words = rng.sample(["greedy", "crooks", "woke", "mob", "ruin", "taxes", "again"], 5)
        hidden = [rng.choice([word, f"{word[:2]}\u200b{word[2:]}"]) for word in words]
        post = " ".join(rng.choice(disguises).format(word) for word in hidden)
        first = rng.randrange(4)
        phrase = " ".join(words_of(clean(post))[first : first + 2])
        [found] = places(post, phrase)
        letters = found.replace("\u200b", "")
        assert words[first] in letters and words[first + 1] in letters
        assert not any(other in letters for other in words[:first] + words[first + 2 :])
