"""The race on a loopback provider. The ratio depends on how the rewrites score, so try each way."""

from benchmarks.loopback import POST, default_settings, scripted_provider
from benchmarks.speed.timing import Race, race_table, time_run
from bot.research.method import open_method
from bot.runtime import open_runtime
from core.usage import Meter

SCRIPTS = {
    "τ at the first rewrite": (0.5,),
    "τ at the second": (6, 0.5),
    "τ at the third": (6, 6, 0.5),
}


async def race_hosted(latency_seconds: float) -> list[str]:
    races = []
    for name, magnitudes in SCRIPTS.items():
        with scripted_provider(magnitudes) as provider, default_settings(provider) as settings:
            async with open_runtime(settings) as runtime:
                timings = []
                for protocol in ("polquad", "paper"):
                    async with open_method(runtime, protocol) as method:
                        provider.latency_seconds = 0
                        await method.calculator.score("Calibrate first", Meter())
                        provider.latency_seconds = latency_seconds
                        timings.append(await time_run(method, POST))
        races.append(Race(name, *timings))
    return [f"Every call takes {latency_seconds:g} s.", *race_table(races)]
