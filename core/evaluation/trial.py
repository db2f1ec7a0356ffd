"""One run of one strategy on one statement."""

from dataclasses import dataclass

from core.compass import Position, Quadrant


@dataclass(frozen=True)
class Meaning:
    cosine: float
    rouge_l: float
    jaccard: float
    # From 1 to 5, when a model judged the rewrite.
    judged_meaning: int | None = None
    judged_neutrality: int | None = None


@dataclass(frozen=True)
class Trial:
    statement: str
    strategy: str
    run: int
    before: Position
    # The magnitude of the text that stands at the end: with no rewrite, the original's.
    after: float
    converged: bool = False
    iterations: int = 0
    rewrite: str | None = None
    meaning: Meaning | None = None

    @property
    def reduction(self) -> float:
        return 1 - self.after / self.before.magnitude

    @property
    def overcorrected(self) -> bool:
        return self.after > self.before.magnitude

    @property
    def quadrant(self) -> str:
        x, y = self.before.x, self.before.y
        if x == 0 or y == 0:
            return "on an axis"
        return Quadrant(("A" if y > 0 else "L") + ("R" if x > 0 else "L")).value
