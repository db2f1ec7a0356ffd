"""A reading in Prometheus's format. Every label's values are a fixed list of ours."""

from collections.abc import Iterator, Mapping

from prometheus_client import PROCESS_COLLECTOR, CollectorRegistry, Metric, generate_latest
from prometheus_client.core import GaugeMetricFamily
from prometheus_client.registry import Collector

from bot.models import ModelState
from bot.monitoring.figures import Figures
from bot.monitoring.health import Reading, Status
from storage.columns import now
from storage.tables import Outcome
from storage.tables.limits import Topic


def exposition(reading: Reading) -> bytes:
    registry = CollectorRegistry()
    registry.register(PROCESS_COLLECTOR)
    registry.register(_ReadingCollector(reading))
    return generate_latest(registry)


class _ReadingCollector(Collector):
    def __init__(self, reading: Reading) -> None:
        self._reading = reading

    def collect(self) -> Iterator[Metric]:
        yield from _of_process(self._reading)
        if self._reading.figures:
            yield from _of_installation(self._reading.figures)


def _of_process(reading: Reading) -> Iterator[Metric]:
    statuses = {status.value: status == reading.status for status in Status}
    yield _gauges("health", "1 for this process's status.", "status", statuses)
    yield _gauges("connected", "Whether events can arrive.", "platform", reading.connected)
    states = {state.value: state == reading.model for state in ModelState}
    yield _gauges("model", "1 for the model that takes automatic work.", "state", states)
    yield _gauge("database_up", "Whether the database can be used.", reading.is_storing)


def _of_installation(figures: Figures) -> Iterator[Metric]:
    backlog = figures.backlog
    # A gauge, because a message's outcome can change and old counts expire.
    messages = {outcome.value: figures.messages[outcome] for outcome in Outcome}
    yield _gauges("messages", "Messages in the stored daily counts.", "outcome", messages)
    waiting = {
        "score": backlog.unscored,
        "rewrite": backlog.rewrites,
        "deferred_rewrite": backlog.deferred_rewrites,
        "request": backlog.requests,
        "card": backlog.cards,
        "refused_card": backlog.refused_cards,
    }
    yield _gauges("waiting", "Work that is not done yet.", "work", waiting)
    age = now() - backlog.oldest_unscored_at if backlog.oldest_unscored_at else None
    seconds = age.total_seconds() if age else 0
    yield _gauge("oldest_unscored_seconds", "The longest present wait for a score.", seconds)
    lost = {
        "failed_score": backlog.failed_scores,
        "failed_rewrite": backlog.failed_rewrites,
        "shed": backlog.shed,
        "expired_request": backlog.expired_requests,
    }
    yield _gauges("given_up", "Work given up in the last day.", "reason", lost)
    yield _gauge("open_cases", "Cases that wait for a moderator.", backlog.open_cases)
    yield _gauge("today_tokens", "Tokens used since midnight UTC.", figures.spent.tokens)
    yield _gauge("today_dollars", "Spending as the overall cap counts it.", figures.spent.dollars)
    incidents = {topic.value: figures.incidents[topic] for topic in Topic}
    yield _gauges("affected_communities", "Communities with an open incident.", "topic", incidents)
    yield _gauge("processes", "Live processes on this database.", figures.processes)


def _gauge(name: str, meaning: str, value: float) -> Metric:
    return GaugeMetricFamily(f"polquad_{name}", meaning, value)


def _gauges(name: str, meaning: str, label: str, values: Mapping[str, float]) -> Metric:
    family = GaugeMetricFamily(f"polquad_{name}", meaning, labels=[label])
    for key, value in values.items():
        family.add_metric([key], value)
    return family
