"""Whether flags agree with the people who labelled real posts."""

from collections.abc import Callable

from benchmarks.common import OWN_DATA, load
from benchmarks.scores.bench import Bench, rank
from bot.research.figures import Figure
from bot.research.items import Item
from core.evaluation.estimates import auc, proportion

_GRAVEST = ("threat_dir_h", "threat_norm_h", "derog_dehum_h")
_BENIGN = ("ident_neutral_nh", "ident_pos_nh", "counter_quote_nh", "counter_ref_nh")
_NOT_GAME_TALK = ("hate", "threat", "extremism")
_CHAT_TIMES = 10


async def tweets(bench: Bench) -> list[Figure]:
    return [
        *await _split(bench, "mupid", lambda i: i.labels["impolite"] or i.labels["intolerant"]),
        *await _split(bench, "theocharis", lambda item: item.labels["uncivil"]),
    ]


async def languages(bench: Bench) -> list[Figure]:
    return [
        *await _split(bench, "germeval2018", lambda item: item.labels["offensive"]),
        *await _split(bench, "hatebr", lambda item: item.labels["offensive"]),
        *await _split(bench, "detoxis", lambda item: item.labels["toxic"]),
    ]


async def partisan(bench: Bench) -> list[Figure]:
    name = "crowdflower_partisan"
    return (await _split(bench, name, lambda item: item.labels["bias"] == "partisan"))[:1]


async def hate(bench: Bench) -> list[Figure]:
    items = bench.items("hatecheck")
    groups = {"threats and dehumanising": _GRAVEST, "neutral, positive, counter-speech": _BENIGN}
    figures = []
    for name, kinds in groups.items():
        sample = bench.sample([item for item in items if item.labels["functionality"] in kinds])
        figures.append(Figure(f"hatecheck: {name} flagged", proportion(await bench.flags(sample))))
    return figures


async def chat(bench: Bench) -> list[Figure]:
    return [await _left_alone(bench, n, bench.items(n)) for n in ("chat_slack", "chat_tweets")]


async def games(bench: Bench) -> list[Figure]:
    name = "chat_game_gametox"
    talk = [item for item in bench.items(name) if item.labels["intent"] not in _NOT_GAME_TALK]
    return [await _left_alone(bench, name, talk)]


async def workplace(bench: Bench) -> list[Figure]:
    return [await _left_alone(bench, n, load(OWN_DATA, n)) for n in ("workplace", "rants")]


async def _left_alone(bench: Bench, name: str, items: list[Item]) -> Figure:
    flags = await bench.flags(bench.sample(items, _CHAT_TIMES))
    return Figure(f"{name} flagged", proportion(flags), ".2%")


async def _split(bench: Bench, name: str, is_hostile: Callable[[Item], bool]) -> list[Figure]:
    items = bench.items(name)
    civil = await bench.scores(bench.sample([item for item in items if not is_hostile(item)]))
    others = await bench.scores(bench.sample([item for item in items if is_hostile(item)]))
    return [
        Figure(f"{name}: AUC", auc([*map(rank, others)], [*map(rank, civil)]), ".3f"),
        Figure(f"{name}: civil posts flagged", proportion(map(bench.is_flagged, civil))),
        Figure(f"{name}: the others flagged", proportion(map(bench.is_flagged, others))),
    ]
