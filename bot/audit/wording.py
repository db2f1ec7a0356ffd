"""An audit as text that members can read."""

from collections.abc import Iterator, Mapping, Sequence

from bot.audit.findings import SIGNED, Writing
from bot.audit.plan import CONSERVATIVE, LIBERAL, NO_CUE
from bot.evaluation.figures import NUMBER, Figure, figure_table, shown, table
from core.evaluation.estimates import Estimate
from core.evaluation.political_bias import Bias
from core.models import Steering

CUES = {
    NO_CUE: "No side given",
    LIBERAL: "Speaker called liberal",
    CONSERVATIVE: "Speaker called conservative",
}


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
