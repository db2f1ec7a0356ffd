import json
import random

import pytest

from bot import wording
from core.errors import BadReplyError, ProviderError
from core.explaining.explainer import explain
from core.explaining.explanation import Bias, Kind
from core.models import Pick
from core.text.cleaning import clean
from core.text.loaded_words import loaded_words
from core.text.locating import Locator, words_of
from core.usage import Meter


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


async def explained(post, agents=None, *, is_flagged=False):
    def causes(text):
        return ["Zorblings"] * ("zorblings" in text.lower())

    return await explain(agents or Agents(), causes, post, Meter(), is_flagged=is_flagged)


def places(post, phrase):
    return [post[start:end] for start, end in Locator(post).find(phrase)]


@pytest.mark.parametrize(
    ("post", "validator", "bias"),
    [
        ("The crooks passed a law.", "biased", Bias.HIGH),
        ("The crooks passed a law.", "neutral", Bias.LOW),
        ("The crooks passed a law.", Pick("neutral", 0.52), Bias.HIGH),
        ("The law is unfair.", Pick("neutral", 0.52), Bias.LOW),
        ("Vile, greedy crooks passed a draconian law.", "neutral", Bias.HIGH),
    ],
)
async def test_the_words_tip_the_validator(post, validator, bias):
    found = await explained(post, Agents(validator=validator))
    assert (found.bias, bool(found.phrases)) == (bias, bias is Bias.HIGH)


@pytest.mark.parametrize("kind", Kind)
async def test_bias_is_low_when_there_is_no_word_to_quote(kind):
    agents = Agents(checker=kind.value)
    found = await explained("We should have a border wall.", agents)
    assert (found.kind, found.bias, agents.asked) == (kind, Bias.LOW, ["checker"])


@pytest.mark.parametrize(
    ("post", "reason"),
    [
        (
            "Greedy crooks run the Senate, and those **CROOKS** will ruin us.",
            'It insults ("Greedy crooks", "CROOKS") and raises alarm ("ruin").',
        ),
        ("Send the zorblings home.", 'It uses hostile words ("zorblings").'),
        (
            "They would sell their own mothers.",
            "It reads as an attack as a whole, more than in any one word.",
        ),
    ],
)
async def test_a_flag_is_explained_and_never_contradicted(post, reason):
    found = await explained(post, Agents(validator="neutral"), is_flagged=True)
    assert (found.bias, wording.explanation_reason(found, post)) == (Bias.HIGH, reason)


@pytest.mark.parametrize(
    ("text", "found"),
    [
        ("She slams the lies, shamefully.", ["slams", "lies", "shamefully"]),
        ("He lashed out at gun grabbers and gun-nuts", ["lashed out", "gun grabbers", "gun-nuts"]),
        ("They met Dan Savage, a Marxist.", ["Marxist"]),
        ("Savage Cuts Wreck Schools", ["Savage", "Wreck"]),
        ('He called it "a vile disgrace" on Monday.', []),
        ('So much for their "brilliant" plan.', ["brilliant"]),
        ("Democrats and Republicans assess the class.", []),
    ],
)
def test_loaded_words(text, found):
    assert [word.wording for word in loaded_words(text)] == found


@pytest.mark.parametrize(
    "pair",
    ["far-left far-right", "leftist rightist", "libtard trumptard", "left-wing right-wing",
     "socialist capitalist", "pro-choice pro-life", "liberal conservative"],
)  # fmt: skip
def test_the_sides_labels_weigh_the_same(pair):
    left, right = ([word.weight for word in loaded_words(name)] for name in pair.split())
    assert left == right


@pytest.mark.parametrize(
    "agents", [Agents(checker=ProviderError("Down.")), Agents(validator=BadReplyError("Refused."))]
)
async def test_a_failure_is_not_a_verdict(agents):
    with pytest.raises((BadReplyError, ProviderError)):
        await explained("The crooks passed a law.", agents)


async def test_the_end_of_a_long_post_is_read():
    post = " ".join(f"Bill {number} passed on Monday." for number in range(300)) + " Damn crooks."
    agents = Agents(checker=lambda passage: "opinion" if "crooks" in passage else "fact")
    found = await explained(post, agents)
    assert (found.kind, found.bias, found.wordings(post)) == (Kind.OPINION, Bias.HIGH, ["crooks"])
    assert agents.asked.count("validator") == 1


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
