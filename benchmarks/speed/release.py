"""Races `polquad neutralize` against another installed release. Each time includes its start."""

import json
import subprocess
import sys
import time
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from benchmarks.common import load
from benchmarks.loopback import POST
from bot.research.figures import table
from bot.research.items import in_seeded_order
from bot.terminal import remark
from core.errors import InputError


def race_release(data: Path, other: Path, posts: int) -> list[str]:
    """On uncivil `mupid` posts that both try to rewrite."""
    if not other.is_file():
        raise InputError(f"There is no `polquad` command at {other}.")
    ours = Path(sys.executable).with_name("polquad")
    rows: list[tuple[str, float, float]] = []
    with TemporaryDirectory() as our_home, TemporaryDirectory() as their_home:
        remark("Calibrating and warming the prefixes")
        _seconds(ours, our_home, POST)
        _seconds(other, their_home, POST)
        for item in in_seeded_order(load(data, "mupid"), 42):
            if len(rows) == posts:
                break
            if not (item.labels["impolite"] or item.labels["intolerant"]):
                continue
            new = _seconds(ours, our_home, item.text)
            if new and (old := _seconds(other, their_home, item.text)):
                remark(f"{item.id}: {new:.1f} s against {old:.1f} s")
                rows.append((item.id, new, old))
    ratio = median(old for _, _, old in rows) / median(new for _, new, _ in rows)
    cells = [(name, f"{new:.1f} s", f"{old:.1f} s") for name, new, old in rows]
    return [
        *table(("Post", "Ours", "The other"), cells),
        f"The median is {ratio:.1f} times faster.",
    ]


def _seconds(command: Path, home: str, text: str) -> float | None:
    """None if it failed, or made no attempt."""
    arguments = ("neutralize", "--json", "--model", "local", "--home", home, "--", text)
    start = time.perf_counter()
    run = subprocess.run([command.absolute(), *arguments], capture_output=True, cwd=home)
    if run.returncode or not json.loads(run.stdout)["attempts"]:
        return None
    return time.perf_counter() - start
