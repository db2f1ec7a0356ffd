"""Daily budgets. Spending is kept in the database, so every process draws on the same ones."""

import asyncio
from collections import deque
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass
from datetime import UTC, datetime, time, timedelta, tzinfo

from sqlmodel import Session

from bot.background import Background
from bot.settings import Settings, variable_name
from core.chat.message import Community
from core.clock import now
from core.errors import BudgetError, StorageError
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
        self._admitting = asyncio.Lock()
        self._landed = asyncio.Event()
        self._in_flight = 0
        self._dearest = Usage()

    async def check(self, community: Community | None, *, costs_money: bool) -> None:
        """Raise `BudgetError` if no further call may be made today."""
        if not self._is_capped(community):
            return
        # What cannot be recorded cannot be capped, so nothing more is spent until it can.
        if failure := await self.save():
            raise failure
        if refusal := await self._database.read(self._refusal, community, costs_money, Usage()):
            raise refusal

    @asynccontextmanager
    async def spending(
        self, of_work: Meter, community: Community | None, model: str, *, costs_money: bool
    ) -> AsyncIterator[Meter]:
        """Admit one call. Its meter adds to the work's own, and to what is recorded."""
        unsaved, own = self._unsaved, Meter()

        class Charging(Meter):
            def add(self, usage: Usage) -> None:
                of_work.add(usage)
                own.add(usage)
                unsaved.append(Charge(community, model, usage))

        async with self._admitting:
            await self._wait_for_room(community, costs_money)
            self._in_flight += 1
        try:
            yield Charging()
        finally:
            try:
                await self.save()
            finally:
                self._dearest = max(self._dearest, own.total, key=lambda usage: usage.tokens)
                self._in_flight -= 1
                self._landed.set()

    async def _wait_for_room(self, community: Community | None, costs_money: bool) -> None:
        """Each call in flight is taken to cost as much as the dearest so far."""
        while self._is_capped(community):
            self._landed.clear()
            in_flight = self._in_flight
            await self.check(community, costs_money=costs_money)
            held = sum([self._dearest] * in_flight, Usage())
            if not in_flight or (
                held.tokens
                and not await self._database.read(self._refusal, community, costs_money, held)
            ):
                return
            await self._landed.wait()

    def _is_capped(self, community: Community | None) -> bool:
        return self._overall.is_set or (community is not None and self._each.is_set)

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
        self, session: Session, community: Community | None, costs_money: bool, held: Usage
    ) -> BudgetError | None:
        refusals = []
        if self._overall.is_set:
            spent = spending.overall_today(session).plus(held)
            if setting := self._overall.reached_by(spent, costs_money=costs_money):
                refusals.append(_spent("The overall daily budget", setting, UTC))
        if community and self._each.is_set:
            spent = spending.community_today(session, community).plus(held)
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
