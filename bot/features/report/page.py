"""The full report: one HTML file with no script, which asks the network for nothing."""

from collections import Counter
from collections.abc import Sequence
from functools import cache

from jinja2 import Environment, PackageLoader, StrictUndefined

from bot import wording as shared
from bot.features.report import wording
from bot.features.report.figures import CHANNELS_LISTED, Messages, Report, Timespan
from storage.tables import Outcome


def render_page(reports: Sequence[Report], span: Timespan) -> str:
    """Each community has a part of its own, and no figure spans two."""
    return _environment().get_template("page.html").render(reports=reports, span=span)


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=PackageLoader("bot.features.report"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.globals.update(say=wording, CHANNELS_LISTED=CHANNELS_LISTED, together=_together)
    environment.filters.update(
        number=wording.number,
        compact=wording.compact,
        counted=shared.counted,
        percent=wording.percent,
        duration=wording.duration,
        short_day=wording.short_day,
        tame=wording.tame,
        share_of=_share_of,
    )
    return environment


def _share_of(part: float, whole: float) -> str:
    """As a CSS length."""
    return f"{100 * part / whole if whole else 0:.1f}%"


def _together(parts: Sequence[Messages]) -> Messages:
    return Messages(sum((part.outcomes for part in parts), Counter[Outcome]()))
