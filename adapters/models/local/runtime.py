"""The loaded model and the parts that work on it. Importing this loads llama.cpp."""

import threading
from pathlib import Path

from adapters.models.local.engine import Engine
from adapters.models.local.prefixes import Prefixes
from adapters.models.local.scoring import Questionnaire
from adapters.models.local.writing import Writing


class Runtime:
    def __init__(
        self, file: Path, threads: int, prefix_folder: Path | None, seed: int | None
    ) -> None:
        self.engine = Engine(file, threads)
        prefixes = Prefixes(self.engine, file, prefix_folder)
        self.questionnaire = Questionnaire(self.engine, prefixes)
        self.writing = Writing(self.engine, prefixes, seed)

    def begin(self, stop: threading.Event) -> None:
        """Start counting tokens for a piece of work that `stop` can end."""
        self.engine.stop = stop
        self.engine.tokens_read = self.writing.tokens_written = 0
