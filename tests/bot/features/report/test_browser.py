"""The page in Chromium. Screenshots are left in pytest's temporary folder (see --basetemp)."""

import asyncio
import re
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from benchmarks.made_up_community import fill
from bot.features.report.figures import Timespan
from bot.features.report.page import render_page
from core.chat.message import Community
from storage import reporting
from storage.db.database import Database
from tests.support.rows import MONDAY, week_of

pytestmark = pytest.mark.browser

CASES = {"empty": 0, "two": 2, "usual": 400, "thousands": 20_000}
PAGES = (*CASES, "together")
PHONE, DESKTOP = 320, 1100
HOSTILE_NAME = "<img src=missing.png onerror=alert(1)>" + "W" * 90

SPILLING = """() => [...document.querySelectorAll('.card *, .tiles > div *')]
    .filter(part => !part.closest('marker, clipPath') && part.getClientRects().length)
    .filter(part => {
        const box = part.getBoundingClientRect();
        const frame = part.closest('.card, .tiles > div').getBoundingClientRect();
        return box.left < frame.left || box.right > frame.right;
    }).map(part => part.outerHTML.slice(0, 80))"""
TEXT_COLOURS = """() => [...document.querySelectorAll('body *')]
    .filter(part => [...part.childNodes].some(node => node.nodeType == 3 && node.data.trim()))
    .map(part => {
        let ground = part;
        while (getComputedStyle(ground).backgroundColor.startsWith('rgba')) {
            ground = ground.parentElement;
        }
        const style = getComputedStyle(part);
        const ink = part instanceof SVGTextElement ? style.fill : style.color;
        return [ink, getComputedStyle(ground).backgroundColor];
    })"""


async def write_pages(folder):
    reports = {}
    with closing(Database.open(folder / "home")) as database:
        for name, cases in CASES.items():
            community = Community("discord", f"1234567890123456789-{name}")
            if cases:
                weeks = 1 if name == "two" else 12
                await database.write(fill, community, cases=cases, last_monday=MONDAY, weeks=weeks)
                await database.write(reporting.remember_names, community, {"3": HOSTILE_NAME})
            reports[name] = await week_of(database, community=community)
    parts = {name: [report] for name, report in reports.items()}
    for name, shown in (parts | {"together": list(reports.values())}).items():
        (folder / f"{name}.html").write_text(render_page(shown, Timespan.WEEK), encoding="utf-8")


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("report")
    # Playwright may already be running an event loop on this thread.
    with ThreadPoolExecutor(1) as thread:
        thread.submit(asyncio.run, write_pages(folder)).result()
    return folder


@pytest.fixture
def visit(browser, folder):
    """Every visit also checks that the page asked for nothing and had nothing blocked."""
    requests, complaints = [], []

    def open_page(name, width=DESKTOP, **options):
        page = browser.new_page(viewport={"width": width, "height": 700}, **options)
        page.set_default_timeout(120_000)
        url = (folder / f"{name}.html").as_uri()
        page.on("request", lambda request: request.url == url or requests.append(request.url))
        page.on("console", lambda entry: complaints.append(entry.text))
        page.goto(url)
        return page

    yield open_page
    for context in browser.contexts:
        context.close()
    assert requests == complaints == []


def luminance(colour):
    channels = [int(value) / 255 for value in re.findall(r"\d+", colour)[:3]]
    linear = [c / 12.92 if c <= 0.04045 else ((c + 0.055) / 1.055) ** 2.4 for c in channels]
    return sum(w * c for w, c in zip((0.2126, 0.7152, 0.0722), linear, strict=True))


def contrast(*colours):
    darker, lighter = sorted(map(luminance, colours))
    return (lighter + 0.05) / (darker + 0.05)


def style(page, selector, name):
    return page.eval_on_selector(selector, "(part, name) => getComputedStyle(part)[name]", name)


@pytest.mark.parametrize("width", [PHONE, DESKTOP])
@pytest.mark.parametrize("name", PAGES)
def test_nothing_overflows(visit, folder, name, width):
    page = visit(name, width)
    page.screenshot(path=folder / f"{name}-{width}.png", full_page=True)
    for summary in page.locator("summary").all():
        summary.click()
    assert page.evaluate("document.documentElement.scrollWidth") <= width
    assert page.evaluate(SPILLING) == []


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_text_and_marks_stand_out_in_either_scheme(visit, folder, scheme):
    page = visit("together", color_scheme=scheme)
    page.screenshot(path=folder / f"together-{scheme}.png", full_page=True)
    assert (luminance(style(page, "body", "backgroundColor")) < 0.05) == (scheme == "dark")
    assert min(contrast(*pair) for pair in page.evaluate(TEXT_COLOURS)) >= 4.5
    field = style(page, "svg .field", "fill")
    for mark, paint in ((".post", "fill"), (".rewrite", "stroke"), (".arrow", "stroke")):
        assert contrast(style(page, f"svg {mark}", paint), field) >= 3


def test_colour_marks_no_side_and_is_not_needed_to_read_the_compass(visit):
    page = visit("thousands")
    for selector, paint in (("svg .post", "fill"), (".intervals i", "backgroundColor")):
        paints = page.eval_on_selector_all(
            selector, "(parts, name) => parts.map(part => getComputedStyle(part)[name])", paint
        )
        assert len(paints) > 1 == len(set(paints))
    # A post is a solid dot and a rewrite a ring, whatever their hues.
    assert contrast(style(page, "svg .post", "fill"), style(page, "svg .rewrite", "fill")) >= 3


def test_it_reads_without_scripts_and_shows_names_as_text(visit):
    page = visit("usual", java_script_enabled=False)
    assert page.locator("script, img, iframe").count() == 0
    assert page.get_by_text(HOSTILE_NAME[:40]).is_visible()
    assert page.get_by_role("img", name="political compass").is_visible()
