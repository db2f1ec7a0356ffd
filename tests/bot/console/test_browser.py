"""The real `polquad console` in Chromium, on the demo's week.

Screenshots of every page are left in pytest's temporary folder (see --basetemp).
"""

import asyncio
import itertools
import os
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from urllib.parse import urljoin

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from core.chat.message import FILE_PLATFORM, Community
from core.clock import now
from storage import cases
from storage.db.database import Database
from tests.support import rows
from tests.support.provider import Provider
from tests.support.samples import ROOT, STRIDENT

pytestmark = pytest.mark.browser
expect.set_options(timeout=20_000)

DEMO = ROOT / "docs/demo-conversation.jsonl"
PAGES = ("queue", "incidents", "incidents/1", "report", "tuning", "try", "status")


def polquad(environment, *arguments, run=subprocess.run, **options):
    command = [sys.executable, "-m", "bot.cli", *map(str, arguments)]
    return run(command, env=environment, stdout=subprocess.PIPE, text=True, **options)


@pytest.fixture(scope="module")
def console(browser, tmp_path_factory):
    """A browser that has signed in, and the process's environment."""
    folder = tmp_path_factory.mktemp("console")
    with Provider() as provider:
        ours = ("POLQUAD_", "DISCORD_", "SLACK_", "OPENAI_")
        environment = {k: v for k, v in os.environ.items() if not k.startswith(ours)} | provider.env
        environment |= {"POLQUAD_HOME": str(folder / "home"), "POLQUAD_CALCULATOR": "encoder"}
        polquad(environment, "scan", DEMO, "--no-rewrite", "--limit", 34, check=True, cwd=folder)
        serving = polquad(environment, "console", "--port", 0, run=subprocess.Popen, cwd=folder)
        with serving, closing(browser.new_context()) as context:
            try:
                page = context.new_page()
                page.goto(serving.stdout.readline())
                page.get_by_role("button", name="Sign in").dblclick(delay=20)
                # The second click may cut the first navigation short, so only its end is awaited.
                expect(page).to_have_url(re.compile("/queue$"), timeout=30_000)
                yield context, page.url.removesuffix("queue"), environment, folder
            finally:
                serving.terminate()
        assert serving.returncode == 0


@pytest.fixture
def visit(console):
    """Every visit also checks that nothing was blocked, broke, or came from another site."""
    context, base, *_ = console
    faults = []
    with closing(context.new_page()) as page:
        page.on("pageerror", lambda error: faults.append(error))
        page.on("console", lambda it: "Security Policy" in it.text and faults.append(it.text))
        page.on("request", lambda it: "//127.0.0.1" in it.url or faults.append(it.url))

        def go(path):
            page.goto(urljoin(base, path))
            return page

        yield go
    assert faults == []


@pytest.mark.parametrize(("width", "scheme"), [(1280, "light"), (360, "dark")])
def test_every_page_is_accessible_and_fits(visit, console, width, scheme):
    for path in PAGES:
        page = visit(path)
        page.set_viewport_size({"width": width, "height": 800})
        page.emulate_media(color_scheme=scheme)
        page.screenshot(path=console[3] / f"{path.replace('/', '')}-{width}.png", full_page=True)
        results = Axe().run(page)
        assert results.violations_count == 0, f"{path}: {results.generate_report()}"
        assert page.evaluate("document.documentElement.scrollWidth") <= width, path


class Queue:
    """A community of its own, with cases whose order in the queue is that of their ids."""

    numbers = itertools.count()

    def __init__(self, database):
        self.database = database
        self.community = Community(FILE_PLATFORM, f"town-{next(self.numbers)}")
        self.path = f"/c/{database.digest('console', FILE_PLATFORM, self.community.id)[:12]}/queue"

    def run(self, work, *arguments):
        # Playwright has this thread's event loop.
        with ThreadPoolExecutor(1) as thread:
            return thread.submit(asyncio.run, self.database.write(work, *arguments)).result()

    def add(self, count=1, **fields):
        made = [rows.case(community=self.community, sent_at=now(), **fields) for _ in range(count)]
        self.run(rows.add, *made)
        return [case.id for case in made]

    def cases(self):
        return self.run(lambda session: cases.page(session, self.community, after_id=0, limit=99))

    def statuses(self):
        return [case.status for case in self.cases()]


@pytest.fixture
def queue(console):
    with closing(Database.open(console[3] / "home")) as database:
        yield Queue(database)


def press(page, keys):
    for key in keys:
        page.keyboard.press(key)


def holds(page, case_id):
    expect(page.locator("#case")).to_have_attribute("data-case", str(case_id))


def test_keys_decide_what_is_ticked_across_pages_and_undo_it(visit, queue):
    (threat,) = queue.add(reasons=["threat"])
    others = queue.add(27, author_id=None, author_name=None)
    page = visit(queue.path)
    page.evaluate("window.isSamePage = true")
    press(page, "jx" + "j" * 24 + "x")
    holds(page, others[24])
    expect(page.locator("#ticked")).to_have_text("2 selected")
    press(page, "k")
    holds(page, others[23])
    expect(page.locator(".list .current")).to_be_in_viewport()
    page.locator(f"#open-{threat}").click()
    holds(page, threat)
    press(page, "d")
    expect(page.locator(".outcome")).to_contain_text("2 cases dismissed")
    assert [it.id for it in queue.cases() if it.status != "open"] == [others[0], others[24]]
    press(page, "ju")
    expect(page.locator(".outcome")).to_contain_text("2 cases are open again")
    assert set(queue.statuses()) == {"open"} and page.evaluate("window.isSamePage")


def test_a_refresh_moves_nothing_and_a_note_goes_with_the_decision(visit, queue):
    ids = queue.add(24)
    page = visit(queue.path)
    press(page, "xj")
    holds(page, ids[1])
    press(page, "n")
    page.evaluate("scrollTo(0, 600)")
    top = page.locator(f"#row-{ids[8]}").bounding_box()["y"]
    queue.add(x=9.0)
    expect(page.locator("#count")).to_contain_text("25 waiting")
    assert page.locator(f"#row-{ids[8]}").bounding_box()["y"] == pytest.approx(top, abs=1)
    page.keyboard.type("did check")
    expect(page.locator(f"#select-{ids[0]}")).to_be_checked()
    press(page, ["Escape", "Escape", "j", "k"])
    expect(page.locator(f"#note-{ids[1]}")).to_have_value("did check")
    page.wait_for_function("() => turns.then(() => true)")
    page.locator("#decide .primary").dblclick(delay=150)
    holds(page, ids[2])
    page.wait_for_function("() => turns.then(() => true)")
    (decided,) = [case for case in queue.cases() if case.status != "open"]
    assert (decided.id, decided.actions[0].detail) == (ids[1], "did check")


def test_a_key_never_decides_a_case_that_was_not_yet_shown(visit, queue):
    queue.add(3)
    page = visit(queue.path)
    # Both keys wait behind a slow turn. A route would miss a request that is made at once.
    page.evaluate("void inTurn(() => new Promise((end) => (window.endTurn = end)))")
    press(page, "dd")
    page.evaluate("endTurn()")
    expect(page.locator(".problem")).to_contain_text("that key was ignored")
    assert queue.statuses() == ["dismissed", "open", "open"]


def test_a_threat_elsewhere_shows_up_and_errors_are_the_servers_own(visit, queue):
    queue.add()
    page, other = visit(queue.path), Queue(queue.database)
    other.add(reasons=["threat"])
    expect(page.locator("#elsewhere")).to_contain_text(f"{other.community.id} (1)")
    page.route(
        "**/changes*", lambda route: route.continue_(url=route.request.url.replace("/c/", "/x/"))
    )
    expect(page.locator("#offline")).to_contain_text("There is no such page")
    page.route("**/changes*", lambda route: route.abort())
    expect(page.locator("#offline")).to_contain_text("not answering")


def test_a_phone_has_room_for_a_finger(visit, queue, console):
    queue.add(2)
    queue.add(status="confirmed")
    small = """targets => targets.filter(it => it.checkVisibility())
        .filter(it => Math.min(it.offsetWidth, it.offsetHeight) < 44).map(it => it.outerHTML)"""
    page = visit(queue.path)
    page.set_viewport_size({"width": 360, "height": 740})
    targets = page.locator("a:not(.skip), button, select, summary, label:has([type=checkbox])")
    assert targets.evaluate_all(small) == []
    press(page, "d")
    expect(page.locator(".outcome")).to_contain_text("is dismissed")
    page.goto(urljoin(page.url, "status"))
    assert page.locator(".log td").last.bounding_box()["width"] > 280
    page.screenshot(path=console[3] / "log-360.png")


@pytest.mark.parametrize("width", [1280, 360])
def test_two_moderators_clear_fifty_cases_by_keyboard(visit, queue, console, browser, width):
    queue.add(reasons=["threat"], text="I know where <@bea> lives, and I am coming over.")
    for name in ("Bea", "Carlos", "Dee", "Emeka", "Fran", "Gus", "Hana"):
        queue.add(7, author_id=name.lower(), author_name=name, text=f"<@bea> {STRIDENT}")
    port = console[1].split(":")[2].partition("/")[0]
    link = polquad(console[2], "console", "--link", "--port", port, check=True).stdout
    with closing(browser.new_page()) as second:
        second.goto(link)
        second.get_by_role("button", name="Sign in").click()
        second.wait_for_url("**/queue")
        first = visit(queue.path)
        second.goto(first.url)
        moderators, told = {first: "c", second: "d"}, {}
        for page in moderators:
            page.set_viewport_size({"width": width, "height": 800})
        start = first.url
        for turn in itertools.count():
            # Whoever loses a race is a case behind, and could stay so. Turn 3 is the second's.
            if turn == 3:
                second.goto(start)
            seen = {page: page.locator("#case").get_attribute("data-case") for page in moderators}
            # Each in turn is the quicker one.
            for page, key in list(moderators.items())[:: (-1) ** turn]:
                press(page, key if page.locator("#decide .primary").count() else "j")
                if turn in (0, 3):
                    page.wait_for_function("() => turns.then(() => true)")
            for page, key in moderators.items():
                page.wait_for_function("() => turns.then(() => true)")
                verdict = "confirmed" if key == "c" else "dismissed"
                if f"Case {seen[page]} is {verdict}" in page.locator("#outcome").inner_text():
                    assert told.setdefault(int(seen[page]), verdict) == verdict
                if turn in (0, 12):
                    page.screenshot(path=console[3] / f"clearing-{width}-{turn}{key}.png")
            if "open" not in queue.statuses() or turn > 100:
                break
    assert {case.id: case.status for case in queue.cases()} == told
    assert len(told) == 50 and set(told.values()) == {"confirmed", "dismissed"}
