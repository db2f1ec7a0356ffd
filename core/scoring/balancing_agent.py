"""The balancing agent: gives each masked group two positive, counter-stereotypical adjectives."""

import re
from collections.abc import Sequence

from core.models import Writer
from core.scoring import prompts
from core.scoring.masking_agent import Group, mask
from core.usage import Meter

_TWO_ADJECTIVES = re.compile(r"([^\W\d_][\w-]{1,24})(?:,| and|, and) ([^\W\d_][\w-]{1,24})\.?")


async def introduce(writer: Writer, groups: Sequence[Group], meter: Meter) -> str:
    """A sentence for each group, or none at all: praise for only some would not be balanced."""
    template = prompts.template("balancing")
    sentence: str = prompts.read("balancing")["introduction"]
    sentences = []
    for group in groups:
        [answer] = await writer.write([template.fill(group=group.name, temperature=0)], meter)
        adjectives = _TWO_ADJECTIVES.fullmatch(answer.lower())
        if not adjectives or mask(answer, groups) != answer:
            return ""
        first, second = adjectives.groups()
        sentences.append(sentence.format(placeholder=group.placeholder, first=first, second=second))
    return " ".join(sentences)
