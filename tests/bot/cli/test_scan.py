import csv
import io
import json
import zipfile
from dataclasses import replace
from pathlib import Path

import pytest

from adapters.models.calculator.reader import EncoderReader
from tests.support.provider import BROKEN_JSON, REFUSAL, http_error
from tests.support.samples import ABUSIVE, CHAT, CIVIL, REWRITE, STRIDENT, stored_bytes

OUTCOMES = ["screened", "flagged", "scored", "skipped"]


@pytest.fixture
def scan(polquad):
    def run(*flags, texts=(CHAT, STRIDENT, CIVIL, "https://example.com")):
        rows = [json.dumps({"id": f"m{n}", "text": text}) for n, text in enumerate(texts)]
        Path("chat.jsonl").write_text("\n".join(rows))
        return polquad("scan", "chat.jsonl", *flags)

    return run


def test_a_rerun_prints_the_same_without_a_model_call_or_a_second_case(scan, polquad, llm, home):
    assert scan("--json", "--limit", 2).column("id") == ["m0", "m1"]
    first = scan("--json")
    assert (first.status, first.column("outcome")) == (0, OUTCOMES)
    assert first.column("rewrite") == [None, REWRITE, None, None]
    assert first.column("x") == [0, 9, 4, None]
    assert "4 messages: 1 flagged (1 rewritten)" in first.err

    llm.requests.clear()
    assert scan("--json") == first
    readable = scan().out
    assert STRIDENT in " ".join(readable.split()) and REWRITE in readable and CIVIL not in readable
    assert llm.requests == []

    [case] = polquad("cases", "--json").lines
    assert (case["status"], case["text"], case["rewrite"]) == ("open", STRIDENT, REWRITE)
    assert REWRITE in polquad("cases").out
    assert b"prefer" not in stored_bytes(home) and b"lunch" not in stored_bytes(home)


def test_only_a_score_near_the_threshold_gets_more_passes(scan, llm):
    def passes():
        return sum(request.kind == "score" and request.post == CIVIL for request in llm.requests)

    scan("--no-rewrite")
    assert passes() == 1
    scan("--no-rewrite", "--threshold", 5)
    assert passes() == 3


def test_a_rerun_follows_its_own_flags(scan, polquad, llm):
    assert scan("--json", "--no-rewrite").column("rewrite") == [None] * 4
    assert {request.kind for request in llm.requests} == {"score"}
    assert scan("--json").column("rewrite")[1] == REWRITE

    lower = scan("--json", "--threshold", 3, "--no-rewrite", "--no-screen")
    assert lower.column("outcome") == ["scored", "flagged", "flagged", "skipped"]
    higher = scan("--json", "--threshold", 12)
    assert higher.column("outcome") == ["screened", "scored", "scored", "skipped"]
    assert higher.column("rewrite") == [None] * 4
    assert polquad("cases", "--json").column("post_state") == ["cleared"] * 2

    llm.scores["traitors"] = (10, 0)
    llm.rewrite = other = "I believe the government's taxes are harming our country."
    line = scan("--json", "--model", "openai/another").lines[1]
    assert (line["outcome"], line["x"], line["rewrite"]) == ("flagged", 10, other)


@pytest.mark.parametrize("fault", [REFUSAL, http_error(401)])
def test_failures_are_reported_hide_no_flag_and_are_retried(scan, polquad, llm, fault):
    llm.fault = lambda request: fault if request.kind == "write" or CIVIL in request.text else None
    failed = scan("--json")
    assert failed.column("outcome") == ["screened", "flagged", "failed", "skipped"]
    assert [bool(error) for error in failed.column("error")] == [False, True, True, False]
    assert failed.status == 1
    cases = polquad("cases", "--json")
    # A refusal is about the text, so a moderator should read it. An outage says nothing of it.
    assert cases.column("reasons") == [["partisan"], *[["unscored"]] * (fault is REFUSAL)]
    assert set(cases.column("rewrite_state")) == {"failed"}

    llm.fault = None
    retried = scan("--json")
    assert (retried.status, retried.column("outcome")) == (0, OUTCOMES)
    assert retried.column("rewrite")[1] == REWRITE


def test_a_bad_row_does_not_stop_the_scan(polquad):
    Path("chat.jsonl").write_text(f'{{"text": "{CHAT}"}}\n{{broken\n{{"text": "{CIVIL}"}}\n')
    ran = polquad("scan", "chat.jsonl", "--json")
    assert (ran.status, ran.column("outcome")) == (1, ["screened", "failed", "scored"])


def test_text_never_becomes_an_escape_markup_or_a_formula(scan, polquad):
    hostile = f"=SUM(1) [/bold] \x1b[2J\x9b\u202e\r{STRIDENT}"
    shown = [scan(texts=[hostile]).out, polquad("cases").out, polquad("cases", "--csv").out]
    for output in shown:
        assert "[/bold]" in output and not set(output) & set("\x1b\x9b\u202e\r")
    [row] = csv.DictReader(io.StringIO(shown[-1]))
    assert row["text"].startswith("'=SUM(1)")
    as_json = polquad("cases", "--json")
    assert as_json.out.isascii() and "\x1b[2J" in as_json.column("text")[0]


@pytest.mark.parametrize(("status", "failing"), [(401, "score"), (503, "score"), (401, "write")])
def test_a_scan_stops_when_the_provider_is_out_and_resumes(scan, llm, environment, status, failing):
    environment.update(POLQUAD_CONCURRENCY="1", POLQUAD_PASSES="1", POLQUAD_AGENTS="AL")
    texts = [f"{STRIDENT} Take {number}." for number in range(8)]
    llm.fault = lambda request: http_error(status) if request.kind == failing else None
    stopped = scan("--json", "--no-screen", texts=texts)
    [complaint] = stopped.err.splitlines()
    assert (stopped.status, stopped.column("id")) == (1, ["m0"])
    assert "Stopped at message m0" in complaint and stopped.column("error")[0] in complaint
    assert not any("Take 3" in request.text for request in llm.requests)

    llm.fault = None
    resumed = scan("--json", "--no-screen", "--no-rewrite", texts=texts)
    assert (resumed.status, resumed.column("outcome")) == (0, ["flagged"] * 8)


def test_rows_that_each_draw_a_400_do_not_stop_the_rest(scan, llm):
    llm.fault = lambda request: http_error(400) if "poison" in request.text else None
    texts = [*(f"The government's poison, part {number}" for number in range(12)), STRIDENT]
    assert scan("--json", "--no-screen", texts=texts).column("outcome") == ["failed"] * 12 + [
        "flagged"
    ]


def test_junk_replies_stop_a_scan(scan, llm, environment):
    llm.fault = BROKEN_JSON
    environment.update(POLQUAD_CONCURRENCY="1", POLQUAD_PASSES="1")
    stopped = scan("--no-screen", texts=[f"{CIVIL} Number {number}." for number in range(20)])
    assert stopped.status == 1 and "Stopped at message" in stopped.err
    # Three rows and a harmless text, and the first two get three attempts.
    assert len(llm.requests) == 8


@pytest.mark.parametrize("kind", ["write", "choose"])
def test_so_does_junk_in_place_of_rewrites_or_of_second_opinions(
    scan, llm, environment, monkeypatch, kind
):
    llm.fault = lambda request: BROKEN_JSON if request.kind == kind else None
    environment.update(POLQUAD_CONCURRENCY="1", POLQUAD_AGENTS="AL")
    del environment["POLQUAD_CALCULATOR"]
    read = EncoderReader.read
    monkeypatch.setattr(
        EncoderReader, "read", lambda *it: replace(read(*it), is_near_the_line=kind == "choose")
    )
    flags = ["--no-rewrite"] * (kind == "choose")
    ran = scan(*flags, texts=[f"{STRIDENT} Number {number}." for number in range(20)])
    assert ("Stopped at" if kind == "write" else "No second opinion") in ran.err
    assert len(llm.requests) < 12


def test_unread_dates_and_blank_texts_are_named(polquad):
    Path("a.csv").write_text("date,author,content\nlast week,kim,\nsoon,lee,\n")
    remarks = polquad("scan", "a.csv", "--no-rewrite").err
    assert "2 dates could not be read, the first at line 2" in remarks
    assert "Message Content Intent" in remarks


def test_a_folder_ends_with_its_worst_posts_and_the_cards_a_day(polquad, llm):
    llm.scores["reckless"] = (6, 0)
    Path("export").mkdir()
    argument = "".join(f"2025-03-02 20:0{n},{'ab'[n % 2]},{STRIDENT} Part {n}.\n" for n in range(6))
    Path("export/politics.csv").write_text(f"date,author,text\n{argument}")
    others = f"2025-03-01 09:00,c,{ABUSIVE}\n2025-03-01 12:00,c,The government is reckless\n"
    Path("export/general.csv").write_text(f"date,author,text\n{others}")
    worst, cards = (
        polquad("scan", "export", "--no-rewrite").out.split("worst posts:")[1].split("Cards")
    )
    assert worst.index("vermin") < worst.index("traitors")
    assert [line.split()[2] for line in cards.splitlines()[1:]] == ["2.5", "2.0", "2.0"]

    decided = polquad("cases", *(flag for n in range(1, 8) for flag in ("--confirm", n)), "--json")
    assert len(set(decided.column("community"))) == 1
    [figures] = polquad("report", "--all", "--out", "r.html", "--json").lines[0]["communities"]
    assert (figures["incidents"], figures["abusive"]) == (1, 1)
    # Their scores and the moment of their decision are the same, and their texts are not.
    assert "there are 6 so far" in Path("r.html").read_text()


@pytest.mark.parametrize("unseen", ["\ufeff", "\u200b", " \u2060\u00ad"])
def test_a_formula_behind_characters_that_do_not_show_is_escaped(scan, polquad, unseen):
    scan("--no-rewrite", texts=[f"{unseen}=SUM(1) {STRIDENT};{unseen}=SUM(2)"])
    [row] = csv.DictReader(io.StringIO(polquad("cases", "--csv").out))
    assert [cell[0] for cell in row["text"].split(";")] == ["'", "'"]


def test_a_direct_conversation_is_not_stored_under_a_persons_name(polquad):
    post = {"id": "1", "content": STRIDENT, "author": {"name": "kim", "isBot": False}}
    channel = {"id": "5", "type": "DirectTextChat", "name": "Kim Ito"}
    Path("a.json").write_text(json.dumps({"channel": channel, "messages": [post]}))
    assert "1 flagged" in polquad("scan", "a.json", "--no-rewrite").out
    assert polquad("report", "--all", "--out", "r.html").status == 0
    assert "Kim Ito" not in Path("r.html").read_text()
    assert "direct-" in (cases := polquad("cases", "--json").out) and "Kim Ito" not in cases


@pytest.mark.parametrize(
    "name",
    [
        "WhatsApp Chat with Kim Ito.txt",
        "WhatsApp Chat - Kim Ito.zip",
        "Chat de WhatsApp con Kim Ito.txt",
        "Kim ItoとのWhatsAppチャット.txt",
    ],
)
def test_the_other_person_of_a_whatsapp_export_is_not_named(polquad, name):
    chat = f"19/02/2025, 21:14 - Kim Ito: {STRIDENT}\n"
    if name.endswith(".zip"):
        with zipfile.ZipFile(name, "w") as archive:
            archive.writestr("_chat.txt", chat)
    else:
        Path(name).write_text(chat, encoding="utf-8")
    assert "1 flagged" in polquad("scan", name, "--no-rewrite").out
    printed = polquad("report", "--all", "--out", "r.html").out
    for shown in (printed, Path("r.html").read_text(encoding="utf-8")):
        assert "of direct messages" in shown and "Kim Ito" not in shown
    assert polquad("erase").out.startswith("file:direct-messages-")
