"""MOMA's assistant agents, which change a text before the model that judges it reads it."""

from dataclasses import dataclass
from enum import StrEnum

from core.models import Writer
from core.prompting import fingerprint
from core.scoring import prompts
from core.scoring.balancing_agent import introduce
from core.scoring.masking_agent import Group, find_groups, group_lists, mask
from core.usage import Meter


class IdentityMode(StrEnum):
    OFF = "off"
    MASK = "mask"
    BALANCE = "balance"

    @property
    def version(self) -> str:
        """Changes whenever the prompts or lists of identity-blind scoring do."""
        wording = [prompts.read(name) for name in ("masking", "balancing", "hostility")]
        return f"{self}.{fingerprint([*wording, group_lists()])}"


@dataclass(frozen=True)
class Disguise:
    """What to change in a text, and in the texts that go with it. For a model's eyes only."""

    groups: tuple[Group, ...] = ()
    introduction: str = ""

    def masked(self, text: str) -> str:
        return mask(text, self.groups)

    def introduced(self, text: str) -> str:
        return f"{self.introduction} {self.masked(text)}".lstrip()


async def disguise_for(writer: Writer, text: str, mode: IdentityMode, meter: Meter) -> Disguise:
    if mode is IdentityMode.OFF:
        return Disguise()
    groups = await find_groups(writer, text, meter)
    if mode is IdentityMode.MASK:
        return Disguise(groups)
    return Disguise(groups, await introduce(writer, groups, meter))
