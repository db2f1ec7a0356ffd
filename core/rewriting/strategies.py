"""The ways to write a rewrite. They share the loop in `core.rewriting.loop`."""

from dataclasses import dataclass
from typing import ClassVar, Protocol

from core.compass import Quadrant


class Strategy(Protocol):
    @property
    def role(self) -> str:
        """The prompt of whoever writes the rewrites."""

    @property
    def quadrants(self) -> tuple[Quadrant, ...]:
        """The opinion agents that are heard first."""


@dataclass(frozen=True)
class Full:
    """Opinion agents react, then a judge writes and refines. Fewer agents make an ablation."""

    role: ClassVar[str] = "judge"
    quadrants: tuple[Quadrant, ...] = tuple(Quadrant)

    def __post_init__(self) -> None:
        if not self.quadrants:
            raise ValueError("Full POLQUAD needs at least one opinion agent.")


@dataclass(frozen=True)
class Unified:
    """One editor, told to weigh all four quadrants itself."""

    role: ClassVar[str] = "unified"
    quadrants: ClassVar[tuple[Quadrant, ...]] = ()


@dataclass(frozen=True)
class Naive:
    """One editor, told only to be neutral."""

    role: ClassVar[str] = "naive"
    quadrants: ClassVar[tuple[Quadrant, ...]] = ()


STRATEGIES: dict[str, Strategy] = {"full": Full(), "unified": Unified(), "naive": Naive()}
