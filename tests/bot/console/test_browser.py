"""The real `polquad console` in Chromium, on the demo's week.

Screenshots of every page are left in pytest's temporary folder (see --basetemp).
"""

import os
import shutil
import subprocess
import sys
from contextlib import closing

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from tests.support.provider import Provider
from tests.support.samples import ROOT

pytestmark = pytest.mark.browser
expect.set_options(timeout=30_000)

DEMO = ROOT / "docs/demo-conversation.jsonl"
POST = "Those socialist clowns in government want to destroy our country with their taxes!"
CALMER = "Those socialists in government are harming our country with their taxes."
PAGES = ("queue", "incidents", "incidents/1", "report", "tuning", "try", "status")


def polquad(environment, *arguments, run=subprocess.run, **options):
    command = [sys.executable, "-m", "bot.cli", *map(str, arguments)]
    return run(command, env=environment, stdout=subprocess.PIPE, text=True, **options)


@pytest.fixture(scope="module")
def console(browser, tmp_path_factory):
    """A browser that has signed in, and the process's environment."""
    folder = tmp_path_factory.mktemp("console")
    with Provider() as provider:
        provider.rewrite = CALMER
        ours = ("POLQUAD_", "DISCORD_", "SLACK_", "OPENAI_")
        environment = {k: v for k, v in os.environ.items() if not k.startswith(ours)} | provider.env
        environment |= {"POLQUAD_HOME": str(folder / "home"), "POLQUAD_CALCULATOR": "encoder"}
        polquad(environment, "scan", DEMO, "--no-rewrite", check=True, cwd=folder)
        serving = polquad(environment, "console", "--port", 0, run=subprocess.Popen, cwd=folder)
        with serving, closing(browser.new_context()) as context:
            try:
                page = context.new_page()
                page.goto(serving.stdout.readline())
                page.get_by_role("button", name="Sign in").press("Enter")
                page.wait_for_url("**/queue")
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
            page.goto(base + path)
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


def test_the_queue_is_worked_by_keys_and_follows_others(visit, console):
    page = visit("queue")
    title = page.locator("#case h2")
    expect(title).to_contain_text("URGENT, a threat")
    threat = title.inner_text()
    page.keyboard.press("c")
    expect(page.get_by_role("status").first).to_contain_text("is confirmed")
    expect(title).not_to_contain_text("URGENT")
    page.wait_for_load_state()
    page.keyboard.press("u")
    expect(title).to_have_text(threat)

    page.wait_for_load_state()
    rows = page.locator(".list li")
    of_dale = rows.filter(has_text="dale").last
    count, other = rows.count(), of_dale.locator("input").get_attribute("value")
    polquad(console[2], "cases", "--confirm", other, check=True)
    expect(rows).to_have_count(count - 1)
    expect(title).to_have_text(threat)

    page.keyboard.press("/")
    page.keyboard.type("JUN selfish")
    page.keyboard.press("Enter")
    expect(rows).to_have_count(1)
    expect(page.locator(".post mark").filter(has_text="selfish")).to_have_count(1)
    page.wait_for_load_state()
    page.get_by_label("Select all").check()
    page.get_by_role("button", name="Dismiss selected").click()
    expect(page.locator(".outcome")).to_contain_text("1 case dismissed")
    expect(title).to_have_text("No case matches")


def test_an_incident_is_a_timeline_and_a_bar_leads_to_its_cases(visit):
    page = visit("incidents")
    page.get_by_role("link", name="Incident 1").click()
    expect(page.locator(".timeline li").first).to_contain_text("20:35")
    page.get_by_role("button", name="Confirm all").click()
    expect(page.locator(".outcome")).to_contain_text("Cases confirmed")

    page = visit("report")
    with page.expect_download() as download:
        page.get_by_role("link", name="Download").click()
    assert "of 34 messages were flagged" in download.value.path().read_text()
    page.get_by_role("link", name="Confirmed", exact=True).click()
    expect(page.locator("#case h2")).to_contain_text("confirmed")
    page = visit("report?from=2026-03-09&to=2026-03-10")
    expect(page.locator("main")).to_contain_text("2 of 11 messages were flagged.")
    expect(visit("status").locator(".log")).to_contain_text("Confirmed")


def test_tuning_follows_the_slider_and_a_refused_form_keeps_what_was_typed(visit):
    page = visit("tuning")
    page.get_by_role("slider").fill("12")
    expect(page.locator("#preview")).to_contain_text("no longer flagged")
    page.get_by_label("Phrases to allow").fill("The Traitors")
    page.get_by_label("Link to the rules").fill("our rules")
    page.get_by_role("button", name="Save Our own rules").click()
    expect(page.get_by_label("Link to the rules")).to_be_focused()
    expect(page.get_by_label("Phrases to allow")).to_have_value("The Traitors")
    page.get_by_label("Link to the rules").fill("https://example.org/rules")
    page.keyboard.press("Enter")
    expect(page.locator(".outcome")).to_have_text("Settings saved.")
    expect(page.get_by_label("Phrases to allow")).to_have_value("The Traitors")


def test_a_post_is_placed_and_neutralized_and_an_export_scanned(visit, tmp_path):
    page = visit("try")
    page.get_by_label("A post").fill(POST)
    expect(page.locator("#place")).to_contain_text("Would be flagged")
    expect(page.locator("#place circle.post")).to_be_visible()
    page.get_by_role("button", name="Neutralize").click()
    expect(page.get_by_text("The 4 opinions")).to_be_visible(timeout=60_000)
    page.get_by_text("Attempt 1").click()
    expect(page.locator("details[open] blockquote")).to_have_text(CALMER)

    (tmp_path / "empty.csv").touch()
    for file, words in (
        (tmp_path / "empty.csv", "Cannot scan 'empty.csv': the file is empty"),
        (shutil.copy(DEMO, tmp_path), "34 of 34 messages read"),
    ):
        page.locator("[type=file]").set_input_files(file)
        page.get_by_role("button", name="Scan").click()
        expect(page.locator("#scanning")).to_contain_text(words)
    page.get_by_role("link", name="Review its cases").click()
    expect(page.locator("#case h2")).to_contain_text("URGENT")
