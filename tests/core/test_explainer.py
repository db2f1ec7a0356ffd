import json
import random

import pytest

from bot import wording
from core.cleaning import clean
from core.errors import BadReplyError, ProviderError
from core.explainer import explain
from core.explanation import Bias, Device, Kind
from core.locating import Locator, words_of
from core.models import Pick
from core.usage import Meter
from core.validator import CUT, OPINION_CUT


class Agents:
    """Each answer is a value, or a function of the passage."""

    def __init__(self, checker="opinion", validator="biased", justifier="crooks (insult)"):
        self.answers = {"checker": checker, "validator": validator, "justifier": justifier}
        self.asked = []

    async def choose(self, prompts, options, meter):
        answer = self._answer("checker" if "fact" in options else "validator", prompts)
        return [answer if isinstance(answer, Pick) else Pick(answer)]

    async def write(self, prompts, meter):
        return [self._answer("justifier", prompts)]

    def _answer(self, agent, prompts):
        self.asked.append(agent)
        answer = self.answers[agent]
        if isinstance(answer, Exception):
            raise answer
        passage = json.loads(prompts[0].request.partition(": ")[2])
        return answer(passage) if callable(answer) else answer


def places(post, phrase):
    return [post[start:end] for start, end in Locator(post).find(phrase)]


@pytest.mark.parametrize(
    ("checker", "validator", "kind", "bias", "asked"),
    [
        ("fact", "biased", Kind.FACT, Bias.LOW, 1),
        (Pick("fact", 0.5), "biased", Kind.FACT, Bias.HIGH, 3),
        ("tinted", "biased", Kind.FACT, Bias.HIGH, 3),
        ("tinted", "neutral", Kind.FACT, Bias.LOW, 2),
        ("opinion", "neutral", Kind.OPINION, Bias.LOW, 2),
        ("opinion", "biased", Kind.OPINION, Bias.HIGH, 3),
        ("tinted", Pick("neutral", 1 - CUT + 0.01), Kind.FACT, Bias.LOW, 2),
        ("tinted", Pick("neutral", 1 - CUT - 0.01), Kind.FACT, Bias.HIGH, 3),
        ("opinion", Pick("biased", OPINION_CUT - 0.01), Kind.OPINION, Bias.LOW, 2),
        ("opinion", Pick("biased", OPINION_CUT + 0.01), Kind.OPINION, Bias.HIGH, 3),
    ],
)
async def test_only_what_may_be_slanted_is_validated(checker, validator, kind, bias, asked):
    agents = Agents(checker, validator)
    found = await explain(agents, "The crooks passed a law.", Meter())
    assert (found.kind, found.bias, bool(found.phrases)) == (kind, bias, bias is Bias.HIGH)
    assert found.is_plain_fact == ((kind, bias) == (Kind.FACT, Bias.LOW))
    assert agents.asked == ["checker", "validator", "justifier"][:asked]


@pytest.mark.parametrize("kind", Kind)
async def test_a_doubtful_checker_is_made_to_choose(kind):
    answers = iter([Pick("tinted", 0.6), Pick(kind.value, 0.6)])
    agents = Agents(checker=lambda _: next(answers))
    found = await explain(agents, "The crooks are ruining us.", Meter())
    assert (found.kind, found.bias) == (kind, Bias.HIGH)


async def test_only_phrases_that_the_post_has_are_kept():
    post = "Greedy crooks run the Senate, and those CROOKS will ruin us."
    answer = 'ruin (Alarm); "greedy crooks" (insult), crooks (slur)'
    found = await explain(Agents(justifier=answer), post, Meter())
    assert found.wordings(post) == ["Greedy crooks", "CROOKS", "ruin"]
    assert found.devices == [Device.INSULT, Device.ALARM]
    assert wording.explanation_reason(found) == "The wording calls people names, and raises alarm."

    invented = await explain(Agents(justifier="fascists (label)"), post, Meter())
    assert (invented.bias, invented.phrases) == (Bias.HIGH, ())


@pytest.mark.parametrize(
    "answer",
    [
        "zorblings (the author is a bigot who says zorblings)",
        "The author is a bigot, and calls people zorblings.",
        "zorblings (insult)",
        BadReplyError("Refused."),
    ],
)
async def test_nothing_that_the_model_writes_reaches_the_reason(answer):
    found = await explain(Agents(justifier=answer), "Send the zorblings home.", Meter())
    assert found.bias is Bias.HIGH
    assert not {"zorblings", "author", "bigot"} & set(words_of(wording.explanation_line(found)))


@pytest.mark.parametrize(
    "agents",
    [
        Agents(checker=BadReplyError("Refused.")),
        Agents(validator=BadReplyError("Refused.")),
        Agents(justifier=ProviderError("Down.")),
    ],
)
async def test_a_failure_is_not_a_verdict(agents):
    with pytest.raises((BadReplyError, ProviderError)):
        await explain(agents, "The crooks passed a law.", Meter())


async def test_the_end_of_a_long_post_is_read():
    post = " ".join(f"Bill {number} passed on Monday." for number in range(300)) + " Damn crooks."
    agents = Agents(checker=lambda passage: "opinion" if "crooks" in passage else "fact")
    found = await explain(agents, post, Meter())
    assert (found.kind, found.bias, found.wordings(post)) == (Kind.OPINION, Bias.HIGH, ["crooks"])
    assert agents.asked.count("justifier") == 1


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
