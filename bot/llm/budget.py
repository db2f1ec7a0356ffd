"""Daily budgets. Spending is kept in the database, so every process draws on the same ones."""

import asyncio
from collections import deque
from dataclasses import dataclass
from datetime import UTC, datetime, time, timedelta, tzinfo

from sqlmodel import Session

from bot.background import Background
from bot.settings import Settings, variable_name
from core.clock import now
from core.errors import BudgetError, StorageError
from core.message import Community
from core.usage import Meter, Usage
from storage import communities
from storage.communities import spending
from storage.communities.spending import Charge, Spent
from storage.db.database import Database


@dataclass(frozen=True)
class Cap:
    dollars: float | None
    tokens: int | None
    # What its settings' names start with.
    prefix: str

    @classmethod
    def overall(cls, settings: Settings) -> "Cap":
        return cls(settings.daily_dollars, settings.daily_tokens, "daily")

    @classmethod
    def per_community(cls, settings: Settings) -> "Cap":
        dollars, tokens = settings.community_daily_dollars, settings.community_daily_tokens
        return cls(dollars, tokens, "community_daily")

    @property
    def is_set(self) -> bool:
        return self.dollars is not None or self.tokens is not None

    def reached_by(self, spent: Spent, *, costs_money: bool) -> str | None:
        """The name of the setting that allows no further call."""
        if self.tokens is not None and spent.tokens >= self.tokens:
            return variable_name(f"{self.prefix}_tokens")
        if costs_money and self.dollars is not None and spent.dollars >= self.dollars:
            return variable_name(f"{self.prefix}_dollars")
        return None


class Budget:
    def __init__(self, database: Database, settings: Settings) -> None:
        self._database = database
        self._overall = Cap.overall(settings)
        self._each = Cap.per_community(settings)
        # The embedded model adds to this from its own thread, even after a cancellation.
        self._unsaved: deque[Charge] = deque()
        self._saving = Background()

    async def check(self, community: Community | None, *, costs_money: bool) -> None:
        """Raise `BudgetError` if no further call may be made today."""
        if not (self._overall.is_set or (community and self._each.is_set)):
            return
        # What cannot be recorded cannot be capped, so nothing more is spent until it can.
        if failure := await self.save():
            raise failure
        if refusal := await self._database.read(self._refusal, community, costs_money):
            raise refusal

    def meter(self, of_work: Meter, community: Community | None, model: str) -> Meter:
        """Adds to the work's own meter, and to what `save` will record."""
        unsaved = self._unsaved

        class Charging(Meter):
            def add(self, usage: Usage) -> None:
                of_work.add(usage)
                unsaved.append(Charge(community, model, usage))

        return Charging()

    async def save(self) -> StorageError | None:
        """Record what was spent, even if cancelled. After a failure it is kept for next time."""
        if not self._unsaved:
            return None
        charges = [self._unsaved.popleft() for _ in range(len(self._unsaved))]
        return await asyncio.shield(self._saving.start(self._record(charges)))

    async def close(self) -> None:
        await self._saving.wait()
        await self.save()

    async def _record(self, charges: list[Charge]) -> StorageError | None:
        try:
            await self._database.write(spending.record, charges)
        except StorageError as error:
            self._unsaved.extend(charges)
            return error
        return None

    def _refusal(
        self, session: Session, community: Community | None, costs_money: bool
    ) -> BudgetError | None:
        refusals = []
        if self._overall.is_set:
            spent = spending.overall_today(session)
            if setting := self._overall.reached_by(spent, costs_money=costs_money):
                refusals.append(_spent("The overall daily budget", setting, UTC))
        if community and self._each.is_set:
            spent = spending.community_today(session, community)
            if setting := self._each.reached_by(spent, costs_money=costs_money):
                zone = communities.zone_of(session, community)
                refusals.append(_spent("This community's daily budget", setting, zone))
        return max(refusals, key=lambda refusal: refusal.until, default=None)


def _spent(budget: str, setting: str, zone: tzinfo) -> BudgetError:
    tomorrow = now().astimezone(zone).date() + timedelta(days=1)
    return BudgetError(
        f"{budget} ({setting}) is spent. It starts again at midnight, {zone}.",
        datetime.combine(tomorrow, time(), zone),
    )
