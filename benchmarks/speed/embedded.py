"""The race on the embedded model: warm prefixes against none."""

from contextlib import AsyncExitStack
from pathlib import Path
from tempfile import TemporaryDirectory

from adapters.models.local import LocalModel
from benchmarks.common import load
from benchmarks.loopback import POST
from benchmarks.speed.timing import Race, race_table, time_run
from bot.research.journal import Journal
from bot.research.method import our_method, paper_method
from bot.research.paper import PaperModel
from bot.runtime import open_runtime
from bot.settings import LOCAL_MODEL
from bot.settings_loading import load_settings
from bot.terminal import remark
from core.errors import BadReplyError
from core.usage import Meter


async def race_embedded(data: Path, results: Path, posts: int) -> list[str]:
    journal = Journal(results / "speed.jsonl", Race)
    races = []
    async with AsyncExitStack() as stack:
        # An empty home, so that no score comes from the cache.
        home = stack.enter_context(TemporaryDirectory())
        settings = load_settings(home=home, model=LOCAL_MODEL)
        ours = our_method(await stack.enter_async_context(open_runtime(settings)))
        plain = LocalModel(settings.model_file, settings.threads, keep_prefixes=False)
        stack.push_async_callback(plain.close)
        paper = paper_method(PaperModel(plain.name, plain), settings)
        is_warm = False
        for item in load(data, "polquad_high_bias")[:posts]:
            key = [ours.version, paper.version, item.text]
            if not (race := journal.get(key)):
                if not is_warm:
                    remark("Loading, calibrating and warming the prefixes")
                    await time_run(ours, POST)
                    await paper.calculator.score("Calibrate first", Meter())
                    is_warm = True
                remark(f"Timing {item.id}")
                try:
                    timings = [await time_run(method, item.text) for method in (ours, paper)]
                except BadReplyError as error:
                    remark(f"Left out {item.id}: {error}")
                    continue
                race = journal.add(key, Race(item.id, *timings))
            races.append(race)
    fair = [race for race in races if race.ours.rewrites and race.paper.rewrites]
    if not fair:
        return [*race_table(races), "No post was rewritten by both: raise --posts."]
    ratio = sum(race.paper.seconds for race in fair) / sum(race.ours.seconds for race in fair)
    return [*race_table(races), f"{ratio:.1f} times faster on the {len(fair)} that both rewrote."]
