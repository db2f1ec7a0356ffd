"""What the benchmarks share: folders, flags, settings and a gauge of memory."""

import argparse
from pathlib import Path

from bot.research.items import Item, read_items
from bot.settings import Settings
from bot.settings_loading import load_settings

OWN_DATA = Path(__file__).parent / "data"
RESULTS = Path(__file__).parent / "results"


def parser_for(description: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        description=description, formatter_class=argparse.ArgumentDefaultsHelpFormatter
    )
    parser.add_argument("--data", type=Path, required=True, help="the folder of evaluation files")
    parser.add_argument("--results", type=Path, default=RESULTS, help="where results are kept")
    return parser


def settings_in(results: Path) -> Settings:
    """The operator's settings, but never their database."""
    return load_settings(home=results / "home")


def load(folder: Path, name: str) -> list[Item]:
    return read_items(folder / f"{name}.jsonl")


def peak_bytes(pid: int) -> int:
    """Of a Linux process and its children, such as the embedded model's server."""
    process = Path(f"/proc/{pid}")
    own = int((process / "status").read_text().partition("VmHWM:")[2].split()[0]) * 1024
    children = " ".join(file.read_text() for file in process.glob("task/*/children"))
    return own + sum(peak_bytes(int(child)) for child in children.split())
