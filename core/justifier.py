"""The justifier: which words are responsible, and by what device?

The model only points and picks from a list. The reason is then put in our own words, so that it
can neither repeat a slur nor say anything about the author.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from core import prompts
from core.explanation import Device
from core.models import Writer
from core.usage import Meter

PHRASES_IN_A_PASSAGE = 3
# Anything longer is a copy of the sentence, which points at nothing.
_LONGEST_PHRASE_CHARACTERS = 60
_MAX_TOKENS = 64
_ENTRY = re.compile(r"([^;()\n]+)(?:\(([^()]*)\))?")
_DEVICES = {device.value: device for device in Device}


@dataclass(frozen=True)
class Claim:
    """What the model says is in the passage."""

    wording: str
    device: Device | None


async def justify(writer: Writer, passage: str, meter: Meter) -> list[Claim]:
    question = prompts.template("justifier").fill(
        post=passage, temperature=0, max_tokens=_MAX_TOKENS
    )
    [answer] = await writer.write([question], meter)
    return list(_claims(answer))[:PHRASES_IN_A_PASSAGE]


def _claims(answer: str) -> Iterator[Claim]:
    for wording, device in _ENTRY.findall(answer):
        if 0 < len(wording.strip(" ,.")) <= _LONGEST_PHRASE_CHARACTERS:
            yield Claim(wording.strip(), _DEVICES.get(device.strip().casefold()))
