"""Incidents, the report, Tuning and Try it in Chromium, on the demo as `make demo` leaves it."""

import os
import subprocess
import sys
from contextlib import closing

import pytest
from playwright.sync_api import expect

from tests.support.provider import Provider
from tests.support.samples import ROOT

pytestmark = pytest.mark.browser
expect.set_options(timeout=30_000)

DEMO = ROOT / "docs/demo-conversation.jsonl"
POST = "Those socialist clowns in government want to destroy our country with their taxes!"
CALMER = "Those socialists in government are harming our country with their taxes."


@pytest.fixture(scope="module")
def console(browser, tmp_path_factory):
    folder = tmp_path_factory.mktemp("pages")
    with Provider() as provider:
        provider.rewrite = CALMER
        ours = ("POLQUAD_", "DISCORD_", "SLACK_", "OPENAI_")
        environment = {k: v for k, v in os.environ.items() if not k.startswith(ours)} | provider.env
        environment |= {"POLQUAD_HOME": str(folder), "POLQUAD_CALCULATOR": "encoder"}
        options = {"env": environment, "cwd": folder, "stdout": subprocess.PIPE, "text": True}
        polquad = [sys.executable, "-m", "bot.cli"]
        subprocess.run([*polquad, "scan", DEMO, "--no-rewrite"], check=True, **options)
        subprocess.run(
            [sys.executable, DEMO.with_name("demo_review.py"), folder], check=True, **options
        )
        serving = subprocess.Popen([*polquad, "console", "--port", "0"], **options)
        with serving, closing(browser.new_context()) as context:
            try:
                page = context.new_page()
                page.goto(serving.stdout.readline())
                page.get_by_role("button", name="Sign in").press("Enter")
                page.wait_for_url("**/queue")
                yield context, page.url.removesuffix("queue")
            finally:
                serving.terminate()


@pytest.fixture
def visit(console, tmp_path):
    context, base = console
    faults = []
    with closing(context.new_page()) as page:
        page.on("pageerror", lambda error: faults.append(error))
        page.on("console", lambda it: "Security Policy" in it.text and faults.append(it.text))

        def go(path):
            page.goto(base + path)
            return page

        yield go
        page.screenshot(path=tmp_path / "last.png", full_page=True)
    assert faults == []


def test_the_demo_has_an_argument_a_pile_on_an_appeal_and_weeks_to_compare(visit):
    expect(visit("queue?kind=appeals").locator("#case")).to_contain_text("about councillors")
    page = visit("incidents")
    expect(page.locator("main h2")).to_contain_text(["pile-on", "argument"], ignore_case=True)
    expect(page.locator("main .card").last).to_contain_text("Threat")
    page.get_by_role("link", name="Incident 1").click()
    expect(page.locator(".timeline li").first).to_contain_text("20:35")
    page.get_by_role("button", name="Confirm all").click()
    expect(page.locator(".outcome")).to_contain_text("confirmed")
    expect(page.get_by_role("button", name="Undo")).to_be_visible()

    page = visit("report")
    with page.expect_download() as download:
        page.get_by_role("link", name="Download").click()
    assert "of 87 messages were flagged" in download.value.path().read_text()
    page.get_by_role("link", name="Confirmed", exact=True).click()
    expect(page.locator("#case h2")).to_contain_text("confirmed")
    page = visit("report")
    page.get_by_role("link", name="Its last week").click()
    expect(page.locator("main")).to_contain_text("before (2 of 15)")


def test_after_back_the_preview_is_of_the_threshold_shown(visit):
    page = visit("tuning")
    page.get_by_role("slider").fill("12")
    expect(page.locator("#preview")).to_contain_text("no longer flagged")
    page.locator("#preview a").first.click()
    page.wait_for_url("**/queue?*")
    page.go_back()
    shown = page.locator("#preview dd").first.inner_text()
    assert page.get_by_role("slider").input_value() == shown


def test_no_edit_is_lost_to_another_card_a_refusal_or_the_preview(visit):
    page = visit("tuning")
    page.get_by_role("slider").fill("8")
    expect(page.get_by_role("button", name="Use 8")).to_be_visible()
    page.get_by_label("Phrases to allow").fill("The Traitors\nDead Kennedys")
    page.get_by_label("Minutes for at most three pings").fill("3")
    page.get_by_label("Link to the rules").fill("our rules")
    page.keyboard.press("Enter")
    expect(page.locator(".outcome")).to_contain_text("Nothing was saved.")
    expect(page.get_by_label("Link to the rules")).to_be_focused()
    page.get_by_label("Link to the rules").fill("https://example.org/rules")
    page.get_by_role("button", name="Save").first.click()
    expect(page.locator(".outcome")).to_have_text("Settings saved.")
    expect(page.locator("#preview")).to_contain_text("now 7")

    page.get_by_label("Time zone").fill("Lisbon")
    page.get_by_role("slider").fill("6")
    page.get_by_role("button", name="Use 6").click()
    expect(page.locator("#preview")).to_contain_text("now 6")
    expect(page.get_by_label("Time zone")).to_have_value("Europe/Lisbon")
    expect(page.get_by_label("Phrases to allow")).to_have_value("The Traitors\nDead Kennedys")
    expect(page.get_by_label("Minutes for at most three pings")).to_have_value("3")


def test_a_post_is_placed_and_neutralized(visit):
    page = visit("try")
    page.get_by_label("A post").fill(POST)
    expect(page.locator("#place")).to_contain_text("Would be flagged")
    expect(page.locator("#place circle.post")).to_be_visible()
    page.get_by_role("button", name="Neutralize").click()
    expect(page.get_by_text("The 4 opinions")).to_be_visible(timeout=60_000)
    page.get_by_text("Attempt 1").click()
    expect(page.locator("details[open] blockquote")).to_have_text(CALMER)


def drop(page, contents, times=1):
    files = page.evaluate_handle(
        """([contents, times]) => {
            const dragged = new DataTransfer();
            for (const [name, text] of Object.entries(contents))
                dragged.items.add(new File([text.repeat(times)], name));
            return dragged;
        }""",
        [contents, times],
    )
    page.dispatch_event(".drop", "drop", {"dataTransfer": files})


def test_a_file_that_is_too_large_is_told_the_limit(visit):
    page = visit("try")
    drop(page, {"large.txt": "x"}, times=51 * 2**20)
    expect(page.locator("body")).to_contain_text("The console takes up to 50 MB at a time.")


def test_each_dropped_file_is_scanned_once_and_can_be_removed(visit, tmp_path):
    contents = {
        "empty.csv": "",
        "posts.txt": POST,
        "survey.csv": f"before,after\nIt was a fine day,{POST}\nSo it was indeed,We had some tea\n",
    }
    for name, content in contents.items():
        (tmp_path / name).write_text(content)
    page = visit("try")
    results = page.locator("#scanning")
    for is_dropped in (True, False):
        if is_dropped:
            drop(page, contents)
        else:
            page.locator("[type=file]").set_input_files([tmp_path / name for name in contents])
            page.get_by_role("button", name="Scan", exact=True).click()
        expect(results).to_contain_text("Cannot scan 'empty.csv': the file is empty")
        expect(results).to_contain_text("1 of 1 message read, 1 flagged")
        expect(page.get_by_role("button", name="after")).to_be_visible()
        expect(results).not_to_contain_text("--column")
        page.get_by_role("button", name="after").click()
        expect(results).to_contain_text("2 of 2 messages read, 1 flagged")
        expect(page.get_by_role("link", name="Review its cases")).to_have_count(2)
    expect(results.locator("summary")).to_have_count(3)

    page.get_by_text("Remove posts.txt").click()
    page.get_by_role("button", name="Remove for good").click()
    expect(page.locator(".outcome")).to_contain_text("The scan is removed")
    expect(results).not_to_contain_text("posts.txt")
