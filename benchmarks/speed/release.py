"""Races `polquad neutralize` against another installed release, with and without their starts."""

import json
import os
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
from core.scoring.calculator import ANCHOR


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
        our_start, their_start = _start(ours, our_home), _start(other, their_home)
        for item in in_seeded_order(load(data, "mupid"), 42):
            if len(rows) == posts:
                break
            if not (item.labels["impolite"] or item.labels["intolerant"]):
                continue
            new = _seconds(ours, our_home, item.text)
            if new and (old := _seconds(other, their_home, item.text)):
                remark(f"{item.id}: {new:.1f} s against {old:.1f} s")
                rows.append((item.id, new, old))
    new, old = median(row[1] for row in rows), median(row[2] for row in rows)
    cells = [(name, f"{new:.1f} s", f"{old:.1f} s") for name, new, old in rows]
    return [
        *table(("Post", "Ours", "The other"), cells),
        f"The medians are {new:.1f} s and {old:.1f} s: {old / new:.1f} times faster.",
        f"Less starts of {our_start:.1f} s and {their_start:.1f} s, which a running bot has made: "
        f"{(old - their_start) / (new - our_start):.1f} times faster.",
    ]


def _start(command: Path, home: str) -> float:
    """The time for a post that needs no rewrite, and whose score is kept after the first run."""
    # In its default mode, ours would not load the model for such a post.
    runs = [_run(command, home, ANCHOR, POLQUAD_CALCULATOR="model") for _ in range(3)]
    for _, run in runs:
        if run.returncode:
            raise InputError(f"{command} failed: {run.stderr.decode(errors='replace').strip()}")
    return median(seconds for seconds, _ in runs)


def _seconds(command: Path, home: str, text: str) -> float | None:
    """None if it failed, or made no attempt."""
    seconds, run = _run(command, home, text)
    return seconds if not run.returncode and json.loads(run.stdout)["attempts"] else None


def _run(
    command: Path, home: str, text: str, **settings: str
) -> tuple[float, subprocess.CompletedProcess[bytes]]:
    arguments = ("neutralize", "--json", "--model", "local", "--home", home, "--", text)
    start = time.perf_counter()
    run = subprocess.run(
        [command.absolute(), *arguments], capture_output=True, cwd=home, env=os.environ | settings
    )
    return time.perf_counter() - start, run
