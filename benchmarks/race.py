"""Race one polquad command line against an earlier commit, on Linux or macOS.

    python -m benchmarks.race COMMIT -- scan --no-rewrite FILE

Both trees run on this interpreter and its packages. Each run has a fresh home, and reads neither
`.env` nor `polquad.toml`: export any setting that it needs. The memory is that of a run's largest
process.
"""

import argparse
import os
import shutil
import subprocess
import sys
import time
from collections.abc import Iterator, Sequence
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory, TemporaryFile
from typing import NamedTuple

ROOT = Path(__file__).resolve().parent.parent
# -P keeps the working folder off the path, so PYTHONPATH alone chooses the tree.
_POLQUAD = (sys.executable, "-P", "-c", "from bot.cli import main; raise SystemExit(main())")
# The first would outlive a fresh home, and the second would have every run compile the code.
_UNSET = ("POLQUAD_DATABASE_URL", "PYTHONDONTWRITEBYTECODE")
_RSS_PER_MEGABYTE = 1e6 if sys.platform == "darwin" else 1e6 / 1024


class Run(NamedTuple):
    seconds: float
    megabytes: float


def check_out(commit: str, folder: Path) -> Path:
    archive, tree = folder / "tree.zip", folder / "tree"
    git = ["git", "archive", "-0", f"--output={archive}", "--end-of-options", commit]
    if subprocess.run(git, cwd=ROOT).returncode:
        raise SystemExit(f"Could not check out {commit}.")
    shutil.unpack_archive(archive, tree)
    # Otherwise the installed package would be imported, and would race itself.
    if not (tree / "bot/cli/__init__.py").exists() and not (tree / "bot/cli.py").exists():
        raise SystemExit(f"{commit} has no polquad command.")
    return tree


def run_once(name: str, tree: Path, command: Sequence[str]) -> Run:
    inherited = {key: value for key, value in os.environ.items() if key not in _UNSET}
    with TemporaryDirectory() as home, TemporaryFile() as output:
        start = time.perf_counter()
        with subprocess.Popen(
            [*_POLQUAD, *command],
            cwd=home,
            env=inherited | {"PYTHONPATH": str(tree), "POLQUAD_HOME": home},
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=output,
        ) as process:
            _, status, usage = os.wait4(process.pid, 0)
            process.returncode = os.waitstatus_to_exitcode(status)
        seconds = time.perf_counter() - start
        if process.returncode:
            output.seek(0)
            said = output.read()[-4000:].decode(errors="replace")
            raise SystemExit(f"{said}\nThe run from {name} exited with {process.returncode}.")
    return Run(seconds, usage.ru_maxrss / _RSS_PER_MEGABYTE)


def race(trees: dict[str, Path], command: Sequence[str], repeats: int) -> dict[str, list[Run]]:
    """The trees take turns, after an untimed run each that compiles the code and fills caches."""
    runs: dict[str, list[Run]] = {name: [] for name in trees}
    for _ in range(1 + repeats):
        for name, tree in trees.items():
            runs[name].append(run_once(name, tree, command))
    return {name: own[1:] for name, own in runs.items()}


def table(runs: dict[str, list[Run]]) -> Iterator[str]:
    yield from ("| Tree | Median seconds (range) | Peak memory |", "| --- | --- | --- |")
    summaries = []
    for name, own in runs.items():
        times = [run.seconds for run in own]
        seconds, peak = median(times), max(run.megabytes for run in own)
        summaries.append(Run(seconds, peak))
        yield f"| {name} | {seconds:.2f} ({min(times):.2f} to {max(times):.2f}) | {peak:.0f} MB |"
    old, new = summaries
    time_ratio, memory_ratio = new.seconds / old.seconds, new.megabytes / old.megabytes
    yield f"| Ratio, this tree to the commit | {time_ratio:.2f} | {memory_ratio:.2f} |"


def main(arguments: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--repeats", type=int, default=3, help="timed runs of each (default 3)")
    parser.add_argument("commit")
    parser.add_argument("command", nargs="+", help="after --, what follows `polquad`")
    options = parser.parse_args(arguments)
    if options.repeats < 1:
        parser.error("--repeats must be 1 or more")
    if any(word.partition("=")[0] == "--home" for word in options.command):
        parser.error("each run gets a fresh home, so leave out --home")
    # The runs are in another folder. Unlike `Path.exists`, this takes a text of any length.
    verb, *rest = options.command
    paths = [str(Path(word).absolute()) if os.path.lexists(word) else word for word in rest]
    with TemporaryDirectory() as folder:
        trees = {options.commit: check_out(options.commit, Path(folder)), "this tree": ROOT}
        print(*table(race(trees, [verb, *paths], options.repeats)), sep="\n")


if __name__ == "__main__":
    main()
