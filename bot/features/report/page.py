"""The full report: one HTML file with no script, which asks the network for nothing."""

from collections.abc import Sequence
from functools import cache
from math import ceil

from jinja2 import Environment, PackageLoader, StrictUndefined

from bot import wording as shared
from bot.features.report import wording
from bot.features.report.figures import CHANNELS_LISTED, Messages, Report, Timespan


def render_page(reports: Sequence[Report], span: Timespan) -> str:
    """Each community has a part of its own, and no figure spans two."""
    return environment().get_template("page.html").render(reports=reports, span=span)


@cache
def environment() -> Environment:
    """The console shows the same parts. There, `cases_url` makes a bar lead to its cases."""
    made = Environment(
        loader=PackageLoader("bot.features.report"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    made.globals.update(
        cases_url=None, say=wording, CHANNELS_LISTED=CHANNELS_LISTED, together=Messages.together
    )
    made.filters.update(
        number=wording.number,
        compact=wording.compact,
        counted=shared.counted,
        percent=wording.percent,
        duration=wording.duration,
        short_day=wording.short_day,
        tame=wording.tame,
        share_of=_share_of,
    )
    return made


def _share_of(part: float, whole: float) -> str:
    """As a CSS class, since the console allows no inline style."""
    return f"share-{min(100, ceil(100 * part / whole)) if whole else 0}"
