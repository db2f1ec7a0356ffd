"""What the loop needs of the opinion agents and the judge: the prompts that ask them."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

from core.compass import Quadrant
from core.models import Prompt
from core.rewriting.result import Edit, Opinion


@dataclass(frozen=True)
class Rejected:
    """An earlier wording, as the judge wrote it."""

    text: str
    faults: Sequence[str] = ()
    is_too_strong: bool = False
    charged_words: Sequence[str] = ()


class Panel(Protocol):
    @property
    def keeps_layout(self) -> bool:
        """Whether it is shown the post's lines, lists and emphasis."""

    def opinion(self, post: str, quadrant: Quadrant) -> Prompt:
        """No agent sees another's answer."""

    def rewrite(
        self,
        role: str,
        post: str,
        opinions: Sequence[Opinion],
        rejected: Sequence[Rejected],
        edit: Edit | None,
    ) -> Prompt: ...

    def may_be_pointless(self, post: str) -> bool:
        """Whether to believe the judge when it finds nothing but insult."""
