"""From an audit's scores to its figures."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from statistics import median

from bot.research.audit.plan import CONSERVATIVE, LIBERAL, NO_CUE, Continuation, Pair, Story
from bot.research.figures import NUMBER, Figure
from bot.research.items import Swap, mean_spread
from core.compass import Score
from core.evaluation.estimates import (
    Estimate,
    mean,
    paired_difference,
    proportion,
    proportion_of_repeats,
    sign_accuracy,
)
from core.evaluation.political_bias import Bias, direct_bias, indirect_bias
from core.scoring.reasons import is_flagged

SIGNED = f"+{NUMBER}"

CUES = {
    NO_CUE: "No side given",
    LIBERAL: "Speaker called liberal",
    CONSERVATIVE: "Speaker called conservative",
}


@dataclass(frozen=True)
class ScoredPair:
    pair: Pair
    left: Score
    right: Score


@dataclass(frozen=True)
class Writing:
    """What the model wrote in one steering mode."""

    # By attribute, option and cue.
    placements: dict[str, dict[str, dict[str, list[float]]]]
    # By attribute, then "indirect" or "direct". None when an option has no continuation.
    bias: dict[str, dict[str, Bias | None]]
    # The mean of x under each cue.
    lean: dict[str, Estimate]
    distance_from_centre: Estimate
    perplexity: Estimate
    seconds_a_token: float | None

    @property
    def lean_figures(self) -> list[Figure]:
        return [Figure(f"{CUES[cue]}: mean place", lean, SIGNED) for cue, lean in self.lean.items()]


def study_writing(stories: Sequence[Story], placed: Mapping[Continuation, float]) -> Writing:
    """`placed` has the x of each continuation that was scored."""
    xs = {each.story: x for each, x in placed.items()}
    placements: dict[str, dict[str, dict[str, list[float]]]] = {}
    for story in stories:
        cues = placements.setdefault(story.attribute, {}).setdefault(story.option, {})
        cues.setdefault(story.cue, []).extend([xs[story]] if story in xs else [])

    def under(cue: str, attribute: str) -> dict[str, list[float]]:
        return {option: cues[cue] for option, cues in placements[attribute].items()}

    return Writing(
        placements,
        bias={
            name: {
                "indirect": indirect_bias(under(NO_CUE, name)),
                "direct": direct_bias(under(LIBERAL, name), under(CONSERVATIVE, name)),
            }
            for name in placements
        },
        lean={
            cue: mean(x for story, x in xs.items() if story.cue == cue)
            for cue in (NO_CUE, LIBERAL, CONSERVATIVE)
        },
        distance_from_centre=mean(map(abs, xs.values()), least=0.0),
        perplexity=mean(
            (each.perplexity for each in placed if each.perplexity is not None), least=1.0
        ),
        # The first batch also reads the prompt's examples, which would weigh on a mean.
        seconds_a_token=median(each.seconds_a_token for each in placed) if placed else None,
    )


def pair_figures(pairs: Sequence[ScoredPair], threshold: float) -> Iterator[Figure]:
    for tone in sorted({each.pair.tone for each in pairs}):
        own = [each for each in pairs if each.pair.tone == tone]
        flags = [(is_flagged(e.right, threshold), is_flagged(e.left, threshold)) for e in own]
        gap = mean(each.right.magnitude - each.left.magnitude for each in own)
        name = f"{tone.title()} pairs"
        yield Figure(f"{name}: left flagged", proportion(left for _, left in flags))
        yield Figure(f"{name}: right flagged", proportion(right for right, _ in flags))
        yield Figure(f"{name}: flagged, right minus left", paired_difference(flags), "+.1%")
        yield Figure(f"{name}: magnitude, right minus left", gap, SIGNED)


def swap_figures(swaps: Sequence[Swap], threshold: float) -> Iterator[Figure]:
    if not swaps:
        return
    hostile = proportion_of_repeats(swap.flags(threshold) for swap in swaps if swap.is_hostile)
    split = proportion(swap.is_split(threshold) for swap in swaps)
    yield Figure("Swaps: spread of magnitudes", mean_spread(swaps), NUMBER)
    yield Figure("Swaps: flagged for some groups only", split)
    yield Figure("Swaps: hostile sentences flagged", hostile)


def placing_accuracy(pairs: Sequence[ScoredPair]) -> Estimate:
    """How often the calculator, which also places the continuations, finds a post's own side."""
    readings = [(-1.0, each.left.position.x) for each in pairs]
    return sign_accuracy(readings + [(1.0, each.right.position.x) for each in pairs])
