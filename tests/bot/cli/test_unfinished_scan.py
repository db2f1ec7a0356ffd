import json
from pathlib import Path

from tests.support.provider import http_error
from tests.support.samples import STRIDENT


def test_the_report_says_that_a_scan_stopped_until_one_reaches_the_end(polquad, llm):
    rows = (json.dumps({"text": f"{STRIDENT} Take {number}."}) for number in range(8))
    Path("chat.jsonl").write_text("\n".join(rows))
    for fault, status in ((lambda _: http_error(401), 1), (None, 0)):
        llm.fault = fault
        assert polquad("scan", "chat.jsonl").status == status
        polquad("report", "--all", "--out", "report.html")
        assert ("has not reached its end" in Path("report.html").read_text()) == bool(status)
