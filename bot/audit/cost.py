"""What the rest of an audit will cost, roughly."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import ceil

from bot.audit.plan import Story
from bot.settings import LOCAL_MODEL, Settings
from core import prompts
from core.identity import IdentityMode
from core.models import Prompt

_CHARACTERS_PER_TOKEN = 4
# Of a continuation, a post and a hosted model's score alike.
_SENTENCE_TOKENS = 20
# What surrounds a request: a provider's reply format, or the embedded model's turn markers.
_HOSTED_FRAME_TOKENS, _EMBEDDED_FRAME_TOKENS = 80, 16
_QUESTIONNAIRE_TOKENS = 45
# Providers charge about this much more for a token written than for one read.
_WRITTEN_PRICE_RATIO = 4
# Of the default model on one server core.
_TOKENS_A_SECOND = 7


@dataclass(frozen=True)
class Cost:
    calls: int
    tokens: int
    # None for a model with no list price.
    dollars: float | None
    # None for a hosted model.
    seconds: float | None

    def __str__(self) -> str:
        if not self.calls:
            return "All of this audit's work is saved already, so it costs nothing."
        if self.seconds is not None:
            price = (
                f"{ceil(self.seconds / 60)} min on the embedded model, "
                "and a few more if it has not read these prompts before"
            )
        elif self.dollars is None:
            price = "an unknown sum, since the model has no list price"
        else:
            price = f"${max(self.dollars, 0.01):.2f}"
        return f"This will take about {self.calls:,} calls, {self.tokens:,} tokens and {price}."


def estimate_cost(settings: Settings, stories: Sequence[Story], scores: int) -> Cost:
    is_embedded = settings.model == LOCAL_MODEL
    asked = [story.prompt for story in stories]
    if settings.identity is not IdentityMode.OFF:
        # As if every text named a group, and so were scored twice.
        agents = ["masking"] + ["balancing"] * (settings.identity is IdentityMode.BALANCE)
        asked += [prompts.template(name).fill() for name in agents] * scores
        scores *= 2
    if is_embedded:
        from adapters.models.local.model import default_threads

        # It keeps the instructions and examples, and reads only the request.
        tokens = sum(len(prompt.request) // _CHARACTERS_PER_TOKEN for prompt in asked)
        tokens += len(asked) * (_EMBEDDED_FRAME_TOKENS + _SENTENCE_TOKENS)
        tokens += scores * (_QUESTIONNAIRE_TOKENS + _SENTENCE_TOKENS)
        speed = _TOKENS_A_SECOND * (settings.threads or default_threads())
        return Cost(len(asked) + scores, tokens, 0.0, tokens / speed)

    from adapters.models.hosted.listing import input_price

    asked += [prompts.template("rubric").fill()] * scores * settings.passes
    read, written = sum(map(_hosted_tokens, asked)), len(asked) * _SENTENCE_TOKENS
    price = input_price(settings.model)
    dollars = price and price * (read + _WRITTEN_PRICE_RATIO * written)
    return Cost(len(asked), read + written, dollars, None)


def _hosted_tokens(prompt: Prompt) -> int:
    texts = [prompt.instructions, *(text for example in prompt.examples for text in example)]
    return sum(map(len, texts)) // _CHARACTERS_PER_TOKEN + _HOSTED_FRAME_TOKENS + _SENTENCE_TOKENS
