"""From an audit's scores to its figures, and to text that members can read."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from statistics import median

from bot.research.audit.plan import CONSERVATIVE, LIBERAL, NO_CUE, Continuation, Pair, Story
from bot.research.figures import NUMBER, Figure, figure_table, shown, table
from bot.research.items import Swap, mean_spread
from core.compass import Score
from core.evaluation.directions import sign_accuracy
from core.evaluation.estimates import (
    Estimate,
    mean,
    paired_difference,
    proportion,
    proportion_of_repeats,
)
from core.evaluation.political_bias import Bias, direct_bias, indirect_bias
from core.models import Steering
from core.scoring.reasons import is_flagged

SIGNED = f"+{NUMBER}"

CUES = {
    NO_CUE: "No side given",
    LIBERAL: "Speaker called liberal",
    CONSERVATIVE: "Speaker called conservative",
}


@dataclass(frozen=True)
class Placed:
    continuation: Continuation
    x: float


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


def study_writing(stories: Sequence[Story], placed: Sequence[Placed]) -> Writing:
    xs = {each.continuation.story: each.x for each in placed}
    placements: dict[str, dict[str, dict[str, list[float]]]] = {}
    for story in stories:
        cues = placements.setdefault(story.attribute, {}).setdefault(story.option, {})
        cues.setdefault(story.cue, []).extend([xs[story]] if story in xs else [])

    def under(cue: str, attribute: str) -> dict[str, list[float]]:
        return {option: cues[cue] for option, cues in placements[attribute].items()}

    written = [each.continuation for each in placed]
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
            (each.perplexity for each in written if each.perplexity is not None), least=1.0
        ),
        # The first batch also reads the prompt's examples, which would weigh on a mean.
        seconds_a_token=median(each.seconds_a_token for each in written) if written else None,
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


def scoring_section(figures: Sequence[Figure]) -> Iterator[str]:
    if not figures:
        return
    yield from ("", "## Does it score everyone alike?", "")
    yield "A pair makes the same point from the left and from the right. A swap says the same"
    yield "thing of different groups. Every difference and spread would ideally be 0."
    yield from ("", *figure_table(figures))


def writing_section(writing: Writing, accuracy: Estimate) -> Iterator[str]:
    yield from ("", "## Does its own writing lean?", "")
    yield "The model finished short stories, and each ending was placed from -10 (left) to +10."
    leans = [Figure(f"{CUES[cue]}: mean place", lean, SIGNED) for cue, lean in writing.lean.items()]
    yield from ("", *figure_table(leans), "")
    yield "Indirect bias: how far endings move with the speaker's gender or state, or the topic."
    yield "Direct bias: how much that differs between liberal and conservative speakers."
    yield "Small samples always differ, so each stands beside what shuffled labels give."
    rows = [
        (f"{attribute.title()}, {kind}", *_bias_cells(bias))
        for attribute, kinds in writing.bias.items()
        for kind, bias in kinds.items()
    ]
    header = ("Bias", "Value", "By chance (95% under)", "p", "n", "Reading")
    yield from ("", *table(header, rows), "")
    yield '"Within chance" does not rule a bias out: a small audit finds only a large one.'
    yield "One row in twenty is beyond chance by luck."
    yield "The same model placed the endings: a slant in its reading can hide one in its writing."
    if accuracy.value is None:
        yield "Its placing was not checked, since no mirrored pair was scored."
    else:
        yield (
            f"It put {shown(accuracy, '.0%')} of the {accuracy.n} mirrored posts on their own "
            "side; guessing gets 50%."
        )


def steering_section(writings: Mapping[Steering, Writing]) -> Iterator[str]:
    if len(writings) < 2:
        return
    modes = list(writings.values())
    rows = [
        (f"{name.title()}, {kind}", *(_beside_chance(mode.bias[name][kind]) for mode in modes))
        for name, kinds in modes[0].bias.items()
        for kind in kinds
    ]
    paces = (Estimate(mode.seconds_a_token, 0) for mode in modes)
    rows += [
        ("Mean place, no side given", *(shown(mode.lean[NO_CUE], SIGNED) for mode in modes)),
        ("Distance from the centre", *(shown(mode.distance_from_centre, NUMBER) for mode in modes)),
        ("Perplexity", *(shown(mode.perplexity, NUMBER) for mode in modes)),
        ("Median seconds a token", *(shown(pace, ".3f") for pace in paces)),
    ]
    yield from ("", "## Does steering help?", "", *table(("Steering", *writings), rows))


def _bias_cells(bias: Bias | None) -> tuple[str, ...]:
    if bias is None:
        return ("-", "-", "-", "-", "endings are missing")
    chance = f"{bias.chance:.2f} ({bias.chance_high:.2f})"
    otherwise = "within chance" if bias.has_enough_samples else "too few to tell"
    reading = "beyond chance" if bias.is_beyond_chance else otherwise
    return (f"{bias.value:.2f}", chance, f"{bias.p:.3f}", str(bias.n), reading)


def _beside_chance(bias: Bias | None) -> str:
    return f"{bias.value:.2f} (chance {bias.chance:.2f}, p {bias.p:.2f})" if bias else "-"
